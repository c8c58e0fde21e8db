"""What every format is read into, before it is cut into chunks."""

import re
import unicodedata
from dataclasses import dataclass, field

from brain.documents.limits import ReadBudget
from brain.documents.notes import ReaderNote

BULLET = re.compile(r"(?:[-*+•●○◦▪■–✓✔✗☐☑☒➢►]|\d{1,2}(?:\.\d{1,2})*[.)]|(?:[a-z]|[ivx]{2,4})[.)])(?:\s|$)")
_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b\u200e\u200f\u2060\ud800-\udfff\ufeff\ufffe\uffff]")


@dataclass(slots=True)
class Heading:
    text: str
    level: int
    page: int | None = None


@dataclass(slots=True)
class Paragraph:
    text: str
    page: int | None = None


@dataclass(slots=True)
class Row:
    """A merged cell's text is repeated in each place that it covers."""

    number: int
    cells: list[str]
    page: int | None = None


@dataclass(slots=True)
class Table:
    rows: list[Row]
    sheet: str | None = None
    delimited: bool = False  # so a row wider than the header means that its cells have shifted


Block = Heading | Paragraph | Table


@dataclass(slots=True)
class ParsedDocument:
    blocks: list[Block] = field(default_factory=list)
    title: str | None = None
    skipped: list[ReaderNote] = field(default_factory=list)
    budget: ReadBudget = field(default_factory=ReadBudget)

    def row(self, number: int, cells: list[str], page: int | None = None) -> Row:
        self.budget.spend(rows=any(cells), cells=len(cells))
        return Row(number, [cell and clean(cell) for cell in cells], page)


def clean(text: str) -> str:
    """NFC, with single spaces, plain line ends and nothing invisible."""
    if not text.isprintable() or "  " in text:
        lines = _INVISIBLE.sub("", text).splitlines()
        text = "\n".join(" ".join(line.split()) for line in lines)
    return unicodedata.normalize("NFC", text).strip()


def looks_like_heading(text: str) -> bool:
    """Whether a line that stands out, by weight or by capitals, is a title and not a stressed statement."""
    return len(text) <= 150 and not re.search(r"[\n\ufdd0]|[.,;!]$|: \S|\d[.,]?\d00|\d{5}|\d[kK]\b", text)
