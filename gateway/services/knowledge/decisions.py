"""What an owner settles after an upload: a table's doubtful columns, and whether a list replaces an older one."""

from typing import Literal
from uuid import UUID

from pydantic import Field

from brain.knowledge.embedding import Progress
from brain.knowledge.library import Library
from config.assistant import Strict
from config.errors import Conflict, NotFound, Refusal
from gateway.services.access import requires
from gateway.services.knowledge.reports import Document, DocumentReport, full_report, summaries
from storage.accounts.users import User
from storage.catalogue import answers, overlaps
from storage.db.database import Connection, Database
from storage.knowledge import documents
from storage.knowledge.changes import changing


class ColumnAnswer(Strict):
    key: str = Field(max_length=100, description="That of one of a document's `questions`.")
    answer: str = Field(description="That of one of its `choices`.")


class OverlapChoice(Strict):
    older_id: UUID
    action: Literal["replace", "keep"] = Field(description="`replace` deletes the older document.")


@requires("knowledge")
async def answer_question(
    db: Database,
    library: Library,
    user: User,
    assistant_id: UUID,
    given: ColumnAnswer,
    progress: Progress | None = None,
) -> list[Document]:
    """Has each document with that question read again: by a worker or, given a `progress` to tell, here and now."""
    async with changing(db, assistant_id) as connection:
        rows = await documents.with_question(connection, assistant_id, given.key)
        asked = [one for each in await summaries(connection, rows) for one in each.questions if one.key == given.key]
        if not asked:
            raise NotFound("No document of this assistant has that question.")
        choices = dict.fromkeys(choice.answer for question in asked for choice in question.choices)
        if given.answer not in choices:
            raise Refusal(f"answer: it must be one of {', '.join(f'“{choice}”' for choice in choices)}.")
        await answers.remember(connection, assistant_id, given.key, given.answer)
        for row in rows:
            await library.ingest.expect_again(connection, row, by_caller=bool(progress))
    if progress:
        for row in rows:
            await library.ingest.process(row["id"], progress, patience=None)
    return await summaries(db, [now for row in rows if (now := await documents.find(db, row["id"]))])


@requires("knowledge")
async def settle_overlap(
    db: Database, library: Library, user: User, document_id: UUID, choice: OverlapChoice
) -> DocumentReport:
    """Shared variants keep their edits and their stock either way: the newer list took those over when it was read."""
    older = await documents.get(db, user.tenant_id, choice.older_id)

    async def require_overlap(connection: Connection | Database) -> None:
        pairs = await overlaps.of_documents(connection, [document_id])
        if not any((pair["newer_id"], pair["older_id"]) == (document_id, older["id"]) for pair in pairs):
            raise Conflict("That document is no longer an older list of these products.", code="stale_page")

    if choice.action == "replace":
        await library.ingest.delete(older, first=require_overlap)
    else:
        await require_overlap(db)
        await overlaps.keep_both(db, document_id, older["id"])
    return await full_report(db, await documents.get(db, user.tenant_id, document_id))
