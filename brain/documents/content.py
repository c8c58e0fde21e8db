"""What reading a file gives."""

from dataclasses import dataclass, field
from typing import Literal

from brain.catalogue.variant import Variant
from brain.documents.notes import ReaderNote
from brain.documents.report import TableReport


@dataclass(slots=True)
class Chunk:
    """A passage of prose, one table row with its header, one FAQ answer with its questions, or one product."""

    text: str  # complete by itself: what is indexed, and what a model is shown
    kind: Literal["prose", "row", "faq", "product"] = "prose"
    headings: list[str] = field(default_factory=list)  # the path to it; for a workbook, the sheet
    page: int | None = None
    row: int | None = None
    start_char: int | None = None
    end_char: int | None = None
    questions: list[str] = field(default_factory=list)  # faq
    answer: str | None = None  # faq
    image_url: str | None = None  # faq: a size chart or bank QR that goes with the answer
    product: Variant | None = None
    describes: str | None = None  # row: the name of the product whose long text it holds
    variant_keys: list[str] = field(default_factory=list)  # of that product: it is searched while one is on sale
    url: str | None = None  # the page of a site that it came from


@dataclass(slots=True)
class Reading:
    chunks: list[Chunk]
    mime_type: str
    title: str | None = None  # the file's own, where it has one
    text: str = ""  # all prose that was read; `start_char` and `end_char` point into it
    skipped: list[ReaderNote] = field(default_factory=list)  # each skipped row or page, with the reason
    tables: list[TableReport] = field(default_factory=list)  # each that holds products, or looks as if it should
