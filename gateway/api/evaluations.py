"""Testing an assistant on a list of questions."""

from uuid import UUID

from aiohttp import web

from brain.documents import MAX_FILE_BYTES
from brain.knowledge.sources import File
from gateway.services.evaluation.evaluations import Evaluations
from gateway.services.evaluation.forms import Evaluation, EvaluationRow, NewEvaluation, ResultExport, ResultQuery
from gateway.services.paging import Page
from gateway.web.routing import Call, Routes

routes = Routes("evaluations")


@routes.post(
    "/assistants/{assistant_id}/evaluations", needs=Evaluations.start, status=202, reads=NewEvaluation, uploads=True
)
async def start(call: Call, assistant_id: UUID) -> Evaluation:
    """Takes a multipart `file`, or JSON. The questions are asked in the background; nothing is sent to anyone."""
    if not call.is_multipart:
        return await call.app.evaluations.start(call.user, assistant_id, await call.json(NewEvaluation))
    upload = await call.upload(MAX_FILE_BYTES)
    return await call.app.evaluations.start(call.user, assistant_id, File(upload.filename, upload.content))


@routes.get("/assistants/{assistant_id}/evaluations")
async def listed(call: Call, assistant_id: UUID) -> Page[Evaluation]:
    """The last ten, newest first."""
    return await call.app.evaluations.listed(call.user, assistant_id)


@routes.get("/evaluations/{evaluation_id}")
async def get(call: Call, evaluation_id: UUID) -> Evaluation:
    return await call.app.evaluations.get(call.user, evaluation_id)


@routes.get("/evaluations/{evaluation_id}/rows", needs=Evaluations.rows)
async def rows(call: Call, evaluation_id: UUID, query: ResultQuery) -> Page[EvaluationRow]:
    """Those that have been asked so far."""
    return await call.app.evaluations.rows(call.user, evaluation_id, query)


@routes.get("/evaluations/{evaluation_id}/rows.csv", needs=Evaluations.as_csv)
async def export_rows(call: Call, evaluation_id: UUID, query: ResultExport) -> web.Response:
    return web.Response(
        body=await call.app.evaluations.as_csv(call.user, evaluation_id, query),
        headers={"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": 'attachment; filename="test.csv"'},
    )


@routes.post("/evaluations/{evaluation_id}/repeat", status=202)
async def repeat(call: Call, evaluation_id: UUID) -> Evaluation:
    """Starts a new test with the same questions."""
    return await call.app.evaluations.repeat(call.user, evaluation_id)


@routes.post("/evaluations/{evaluation_id}/stop")
async def stop(call: Call, evaluation_id: UUID) -> Evaluation:
    """Keeps the results so far."""
    return await call.app.evaluations.stop(call.user, evaluation_id)


@routes.delete("/evaluations/{evaluation_id}")
async def delete(call: Call, evaluation_id: UUID) -> None:
    await call.app.evaluations.delete(call.user, evaluation_id)
