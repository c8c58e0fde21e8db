"""Compressing long conversations."""

from dataclasses import asdict
from typing import Literal
from uuid import UUID

from brain.llm.usage import Usage, total
from brain.reply.brain import Brain
from brain.types import Message
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from storage.db.database import Queries
from storage.pipeline import summaries

ROLES: dict[str, Literal["customer", "assistant", "staff"]] = {
    "contact": "customer",
    "ai": "assistant",
    "system": "assistant",
    "agent": "staff",
}


async def summarise(
    db: Queries, profiles: AssistantProfiles, brain: Brain, usage_tracker: UsageTracker, conversation_id: UUID
) -> None:
    while span := await summaries.next_span(db, conversation_id):
        rows = await summaries.span_messages(db, conversation_id, span["summarised_seq"])
        messages = [
            Message(ROLES[row["sender_type"]], row["content"], row["content_type"]) for row in rows if row["was_said"]
        ]
        assistant = await profiles.get(
            span["assistant_id"], span["updated_at"], span["knowledge_version"], span["sales_version"]
        )
        summary = await brain.summarise(assistant, messages, span["earlier"])
        usage_tracker.count(assistant.tenant_id, summary.usage)
        used = total(summary.usage) if summary.usage else Usage("keyless")
        await summaries.add(db, conversation_id, span["summarised_seq"], rows, asdict(summary) | asdict(used))
