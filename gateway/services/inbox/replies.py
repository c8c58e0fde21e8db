"""Staff's replies, and the templates that they write them from."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated
from uuid import UUID

from pydantic import BaseModel, Field, StringConstraints

from brain.matching.templates import fill
from config.assistant import Phrase, Strict
from config.errors import Conflict, Refusal
from gateway.services.access import require_owned, requires
from gateway.services.assistants.price_conflicts import PriceConflicts
from gateway.services.assistants.templates import image as template_image
from gateway.services.inbox.messages import ConversationMessage, MessageReader
from gateway.services.messages.files import FileContent, store_outbound_file
from gateway.services.messages.parts import compose
from gateway.services.platforms.connections import Connections
from storage.accounts import tenants
from storage.accounts.users import User
from storage.assistants import templates
from storage.db.database import Connection, Database, Queries, Row, transaction
from storage.db.signals import Signals
from storage.files import FileStore
from storage.inbox import conversations
from storage.learning import feedback
from storage.pipeline import outbox

MAX_REPLY = 50_000
MAX_FILE = 25 * 2**20


class ApprovedTemplate(Strict):
    name: Phrase
    language: Phrase
    parameters: list[Annotated[str, StringConstraints(max_length=1024)]] = Field([], max_length=50)


class Reply(Strict):
    text: str = ""
    choices: list[Phrase] = Field([], max_length=20, description="Quick replies.")
    template: ApprovedTemplate | None = Field(None, description="WhatsApp's, for outside its reply window.")
    image_of: UUID | None = Field(None, description="The id of one of the shop's templates, whose image goes too.")
    template_id: UUID | None = Field(
        None, description="The shop's template that it was written from, to count its use."
    )


class FilledTemplate(BaseModel):
    id: UUID
    name: str
    text: str
    is_complete: bool = Field(description="False if a variable has no value, and still stands in the text.")
    has_image: bool


@requires()
async def filled_templates(
    db: Queries, prices: PriceConflicts, user: User, conversation_id: UUID
) -> list[FilledTemplate]:
    conversation = await conversations.get(db, conversation_id)
    contact, shop = conversation["contact"], (await tenants.get(db, user.tenant_id))["name"]
    known = {name: contact[name] for name in ("name", "phone", "email")} | contact["pinned_facts"]
    known |= {"customer_name": known["name"], "shop": shop, "shop_name": shop, "notes": ""}  # notes are staff's own
    filled = [(one, *fill(one, known)) for one in await prices.templates(user, conversation["assistant_id"])]
    return [
        FilledTemplate(id=one.id, name=one.name, text=text, is_complete=is_complete, has_image=bool(one.image))
        for one, text, is_complete in filled
    ]


@dataclass(frozen=True, slots=True)
class Replies:
    db: Database
    files: FileStore
    signals: Signals
    connections: Connections
    messages: MessageReader
    prices: PriceConflicts

    @requires()
    async def send(
        self,
        user: User,
        conversation_id: UUID,
        reply: Reply,
        file: FileContent | None = None,
        along_with: Callable[[Connection, UUID], Awaitable[None]] | None = None,
    ) -> ConversationMessage:
        """Queues a reply, which pauses the assistant, and gives its first part.

        `along_with` is given that part's id inside the same transaction; if it raises, nothing is sent.
        """
        if reply.image_of:  # a message's file is deleted with the message, so it gets a copy
            file = await template_image(self.db, self.files, user, reply.image_of)
        if template_id := reply.template_id or reply.image_of:
            await require_owned(self.db, user, "template_id", template_id)
        else:  # one that is sent word for word is known without its id
            filled = await filled_templates(self.db, self.prices, user, conversation_id)
            template_id = next((one.id for one in filled if one.text == reply.text.strip()), None)
        parts = await self._parts(await conversations.get(self.db, conversation_id), reply, file)
        async with transaction(self.db) as db:
            await outbox.add(db, conversation_id, user.id, parts)
            if along_with:
                await along_with(db, parts[0]["id"])
            await feedback.note_passed_over(db, conversation_id)
            if template_id:
                await templates.note_sent(db, template_id)
        self.signals.wake_one("outbox")
        return self.messages.shown(await conversations.message(self.db, conversation_id, parts[0]["id"]))

    async def _parts(self, conversation: Row, reply: Reply, file: FileContent | None) -> list[outbox.ReplyPart]:
        connection = await self.connections.get(conversation["platform_id"])
        if connection is None:
            raise Conflict("This conversation's platform is disconnected.", code="disconnected")
        rules = connection.adapter.rules(conversation["thread"])
        if len(reply.text) > MAX_REPLY:
            raise Refusal(f"text: at most {MAX_REPLY} characters.")
        if template := reply.template:
            if not rules.templates:
                raise Refusal("template: this platform has no message templates.")
            shown = f"[{template.name}] {' · '.join(template.parameters)}"
            return [compose(rules, reply.text.strip() or shown)[0] | {"metadata": {"template": template.model_dump()}}]
        stored = await store_outbound_file(self.files, conversation["tenant_id"], file) if file else None
        if not (parts := compose(rules, reply.text, stored, reply.choices)):
            raise Refusal("text: write something, or attach a file.")
        return parts
