"""Turns one table's rows into chunks: plain rows, FAQ entries or products."""

import re
from collections.abc import Iterable, Mapping

from brain.documents.columns import Role, kind_of
from brain.documents.content import Chunk
from brain.documents.document import ParsedDocument, Row, Table
from brain.documents.products import Columns, is_placeholder
from brain.documents.report import TableReport
from brain.documents.splitting import split
from brain.documents.tables import Part, values
from brain.text.money import parse_price
from brain.text.tokens import count_tokens

_TOTAL = re.compile(r"(?:tổng(?: cộng| tiền| số)?|cộng|tong(?: cong)?|(?:grand |sub)?total):?", re.IGNORECASE)
_SPLIT_NUMBER = re.compile(r"(?:^|\t)\$?\d{1,3}\t\d{3}\D{0,4}(?:\t|$)")


class RowReader:
    def __init__(
        self,
        part: Part,
        table: Table,
        headings: list[str],
        size: int,
        document: ParsedDocument,
        answers: Mapping[str, str],
    ) -> None:
        self._part, self._table, self._headings, self._size, self._document = part, table, headings, size, document
        self._columns = Columns(part, answers)
        self._kind = kind_of(part.header)
        self._labels = [" ".join(name.split()).rstrip(":") for name in part.header]
        self._chunks: list[Chunk] = []
        self._section: list[str] = []
        self._answers: dict[tuple[str, str | None], tuple[Chunk, dict[str, None]]] = {}
        self._unpriced: list[int] = []
        self._last_name = ""

    def read(self) -> list[Chunk]:
        rows = self._part.rows
        for at in self._columns.withheld:
            self._report(f'column "{self._labels[at]}" was left out, so that customers are never quoted it.')
        for index, row in enumerate(rows):
            if self._has_shifted_cells(row):
                self._report(f"row {row.number} has more cells than the header. Quote cells that hold the separator.")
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
        if self._unpriced:
            listed = ", ".join(map(str, self._unpriced[:20]))
            more = f" and {len(self._unpriced) - 20:,} more" if len(self._unpriced) > 20 else ""
            self._report(
                f"no single, clear price in row {listed}{more}: kept as written, with no price set. "
                "Write one full price, such as 350.000đ, or put the unit in the header."
            )
        return self._chunks

    def report(self) -> TableReport | None:
        if self._kind != "catalogue":
            return None
        variants = [chunk.product for chunk in self._chunks if chunk.product]
        return TableReport.of(self._table.sheet, None, self._columns.uses(), variants)

    def _report(self, text: str) -> None:
        place = f'Sheet "{self._table.sheet}": ' if self._table.sheet else ""
        self._document.skipped.append(place + text if place else text[0].upper() + text[1:])

    def _has_shifted_cells(self, row: Row) -> bool:
        width = len(self._labels)
        if not self._table.delimited or not width or len(row.cells) <= width:
            return False
        return any(row.cells[width:]) or bool(_SPLIT_NUMBER.search("\t".join(row.cells)) and self._is_odd_width(row))

    def _is_odd_width(self, row: Row) -> bool:
        return any(len(other.cells) < len(row.cells) for other in self._part.rows[:20])

    def _is_section(self, row: Row, following: Row) -> bool:
        """A row such as "ÁO NAM" that heads those below it."""
        texts = values(row)
        if len(texts) != 1 or len(texts[0]) > 80 or texts[0].endswith(("?", ".")) or len(values(following)) < 2:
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
        if not self._labels or (len(values(row)) == 1 and row.cells.count(values(row)[0]) == len(row.cells) > 1):
            return [" | ".join(values(row) if self._labels else filter(None, row.cells))]
        lines = []
        left_out = {*columns.withheld, *without}
        for at, cell in enumerate(row.cells):
            if not cell or at in left_out or (at in columns.of(Role.SALE) and is_placeholder(cell)):
                continue
            if at in columns.scaled and (amount := columns.amount(at, cell)) and amount != parse_price(cell):
                cell += f" (= {amount:,.0f})".replace(",", ".")
            label = self._labels[at] if at < len(self._labels) else ""
            lines.append(f"{label}: {cell}" if label else cell)
        return lines

    def _context(self) -> list[str]:
        path = self._section if self._table.sheet else self._headings + self._section
        return [" › ".join(path)] if path else []

    def _add(self, row: Row, lines: list[str]) -> Chunk | None:
        """Returns the row's first chunk. Cells too long for one go on in more, each after the short cells."""
        if not lines:
            return None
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
        return self._chunks[-len(texts)]

    def _add_product(self, row: Row) -> None:
        name = self._columns.first(Role.NAME, row.cells)
        if len(values(row)) == 1 and (name is None or row.cells.count(name) > 1 or _is_note(name)):
            self._add(row, values(row) if self._lines(row) else [])
            return
        if any(_TOTAL.fullmatch(cell) for cell in values(row)[:1]):
            self._report(f"row {row.number} is a total, not a product.")
            return
        lines = self._lines(row)
        if name is None and self._last_name and self._columns.texts(Role.VARIANT, row.cells):
            name = self._last_name  # exports name a product only on the row of its first variant
            lines.insert(0, f"{self._labels[self._columns.of(Role.NAME)[0]]}: {name}")
        self._last_name = name or ""
        chunk = self._add(row, lines)
        if name is None or chunk is None:
            self._report(f"row {row.number} has no product name, so it is searchable but is not a product.")
            return
        chunk.kind = "product"
        chunk.product, doubtful = self._columns.product(name, row.cells, next(iter(self._section), None))
        if doubtful:
            self._unpriced.append(row.number)

    def _add_question(self, row: Row) -> None:
        columns = self._columns
        asked = [each for cell in columns.texts(Role.QUESTION, row.cells) for each in _questions(cell)]
        answer = "\n".join(dict.fromkeys(columns.texts(Role.ANSWER, row.cells)))
        if asked and not answer:
            self._report(f"row {row.number} has a question but no answer.")
            return
        if not asked or asked == [answer] or count_tokens(answer) > 4 * self._size:
            self._add(row, self._lines(row))
            return
        key = answer, columns.image(row.cells)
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


def _is_note(text: str) -> bool:
    return len(text) > 100 or text.endswith(".") or text.startswith(("*", "(")) or ": " in text


def _questions(cell: str) -> list[str]:
    lines = [line.lstrip("-•* ") for line in cell.split("\n") if line]
    return lines if len(lines) > 1 and all(line.endswith("?") for line in lines) else [" ".join(cell.split())]
