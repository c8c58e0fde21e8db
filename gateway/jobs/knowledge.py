"""Reading and embedding documents, refreshing those from the web, and indexing large assistants' vectors."""

import logging
from contextlib import suppress

from brain.knowledge.embedding import embed_document
from brain.knowledge.ingest import EMBED_JOB, READ_JOB
from brain.llm.errors import Fault, ModelError
from config.errors import NotFound
from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from storage.knowledge import documents, vectors

log = logging.getLogger(__name__)
jobs = Jobs()

_ONE_DOCUMENTS_FAULT = (Fault.BAD_REQUEST, Fault.REFUSED, Fault.TOO_LONG)


@jobs.job(READ_JOB)
async def read_document(app: App, job: Job) -> None:
    document_id = job.id("document_id")
    if job.is_last_attempt:
        await app.library.ingest.give_up(document_id)
        return
    await app.library.ingest.process(document_id)
    if document := await documents.find(app.db, document_id):
        await app.library.keep_warm(document["assistant_id"])


@jobs.job(EMBED_JOB)
async def embed(app: App, job: Job) -> None:
    if app.library.embedder:
        with suppress(ModelError):  # `catch_up` tries again
            await embed_document(app.db, app.library.embedder, job.id("document_id"))


@jobs.schedule("catch_up_embeddings", "* * * * * */15")  # the sixth field is seconds
async def catch_up(app: App) -> None:
    """Embeds what an outage, or a change of model, has left without vectors."""
    if (embedder := app.library.embedder) is None:
        return
    for document in await vectors.incomplete_documents(app.db, embedder.model, embedder.dimensions):
        try:
            await embed_document(app.db, embedder, document["id"])
        except ModelError as error:
            log.info("Document %s is still not embedded. %s", document["id"], error)
            if embedder.dimensions is None or error.fault not in _ONE_DOCUMENTS_FAULT:
                return


@jobs.schedule("index_vectors", "*/5 * * * *")
async def index_vectors(app: App) -> None:
    if app.library.embedder:
        await vectors.keep_indexes(app.db, app.library.embedder.model, app.settings.knowledge_hnsw_from)


@jobs.schedule("refresh_documents", "*/5 * * * *")
async def refresh_documents(app: App) -> None:
    for document in await documents.due_for_refresh(app.db):
        with suppress(NotFound):
            await app.library.ingest.read_again(document)
