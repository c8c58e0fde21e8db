"""Testing the assistant on a list of questions."""

from uuid import UUID

from aiohttp import web

from brain.knowledge.evaluation import MAX_QUESTIONS
from config.texts import texts_of
from gateway.console.routing import Pages, View
from gateway.services.evaluation.forms import ResultQuery

pages = Pages("knowledge_page")


@pages.get("/knowledge/tests", needs="knowledge")
async def listed(view: View) -> web.Response:
    return view.render(
        "knowledge/tests.html",
        tests=await view.app.evaluations.listed(view.user, view.assistant.id),
        most=MAX_QUESTIONS,
        has_model=view.app.evaluations.examiner.has_model,
        reading_refusals=texts_of("reading", view.language),
    )


@pages.get("/knowledge/tests/{evaluation_id}", needs="knowledge")
async def one(view: View, evaluation_id: UUID, query: ResultQuery) -> web.Response:
    # The test is read before its rows, so a page that stops refreshing has them all.
    test = await view.app.evaluations.get(view.user, evaluation_id)
    rows = await view.app.evaluations.rows(
        view.user, evaluation_id, query.model_copy(update={"language": view.language})
    )
    return view.render("knowledge/test.html", test=test, rows=rows, shown=query.result)
