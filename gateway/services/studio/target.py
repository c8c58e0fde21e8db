"""Applying Studio's pack to one assistant, which the caller names. Nothing in a pack is expanded, fetched or opened.

A pack is a flat set of items (`config KEY`, `document NAME`, `template NAME`, `selling shipping`), and so is what they
replace: putting that back is an apply like any other. None is an item that is absent.
"""

from uuid import UUID, uuid5

from adapters.events import Json
from brain.knowledge.library import Library
from brain.studio.files import Files
from brain.studio.pack import DOCUMENTS, AssistantPack
from brain.studio.shipping import shipping_of
from brain.studio.spec import Spec
from config.selling import Shipping
from gateway.services.assistants import assistants, selling
from gateway.services.studio.documents import PackDocuments
from storage.accounts.users import User
from storage.assistants import assistants as stored_assistants
from storage.assistants import templates
from storage.db.database import Database
from storage.files import FileStore

SHIPPING = "selling shipping"


def items_of(pack: AssistantPack, build: Files, spec: Spec) -> Json:
    items: Json = {f"config {key}": value for key, value in pack.config.items()}
    for path, name in DOCUMENTS.items():
        if pack.chunks[path]:
            items[f"document {name}"] = {"file": build[path], "edits": []}
    for one in pack.templates:
        items[f"template {one.name}"] = _fields(templates.ReplyTemplate(UUID(int=0), **one.model_dump()))
    if shipping := _rules(shipping_of(spec)):
        items[SHIPPING] = shipping
    return items


def _rules(shipping: Shipping) -> Json | None:
    return shipping.model_dump(mode="json", exclude_defaults=True) or None


def _fields(template: templates.ReplyTemplate) -> Json:
    return {name: value for name, value in template.settable.items() if value and name != "id"}


class Target:
    """The live assistant."""

    def __init__(self, db: Database, files: FileStore, library: Library, user: User, assistant_id: UUID) -> None:
        self._db, self._user, self._id = db, user, assistant_id
        self.documents = PackDocuments(db, files, library, user.tenant_id, assistant_id)

    async def read(self, keys: list[str]) -> Json:
        config = (await stored_assistants.get(self._db, self._id))["config"]
        own = {one.id: _fields(one) for one in await templates.for_assistant(self._db, self._id)}
        found: Json = {}
        for key in keys:
            kind, _, name = key.partition(" ")
            if kind == "config":
                found[key] = config.get(name)
            elif key == SHIPPING:
                found[key] = _rules((await selling.get(self._db, self._user, self._id)).shipping)
            elif kind == "document":
                found[key] = await self.documents.read(name)
            else:
                found[key] = own.get(uuid5(self._id, name))
        return found

    async def write(self, items: Json) -> None:
        """Documents first, since they are the likeliest to fail."""
        named = [(key.partition(" ")[0], key.partition(" ")[2], value) for key, value in items.items()]
        for kind, name, value in named:
            if kind == "document":
                await self.documents.write(name, value)
        for kind, name, value in named:
            if kind == "template":
                await self._write_template(name, value)
        if SHIPPING in items:
            await selling.change(self._db, self._user, self._id, {"shipping": items[SHIPPING]})
        if config := {name: value for kind, name, value in named if kind == "config"}:
            await assistants.update(self._db, self._user, self._id, assistants.AssistantChanges(config=config))

    async def _write_template(self, name: str, value: Json | None) -> None:
        template_id = uuid5(self._id, name)  # so one that the owner made is never touched, whatever its name
        if value is None:
            await templates.remove(self._db, template_id)
        elif any(one.id == template_id for one in await templates.for_assistant(self._db, self._id)):
            await templates.replace(self._db, templates.ReplyTemplate(template_id, **value))
        else:
            await templates.add(self._db, self._id, self._user.id, templates.ReplyTemplate(template_id, **value))
