"""What the planner and the builder see: the client's history, compressed, then the pins and the project."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from brain.grounding.figures import read_figures
from brain.llm.client import Json
from brain.reply.context_pack import MAX_HISTORY, as_data, clip
from brain.reply.summary import extract_summary
from brain.studio.plan_sources import PlanSources
from brain.studio.spec import BLOCK, Spec
from brain.text.tokens import count_tokens
from brain.types import Message

MAX_MESSAGE = 20_000  # characters
PIN_TOKENS = 8000
_OLD_MESSAGE_TOKENS = 600


@dataclass(frozen=True, slots=True)
class StudioHistory:
    """A Studio conversation. The owner is the `customer` of its messages."""

    recent: list[Message]
    summary: str
    pins: list[str]  # the owner's own words that hold figures, oldest first

    def sources(self, spec: Spec | None) -> PlanSources:
        """All that a new plan's figures may rest on."""
        return PlanSources([*self.pins, *(spec.facts() if spec else [])])


def compress(history: list[Message], pins: list[str], budget: int) -> StudioHistory:
    """Pins are taken before the cut, so that no price is lost with an old message."""
    history = [
        Message(message.role, BLOCK.sub("", message.text)) if message.role != "customer" else message
        for message in history
    ]
    own = [message.text[:MAX_MESSAGE] for message in history if message.role == "customer"]
    kept: list[str] = []
    room = PIN_TOKENS
    for text in dict.fromkeys(reversed([*pins, *own])):
        if room > 0 and (re.search(r"\d", text) or read_figures(text)):
            kept.insert(0, text)
            room -= count_tokens(text)
    recent = history[-1:]
    for message in history[-2 : -MAX_HISTORY - 1 : -1]:
        text = clip(message.text, _OLD_MESSAGE_TOKENS)
        if (budget := budget - count_tokens(text)) < 0:
            break
        recent.insert(0, Message(message.role, text))
    return StudioHistory(recent, extract_summary(history[: -len(recent)][-MAX_HISTORY:], None).summary, kept)


def messages_for(instructions: str, talk: StudioHistory, spec: Spec | None, more: Mapping[str, str]) -> list[Json]:
    """Only the instructions have the system role, and the other roles alternate."""
    shown = {message.text for message in talk.recent}
    sections = {
        "summary_of_earlier_messages": as_data(talk.summary),
        "owner_said_earlier": "\n".join(f"- {as_data(pin)}" for pin in talk.pins if pin not in shown),
        "spec": spec.model_dump_json().replace("<", "\\u003c") if spec else "",
        **more,
    }
    data = "".join(f"<{tag}>\n{text}\n</{tag}>\n" for tag, text in sections.items() if text)
    turns = [Message("customer", f"<data>\n{data}</data>"), *(Message(s.role, as_data(s.text)) for s in talk.recent)]
    return [{"role": "system", "content": instructions}] + [
        {"role": "user" if is_owner else "assistant", "content": "\n\n".join(message.text for message in run)}
        for is_owner, run in groupby(turns, lambda message: message.role == "customer")
    ]
