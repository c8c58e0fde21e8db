"""A worked-out turn as a row for `finish_turns`, whose fields are in storage/routines/turns.sql."""

from uuid import uuid4

from adapters.common.text import without_markdown
from adapters.events import Json
from brain.learning.layers import key_of
from brain.orders.draft import OrderStep
from brain.types import Decision, TurnInput
from config.patterns import DIRECT
from gateway.pipeline.turns.claimed_turn import ClaimedTurn


def outcome_of(turn: ClaimedTurn, plan: str) -> Json:
    row = turn.row
    outcome = {
        "conversation_id": row["conversation_id"],
        "lease": turn.lease,
        "tenant_id": row["tenant_id"],
        "assistant_id": row["assistant_id"],
        "contact_id": row["contact_id"],
        "seen_seq": row["due_seq"],
        "through_seq": turn.through_seq,
        "plan": plan,
    }
    if turn.unanswered and plan != "nothing":
        last = turn.unanswered[-1]
        outcome |= {"trigger_seq": last.seq, "trigger_id": last.id, "trigger_time": last.created_at}
    return outcome


def record_of(turn: ClaimedTurn, turn_input: TurnInput, decision: Decision) -> Json:
    suggestions = decision.suggestions or ([] if decision.handoff else [decision.reply])
    direct = key_of(decision.intent, DIRECT)
    record: Json = {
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
        question = " ".join(message.content for message in turn.unanswered)[:500]
        # A confident answer can still leave something to staff, such as an order to place.
        is_answer = (
            decision.handoff == "unknown"
            and 0 < turn_input.assistant.config.confidence_threshold <= decision.confidence
        )
        record |= {"handoff": decision.handoff, "question": question, "is_notice": not is_answer}
    if decision.template_ids:
        record["template_ids"] = decision.template_ids
    if decision.flag:
        record["flag"] = decision.flag
    if decision.facts.items() - turn_input.pinned.items() or decision.language != turn.row["language"]:
        record["contact_changes"] = {"facts": decision.facts}
    if context := decision.context:
        record |= {
            "context_id": uuid4(),
            "context": context.text,
            "context_tokens": context.token_count,
            "message_ids": context.message_ids,
            "summary_ids": context.summary_ids,
            "chunk_ids": context.chunk_ids,
            "contact_context": turn_input.pinned or None,
        }
    if decision.query_vector:
        record["embedding_model"] = decision.query_vector[0]
    return record


def draft_record(step: OrderStep, parts: list[Json], *, is_sent: bool) -> Json:
    """For `finish_turns`. A read-back that becomes a suggestion leaves ids that no message has, and so cannot count."""
    read_back = [part["id"] for part in parts] if step.reads_back and is_sent else []
    return {"order_draft": [step.draft and step.draft.model_dump(mode="json") | {"read_back": read_back}]}
