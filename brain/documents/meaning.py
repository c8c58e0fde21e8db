"""Settles marked text in the same way for every format: struck text goes, raised marks and links are spelt out."""

import re
from dataclasses import replace
from itertools import pairwise

from brain.documents import superscripts
from brain.documents.columns import PRICES, Detail, Meaning, Role, kind_of, meaning_of, role_of
from brain.documents.document import BULLET, Heading, ParsedDocument, Row, Table, clean
from brain.documents.exports.format import ExportFormat, Field, places, recognise
from brain.documents.marks import (
    LINK,
    LINK_END,
    LINK_START,
    RAISED_DIGITS,
    STROKES,
    from_tags,
    has_tags,
    struck,
    unmarked,
)
from brain.documents.notes import ReaderNote
from brain.text.money import without_exponent
from config.folding import fold_label

_MARKED = re.compile(f"[{STROKES}{RAISED_DIGITS}⁽{LINK_START}{LINK_END}]")
_STROKE = re.compile(f"[{STROKES}]")
# Not the "nha~~" that ends a friendly sentence.
_TILDES = re.compile(r"(?<![\w~])~~(?=[^\s~])([^~\n]{1,1000})(?<=\S)~~")
# A currency sign or an arrow beside a struck figure goes with it, and so does a figure that is struck in part.
_RUN = (
    rf"(?:(?<![\d.,])[$€£₫]?\d[\d.,]{{0,20}}(?=[\d.,][{STROKES}])|(?<!\d)[$€£₫](?=\d))?"
    rf"(?:[^{STROKES}\n]?[{STROKES}]++)++(?: (?:[^{STROKES}\n][{STROKES}]++)++)*+"
    rf"(?:(?:[.,]\d{{3}})*(?: ?(?:[đ₫k]|vn[dđ])(?!\w))?)"
)
_STRUCK = re.compile(rf"\({_RUN}\)|{_RUN}(?: ?(?:[→⇒➔➡]|[-=]+>))?", re.IGNORECASE)
# Some generators put the stroke before each character, which leaves the last one without.
_LEADING_STROKES = re.compile(rf"(?<!\S)(?:[{STROKES}][^\s{STROKES}])+(?!\S)")
_IDENTIFYING = (Role.NAME, Role.VARIANT, Role.QUESTION)
_BARE = {*_IDENTIFYING, *PRICES, Role.SKU, Role.STOCK, Detail.UNIT, Detail.COMBO_PRICE}  # a link would spoil these
_EXPORT_ROLES: dict[Field, Role] = {
    "name": Role.NAME, "option_value": Role.VARIANT, "options": Role.VARIANT, "label": Role.VARIANT,
    "price": Role.PRICE, "former_price": Role.LIST, "sale_price": Role.SALE, "stock": Role.STOCK, "sku": Role.SKU,
}  # fmt: skip


def settle(document: ParsedDocument) -> None:
    for block in document.blocks:
        if isinstance(block, Table):
            if _is_marked("\t".join(["\t".join(row.cells) for row in block.rows])):
                _settle_table(block, document)
        elif _is_marked(block.text):
            is_heading = isinstance(block, Heading)
            block.text = _spelt(_live(block.text), keep_links=not is_heading, keep_notes=not is_heading)
    if document.title:
        document.title = _spelt(_live(document.title), keep_links=False) or None


def _is_marked(text: str) -> bool:
    return bool(_MARKED.search(text)) or "~~" in text or "E+" in text or "e+" in text or has_tags(text)


def _live(text: str) -> str:
    """Without what is struck, and without the bullet of an item that is wholly struck."""
    text = from_tags(text) if has_tags(text) else text
    text = _TILDES.sub(lambda found: struck(found[1]), text) if "~~" in text else text
    if not _STROKE.search(text):
        return text
    lines = []
    for line in text.split("\n"):
        if _STROKE.search(line):
            line = clean(_STRUCK.sub(" ", _LEADING_STROKES.sub(lambda found: struck(found[0]), line)))
            if not re.search(r"\w", line) or BULLET.fullmatch(line):
                continue
            line = re.sub(r" (?=[.,;](?: |$))", "", line)
        lines.append(line)
    return "\n".join(lines)


def _spelt(text: str, *, keep_links: bool, keep_notes: bool = False) -> str:
    text = LINK.sub(r" (\1)" if keep_links else "", superscripts.resolve(text, keep_notes=keep_notes))
    return clean(text.replace(LINK_START, "").replace(LINK_END, ""))


def _names(row: Row) -> list[str]:
    """A row's cells as headers, struck or not."""
    return [_spelt(unmarked(cell).strip("~"), keep_links=False) if _is_marked(cell) else cell for cell in row.cells]


def _settle_table(table: Table, document: ParsedDocument) -> None:
    columns = _MarkedColumns([])
    dropped: list[int] = []
    unpriced: list[int] = []
    export, top = recognise(Table([replace(row, cells=_names(row)) for row in table.rows[:20]])) or (None, -1)
    for index, row in enumerate(table.rows):
        is_header = index == top or (
            not export and not any(cell[:1].isdecimal() for cell in row.cells) and bool(kind_of(_names(row)))
        )
        if is_header:
            columns = _MarkedColumns(row.cells, export)
        if columns.has_gaps() or _is_marked("\t".join(row.cells)):
            lost = columns.settle(row, is_header)
            if lost and (not any(row.cells) or lost.intersection(_IDENTIFYING)):
                dropped.append(row.number)
            elif lost & PRICES:
                unpriced.append(row.number)
    table.rows = [row for row in table.rows if any(row.cells)]
    for numbers, what in ((dropped, "rows"), (unpriced, "prices")):
        if numbers:
            place = f'Sheet "{table.sheet}": struck' if table.sheet else "Struck"
            message = f"{place}-out {what} were left out ({len(numbers):,}, from row {numbers[0]})."
            document.skipped.append(
                ReaderNote(message, f"struck_{what}", sheet=table.sheet, count=len(numbers), row=numbers[0])
            )


class _MarkedColumns:
    """The columns under one header, which may repeat for lists that stand side by side."""

    def __init__(self, header: list[str], export: ExportFormat | None = None) -> None:
        names = [_spelt(_live(cell), keep_links=False) for cell in header]
        self._roles = {at: meaning_of(name) or role_of(name) for at, name in enumerate(names)}
        if export:
            folded = list(map(fold_label, names))
            for field, role in _EXPORT_ROLES.items():
                self._roles |= dict.fromkeys(places(export.columns.get(field, []), folded), role)
        self._struck = {at for at, name in enumerate(names) if header[at] and not name}
        first = next(filter(None, names), "")
        starts = [at for at, name in enumerate(names) if name == first and (not at or names[at - 1] != first)]
        self._lists = list(pairwise([0, *starts[1:], None]))
        # For each list, the column and live text of the name on a dropped row. The variants below it have no name of
        # their own, and must not pass to the product above.
        self._dropped_names: dict[int | None, tuple[int, str]] = {}

    def has_gaps(self) -> bool:
        return bool(self._struck or self._dropped_names)

    def settle(self, row: Row, is_header: bool) -> set[Meaning | None]:
        """Rewrites the row's cells, and returns the roles of those that were wholly struck."""
        cells = ["" if at in self._struck else self._cell(at, cell, is_header) for at, cell in enumerate(row.cells)]
        lost: set[Meaning | None] = set()
        for start, end in self._lists:
            span = range(len(cells))[start:end]
            gone = {self._roles.get(at) for at in span if row.cells[at] and not cells[at] and at not in self._struck}
            name = next((at for at in span if self._roles.get(at) is Role.NAME and row.cells[at]), None)
            if name is not None:
                self._dropped_names.pop(start, None)
            elif start in self._dropped_names and any(cells[at] for at in span if self._roles.get(at) is Role.VARIANT):
                name, text = self._dropped_names[start]
                cells += [""] * (name + 1 - len(cells))
                cells[name] = text
                gone |= set() if text else {Role.NAME}
            if gone.intersection(_IDENTIFYING):
                if name is not None:
                    self._dropped_names[start] = name, cells[name]
                cells[start:end] = [""] * len(cells[start:end])
            lost |= gone
        row.cells = cells
        return lost

    def _cell(self, at: int, cell: str, is_header: bool) -> str:
        if not _is_marked(cell):
            return cell
        role, cell = self._roles.get(at), _live(cell)
        if role is Role.IMAGE and not is_header and (link := LINK.search(cell)):
            return link[1]
        text = _spelt(cell, keep_links=not is_header and role not in _BARE)
        return without_exponent(text) if role in PRICES else text
