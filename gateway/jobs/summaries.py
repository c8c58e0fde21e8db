"""Compressing long conversations."""

from dataclasses import asdict

from brain.llm.usage import Usage, total
from brain.types import Message
from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.pipeline.turns.claimed_turn import ROLES
from storage.pipeline import summaries

jobs = Jobs()


@jobs.job("summarise")
async def summarise(app: App, job: Job) -> None:
    conversation_id = job.id("conversation_id")
    while span := await summaries.next_span(app.db, conversation_id):
        rows = await summaries.span_messages(app.db, conversation_id, span["summarised_seq"])
        said = [
            Message(ROLES[row["sender_type"]], row["content"], row["content_type"]) for row in rows if row["was_said"]
        ]
        assistant = await app.assistants.get(span["assistant_id"], span["updated_at"], span)
        summary = await app.brain.summarise(assistant, said, span["earlier"])
        app.usage_tracker.count(assistant.tenant_id, summary.usage)
        used = total(summary.usage) if summary.usage else Usage("keyless")
        await summaries.add(app.db, conversation_id, span["summarised_seq"], rows, asdict(summary) | asdict(used))
