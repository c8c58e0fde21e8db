"""A conversation with the brain, in which staff never answer."""

from uuid import uuid4

from brain.types import Message
from tests.brain.reply.shop import turn_input


async def decisions_on(shop, assistant, texts):
    history, draft, made = [], None, []
    for text in texts:
        decision = await shop.brain.decide(turn_input(text, history=history, assistant=assistant, draft=draft))
        history += [Message("customer", text), reply := Message("assistant", decision.reply, id=uuid4())]
        if step := decision.order:
            read_back = [reply.id] if step.reads_back and not decision.handoff else []
            draft = step.draft and step.draft.model_copy(update={"read_back": read_back})
        made.append(decision)
    return made


def is_read_back(decision):
    return bool(decision.order and decision.order.reads_back)
