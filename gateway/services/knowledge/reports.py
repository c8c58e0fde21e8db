"""What was understood of a document, and what its owner has yet to settle."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from brain.catalogue.describing import written_amount
from brain.catalogue.variant import Variant
from brain.documents.report import ColumnQuestion, QuestionKind, TableReport
from brain.knowledge.products import edits_of
from brain.text.money import parse_price
from storage.catalogue import overlaps, repeated_counts
from storage.db.database import Queries, Row
from storage.knowledge import documents

Doubt = Literal["question", "no_product", "no_price", "all_withdrawn", "overlap"]
_COUNTS = ("products", "variants", "unpriced", "withdrawn", "sold_out")
_NAMED_LOSSES = 10


class CatalogueCounts(BaseModel):
    products: int
    variants: int = Field(description="With the withdrawn ones.")
    unpriced: int
    withdrawn: int
    sold_out: int
    programs: list[str] = Field(description="Whose export it is.")


class AnswerChoice(BaseModel):
    answer: str = Field(description="What to multiply prices by, or a header, or empty for none of them.")
    examples: list[str] = Field(description="A few cells, as this answer would read them.")


class TableQuestion(BaseModel):
    key: str
    kind: QuestionKind
    sheet: str | None
    columns: list[str]
    choices: list[AnswerChoice]
    answer: str | None = Field(description="Null while it is open.")


class Overlap(BaseModel):
    """Two documents that list the same variants. Customers are told what the newer one says of those."""

    newer_id: UUID
    newer_title: str
    older_id: UUID
    older_title: str
    shared: int
    only_older: int = Field(description="Variants that would go with the older one.")
    only_older_titles: list[str] = Field(description="Up to ten of those, without any that a third, newer list has.")
    older_passages: int = Field(description="Its chunks that are not products, which would go too.")
    is_kept: bool = Field(description="The owner chose to keep both.")


class Document(BaseModel):
    id: UUID
    assistant_id: UUID
    knowledge_base_id: UUID
    knowledge_base: str
    title: str
    source_type: str
    source_url: str | None
    mime_type: str | None
    file_size: int | None
    status: Literal["pending", "processing", "ready", "failed"] = Field(description="Of the latest version.")
    error_message: str | None
    error_code: str | None
    version: int = Field(description="The one that search sees; 0 if none has been read.")
    chunk_count: int
    token_count: int
    embedding_model: str | None = Field(description="Null until every chunk has its vectors.")
    language: str | None
    processed_at: datetime | None
    refresh_at: datetime | None
    created_at: datetime
    catalogue: CatalogueCounts | None = Field(description="As its tables were read. Null if none is of products.")
    warnings: list[Doubt] = Field(description="Why a version that was read still needs its owner.")
    questions: list[TableQuestion] = Field(description="About its tables' columns, with those that were answered.")
    overlaps: list[Overlap] = Field(description="With older and newer documents.")
    replaced_edit_count: int
    repeated_counts: int = Field(description="Variants whose count was uploaded again after sales, and stays reduced.")


class AddedDocument(Document):
    unchanged: bool = Field(description="The assistant already had this content, as this document.")


class Override(BaseModel):
    """A product's field that was edited by hand, and that its source has since changed."""

    product: str
    field: str
    edited: Any
    now: Any
    currency: str | None = None
    is_gone: bool = Field(description="The source no longer lists the product.")


class ChunkEdit(BaseModel):
    chunk_id: UUID
    original: str
    edited: str | None = Field(description="Null for a chunk that was removed.")
    override: Override | None = None


class CodedNote(BaseModel):
    message: str
    code: str | None = None
    details: dict[str, Any] = {}


class DocumentReport(Document):
    skipped: list[str]
    notes: list[CodedNote] = Field(description="The first 200 of `skipped`, with codes to translate them by.")
    tables: list[TableReport] = Field(description="How each table of products was understood.")
    replaced_edits: list[ChunkEdit] = Field(description="Edits made in place that this version undid.")
    edits: list[ChunkEdit] = Field(description="Edits made in place that still hold.")


async def summaries(db: Queries, rows: Sequence[Row]) -> list[Document]:
    """`rows` are documents of one assistant."""
    if not rows:
        return []
    ids = [row["id"] for row in rows]
    reports = await documents.brief_reports(db, ids)
    repeated = await repeated_counts.by_document(db, rows[0]["assistant_id"])
    pairs = defaultdict[UUID, list[Overlap]](list)
    found, titles = await overlaps.of_documents(db, ids), dict[UUID, list[str]]()
    for older_id in {one["older_id"] for one in found if one["only_older"]}:
        lost = await overlaps.still_current(db, rows[0]["assistant_id"], older_id, _NAMED_LOSSES)
        titles[older_id] = [Variant(**one).title for one in lost]
    for one in found:
        pair = Overlap(**one, only_older_titles=titles[one["older_id"]] if one["only_older"] else [])
        pairs[pair.newer_id].append(pair)
        pairs[pair.older_id].append(pair)
    # One that was deleted meanwhile has no report.
    return [_summary(row, reports.get(row["id"]), pairs[row["id"]], repeated.get(row["id"], 0)) for row in rows]


async def full_report(db: Queries, row: Row) -> DocumentReport:
    (summary,) = await summaries(db, [row])
    report, edits = await documents.report(db, row["id"]), await documents.edits(db, row["id"])
    if row["source_type"] != "manual":
        edits += await edits_of(db, row["id"])
    report["notes"] = report["notes"] or [{"message": note} for note in report["skipped"][:200]]  # read by format 1
    return DocumentReport.model_validate({**dict(summary), **report, "edits": edits})


def _summary(row: Row, report: Row | None, pairs: list[Overlap], repeated: int) -> Document:
    tables = list(map(TableReport.from_json, report["tables"] if report else []))
    questions: dict[str, TableQuestion] = {}
    for table in tables:
        questions |= {one.key: _question(one, table.sheet) for one in table.questions if one.key not in questions}
    counts = {name: sum(getattr(table, name) for table in tables) for name in _COUNTS}
    programs = sorted({table.program for table in tables if table.program})
    # A table with an open question has no prices yet, and that needs no second warning.
    settled = [table for table in tables if all(one.answer is not None for one in table.questions)]
    doubts: dict[Doubt, bool] = {
        "question": len(settled) < len(tables),
        "no_product": any(not table.variants for table in settled),
        "no_price": any(0 < table.unpriced == table.variants - table.withdrawn for table in settled),
        "all_withdrawn": 0 < counts["variants"] == counts["withdrawn"],
        "overlap": any(pair.newer_id == row["id"] and not pair.is_kept for pair in pairs),
    }
    return Document(
        **row,
        catalogue=CatalogueCounts(**counts, programs=programs) if tables else None,
        warnings=[doubt for doubt, holds in doubts.items() if holds],
        questions=list(questions.values()),
        overlaps=pairs,
        replaced_edit_count=report["replaced_edit_count"] if report else 0,
        repeated_counts=repeated,
    )


def _question(asked: ColumnQuestion, sheet: str | None) -> TableQuestion:
    choices = [AnswerChoice(answer=answer, examples=_examples(asked, answer)) for answer in asked.choices]
    return TableQuestion(
        key=asked.key, kind=asked.kind, sheet=sheet, columns=list(asked.samples), choices=choices, answer=asked.answer
    )


def _examples(asked: ColumnQuestion, answer: str) -> list[str]:
    if asked.kind != "price_unit":
        return asked.samples.get(answer, [])
    unit = "nghìn đồng" if answer == "1000" else ""
    prices = {cell: parse_price(cell, unit) for cells in asked.samples.values() for cell in cells}
    return [f"{cell} → {written_amount(price, 'VND')}" for cell, price in prices.items() if price][:3]
