"""What all workbooks share: merged cells, what is hidden, and numbers shown as their format shows them."""

import re
from bisect import bisect_left
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from itertools import compress

from brain.documents.document import ParsedDocument, Row, Table, clean
from brain.documents.marks import linked
from brain.documents.notes import ReaderNote
from brain.text.money import header_unit, parse_price

# First row, first column, last row and last column. Rows count from 1 and columns from 0.
Merge = tuple[int, int, int, int]

# Formats 14 and 22 follow the reader's region, so they are given in the one order that cannot be misread.
BUILT_IN_FORMATS = {
    1: "0", 2: "0.00", 3: "#,##0", 4: "#,##0.00", 9: "0%", 10: "0.00%", 14: "yyyy-mm-dd", 15: "d-mmm-yy",
    16: "d-mmm", 17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss",
    22: "yyyy-mm-dd h:mm", 45: "mm:ss", 46: "[h]:mm:ss",
    **dict.fromkeys((5, 6, 37, 38, 41, 42), "#,##0"), **dict.fromkeys((7, 8, 39, 40, 43, 44), "#,##0.00"),
}  # fmt: skip
_TOKEN = re.compile(r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|e[+-]|y+|m+|d+|h+|s+|.', re.IGNORECASE)
_DATE_PART = re.compile(r"y+|m+|d+|h+|s+|am/pm|\[h+\]", re.IGNORECASE)
_DIGITS = ("0", "#", "?")
_AREA = re.compile(r"([A-Z]{1,3})(\d{1,9})(?::([A-Z]{1,3})(\d{1,9}))?")
LINK_FORMULA = re.compile(
    r'HYPERLINK\( ?(?:"(?P<address>[^"]+)"|(?P<cell>\$?[A-Z]{1,3}\$?\d{1,7}))'
    r'(?: ?[,;] ?(?:"(?P<label>[^"]*)"|.+))? ?\)',
    re.IGNORECASE,
)


@dataclass
class Hidden:
    """What the owner has put out of sight, such as costs or old prices. A filter or a folded group does not count."""

    rows: set[int] = field(default_factory=set)
    columns: list[range] = field(default_factory=list)


@lru_cache(maxsize=1024)
def column_of(letters: str) -> int:
    if not re.fullmatch("[A-Z]{1,3}", letters):
        raise ValueError(letters)
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def area(reference: str) -> Merge | None:
    """The corners of "B2:C5", or of the one cell "B2"."""
    if not (found := _AREA.fullmatch(reference.replace("$", ""))):
        return None
    return int(found[2]), column_of(found[1]), int(found[4] or found[2]), column_of(found[3] or found[1])


def add_links(rows: list[Row], links: Iterable[tuple[Merge, str]]) -> None:
    for (top, left, bottom, right), target in links:
        first, beyond = (bisect_left(rows, number, key=lambda row: row.number) for number in (top, bottom + 1))
        for row in rows[first:beyond]:
            row.cells[left : right + 1] = [linked(cell, target) for cell in row.cells[left : right + 1]]


def add_sheet(document: ParsedDocument, name: str, rows: list[Row], merges: Iterable[Merge], hidden: Hidden) -> None:
    fill_merges(document, rows, merges)
    name = clean(name) or "Sheet"
    if numbers := [row.number for row in rows if row.number in hidden.rows]:
        rows = [row for row in rows if row.number not in hidden.rows]
        message = f'Sheet "{name}": hidden rows were left out ({len(numbers):,}, from row {numbers[0]}).'
        document.skipped.append(ReaderNote(message, "hidden_rows", sheet=name, count=len(numbers), row=numbers[0]))
    if hidden.columns:
        _drop_columns(document, name, rows, hidden.columns)
    document.blocks.append(Table([row for row in rows if any(row.cells)], sheet=name))


def _drop_columns(document: ParsedDocument, name: str, rows: list[Row], spans: list[range]) -> None:
    width = max((len(row.cells) for row in rows), default=0)
    is_shown, reached = [True] * width, 0
    for span in sorted(spans, key=lambda span: span.start):
        for at in range(max(span.start, reached), min(span.stop, width)):
            is_shown[at], reached = False, at + 1
    titles: dict[int, str] = {}
    for row in rows:
        for at, cell in enumerate(row.cells):
            if cell and not is_shown[at]:
                titles.setdefault(at, cell)
        row.cells[:] = compress(row.cells, is_shown)
    if titles:
        listed = ", ".join(f'"{titles[at][:30]}"' for at in sorted(titles)[:5])
        message = f'Sheet "{name}": hidden columns were left out ({listed}).'
        document.skipped.append(ReaderNote(message, "hidden_columns", sheet=name, columns=listed))


def skip_hidden(document: ParsedDocument, name: str) -> None:
    document.skipped.append(
        ReaderNote(f'Sheet "{clean(name)}" is hidden, so it was left out.', "hidden_sheet", name=clean(name))
    )


def fill_merges(document: ParsedDocument, rows: list[Row], merges: Iterable[Merge]) -> None:
    numbers = [row.number for row in rows]
    width = max((len(row.cells) for row in rows), default=0)
    for top, left, bottom, right in merges:
        covered = rows[bisect_left(numbers, top) : bisect_left(numbers, bottom + 1)]
        if covered and covered[0].number == top and (text := "".join(covered[0].cells[left : left + 1])):
            end = min(right + 1, width)
            for row in covered:
                document.budget.spend(cells=end - min(left, len(row.cells)))
                row.cells += [""] * (end - len(row.cells))
                row.cells[left:end] = [text] * (end - left)


def shown(value: float, number_format: str, *, from_1904: bool = False) -> str:
    """123 formatted as 00000 is the code 00123, and 0.1 formatted as 0% is 10%."""
    plain = f"{value:.15g}"
    tokens = _tokens(number_format)
    if not tokens or not abs(value) < 1e15:
        return plain
    if any(token in _DIGITS for token in tokens):
        text = _number(Decimal(plain), tokens)
        return in_full(Decimal(plain), text) if _is_scaled(tokens) else text
    if not any(_DATE_PART.fullmatch(token) for token in tokens):
        is_general = any(token.lower() == "general" for token in tokens)
        return "".join(plain if t.lower() == "general" else _literal(t) for t in tokens) if is_general else plain
    return _moment(value, tokens, from_1904) if 0 <= value < 2_900_000 else plain


def in_full(value: Decimal, text: str) -> str:
    """Mends a number shown in thousands or millions, if that hides its unit or rounds it.

    The result names its own unit, so that a header such as "Giá (nghìn đồng)" does not multiply it again.
    """
    if parse_price(text) == value:
        return text
    if currency := header_unit(text)[1]:
        return f"{value:,f} {currency}"
    return f"{(value / 1000).normalize():,f}k" if value % 10 == 0 else f"{value:,f}"


@lru_cache(maxsize=1024)
def _is_scaled(tokens: tuple[str, ...]) -> bool:
    last = max(at for at, token in enumerate(tokens) if token in _DIGITS)
    return tokens[last + 1 : last + 2] == (",",)


@lru_cache(maxsize=1024)
def _tokens(number_format: str) -> tuple[str, ...]:
    """Those of the section for positive numbers; none for a format that is better ignored."""
    tokens = _TOKEN.findall(number_format[:255])
    tokens = tokens[: tokens.index(";")] if ";" in tokens else tokens
    is_odd = any(token.lower() in ("e+", "e-", "@") or token.startswith(("[<", "[>", "[=")) for token in tokens)
    is_fraction = "/" in tokens and "?" in tokens
    return () if is_odd or is_fraction or number_format == "General" else tuple(tokens)


def _literal(token: str) -> str:
    if token.startswith("[$"):
        return token[2:-1].partition("-")[0]
    return "" if token[0] in "[_*" else token.strip('"').removeprefix("\\")


def _number(value: Decimal, tokens: tuple[str, ...]) -> str:
    places = [at for at, token in enumerate(tokens) if token in _DIGITS]
    first, end = places[0], places[-1] + 1
    while tokens[end : end + 1] == (",",):  # each trailing comma shows the number in thousands
        value, end = value / 1000, end + 1
    value *= 100 if "%" in tokens else 1
    body = tokens[first : places[-1] + 1]
    point = body.index(".") if "." in body else len(body)
    whole_format, fraction_format = body[:point], [token for token in body[point:] if token in _DIGITS][:10]
    rounded = abs(value).quantize(Decimal(10) ** -len(fraction_format), ROUND_HALF_UP)
    whole, _, fraction = f"{rounded:{',' if ',' in whole_format else ''}f}".partition(".")
    if "," not in whole_format:  # fill from the right, around literals such as the spaces of a phone number
        digits, whole = list(whole), ""
        for token in reversed(whole_format):
            piece = _literal(token) if token not in _DIGITS else digits.pop() if digits else token.strip("#?")
            whole = piece + whole
        whole = "".join(digits) + whole
    fraction = fraction.rstrip("0").ljust(fraction_format.count("0"), "0")
    before, after = ("".join(map(_literal, side)) for side in (tokens[:first], tokens[end:]))
    return f"{'-' * (value < 0)}{before}{whole}{'.' * bool(fraction)}{fraction}{after}"


def _moment(value: float, tokens: tuple[str, ...], from_1904: bool) -> str:
    days, seconds = divmod(round(value * 86_400), 86_400)
    day = (date(1904, 1, 1) if from_1904 else date(1899, 12, 30)) + timedelta(days)
    hour = seconds // 3600
    parts = {at: token.lower().strip("[]") for at, token in enumerate(tokens) if _DATE_PART.fullmatch(token)}
    letters = "".join(part[0] for part in parts.values())
    texts = list(map(_literal, tokens))
    for order, (at, part) in enumerate(parts.items()):
        is_minute = letters[order - 1 : order] == "h" or letters[order + 1 : order + 2] == "s"
        if part == "am/pm":
            texts[at] = "AM" if hour < 12 else "PM"
        elif part[0] == "y":
            texts[at] = day.strftime("%Y" if len(part) > 2 else "%y")
        elif len(part) > 2 and part[0] in "md":
            texts[at] = day.strftime({"mmm": "%b", "ddd": "%a", "dddd": "%A"}.get(part, "%B"))
        else:
            hours = hour + 24 * days if tokens[at][0] == "[" else (hour % 12 or 12) if "a" in letters else hour
            number = {"d": day.day, "h": hours, "s": seconds % 60, "m": seconds // 60 % 60 if is_minute else day.month}
            texts[at] = str(number[part[0]]).zfill(len(part))
    return "".join(texts)
