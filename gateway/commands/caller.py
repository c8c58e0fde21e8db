"""Who gave a command, and where."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from config.texts import translate
from gateway.app import App
from gateway.services.platforms.connection import PlatformConnection
from storage.accounts.users import User


@dataclass(frozen=True, slots=True)
class Caller:
    app: App
    connection: PlatformConnection
    user: User

    def translate(self, name: str, /, **values: object) -> str:
        return translate(f"commands.{name}", self.user.language, **values)

    def now(self) -> datetime:
        return datetime.now(ZoneInfo(self.user.timezone))
