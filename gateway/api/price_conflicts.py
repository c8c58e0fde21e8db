"""Texts whose prices, fees or offers are not those of the catalogue and the selling rules."""

from uuid import UUID

from gateway.services.assistants.price_conflicts import ConflictPage, ConflictQuery, PriceConflicts
from gateway.web.routing import Call, Routes

routes = Routes("price_conflicts")


@routes.get("/assistants/{assistant_id}/price-conflicts", needs=PriceConflicts.listed)
async def list_conflicts(call: Call, assistant_id: UUID, query: ConflictQuery) -> ConflictPage:
    """Worked out from what is stored now, so one goes when its text, product or rule is mended."""
    return await call.app.price_conflicts.listed(call.user, assistant_id, query)
