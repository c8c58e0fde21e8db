"""Reply templates."""

from dataclasses import asdict, replace
from datetime import datetime
from typing import Annotated, Any
from uuid import UUID, uuid4

from aiohttp import web
from pydantic import AfterValidator, Field, StringConstraints

from brain.text.signals import INTENTS
from config.assistant import Strict
from config.errors import Refusal
from config.validation import Name
from gateway.services.inbox import conversations
from gateway.services.messages.parts import store_outbound_file
from gateway.web.routing import PREFIX, Call, Page, Paging, Routes, file_response
from storage.assistants import templates as stored
from storage.db.database import transaction

routes = Routes()
MAX_IMAGE = 5 * 2**20


def _known_intent(tag: str) -> str:
    if tag not in INTENTS[1:]:
        raise ValueError(f"choose one of {', '.join(INTENTS[1:])}")
    return tag


Content = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
Keywords = Annotated[list[Name], Field(max_length=20)]
IntentTags = Annotated[list[Annotated[str, AfterValidator(_known_intent)]], Field(max_length=len(INTENTS))]
Variables = Annotated[dict[Name, Name], Field(max_length=20, description="Values for placeholders such as {bank}.")]


class NewTemplate(Strict):
    name: Name
    content: Content
    keywords: Keywords = Field([])
    intent_tags: IntentTags = Field([])
    variables: Variables = Field({})


class TemplateChanges(Strict):
    name: Name | None = None
    content: Content | None = None
    keywords: Keywords | None = None
    intent_tags: IntentTags | None = None
    variables: Variables | None = None


class Template(NewTemplate):
    id: UUID
    use_count: int = Field(description="How often staff and the assistant have sent it.")
    last_used: datetime | None
    image_url: str | None = Field(description="Under the API, with the same sign-in.")


def _shown(template: stored.ReplyTemplate) -> Template:
    url = f"{PREFIX}/templates/{template.id}/image?v={template.image['id']}" if template.image else None
    return Template.model_construct(**asdict(template), image_url=url)


@routes.get("/assistants/{assistant_id}/templates")
async def list_templates(call: Call, assistant_id: UUID, query: Paging) -> Page[Template]:
    return query.slice([_shown(template) for template in await stored.for_assistant(call.app.db, assistant_id)])


@routes.post("/assistants/{assistant_id}/templates", needs="knowledge", status=201)
async def create(call: Call, assistant_id: UUID, body: NewTemplate) -> Template:
    template = stored.ReplyTemplate(uuid4(), **body.model_dump())
    await stored.add(call.app.db, assistant_id, call.user.id, template)
    return _shown(template)


@routes.get("/templates/{template_id}")
async def get(call: Call, template_id: UUID) -> Template:
    return _shown(await stored.get(call.app.db, template_id))


@routes.patch("/templates/{template_id}", needs="knowledge")
async def change(call: Call, template_id: UUID, body: TemplateChanges) -> Template:
    """Each field that is given replaces the stored one."""
    async with transaction(call.app.db) as connection:
        template = replace(await stored.get(connection, template_id, lock=True), **body.model_dump(exclude_none=True))
        await stored.replace(connection, template)
    return _shown(template)


@routes.delete("/templates/{template_id}", needs="knowledge")
async def delete(call: Call, template_id: UUID) -> None:
    await remove_image(call, template_id)
    await stored.remove(call.app.db, template_id)


@routes.get("/templates/{template_id}/image")
async def get_image(call: Call, template_id: UUID) -> web.Response:
    image, content = await conversations.template_image(call.app, template_id)
    return file_response(image["filename"], image["mime_type"], content)


@routes.post("/templates/{template_id}/image", needs="knowledge", uploads=True)
async def set_image(call: Call, template_id: UUID) -> Template:
    """Such as a size chart or a bank's QR code. Staff send it with `image_of` in a reply; the assistant does not."""
    if not call.is_multipart:
        raise Refusal("Send the image as `file` in a multipart form.")
    upload, files = await call.upload(MAX_IMAGE), call.app.files
    image = await store_outbound_file(files, call.user.tenant_id, upload.content, upload.filename, upload.mime_type)
    if image["kind"] != "image":
        await files.delete(image["path"])
        raise Refusal("The image must be a JPEG, PNG, GIF or WebP.", code="not_an_image")
    return await _replace_image(call, template_id, image)


@routes.delete("/templates/{template_id}/image", needs="knowledge")
async def remove_image(call: Call, template_id: UUID) -> Template:
    return await _replace_image(call, template_id, None)


async def _replace_image(call: Call, template_id: UUID, image: dict[str, Any] | None) -> Template:
    async with transaction(call.app.db) as connection:
        before = await stored.get(connection, template_id, lock=True)
        await stored.replace(connection, after := replace(before, image=image))
    if before.image:
        await call.app.files.delete(before.image["path"])
    return _shown(after)
