"""Importing past chats, so that gaps and proposed answers exist on the first day. Nothing is sent."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from uuid import UUID, uuid5

from pydantic import BaseModel, Field, field_validator

from brain.learning.importing.chats import MAX_FILE_BYTES, DateOrder, Export, Hints, Source
from brain.time_slices import time_sliced
from config.assistant import Phrase, Strict
from gateway.services.access import requires
from gateway.services.analytics import report
from gateway.services.learning.gaps import collecting
from storage.accounts.users import User
from storage.db.database import Database
from storage.learning import imports
from storage.learning.imports import Batch

__all__ = ["MAX_FILE_BYTES", "ImportOptions", "Imported", "import_chats"]
_LONGEST_NAME = 200


class ImportOptions(Strict):
    shop: list[Phrase] = Field([], max_length=200, description="The names that the shop wrote under, one on each line.")
    date_order: DateOrder | None = Field(None, description="For a CSV file whose dates could be read either way.")

    @field_validator("shop", mode="before")
    @classmethod
    def _from_lines(cls, names: object) -> object:
        return [name.strip() for name in names.splitlines() if name.strip()] if isinstance(names, str) else names


class Imported(BaseModel):
    source: Source
    conversations: int
    messages: int = Field(description="Those that were added.")
    already_imported: int
    skipped: dict[str, int] = Field(description="Messages, by no_text, no_sender, group_chat, too_old and bad_time.")
    shop: list[str] = Field(description="The senders who were taken to be the shop.")


@cache
def _reader() -> ThreadPoolExecutor:
    """One export is parsed at a time, which bounds the memory that parsing takes."""
    return ThreadPoolExecutor(1, "import")


@requires("knowledge")
async def import_chats(
    db: Database, user: User, assistant_id: UUID, export: bytes | Path, options: ImportOptions
) -> Imported:
    """Repeatable: it adds only the messages that are not there yet, and so also finishes one that was cut short."""
    from brain.learning.importing import read_export

    _, timezone = await report.shop_of(db, assistant_id)
    hints = Hints(timezone, tuple(options.shop), options.date_order)
    read = await asyncio.get_running_loop().run_in_executor(_reader(), read_export, export, hints)
    assert read.source  # there is at least one chat
    months, shop = await asyncio.to_thread(_survey, read)
    await imports.make_months(db, months)
    platform_id = await imports.platform(db, assistant_id, read.source)
    batches, added, total = _batches(platform_id, read), 0, 0
    while batch := await asyncio.to_thread(next, batches, None):
        added += await imports.add(db, platform_id, batch)
        total += len(batch.messages)
    await collecting.catch_up(db, assistant_id)
    return Imported(
        source=read.source,
        conversations=len(read.chats),
        messages=added,
        already_imported=total - added,
        skipped=+read.skipped,
        shop=shop,
    )


def _survey(export: Export) -> tuple[set[datetime], list[str]]:
    months, shop = set(), Counter[str]()
    for line in time_sliced(line for chat in export.chats.values() for line in chat.lines):
        if line.at:
            at = line.at.astimezone(UTC)
            months.add(datetime(at.year, at.month, 1, tzinfo=UTC))
        if line.by_shop:
            shop[line.sender[:_LONGEST_NAME]] += 1
    return months, [name for name, _ in shop.most_common(20)]


def _batches(platform_id: UUID, export: Export) -> Iterator[Batch]:
    batch = Batch()
    for chat in export.chats.values():
        chat_id, repeats = uuid5(platform_id, chat.key), Counter[str]()
        key = chat.key if len(chat.key) <= _LONGEST_NAME else chat_id.hex
        batch.chats.append((chat_id, key, chat.customer[:_LONGEST_NAME]))
        for place, line in enumerate(time_sliced(chat.lines), 1):
            # To the minute, since a spreadsheet drops the seconds when it saves.
            said = f"{line.at and int(line.at.timestamp() // 60)} {line.by_shop} {line.text}"
            repeats[said] += 1
            message_id = uuid5(chat_id, f"{repeats[said]} {said}")
            batch.messages.append((message_id, chat_id, place, bool(line.by_shop), line.text, line.at))
        if batch.is_full:
            yield batch
            batch = Batch()
    if batch.chats:
        yield batch
