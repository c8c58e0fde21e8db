"""Reply templates."""

from contextlib import suppress
from dataclasses import asdict, replace
from datetime import datetime
from typing import Annotated
from uuid import UUID, uuid4

from pydantic import AfterValidator, Field, StringConstraints

from brain.text.signals import INTENTS
from config.assistant import Strict
from config.errors import NotFound, Refusal
from config.validation import Name
from gateway.infra.addresses import API_PREFIX
from gateway.services.access import requires
from gateway.services.messages.files import FileContent, store_outbound_file
from storage.accounts.users import User
from storage.assistants import templates
from storage.assistants.templates import ReplyTemplate
from storage.db.database import Database, Queries, transaction
from storage.files import FileStore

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


def _shown(template: ReplyTemplate) -> Template:
    url = f"{API_PREFIX}/templates/{template.id}/image?v={template.image['id']}" if template.image else None
    return Template.model_construct(**asdict(template), image_url=url)


@requires()
async def listed(db: Queries, user: User, assistant_id: UUID) -> list[Template]:
    return list(map(_shown, await templates.for_assistant(db, assistant_id)))


@requires()
async def get(db: Queries, user: User, template_id: UUID) -> Template:
    return _shown(await templates.get(db, template_id))


@requires("knowledge")
async def create(db: Database, user: User, assistant_id: UUID, new: NewTemplate) -> Template:
    template = ReplyTemplate(uuid4(), **new.model_dump())
    await templates.add(db, assistant_id, user.id, template)
    return _shown(template)


@requires("knowledge")
async def change(db: Database, user: User, template_id: UUID, changes: TemplateChanges) -> Template:
    async with transaction(db) as connection:
        stored = await templates.get(connection, template_id, lock=True)
        await templates.replace(connection, template := replace(stored, **changes.model_dump(exclude_none=True)))
    return _shown(template)


@requires("knowledge")
async def delete(db: Database, files: FileStore, user: User, template_id: UUID) -> None:
    async with transaction(db) as connection:
        template = await templates.get(connection, template_id, lock=True)
        await templates.remove(connection, template_id)
    if template.image:
        await files.delete(template.image["path"])


@requires()
async def image(db: Queries, files: FileStore, user: User, template_id: UUID) -> FileContent:
    with suppress(FileNotFoundError):
        if stored := (await templates.get(db, template_id)).image:
            return FileContent(await files.get(stored["path"]), stored["filename"], stored["mime_type"])
    raise NotFound("This template has no image.")


@requires("knowledge")
async def set_image(
    db: Database, files: FileStore, user: User, template_id: UUID, given: FileContent | None
) -> Template:
    """None takes the image away."""
    stored = await store_outbound_file(files, user.tenant_id, given) if given else None
    if stored and stored["kind"] != "image":
        await files.delete(stored["path"])
        raise Refusal("The image must be a JPEG, PNG, GIF or WebP.", code="not_an_image")
    async with transaction(db) as connection:
        before = await templates.get(connection, template_id, lock=True)
        await templates.replace(connection, after := replace(before, image=stored))
    if before.image:
        await files.delete(before.image["path"])
    return _shown(after)
