"""Turns one table's rows into chunks: plain rows, FAQ entries or products."""

import re
from collections.abc import Iterable, Mapping
from itertools import zip_longest

from brain.documents.cells import TOTAL, first_url
from brain.documents.columns import Detail, Role, role_of
from brain.documents.content import Chunk
from brain.documents.descriptions import MAX_ATTRIBUTE, LongTexts, plain
from brain.documents.document import ParsedDocument, Row, Table
from brain.documents.labels import tell_apart
from brain.documents.products import ProductReader
from brain.documents.report import TableReport
from brain.documents.row_notes import RowNotes
from brain.documents.splitting import split
from brain.documents.table_columns import BARE_NUMBER, NO_PRICE, Columns, is_money
from brain.documents.tables import Part, is_one_text, values
from brain.text.money import parse_price
from brain.text.tokens import count_tokens

_SPLIT_NUMBER = re.compile(r"(?:^|\t)\$?\d{1,3}\t\d{3}\D{0,4}(?:\t|$)")


class RowReader:
    def __init__(
        self, part: Part, table: Table, size: int, document: ParsedDocument, answers: Mapping[str, str]
    ) -> None:
        self._part, self._table, self._size, self._document = part, table, size, document
        self._columns = Columns(part, answers)
        self._kind, self._labels = self._columns.kind, self._columns.labels
        self._notes = RowNotes(table, document)
        self._products = ProductReader(self._columns, self._notes)
        self._long_texts = LongTexts(size, document.budget)
        self._texts = {*self._columns.of(None), *self._columns.of(Detail.NOTE)} if self._kind == "catalogue" else set()
        self._chunks: list[Chunk] = []
        self._headings: list[str] = []
        self._section: list[str] = []
        self._answers: dict[tuple[str, str | None], tuple[Chunk, dict[str, None]]] = {}
        self._last_name = ""
        self._has_unnamed_money = False

    def read(self, headings: list[str]) -> list[Chunk]:
        self._headings = headings
        rows = self._part.rows
        self._notes.withheld([self._labels[at] for at in self._columns.withheld] if self._labels else _withhold(rows))
        if len(money := self._unnamed_money()) > 1 and (self._table.sheet or self._table.delimited):
            for row in rows:
                row.cells = ["" if at in money else cell for at, cell in enumerate(row.cells)]
            self._notes.add("the table has no header row, so its prices were left out: one may be a cost.", "no_header")
        self._has_unnamed_money = bool(money)
        for index, row in enumerate(rows):
            if self._has_shifted_cells(row):
                self._notes.shifted(row.number)
            elif index + 1 < len(rows) and self._is_section(row, rows[index + 1]):
                self._section = values(row)
            elif self._kind == "faq":
                self._add_question(row)
            elif self._kind == "catalogue":
                self._add_product(row)
            else:
                self._add(row, self._lines(row))
        for chunk, lines in self._answers.values():
            chunk.questions = list(dict.fromkeys(chunk.questions))
            chunk.text = "\n".join([*lines, chunk.text])
        tell_apart([chunk.product for chunk in self._chunks if chunk.product])
        self._notes.write(self._chunks)
        return self._chunks

    def report(self) -> TableReport | None:
        if not (self._columns.looks_like_products or self._has_unnamed_money):
            return None
        variants = [chunk.product for chunk in self._chunks if chunk.product]
        report = TableReport.of(self._table.sheet, None, self._columns.uses(), variants)
        report.questions = self._columns.questions
        return report

    def _unnamed_money(self) -> list[int]:
        """Gives the columns of money in a table with no header."""
        rows = [] if self._labels else self._part.rows[:50]
        columns = zip_longest(*(row.cells for row in rows), fillvalue="")
        return [
            at
            for at, cells in enumerate(columns)
            if is_money(list(filter(None, cells))) and 2 * sum(map(bool, cells)) > len(rows)
        ]

    def _has_shifted_cells(self, row: Row) -> bool:
        width = len(self._labels)
        if not self._table.delimited or not width or len(row.cells) <= width:
            return False
        return any(row.cells[width:]) or bool(_SPLIT_NUMBER.search("\t".join(row.cells)) and self._is_odd_width(row))

    def _is_odd_width(self, row: Row) -> bool:
        return any(len(other.cells) < len(row.cells) for other in self._part.rows[:20])

    def _is_section(self, row: Row, following: Row) -> bool:
        """A row such as "ÁO NAM" that heads those below it."""
        if not is_one_text(row):
            return False
        texts = values(row)
        if len(texts[0]) > 80 or texts[0].endswith(("?", ".")) or len(values(following)) < 2:
            return False
        if row.cells.count(texts[0]) > 1:
            return True
        return (
            texts[0].isupper() and not re.search(r"\d", texts[0]) and not any(map(str.isupper, self._names(following)))
        )

    def _names(self, row: Row) -> list[str]:
        return self._columns.texts(Role.NAME, row.cells) if self._kind == "catalogue" else values(row)[:1]

    def _lines(self, row: Row, without: Iterable[int] = ()) -> list[str]:
        columns = self._columns
        if not self._labels or (len(row.cells) > 1 and all(row.cells) and is_one_text(row)):
            return [" | ".join(values(row) if self._labels else filter(None, row.cells))]
        lines = []
        left_out = columns.left_out.union(without) if without else columns.left_out
        sales = columns.of(Role.SALE)
        for at, cell in enumerate(row.cells):
            if not cell or at in left_out or (at in columns.unscaled and BARE_NUMBER.fullmatch(cell)):
                continue
            if at in sales and cell.startswith("0") and NO_PRICE.fullmatch(cell):
                continue  # it means "none set", never "free"
            if at in columns.scaled and (amount := columns.amount(at, cell)) and amount != parse_price(cell):
                cell += f" (= {amount:,.0f})".replace(",", ".")
            if at in self._texts:
                cell = plain(cell)
            label = self._labels[at] if at < len(self._labels) else ""
            lines.append(f"{label}: {cell}" if label else cell)
        return lines

    def _context(self) -> list[str]:
        path = self._section if self._table.sheet else self._headings + self._section
        return [" › ".join(path)] if path else []

    def _add(self, row: Row, lines: list[str]) -> None:
        """Cells too long for one go on in more, each after the short cells."""
        if not lines:
            return
        texts = ["\n".join(self._context() + lines)]
        if len(texts[0]) > self._size and count_tokens(texts[0]) > self._size:
            short = "\n".join(self._context() + [line for line in lines if len(line) <= 200])
            long = "\n".join(line for line in lines if len(line) > 200)
            if long and count_tokens(short) <= self._size // 2:
                spans = split(long, self._size - count_tokens(short) - 1)
                texts = [f"{short}\n{long[start:end]}".lstrip() for start, end in spans]
            elif count_tokens(texts[0]) > 4 * self._size:
                lead = lines[0][:200]
                texts = [f"{lead}\n" * bool(start) + texts[0][start:end] for start, end in split(texts[0], self._size)]
        self._document.budget.spend(characters=sum(map(len, texts)))
        self._chunks += [Chunk(text, "row", self._headings + self._section, row.page, row.number) for text in texts]

    def _add_product(self, row: Row) -> None:
        name = self._columns.first(Role.NAME, row.cells)
        if is_one_text(row) and (name is None or row.cells.count(name) > 1 or _is_note(name)):
            self._add(row, values(row) if self._lines(row) else [])
            return
        if TOTAL.fullmatch(next(filter(None, row.cells))):
            self._notes.add(f"row {row.number} is a total, not a product.", "total", row=row.number)
            return
        lines = self._lines(row)
        if name is None and self._last_name and self._columns.texts(Role.VARIANT, row.cells):
            name = self._last_name  # a product is often named only on the row of its first variant
            lines.insert(0, f"{self._labels[self._columns.of(Role.NAME)[0]]}: {name}")
        self._last_name = name or ""
        if name is None:
            self._add(row, lines)
            self._notes.add(
                f"row {row.number} has no product name, so it is searchable but is not a product.",
                "no_name",
                row=row.number,
            )
            return
        product, long_text = self._products.read(name, row.cells, row.number, next(iter(self._section), None))
        text = "\n".join(self._context() + [line[:MAX_ATTRIBUTE] for line in lines])
        self._document.budget.spend(characters=len(text))
        chunk = Chunk(text, "product", self._headings + self._section, row.page, row.number, product=product)
        self._chunks += [chunk, *self._long_texts.chunks(chunk, long_text)]

    def _add_question(self, row: Row) -> None:
        columns = self._columns
        asked = [each for cell in columns.texts(Role.QUESTION, row.cells) for each in questions_in_cell(cell)]
        answer = "\n".join(dict.fromkeys(columns.texts(Role.ANSWER, row.cells)))
        if asked and not answer:
            self._notes.add(f"row {row.number} has a question but no answer.", "no_answer", row=row.number)
            return
        if not asked or asked == [answer] or count_tokens(answer) > 4 * self._size:
            self._add(row, self._lines(row))
            return
        key = answer, first_url(" ".join(columns.texts(Role.IMAGE, row.cells)))
        if key not in self._answers:
            text = f"{self._labels[columns.of(Role.ANSWER)[0]]}: {answer}"
            self._document.budget.spend(characters=len(text))
            chunk = Chunk(text, "faq", self._headings + self._section, row.page, row.number)
            chunk.answer, chunk.image_url = key
            self._chunks.append(chunk)
            self._answers[key] = chunk, dict.fromkeys(self._context())
        chunk, lines = self._answers[key]
        chunk.questions += asked
        new = self._lines(row, columns.of(Role.ANSWER) + (columns.of(Role.IMAGE) if chunk.image_url else []))
        self._document.budget.spend(characters=sum(map(len, new)))
        lines.update(dict.fromkeys(new))


def _withhold(rows: list[Row]) -> list[str]:
    """Empties the amounts beside or below a label such as "Giá vốn" in a table with no header. Returns the labels."""
    labels: dict[str, None] = {}
    below: set[int] = set()
    for row in rows:
        is_beside = False
        for at, cell in enumerate(row.cells):
            if (is_beside or at in below) and parse_price(cell):
                row.cells[at] = ""
            elif cell:
                is_beside = len(cell) < 40 and role_of(cell) in (Role.COST, Role.WHOLESALE)
                labels |= {cell: None} if is_beside else {}
                below |= {at} if is_beside else set()
    return list(labels)


def _is_note(text: str) -> bool:
    return len(text) > 100 or text.endswith(".") or text.startswith(("*", "(")) or ": " in text


def questions_in_cell(cell: str) -> list[str]:
    lines = [line.lstrip("-•* ") for line in cell.split("\n") if line]
    return lines if len(lines) > 1 and all(line.endswith("?") for line in lines) else [" ".join(cell.split())]
