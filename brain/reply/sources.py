"""The first check on a model's replies: gathers the turn's sources, against which code holds each of them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from brain.documents.content import Chunk
from brain.grounding.facts import Claim, OrderRecord
from brain.grounding.sources import Sources
from brain.knowledge.library import Library
from brain.matching.catalogue import Catalogue
from brain.reply import look_ups
from brain.reply.order_taker import OrderTaker
from brain.reply.turn import Turn, ends_of, words_of
from brain.types import Message


@dataclass(frozen=True, slots=True)
class ShownToModel:
    """What the model was given."""

    catalogue: Catalogue
    chunks: Sequence[Chunk]  # passages, and the products that were looked up
    history: Sequence[Message]
    records: Sequence[str]  # what modules know of this customer
    taker: OrderTaker | None
    is_ordering: bool


async def unsupported_claims(
    library: Library, turn: Turn, shown: ShownToModel, replies: Sequence[str]
) -> list[list[Claim]]:
    """Gives those of each reply."""
    sources = _sources(turn, shown)
    found = list(map(sources.unsupported_claims, replies))
    if not any(found):
        return found
    # The reply, and the assistant's earlier words, may lead to passages that the question did not.
    earlier = [message.text for message in shown.history if message.role == "assistant"][-3:]
    hits = look_ups.merged(await look_ups.search(library, turn, [*earlier, replies[0]], limit=3))
    if not (more := [hit.chunk for hit in hits if not (hit.chunk.product or hit.chunk in shown.chunks)]):
        return found
    return list(map(replace(sources, chunks=[*shown.chunks, *more]).unsupported_claims, replies))


def _sources(turn: Turn, shown: ShownToModel) -> Sources:
    turn_input, taker = turn.input, shown.taker
    details = turn_input.pinned | turn.signals.facts
    records = [details.pop("notes", ""), *shown.records, *turn.prices.staff_words(shown.history, ends_of)]
    order = turn_input.profile.get("customer_profile", {}).get("last_order")
    sources = Sources(
        chunks=shown.chunks,
        instructions=[*filter(None, (turn.config.system_prompt, turn.config.greeting_message))],
        records=[*filter(None, records)],
        question=turn.text,
        history=[one if one.content_type == "text" else Message(one.role, words_of(one)) for one in shown.history],
        details=details,
        referral=turn_input.referral,
        catalogue=shown.catalogue,
        last_order=order
        and OrderRecord(order["code"], order["status"], Decimal(str(order["total"])), order.get("tracking_number")),
        is_ordering=shown.is_ordering,
    )
    if taker:
        sources.selling, sources.day = taker.sale.selling, taker.sale.day(turn_input.now)
        sources.draft = taker.standing.draft if taker.standing else None
    return sources
