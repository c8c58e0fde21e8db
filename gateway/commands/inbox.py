"""`/reply`, `/pause` and `/resume`: working in a customer's conversation from one's own chat."""

from gateway.commands.caller import Caller
from gateway.services.inbox import replies as staff
from gateway.services.inbox.display_names import customer_name, one_line, short_name
from storage.db.database import Row
from storage.inbox import conversations

LISTED = 10


async def reply(caller: Caller, argument: str) -> str:
    name, text = [*argument.split(maxsplit=1), "", ""][:2]
    # Never a guess: the words could reach the wrong customer.
    if not (text and (conversation := await _named(caller, name))):
        return await _choose_from(caller, "help_reply")
    await staff.reply(caller.app, conversation["id"], caller.user.id, text)
    return caller.translate("replied", customer=customer_name(conversation))


async def pause(caller: Caller, argument: str) -> str:
    return await _set_paused(caller, argument, True)


async def resume(caller: Caller, argument: str) -> str:
    return await _set_paused(caller, argument, False)


async def _set_paused(caller: Caller, name: str, paused: bool) -> str:
    if name:
        conversation = await _named(caller, name)
    else:
        waiting = await conversations.with_staff(caller.app.db, caller.user.tenant_id, 2)
        conversation = waiting[0] if len(waiting) == 1 else None
    if conversation is None:
        return await _choose_from(caller, "help_pause" if paused else "help_resume")
    await conversations.set_paused(caller.app.db, conversation["id"], paused)
    code = short_name(conversation["id"])
    return caller.translate("paused" if paused else "resumed", customer=customer_name(conversation), code=code)


async def _named(caller: Caller, name: str) -> Row | None:
    found = await conversations.named(caller.app.db, caller.user.tenant_id, name.lstrip("#").rstrip(":,"))
    return found[0] if len(found) == 1 else None


async def _choose_from(caller: Caller, usage: str) -> str:
    waiting = await conversations.with_staff(caller.app.db, caller.user.tenant_id, LISTED)
    words = await conversations.last_words(caller.app.db, [row["id"] for row in waiting])
    lines = [
        f"{short_name(row['id'])} · {customer_name(row)} ({row['platform_name']}): "
        + one_line(words.get(row["id"], ""), 80)
        for row in waiting
    ]
    return "\n".join([caller.translate(usage), *(lines or [caller.translate("none_waiting")])])
