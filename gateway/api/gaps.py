"""Questions that went unanswered."""

from uuid import UUID

from gateway.services.learning import gaps
from gateway.services.learning.gaps import Approval, Gap, Listed, Taught
from gateway.web.routing import Call, Page, Paging, Routes

routes = Routes()


class GapQuery(Paging):
    status: Listed = "open"


@routes.get("/assistants/{assistant_id}/gaps", needs="knowledge")
async def list_gaps(call: Call, assistant_id: UUID, query: GapQuery) -> Page[Gap]:
    """The most often asked first, each with a proposed FAQ entry."""
    offset = max(0, query.place(int, 0))
    found = await gaps.ranked(call.app, assistant_id, query.status, query.limit + 1, offset)
    return query.page(found, lambda _: offset + query.limit)


@routes.post("/gaps/{gap_id}/approve", needs="knowledge")
async def approve(call: Call, gap_id: UUID, body: Approval) -> Taught:
    """Adds the proposal, with any edits, to the taught answers."""
    return await gaps.approve(call.app, gap_id, body)


@routes.post("/gaps/{gap_id}/dismiss", needs="knowledge")
async def dismiss(call: Call, gap_id: UUID) -> None:
    await gaps.dismiss(call.app, gap_id)


@routes.post("/gaps/{gap_id}/restore", needs="knowledge")
async def restore(call: Call, gap_id: UUID) -> None:
    """Puts a dismissed gap back on the list."""
    await gaps.restore(call.app, gap_id)
