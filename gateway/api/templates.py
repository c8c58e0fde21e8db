"""Reply templates."""

from dataclasses import asdict, replace
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import AfterValidator, Field, StringConstraints

from brain.reply.keyless import INTENTS
from config.assistant import Strict
from config.validation import Name
from gateway.api.routing import Call, Page, Paging, Routes
from storage import templates as stored
from storage.database import transaction

routes = Routes()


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


def _shown(template: stored.Template) -> Template:
    return Template.model_construct(**asdict(template))


@routes.get("/assistants/{assistant_id}/templates")
async def list_templates(call: Call, assistant_id: UUID, query: Paging) -> Page[Template]:
    return query.slice([_shown(template) for template in await stored.for_assistant(call.app.db, assistant_id)])


@routes.post("/assistants/{assistant_id}/templates", needs="knowledge", status=201)
async def create(call: Call, assistant_id: UUID, body: NewTemplate) -> Template:
    template = stored.Template(uuid4(), **body.model_dump())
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
    await stored.remove(call.app.db, template_id)
