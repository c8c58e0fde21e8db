"""What staff do in a conversation, whether through the API or a chat command."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import asdict
from uuid import UUID

from adapters.events import Json
from adapters.outgoing import PlatformTemplate
from brain.matching.templates import fill
from config.errors import Conflict, Refusal
from gateway.app import App
from gateway.services.messages.parts import compose
from storage.accounts import tenants
from storage.assistants import templates
from storage.db.database import Connection, Database, transaction
from storage.inbox import conversations
from storage.learning import feedback
from storage.pipeline import outbox

MAX_REPLY = 50_000


async def filled_templates(db: Database, conversation_id: UUID) -> list[tuple[templates.ReplyTemplate, str, bool]]:
    """Each with its text for this customer, and whether every variable had a value."""
    conversation = await conversations.get(db, conversation_id)
    contact, shop = conversation["contact"], (await tenants.get(db, conversation["tenant_id"]))["name"]
    known = {name: contact[name] for name in ("name", "phone", "email")} | contact["pinned_facts"]
    known |= {"customer_name": known["name"], "shop": shop, "shop_name": shop, "notes": ""}  # notes are staff's own
    return [(one, *fill(one, known)) for one in await templates.for_assistant(db, conversation["assistant_id"])]


async def reply(
    app: App,
    conversation_id: UUID,
    staff_id: UUID,
    text: str,
    *,
    file: Json | None = None,
    choices: Sequence[str] = (),
    template: PlatformTemplate | None = None,
    template_id: UUID | None = None,
    along_with: Callable[[Connection, UUID], Awaitable[None]] | None = None,
) -> UUID:
    """Queue a staff reply, which pauses the assistant. Gives the id of its first part.

    `along_with` is given that id inside the same transaction; if it raises, nothing is sent.
    `template_id` is the shop's template that the text was written from; one sent word for word is known without it.
    """
    conversation = await conversations.get(app.db, conversation_id)
    if template_id:
        await tenants.require_owned(app.db, conversation["tenant_id"], "template_id", template_id)
    connection = await app.connections.get(conversation["platform_id"])
    if connection is None:
        raise Conflict("This conversation's platform is disconnected.", code="disconnected")
    rules = connection.adapter.rules(conversation["thread"])
    if len(text) > MAX_REPLY:
        raise Refusal(f"text: at most {MAX_REPLY} characters.")
    if template and not rules.templates:
        raise Refusal("template: this platform has no message templates.")
    parts: list[Json]
    if template:
        shown = f"[{template.name}] {' · '.join(template.parameters)}"
        parts = [compose(rules, text.strip() or shown)[0] | {"metadata": {"template": asdict(template)}}]
    elif not (parts := compose(rules, text, file, choices)):
        raise Refusal("text: write something, or attach a file.")
    first_id: UUID = parts[0]["id"]
    if template_id is None:
        filled = await filled_templates(app.db, conversation_id)
        template_id = next((one.id for one, words, _ in filled if words == text.strip()), None)
    async with transaction(app.db) as db:
        await outbox.add(db, conversation_id, staff_id, parts)
        if along_with:
            await along_with(db, first_id)
        await feedback.note_passed_over(db, conversation_id)
        if template_id:
            await templates.note_sent(db, template_id)
    app.signals.wake_one("outbox")
    return first_id
