"""Reply templates."""

from uuid import UUID

from aiohttp import web

from config.errors import Refusal
from gateway.services.assistants import templates
from gateway.services.assistants.templates import Template
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes, file_response

routes = Routes("templates")


@routes.get("/assistants/{assistant_id}/templates")
async def list_templates(call: Call, assistant_id: UUID, query: Paging) -> Page[Template]:
    return query.slice(await templates.listed(call.app.db, call.user, assistant_id))


@routes.post("/assistants/{assistant_id}/templates", needs=templates.create, status=201)
async def create(call: Call, assistant_id: UUID, body: templates.NewTemplate) -> Template:
    return await templates.create(call.app.db, call.user, assistant_id, body)


@routes.get("/templates/{template_id}")
async def get(call: Call, template_id: UUID) -> Template:
    return await templates.get(call.app.db, call.user, template_id)


@routes.patch("/templates/{template_id}", needs=templates.change)
async def change(call: Call, template_id: UUID, body: templates.TemplateChanges) -> Template:
    """Each field that is given replaces the stored one."""
    return await templates.change(call.app.db, call.user, template_id, body)


@routes.delete("/templates/{template_id}")
async def delete(call: Call, template_id: UUID) -> None:
    await templates.delete(call.app.db, call.app.files, call.user, template_id)


@routes.get("/templates/{template_id}/image")
async def get_image(call: Call, template_id: UUID) -> web.Response:
    return file_response(await templates.image(call.app.db, call.app.files, call.user, template_id))


@routes.post("/templates/{template_id}/image", needs=templates.set_image, uploads=True)
async def set_image(call: Call, template_id: UUID) -> Template:
    """Such as a size chart or a bank's QR code. Staff send it with `image_of` in a reply; the assistant does not."""
    if not call.is_multipart:
        raise Refusal("Send the image as `file` in a multipart form.")
    upload = await call.upload(templates.MAX_IMAGE)
    return await templates.set_image(call.app.db, call.app.files, call.user, template_id, upload)


@routes.delete("/templates/{template_id}/image")
async def remove_image(call: Call, template_id: UUID) -> Template:
    return await templates.set_image(call.app.db, call.app.files, call.user, template_id, None)
