"""The last step of a turn: whether the proposal is sent, and whether staff are called."""

from brain.learning import steering
from brain.matching.evidence import CLEAR
from brain.reply import handoff
from brain.reply.proposal import MessageReading, Proposal
from brain.reply.turn import Turn
from brain.text.signals import COMPLAINT_BELOW
from brain.types import Citation, Decision, HandoffReason
from config.texts import translate


def decide(turn: Turn, proposal: Proposal) -> Decision:
    reading, reason = proposal.reading, reason_to_withhold(turn, proposal)
    intent, sentiment = _intent_and_sentiment(turn, reading)
    flags = [*proposal.flags, *turn.flags]
    if reading.is_forbidden:
        flags.append(translate("handoff.flag_forbidden", turn.config.language))
    decision = Decision(
        reply=handoff.notice(turn.input, reason, turn.language) if reason else proposal.reply or "",
        handoff=reason,
        suggestions=[*proposal.suggestions],
        patterns={**(proposal.patterns or {})},
        flag=" ".join(dict.fromkeys(flags)) or None,
        intent=intent,
        sentiment=sentiment,
        emotions=turn.signals.emotions,
        confidence=proposal.confidence,
        language=turn.language,
        topic=reading.topic,
        facts={**reading.facts, **turn.signals.facts},
        sources=[
            Citation(one.chunk_id, one.document_id, one.title, one.chunk.text, one.score) for one in proposal.hits
        ],
        order=proposal.order,
        context=proposal.context,
        usage=[*proposal.usage],
        query_vector=proposal.query_vector,
    )
    if not reason:
        decision.image_url, decision.products = proposal.image_url, [*proposal.products]
        decision.template_ids = [*proposal.template_ids]
        if proposal.needs_staff:
            decision.handoff, decision.is_answer = "unknown", True
            decision.reply = f"{decision.reply}\n\n{handoff.follow_up_notice(turn.input, turn.language)}".strip()
    if proposal.patterns is None and (decision.handoff or turn.input.staff_will_choose):
        is_clear = proposal.confidence >= CLEAR
        decision.patterns = steering.arrange(turn.lineup, decision.suggestions, turn.language, is_clear=is_clear)
        decision.suggestions = list(decision.patterns)
    return decision


def reason_to_withhold(turn: Turn, proposal: Proposal) -> HandoffReason | None:
    is_sure = proposal.reply and proposal.confidence >= turn.config.confidence_threshold
    return handoff.weightiest(
        turn.handoff,
        handoff.wanted_by_customer(turn.input, turn.signals, *_intent_and_sentiment(turn, proposal.reading)),
        proposal.failure,
        None if is_sure and not proposal.reading.is_forbidden else handoff.unsure(turn.input),
    )


def _intent_and_sentiment(turn: Turn, reading: MessageReading) -> tuple[str, float]:
    """A model may add a complaint or a request for a person, but never undo one that the rules found."""
    ours = turn.signals
    may_differ = reading.intent == "human" or ours.intent not in ("human", "complaint")
    intent = (may_differ and reading.intent) or ours.intent
    if reading.sentiment is None:
        return intent, ours.sentiment
    is_unhappy = ours.sentiment < COMPLAINT_BELOW or handoff.is_upset(turn.input, ours.sentiment)
    return intent, min(ours.sentiment, reading.sentiment) if is_unhappy else reading.sentiment
