"""Telling a command from ordinary text, and running it with its sender's permissions."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import UUID

from config.errors import Refusal, TooFast, Unavailable
from config.folding import fold
from config.permissions import Permission
from config.texts import translate
from gateway.app import App
from gateway.commands import ai_mode, inbox, shop
from gateway.commands.caller import Caller
from gateway.services.platforms.connection import PlatformConnection
from storage.accounts import users
from storage.accounts.attempts import LINK_CODES_FROM_CHAT
from storage.inbox import contacts

_COMMAND = re.compile(r"/([^\s@]{1,20})(?:@\w+)?(?:\s+(.*))?", re.DOTALL)  # Telegram may add the bot's name


async def _help(caller: Caller, _: str) -> str:
    lines = [caller.translate(f"help_{name}") for name, (_, needs) in _HANDLERS.items() if caller.user.may(needs)]
    return "\n".join(lines)


_HANDLERS: dict[str, tuple[Callable[[Caller, str], Awaitable[str]], Permission]] = {
    "ai": (ai_mode.switch, "chat"),  # anyone may ask for the status
    "reply": (inbox.reply, "chat"),
    "pause": (inbox.pause, "chat"),
    "resume": (inbox.resume, "chat"),
    "teach": (shop.teach, "knowledge"),
    "stats": (shop.stats_today, "stats"),
    "help": (_help, "chat"),
}
# Each Vietnamese name, without its accents, and what it stands for.
_ALIASES = {
    "lienket": "link",
    "bat": "ai on",
    "tat": "ai off",
    "trangthai": "ai status",
    "traloi": "reply",
    "tamdung": "pause",
    "tieptuc": "resume",
    "day": "teach",
    "thongke": "stats",
    "trogiup": "help",
}


@dataclass(frozen=True, slots=True)
class Command:
    name: str
    argument: str


def recognise(text: str, is_staff: bool) -> Command | None:
    """Only `/link` is a command from someone who is not linked."""
    if not (found := _COMMAND.fullmatch(text)):
        return None
    typed = fold(found[1])
    name, _, implied = _ALIASES.get(typed, typed).partition(" ")
    argument = f"{implied} {found[2] or ''}".strip()
    return Command(name, argument) if (name == "link" and argument) or (is_staff and name in _HANDLERS) else None


async def run(
    app: App, command: Command, connection: PlatformConnection, contact_id: UUID, user_id: UUID | None
) -> str:
    """The answer that confirms it, or says why not."""
    if command.name == "link":
        return await _link(app, connection, contact_id, command.argument)
    if not (user_id and (user := await users.by_id(app.db, user_id))):
        return translate("commands.not_allowed", connection.language)
    caller = Caller(app, connection, user)
    handler, needs = _HANDLERS[command.name]
    if not user.may(needs):
        return caller.translate("not_allowed")
    try:
        return await handler(caller, command.argument)
    except Unavailable:
        raise
    except Refusal as refusal:
        return caller.translate("refused", reason=refusal)


async def _link(app: App, connection: PlatformConnection, contact_id: UUID, code: str) -> str:
    try:
        await LINK_CODES_FROM_CHAT.take(app.db, contact_id)
    except TooFast:
        return translate("commands.link_too_many", connection.language)
    user_id = await contacts.link(app.db, connection.tenant_id, contact_id, re.sub(r"[\s-]", "", code).upper())
    if not (user_id and (user := await users.by_id(app.db, user_id))):
        return translate("commands.link_invalid", connection.language)
    await LINK_CODES_FROM_CHAT.give_back(app.db, contact_id)
    return translate("commands.linked", connection.language, name=user.name)
