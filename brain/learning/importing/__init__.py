"""Reading a shop's past chats from an export. It is slow work, for a thread."""

import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from io import BytesIO
from pathlib import Path, PurePosixPath

from brain.documents import limits
from brain.learning.importing import chats, platforms, sides, table
from brain.learning.importing.chats import ChatLine, Export, Hints
from brain.time_slices import time_sliced
from config.decoding import decode
from config.errors import Refusal

Member = tuple[str, int, Callable[[], bytes]]  # a name, a size, and the way to its content
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError)
_NO_CHATS = "No private chats with text were found. Give Facebook's or Telegram's export in JSON, or a CSV file."


def read_export(given: bytes | Path, hints: Hints) -> Export:
    """A file, a zip or a folder. Chats come with their lines oldest first, each with text and a side."""
    export = Export()
    try:
        for name, content in _contents(given):
            _read_file(name, content, export, hints)
    except _ZIP_FAULTS:
        raise limits.broken("a zip") from None
    now = datetime.now(UTC)
    for chat in time_sliced(export.chats.values()):
        usable = []
        for line in chat.lines:
            if fault := _fault(line, now, needs_time=export.source != "csv"):
                export.skipped[fault] += 1
            else:
                line.text = line.text[: chats.LONGEST_MESSAGE]
                usable.append(line)
        chat.lines = sorted(usable, key=lambda line: line.at or now)
    export.chats = {key: chat for key, chat in export.chats.items() if chat.lines}
    if not export.chats:
        too_old = f"The messages are over {chats.YEARS} years old, or dated in the future."
        raise Refusal(too_old if export.skipped.keys() & {"too_old", "bad_time"} else _NO_CHATS, code="no_chats")
    sides.assign_sides(list(export.chats.values()), hints.shop)
    return export


def _fault(line: ChatLine, now: datetime, *, needs_time: bool) -> str | None:
    if not line.text:
        return "no_text"
    if line.at is None:
        return "bad_time" if needs_time else None
    if line.at > now + timedelta(days=1):
        return "bad_time"
    return "too_old" if line.at < now - timedelta(days=365.25 * chats.YEARS) else None


def _contents(given: bytes | Path) -> Iterator[tuple[str, bytes]]:
    if isinstance(given, Path) and given.is_dir():
        found = (path for path in sorted(given.rglob("*")) if path.is_file())
        yield from _chosen([(str(path.relative_to(given)), path.stat().st_size, path.read_bytes) for path in found])
        return
    with given.open("rb") if isinstance(given, Path) else BytesIO(given) as file:
        if (start := file.read(4)) != b"PK\x03\x04":
            yield "", start + file.read(chats.MAX_FILE_BYTES)
            return
        with zipfile.ZipFile(file) as archive:
            entries = archive.infolist()
            if any(entry.flag_bits & 1 for entry in entries):
                raise limits.encrypted()
            if {"[Content_Types].xml", "content.xml"}.intersection(archive.namelist()):
                raise Refusal("This is a workbook or a document. Save the chats as CSV.", code="unsupported")
            # zipfile never gives more than an entry's declared size.
            yield from _chosen([(each.filename, each.file_size, partial(archive.read, each)) for each in entries])


def _chosen(members: list[Member]) -> Iterator[tuple[str, bytes]]:
    """Photos and the like are never opened."""
    visible = [member for member in members if not PurePosixPath(member[0]).name.startswith(".")]
    for kind in (r"(?:message_\d+|result)\.json", r"\.json", r"\.[ct]sv"):
        if chosen := [member for member in visible if re.search(f"{kind}$", member[0], re.I)]:
            break
    if len(chosen) > chats.MAX_FILES:
        raise limits.past_limit(f"holds more than {chats.MAX_FILES:,} files of chats")
    if sum(size for _, size, _ in chosen) > chats.MAX_TOTAL_BYTES:
        raise limits.past_limit(f"holds more than {chats.MAX_TOTAL_BYTES // 2**20} MB of chats")
    for name, size, content in chosen:
        _check_size(size)
        yield name, content()


def _check_size(size: int) -> None:
    if size > chats.MAX_FILE_BYTES:
        raise limits.past_limit(f"is larger than {chats.MAX_FILE_BYTES // 2**20} MB")


def _read_file(name: str, content: bytes, export: Export, hints: Hints) -> None:
    _check_size(len(content))
    text = (decode(content) or "").lstrip("\ufeff")
    start = text[:1000].lstrip()
    if not start or start.startswith("<"):
        raise Refusal(_NO_CHATS, code="no_chats")
    if not re.match(r"\{|\[\s*[\[{\]]", start):
        table.read(text, export, hints)
        return
    try:
        # The hook runs Python code, which lets other threads in during a long parse.
        platforms.read(json.loads(text, strict=False, object_hook=lambda found: found), export, hints)
    except (ValueError, RecursionError) as error:
        where = f" at line {error.lineno}" if isinstance(error, json.JSONDecodeError) else ""
        raise Refusal(f"{name or 'The file'} is not valid JSON{where}. Export it again.", code="broken") from None
