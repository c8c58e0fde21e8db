"""What every export is read into, and what one import may hold."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from brain.documents.limits import past_limit
from config.errors import Refusal
from config.folding import fold_label

MAX_FILE_BYTES = 50 * 2**20  # an upload, or one file inside a zip or a folder
MAX_TOTAL_BYTES = 500 * 2**20
MAX_FILES = 100_000
MAX_MESSAGES = 500_000
LONGEST_MESSAGE = 20_000  # characters
YEARS = 5  # each month of history is a table that reading a conversation has to look in

Source = Literal["facebook", "telegram", "csv"]
DateOrder = Literal["dmy", "mdy"]


@dataclass(frozen=True, slots=True)
class Hints:
    timezone: str  # of times that name none
    shop: tuple[str, ...] = ()  # the names under which the shop wrote
    date_order: DateOrder | None = None


@dataclass(slots=True)
class ChatLine:
    sender: str
    text: str
    at: datetime | None
    by_shop: bool | None = None  # None while the export has not said


@dataclass(slots=True)
class ImportedChat:
    key: str  # the same in every export of it
    customer: str = ""
    lines: list[ChatLine] = field(default_factory=list)


@dataclass(slots=True)
class Export:
    source: Source | None = None
    chats: dict[str, ImportedChat] = field(default_factory=dict)
    skipped: Counter[str] = field(default_factory=Counter)  # messages, by the reason
    size: int = 0

    def chat(self, source: Source, key: str, customer: str) -> ImportedChat:
        if self.source not in (None, source):
            raise Refusal(f"This holds both {self.source} and {source} chats. Import each kind by itself.")
        self.source = source
        chat = self.chats.setdefault(key, ImportedChat(key))
        chat.customer = chat.customer or customer
        return chat

    def add(self, chat: ImportedChat, line: ChatLine) -> None:
        self.size += 1
        if self.size > MAX_MESSAGES:
            raise past_limit(f"has more than {MAX_MESSAGES:,} messages")
        chat.lines.append(line)


def name_key(name: str) -> str:
    """A key that is the same for a name whatever its case and accents."""
    return fold_label(name) or name
