"""Who gave a command, and where."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from config.texts import say
from gateway.app import App
from gateway.services.platforms.connection import Connection
from storage.accounts.users import User


@dataclass(frozen=True, slots=True)
class Caller:
    app: App
    connection: Connection
    user: User

    def say(self, name: str, /, **values: object) -> str:
        return say(f"commands.{name}", self.user.language, **values)

    def now(self) -> datetime:
        return datetime.now(ZoneInfo(self.user.timezone))
