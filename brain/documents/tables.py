"""Finds the tables in a grid of cells: their headers, and the titles and notes around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest

from brain.documents.columns import PRICES, Role, kind_of, role_of
from brain.documents.document import Paragraph, Row, Table
from brain.text.money import find_amounts, parse_price

_DIGIT = re.compile(r"\d")
_UNIT_NOTE = re.compile(r"(?:đơn vị(?: tính| giá| tiền)?|đvt|unit|giá tính (?:bằng|theo)|prices in)\b[^|\n]*", re.I)
_UNIT = re.compile(r"[(\[].{1,20}[)\]]|[-–$€£%₫đ]|vn[dđ]|usd|eur|kg|cm|cái|pcs|(?:nghìn|ngàn|triệu|đồng| )+", re.I)
_SIZE = re.compile(r"(?:gi[áa] )?(?:(?:size|sz|cỡ|ly) )?(x{0,3}[sl]|m|nhỏ|vừa|lớn)", re.I)
_LOOK_AHEAD = 20


@dataclass(slots=True)
class Part:
    """Rows under one header, which is empty for a table that has none."""

    header: list[str]
    rows: list[Row]
    unit: str = ""  # from a note above it, as in "ĐVT: nghìn đồng"


def values(row: Row) -> list[str]:
    """The distinct texts of a row, in order."""
    return [cell for cell in dict.fromkeys(row.cells) if cell]


def is_one_text(row: Row) -> bool:
    """Whether it has exactly one distinct text. It looks no further than the second."""
    first = ""
    for cell in row.cells:
        if first and cell and cell != first:
            return False
        first = first or cell
    return bool(first)


def unit_in(text: str) -> str:
    note = _UNIT_NOTE.search(text)
    return note[0] if note else ""


def divide(table: Table) -> Iterator[Part | Paragraph]:
    unit = ""
    for rows in side_by_side([row for row in table.rows if any(row.cells)]):
        parts = list(_stacked(rows, unit))
        unit = next((part.unit for part in parts if isinstance(part, Part)), "")  # the title's holds for each list
        yield from parts


def side_by_side(rows: list[Row]) -> list[list[Row]]:
    """Cuts apart lists that stand next to each other under the same header. Titles stay with the first."""
    top = _first_row(rows, 0)
    header = rows[top].cells if top < len(rows) else []
    first = next(filter(None, header), "")
    # A merged cell repeats its text too, but right beside itself.
    starts = [at for at, cell in enumerate(header) if cell == first and (not at or header[at - 1] != first)]
    spans = list(pairwise([*starts, None]))
    if len(spans) < 2 or not all(kind_of(header[start:end]) for start, end in spans):
        return [rows]
    lists = [[replace(row, cells=row.cells[start:end]) for row in rows[top:]] for start, end in spans]
    return [[row for row in each if any(row.cells)] for each in (rows[:top] + lists[0], *lists[1:])]


def _stacked(rows: list[Row], unit: str) -> Iterator[Part | Paragraph]:
    start = 0
    while start < len(rows):
        top = _first_row(rows, start)
        notes = [Paragraph(" ".join(values(row)), row.page) for row in rows[start:top]]
        yield from notes
        if top == len(rows):
            return
        header, first = _header(rows, top)
        start = next((at for at in range(max(first, top + 1), len(rows)) if _starts_table(rows, at, header)), len(rows))
        if start < len(rows):
            while start > first + 1 and is_one_text(rows[start - 1]):
                start -= 1
        body = [row for row in rows[first:start] if not header or row.cells != rows[top].cells]
        if body:
            yield _row_for_each_size(Part(header, body, unit_in("\n".join(note.text for note in notes)) or unit))
        elif not kind_of(header):
            yield Paragraph(" | ".join(values(rows[top])), rows[top].page)


def _row_for_each_size(part: Part) -> Part:
    """Reads a menu with a column of prices for each size as a catalogue, if every one of those cells is a price."""
    sizes = {at: found[1] for at, name in enumerate(part.header) if (found := _SIZE.fullmatch(name))}
    others = [at for at in range(len(part.header)) if at not in sizes]
    roles = {role_of(part.header[at]) for at in others}
    if len(sizes) < 2 or Role.NAME not in roles or roles & PRICES:
        return part
    rows = []
    for row in part.rows:
        if len(row.cells) > len(part.header):
            return part
        cells = row.cells + [""] * (len(part.header) - len(row.cells))
        kept = [cells[at] for at in others]
        priced = [at for at in sizes if cells[at].strip("-–—x") and len(values(row)) > 1]
        if any((parse_price(cells[at], part.unit) or 0) < 1000 for at in priced):
            return part
        rows += [replace(row, cells=[*kept, sizes[at], cells[at]]) for at in priced] or [replace(row, cells=kept)]
    if all(len(row.cells) == len(others) for row in rows):
        return part
    return Part([*(part.header[at] for at in others), "Size", "Giá"], rows, part.unit)


def _first_row(rows: list[Row], start: int) -> int:
    """Skips titles, and lines such as "Ngày: | 01/03", down to the table's header."""
    while start < len(rows) and len(values(rows[start])) < 2:
        start += 1
    widths = [len(values(row)) for row in rows[start : start + _LOOK_AHEAD]]
    for at, width in enumerate(widths, start):
        cells = values(rows[at])
        if kind_of(cells) or (_known(cells) >= 2 and _is_labels(cells)):
            return at
        is_label = cells[0].endswith(":") or ": " in cells[0]
        is_set_off = at + 1 < len(rows) and rows[at + 1].number > rows[at].number + 1
        usual = sorted(widths)[len(widths) // 2]
        if width > max(1, usual / 2) and not ((is_label or is_set_off) and width < usual):
            below = (kind_of(values(row)) for row in rows[at + 1 : at + 3])
            if not any(below):
                return at
    return start


def _header(rows: list[Row], top: int) -> tuple[list[str], int]:
    """The header at `top`, if that row is one, and where the data begins."""
    upper = rows[top].cells
    if not kind_of(upper) and not _could_be_header(values(rows[top])):
        return [], top
    lower = rows[top + 1].cells if top + 1 < len(rows) else []
    if joined := _join_units(upper, lower) or _join_tiers(upper, lower):
        return joined, top + 2
    return upper, top + 1


def _join_units(upper: list[str], lower: list[str]) -> list[str] | None:
    """Reads a row that holds only units, such as "(nghìn đồng)", as part of the header."""
    if not lower or not all(_UNIT.fullmatch(cell) for cell in lower if cell):
        return None
    units = (cell.strip("()[]-–") for cell in lower)
    return [f"{name} ({unit})" if unit else name for name, unit in zip_longest(upper, units, fillvalue="")]


def _could_be_header(cells: list[str]) -> bool:
    if _known(cells) >= 2:
        return True
    if any(len(cell) > 80 for cell in cells) or cells[0].endswith(":"):
        return False
    if len(cells) == 2:  # more often a label and its value than two headers
        return not _DIGIT.search(cells[1])
    return not any(amount.end - amount.start == len(cell) for cell in cells for amount in find_amounts(cell))


def _join_tiers(upper: list[str], lower: list[str]) -> list[str] | None:
    """Reads "Giá" spanning "Lẻ" and "Sỉ" as "Giá Lẻ" and "Giá Sỉ"."""
    joined: list[str] = []
    groups: list[str] = []
    group = ""
    for above, below in zip_longest(upper, lower, fillvalue=""):
        group = above or group
        if not below or below == above:
            joined.append(above)
        elif len(below) > 30 or any(find_amounts(below)):
            return None
        else:
            groups.append(group)
            joined.append(f"{group} {below}".strip() if role_of(group) or not role_of(below) else below)
    spans = groups and all(groups.count(name) > 1 for name in set(groups))
    return joined if spans else None


def _known(cells: list[str]) -> int:
    return sum(role_of(cell) is not None for cell in cells)


def _is_labels(cells: list[str]) -> bool:
    return not any(len(cell) > 80 or _DIGIT.search(cell.partition("(")[0]) for cell in cells)


def _starts_table(rows: list[Row], at: int, header: list[str]) -> bool:
    row = rows[at]
    if not _is_labels(row.cells) or row.cells == header:
        return False
    cells = values(row)
    if kind_of(cells):
        return True
    follows_break = row.number > rows[at - 1].number + 1 or is_one_text(rows[at - 1])
    return follows_break and _known(cells) >= max(2, len(cells) * 0.6)
