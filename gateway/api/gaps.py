"""Questions that went unanswered."""

from uuid import UUID

from gateway.services.learning.gaps.review import Approval, Gap, GapQuery, GapReview, Taught
from gateway.services.paging import Page
from gateway.web.routing import Call, Routes

routes = Routes("gaps")


@routes.get("/assistants/{assistant_id}/gaps", needs=GapReview.ranked)
async def list_gaps(call: Call, assistant_id: UUID, query: GapQuery) -> Page[Gap]:
    """The most often asked first, each with a proposed FAQ entry."""
    return await call.app.gaps.ranked(call.user, assistant_id, query)


@routes.post("/gaps/{gap_id}/approve", needs=GapReview.approve)
async def approve(call: Call, gap_id: UUID, body: Approval) -> Taught:
    """Adds the proposal, with any edits, to the taught answers."""
    return await call.app.gaps.approve(call.user, gap_id, body)


@routes.post("/gaps/{gap_id}/dismiss")
async def dismiss(call: Call, gap_id: UUID) -> None:
    await call.app.gaps.dismiss(call.user, gap_id)


@routes.post("/gaps/{gap_id}/restore")
async def restore(call: Call, gap_id: UUID) -> None:
    """Puts a dismissed gap back on the list."""
    await call.app.gaps.restore(call.user, gap_id)
