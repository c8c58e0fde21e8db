"""A worked-out turn, and its row for the second look."""

from dataclasses import dataclass
from uuid import uuid4

from adapters.common.text import without_markdown
from adapters.outgoing import Rules
from brain.learning.layers import key_of
from brain.reply.handoff import calls_staff
from brain.types import PAUSING_REASONS, Decision, TurnInput
from config.patterns import DIRECT
from gateway.services.module_hooks import ConfirmedOrder, Ordering
from storage.pipeline.outbox import ReplyPart
from storage.pipeline.turn_rows import ClaimedTurn, FinishedTurn, TurnPlan


@dataclass(frozen=True, slots=True)
class PendingOrder:
    """An order that the customer has confirmed, to place as the turn commits."""

    ordering: Ordering
    confirmed: ConfirmedOrder
    rules: Rules  # for the reply that tells how it went


@dataclass(slots=True)
class TurnOutcome:
    row: FinishedTurn
    vector: bytes | None = None  # of the question
    order: PendingOrder | None = None


def row_of(turn: ClaimedTurn, plan: TurnPlan) -> FinishedTurn:
    row: FinishedTurn = {
        "conversation_id": turn.conversation_id,
        "lease": turn.lease,
        "tenant_id": turn.tenant_id,
        "assistant_id": turn.assistant_id,
        "contact_id": turn.contact_id,
        "seen_seq": turn.due_seq,
        "through_seq": turn.through_seq,
        "plan": plan,
    }
    if plan != "nothing":
        last = turn.unanswered[-1]
        row |= {"trigger_seq": last.seq, "trigger_id": last.id, "trigger_time": last.created_at}
    return row


def decided_row(
    turn: ClaimedTurn, turn_input: TurnInput, decision: Decision, parts: list[ReplyPart], rules: Rules
) -> FinishedTurn:
    """Gives the row of a turn that the brain decided. `parts` is empty if nothing is to be sent."""
    suggestions = decision.suggestions or ([] if decision.handoff else [decision.reply])
    direct = key_of(decision.intent, DIRECT)
    row = row_of(turn, "suggest" if turn_input.staff_will_choose else "reply")
    row |= {
        "parts": parts,
        "suggestions": [without_markdown(text) for text in suggestions if text],
        "patterns_used": [decision.patterns.get(text, direct) for text in suggestions if text],
        "intent": decision.intent,
        "topic": decision.topic,
        "sentiment": decision.sentiment,
        "emotions": decision.emotions,
        "confidence": decision.confidence,
        "language": decision.language,
        "sources": [
            {"document_id": source.document_id, "chunk_id": source.chunk_id, "title": source.title}
            for source in decision.sources
        ],
        "knowledge_version": turn_input.assistant.knowledge_version,
        "chunk_ids": [source.chunk_id for source in decision.sources],
        "model": decision.usage[-1].model if decision.usage else "keyless",
        "generation_ms": decision.generation_ms,
    }
    if decision.handoff:
        row |= {
            "handoff": decision.handoff,
            "question": " ".join(message.content for message in turn.unanswered)[:500],
            "is_notice": not decision.is_answer,
            "calls_staff": calls_staff(turn_input, decision.handoff),
            "pauses": decision.handoff in PAUSING_REASONS,
        }
    if decision.template_ids:
        row["template_ids"] = decision.template_ids
    if decision.flag:
        row["flag"] = decision.flag
    if decision.facts.items() - turn_input.pinned.items() or decision.language != turn.language:
        row["contact_changes"] = {"facts": decision.facts}
    if context := decision.context:
        row |= {
            "context_id": uuid4(),
            "context": context.text,
            "context_tokens": context.token_count,
            "message_ids": context.message_ids,
            "summary_ids": context.summary_ids,
            "chunk_ids": context.chunk_ids,
            "contact_context": turn_input.pinned or None,
        }
    if decision.query_vector:
        row["embedding_model"] = decision.query_vector[0]
    if step := decision.order:
        # A read-back that becomes a suggestion leaves ids that no message has, and so cannot count.
        counts = step.reads_back and not (rules.single_reply or decision.handoff)
        read_back = [part["id"] for part in parts] if counts else []
        row["order_draft"] = [step.draft.model_dump(mode="json") | {"read_back": read_back} if step.draft else None]
    return row
