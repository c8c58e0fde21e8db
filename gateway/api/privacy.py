"""Exporting a shop, erasing a contact, and deleting a shop."""

import asyncio
import os
import tempfile
from datetime import UTC, datetime
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict, Forbidden, Refusal
from config.validation import Email
from gateway.services.privacy import erasure
from gateway.web.routing import Call, Routes
from storage.accounts import tenants, users
from storage.files import PIECE
from storage.home import make_home
from storage.privacy import export

routes = Routes()
_exporting: set[UUID] = set()
_room_to_export = asyncio.Semaphore(2)


class Deletion(Strict):
    confirm: Email = Field(description="The shop's email.")


class Deleting(BaseModel):
    status: str = "deleting"


@routes.get("/shop/export", needs="settings")
async def export_shop(call: Call) -> web.StreamResponse:
    """A zip of everything that the shop has, without passwords, keys or credentials."""
    if (tenant_id := call.user.tenant_id) in _exporting:
        raise Conflict("An export of this shop is under way; wait for it.")
    _exporting.add(tenant_id)
    try:
        return await _send_export(call)
    finally:
        _exporting.remove(tenant_id)


async def _send_export(call: Call) -> web.StreamResponse:
    """Through a file, so that a slow download holds no database connection."""
    app = call.app
    make_home(app.settings.home)
    with tempfile.TemporaryFile(dir=app.settings.home) as file:
        async with _room_to_export:
            await export.write_zip(app.db, app.files, call.user.tenant_id, file)
        name = f"scapbot-export-{datetime.now(UTC):%Y-%m-%d}.zip"
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
        response = web.StreamResponse(headers=headers)
        response.content_type, response.content_length = "application/zip", file.seek(0, os.SEEK_END)
        await response.prepare(call.request)
        file.seek(0)
        while piece := await asyncio.to_thread(file.read, PIECE):
            await response.write(piece)
    return response


@routes.delete("/contacts/{contact_id}", needs="settings")
async def erase_contact(call: Call, contact_id: UUID) -> None:
    """Erases a customer, with their messages and files and all that was drawn from them. It cannot be undone."""
    await erasure.erase_contact(call.app, call.user.tenant_id, contact_id)


@routes.delete("/shop", needs="settings", status=202)
async def delete_shop(call: Call, body: Deletion) -> Deleting:
    """For an owner. Sign-ins end at once; platforms are disconnected and all data deleted in the background."""
    db = call.app.db
    call.user.require_in_person()
    if call.user.role != "owner":
        raise Forbidden("Only an owner can delete the shop.")
    if not call.user.is_operator and any(one.is_operator for one in await users.of_tenant(db, call.user.tenant_id)):
        raise Forbidden("The operator signs in through this shop, so only they can delete it.")
    if body.confirm != (await tenants.get(db, call.user.tenant_id))["email"]:
        raise Refusal("confirm: give the shop's email.")
    await erasure.schedule_deletion(call.app, call.user.tenant_id)
    return Deleting()
