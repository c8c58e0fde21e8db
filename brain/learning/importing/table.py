"""Chats as a CSV file with one message in each row."""

import re
from itertools import pairwise

from brain.documents import delimited
from brain.documents.document import ParsedDocument, Row, Table
from brain.learning.importing.chats import ChatLine, Export, Hints, name_key
from brain.learning.importing.times import read_times
from brain.time_slices import time_sliced
from config.errors import Refusal
from config.folding import fold_label

# The first whose pattern matches the whole folded header decides.
_COLUMNS = {
    "text": r"(?:message )?(?:text|content|body)|message|msg|noi dung(?: tin nhan| chat)?|tin nhan",
    "conversation": r"(?:(?:ma|id) )?(?:conversation|thread|chat|(?:cuoc )?(?:hoi thoai|tro chuyen))(?: id)?"
    r"|(?:customer|contact) id|(?:ma|id) (?:khach(?: hang)?|kh)",
    "customer": r"(?:customer|contact)(?: name)?|(?:ten )?khach(?: hang)?",
    "side": r"role|direction|side|sender type|vai tro|chieu|huong|loai nguoi gui",
    "sender": r"(?:sender|from|author|speaker|user)(?: name)?|sent by|name|(?:ten )?nguoi (?:gui|nhan tin)|ten|tu",
    "date": r"date(?: sent)?|day|ngay(?: gui| tao)?",
    "time": r"time(?: ?stamp)?(?: ms)?|date ?time|(?:sent|created)(?: at| time)?"
    r"|(?:thoi (?:gian|diem)|(?:ngay )?gio)(?: gui)?",
}
_SHOP = re.compile(r"shop|page|staff|agent|admin|seller|assistant|bot|out(?:bound|going)?|nhan vien|nv|cua hang|di|gui")
_CUSTOMER = re.compile(r"customer|client|contact|user|buyer|visitor|in(?:bound|coming)?|khach(?: hang)?|kh|den|nhan")
_ALSO_NAMES = frozenset({"di", "gui", "den", "nhan", "page", "in", "out"})
_TITLE_ROWS = 20

Cells = dict[str, str]


def read(text: str, export: Export, hints: Hints) -> None:
    document = ParsedDocument()
    delimited.read(text, document)
    if document.skipped:
        raise Refusal(document.skipped[0])
    (table,) = (block for block in document.blocks if isinstance(block, Table))
    rows = _records(table.rows, export)
    stamps = {number: " ".join(filter(None, (row.get("date"), row.get("time")))) for number, row in rows.items()}
    times = read_times(stamps, hints) if any(stamps.values()) else {}
    steps = [later > earlier for earlier, later in pairwise(times.values()) if later != earlier]
    order = list(rows) if 2 * sum(steps) >= len(steps) else list(reversed(rows))  # some tools list the newest first
    if not any("conversation" in row or "customer" in row for row in rows.values()):
        raise Refusal("No column says which chat a row belongs to. Add one named `conversation` or `customer`.")
    _fill_down(rows)
    for number in time_sliced(order):
        row = rows[number]
        key, sender = row.get("conversation") or row.get("customer", ""), row.get("sender", "")
        chat = export.chat("csv", key.lstrip("'"), row.get("customer", ""))
        export.add(chat, ChatLine(sender or row.get("side", ""), row["text"], times.get(number), _is_by_shop(row)))


def _records(rows: list[Row], export: Export) -> dict[int, Cells]:
    """By row number."""
    for place, header in enumerate(rows[:_TITLE_ROWS]):
        columns = _columns(header.cells)
        if "text" in columns and columns.keys() & {"sender", "side"}:
            body = [row for row in rows[place + 1 :] if row.cells != header.cells]
            break
    else:
        raise Refusal(
            "No header row was found. It needs the columns conversation, sender and message, and may have time.",
            code="no_header",
        )
    records = {}
    for row in time_sliced(body):
        if any(row.cells[len(header.cells) :]):
            raise Refusal(f"Row {row.number} has more cells than the header. Put quotation marks around its message.")
        cells = {name: row.cells[at] if at < len(row.cells) else "" for name, at in columns.items()}
        if cells["text"] and (cells.get("sender") or cells.get("side")):
            records[row.number] = cells
        else:
            export.skipped["no_sender" if cells["text"] else "no_text"] += 1
    if not records:
        raise Refusal("The file has a header but no messages.", code="empty")
    return records


def _columns(headers: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, header in enumerate(headers):
        label = fold_label(re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)", " ", header[:60]))
        if name := next((name for name, pattern in _COLUMNS.items() if re.fullmatch(pattern, label)), None):
            columns.setdefault(name, place)
    return columns


def _fill_down(rows: dict[int, Cells]) -> None:
    """A merged cell is saved in its first row only."""
    for above, row in pairwise(rows.values()):
        name = "conversation" if "conversation" in row else "customer"
        row[name] = row[name] or above[name]


def _is_by_shop(row: Cells) -> bool | None:
    sender = name_key(row.get("sender", ""))
    for word in (fold_label(row.get("side", "")), "" if sender in _ALSO_NAMES else sender):
        if _SHOP.fullmatch(word) or _CUSTOMER.fullmatch(word):
            return bool(_SHOP.fullmatch(word))
    return (
        False
        if sender and sender in (name_key(row.get("customer", "")), name_key(row.get("conversation", "")))
        else None
    )
