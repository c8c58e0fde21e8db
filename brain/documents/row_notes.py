"""The notes that tell an owner which rows and columns of a table were left out or not settled."""

from collections.abc import Iterable

from brain.documents.content import Chunk
from brain.documents.document import ParsedDocument, Table
from brain.documents.notes import ReaderNote

_LISTED = 20


class RowNotes:
    def __init__(self, table: Table, document: ParsedDocument) -> None:
        self._sheet = table.sheet
        self._document = document
        self.unpriced: list[int] = []  # they state a price that could not be settled
        self.undated: list[int] = []  # their sale has days that could not be read
        self.uncounted: list[int] = []  # their count could not be read
        self.nameless: list[int] = []

    def add(self, text: str, code: str, **details: object) -> None:
        message = f'Sheet "{self._sheet}": {text}' if self._sheet else text[0].upper() + text[1:]
        self._document.skipped.append(ReaderNote(message, code, sheet=self._sheet, **details))

    def withheld(self, labels: Iterable[str]) -> None:
        for label in labels:
            self.add(f'column "{label}" was left out, so that customers are never quoted it.', "withheld", column=label)

    def shifted(self, number: int) -> None:
        self.add(
            f"row {number} has more cells than the header. Quote cells that hold the separator.", "shifted", row=number
        )

    def write(self, chunks: list[Chunk]) -> None:
        """Adds one note for each kind of row."""
        withdrawn = [chunk.row or 0 for chunk in chunks if chunk.product and chunk.product.is_withdrawn]
        for numbers, code, note in (
            (self.nameless, "nameless", "no product name in row {}, so no product was made."),
            (self.uncounted, "uncounted", "the stock in row {} is not a clear number, so no count is kept."),
            (withdrawn, "withdrawn", "not for sale, so customers are not told of it: row {}."),
            (
                self.unpriced,
                "unpriced",
                "no single, clear price in row {}, so none is set. "
                "Write one full price, such as 350.000đ, or put the unit in the header.",
            ),
            (
                self.undated,
                "undated",
                "the days of the sale are not clear in row {}, so its sale price is not quoted. "
                "Write each with its year, such as 2030-06-25.",
            ),
        ):
            if numbers:
                more = f" and {len(numbers) - _LISTED:,} more" if len(numbers) > _LISTED else ""
                rows = ", ".join(map(str, numbers[:_LISTED]))
                self.add(note.format(rows + more), code, rows=rows + "…" * bool(more), count=len(numbers))
