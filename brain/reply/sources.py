"""The first check on a model's replies: code holds their figures and promises against the turn's sources."""

from collections.abc import Sequence
from dataclasses import dataclass

from brain.documents.content import Chunk
from brain.grounding.sources import Sources
from brain.knowledge.library import Library
from brain.matching.catalogue import Catalogue
from brain.orders.reading import claim_of_order
from brain.reply import look_ups
from brain.reply.turn import Turn, ends_of, words_of
from brain.types import Message

_TALK = 6  # recent messages in which a total's products and quantities are looked for


@dataclass(frozen=True, slots=True)
class Claim:
    text: str  # as written
    reason: str  # for the model, to mend its reply


@dataclass(frozen=True, slots=True)
class ShownToModel:
    """What the model was given."""

    catalogue: Catalogue
    chunks: Sequence[Chunk]  # passages, and the products that were looked up
    history: Sequence[Message]
    statements: Sequence[str]  # rules, totals and the customer's records, as code has put them
    is_ordering: bool


async def unsupported_claims(
    library: Library, turn: Turn, evidence: ShownToModel, replies: Sequence[str]
) -> list[list[Claim]]:
    """Gives those of each reply."""
    found = list(map(_sources(turn, evidence, []).unsupported_claims, replies))
    if any(found):
        # The assistant's earlier words are no source, but they lead back to passages that still are.
        earlier = [message.text for message in evidence.history if message.role == "assistant"][-3:]
        more = look_ups.merged(await look_ups.search(library, turn, [*earlier, replies[0]], limit=2))
        found = list(map(_sources(turn, evidence, [hit.chunk for hit in more]).unsupported_claims, replies))
    return [
        [Claim(text, f'The shop does not say "{text}".') for text in (*texts, *_false_orders(turn, evidence, reply))]
        for texts, reply in zip(found, replies, strict=True)
    ]


def _sources(turn: Turn, evidence: ShownToModel, more: list[Chunk]) -> Sources:
    turn_input, history = turn.input, evidence.history
    pinned = turn_input.pinned | turn.signals.facts
    shop_words = [turn.config.system_prompt, turn.config.greeting_message, pinned.pop("notes", None)]
    shop_words += [*evidence.statements, *turn.prices.staff_words(history, ends_of)]
    customer_words = [ends_of(words_of(message)) for message in history if message.role == "customer"]
    recent = [ends_of(words_of(message)) for message in reversed(history[-_TALK:])]
    return Sources(
        chunks=[*evidence.chunks, *more],
        shop_words=[text for text in shop_words if text],
        customer_words=[turn.text, *pinned.values(), *customer_words],
        talk=[turn.text, *recent, pinned.get("order", ""), turn_input.referral or ""],
        address=pinned.get("address", ""),
    )


def _false_orders(turn: Turn, evidence: ShownToModel, reply: str) -> list[str]:
    if not (turn.input.assistant.sale and (claim := claim_of_order(reply))):
        return []
    if evidence.is_ordering:
        return [claim]
    has_order = turn.input.profile.get("customer_profile", {}).get("last_order")
    may_exist = has_order or any(message.role == "staff" for message in evidence.history)
    return [] if may_exist or any(claim in chunk.text for chunk in evidence.chunks) else [claim]
