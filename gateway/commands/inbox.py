"""`/reply`, `/pause` and `/resume`: working in a customer's conversation from one's own chat."""

from gateway.commands.caller import Caller
from gateway.services.inbox import conversations, lists
from gateway.services.inbox.conversations import Conversation
from gateway.services.inbox.display_names import customer_name, one_line, short_name
from gateway.services.inbox.replies import Reply

LISTED = 10


async def reply(caller: Caller, argument: str) -> str:
    name, text = [*argument.split(maxsplit=1), "", ""][:2]
    # Never a guess: the words could reach the wrong customer.
    if not (text and (conversation := await _named(caller, name))):
        return await _choose_from(caller, "help_reply")
    await caller.app.replies.send(caller.user, conversation.id, Reply(text=text))
    return caller.translate("replied", customer=_customer(conversation))


async def pause(caller: Caller, argument: str) -> str:
    return await _set_paused(caller, argument, True)


async def resume(caller: Caller, argument: str) -> str:
    return await _set_paused(caller, argument, False)


async def _set_paused(caller: Caller, name: str, paused: bool) -> str:
    db, user = caller.app.db, caller.user
    if name:
        conversation = await _named(caller, name)
    else:
        waiting = await lists.with_staff(db, user, 2)
        conversation = waiting[0][0] if len(waiting) == 1 else None
    if conversation is None:
        return await _choose_from(caller, "help_pause" if paused else "help_resume")
    await conversations.change(db, user, conversation.id, conversations.ConversationChanges(paused=paused))
    code = short_name(conversation.id)
    return caller.translate("paused" if paused else "resumed", customer=_customer(conversation), code=code)


async def _named(caller: Caller, name: str) -> Conversation | None:
    return await lists.named(caller.app.db, caller.user, name.lstrip("#").rstrip(":,"))


def _customer(conversation: Conversation) -> str:
    return customer_name(dict(conversation.contact))


async def _choose_from(caller: Caller, usage: str) -> str:
    lines = [
        f"{short_name(one.id)} · {_customer(one)} ({one.platform_name}): {one_line(words, 80)}"
        for one, words in await lists.with_staff(caller.app.db, caller.user, LISTED)
    ]
    return "\n".join([caller.translate(usage), *(lines or [caller.translate("none_waiting")])])
