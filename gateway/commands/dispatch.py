"""Telling a command from ordinary text, and running it with its sender's permissions."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from uuid import UUID

from config.errors import Forbidden, Refusal, TooFast, Unavailable
from config.folding import fold
from config.texts import translate
from gateway.app import App
from gateway.commands import ai_mode, inbox, shop
from gateway.commands.caller import Caller
from gateway.services.access import Requirement, requirement_of
from gateway.services.accounts import team
from gateway.services.analytics import report
from gateway.services.inbox import conversations
from gateway.services.inbox.replies import Replies
from gateway.services.knowledge import chunks
from gateway.services.platforms.connection import PlatformConnection
from gateway.services.platforms.manage import Platforms
from storage.accounts import users

_COMMAND = re.compile(r"/([^\s@]{1,20})(?:@\w+)?(?:\s+(.*))?", re.DOTALL)  # Telegram may add the bot's name


async def _help(caller: Caller, _: str) -> str:
    lines = [caller.translate(f"help_{name}") for name, (_, needs) in _HANDLERS.items() if needs.is_met_by(caller.user)]
    return "\n".join(lines)


# Each with what its use case needs, so that help lists only what a person may do.
_HANDLERS: dict[str, tuple[Callable[[Caller, str], Awaitable[str]], Requirement]] = {
    "ai": (ai_mode.switch, requirement_of(Platforms.listed)),  # anyone may ask for the status
    "reply": (inbox.reply, requirement_of(Replies.send)),
    "pause": (inbox.pause, requirement_of(conversations.change)),
    "resume": (inbox.resume, requirement_of(conversations.change)),
    "teach": (shop.teach, requirement_of(chunks.teach)),
    "stats": (shop.stats_today, requirement_of(report.since)),
    "help": (_help, Requirement()),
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


@dataclass(frozen=True, slots=True)
class ChatCommands:
    app: App

    def is_command(self, text: str, is_staff: bool) -> bool:
        return recognise(text, is_staff) is not None

    async def run(self, text: str, connection: PlatformConnection, contact_id: UUID, user_id: UUID | None) -> str:
        command = recognise(text, is_staff=True)
        if command and command.name == "link":
            return await self._link(connection, contact_id, command.argument)
        if not (command and user_id and (user := await users.by_id(self.app.db, user_id))):
            return translate("commands.not_allowed", connection.language)
        caller = Caller(self.app, connection, user)
        handler, needs = _HANDLERS[command.name]
        if not needs.is_met_by(user):
            return caller.translate("not_allowed")
        try:
            return await handler(caller, command.argument)
        except Unavailable:
            raise
        except Forbidden:
            return caller.translate("not_allowed")
        except Refusal as refusal:
            return caller.translate("refused", reason=refusal)

    async def _link(self, connection: PlatformConnection, contact_id: UUID, code: str) -> str:
        try:
            user = await team.link_chat(self.app.db, connection.tenant_id, contact_id, code)
        except TooFast:
            return translate("commands.link_too_many", connection.language)
        if user is None:
            return translate("commands.link_invalid", connection.language)
        return translate("commands.linked", connection.language, name=user.name)
