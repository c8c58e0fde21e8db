"""Exporting a shop, erasing a contact, and deleting a shop."""

import asyncio
import os
import tempfile
from datetime import UTC, datetime
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict
from config.validation import Email
from gateway.services.privacy.shop_data import ShopData
from gateway.web.routing import Call, Routes
from storage.files import PIECE
from storage.home import make_home

routes = Routes("data")
_exporting: set[UUID] = set()
_room_to_export = asyncio.Semaphore(2)


class Deletion(Strict):
    confirm: Email = Field(description="The shop's email.")


class Deleting(BaseModel):
    status: str = "deleting"


@routes.get("/shop/export", needs=ShopData.export)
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
            await app.shop_data.export(call.user, file)
        name = f"scapbot-export-{datetime.now(UTC):%Y-%m-%d}.zip"
        headers = {"Content-Disposition": f'attachment; filename="{name}"', "Cache-Control": "no-store"}
        response = web.StreamResponse(headers=headers)
        response.content_type, response.content_length = "application/zip", file.seek(0, os.SEEK_END)
        await response.prepare(call.request)
        file.seek(0)
        while piece := await asyncio.to_thread(file.read, PIECE):
            await response.write(piece)
    return response


@routes.delete("/contacts/{contact_id}")
async def erase_contact(call: Call, contact_id: UUID) -> None:
    """Erases a customer, with their messages and files and all that was drawn from them. It cannot be undone."""
    await call.app.shop_data.erase_contact(call.user, contact_id)


@routes.delete("/shop", needs=ShopData.schedule_deletion, status=202)
async def delete_shop(call: Call, body: Deletion) -> Deleting:
    """For an owner. Sign-ins end at once; platforms are disconnected and all data deleted in the background."""
    await call.app.shop_data.schedule_deletion(call.user, body.confirm)
    return Deleting()
