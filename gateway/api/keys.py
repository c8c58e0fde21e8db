"""API keys."""

from uuid import UUID

from gateway.services.accounts import keys
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes, token_of

routes = Routes("keys")


@routes.get("/keys", needs=keys.listed)
async def list_keys(call: Call, query: Paging) -> Page[keys.Key]:
    return query.slice(await keys.listed(call.app.db, call.user))


@routes.post("/keys", needs=keys.create, status=201)
async def create(call: Call, body: keys.NewKey) -> keys.IssuedKey:
    """It lasts until it is revoked, or its maker leaves or gets a new password. It never may do more than they."""
    return await keys.create(call.app.db, call.user, token_of(call.request), body)


@routes.delete("/keys/{key_id}")
async def revoke(call: Call, key_id: UUID) -> None:
    await keys.revoke(call.app.db, call.user, key_id)
