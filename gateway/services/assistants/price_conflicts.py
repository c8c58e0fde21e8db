"""Where an assistant's texts disagree with its catalogue or its selling rules."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from brain.catalogue.describing import written_price
from brain.orders.wording import OrderWording
from brain.prices.checker import PriceChecker
from brain.prices.conflict import Reason, Subject, TextConflict
from brain.prices.guard import CheckedSource, SourceKind
from brain.prices.sentences import may_state_money
from brain.reply.brain import Brain
from config.selling import Number, Selling
from config.texts import translate
from gateway.services.access import requires
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.paging import Page, Paging
from storage.accounts.users import User
from storage.assistants.templates import ReplyTemplate
from storage.db.database import Database

Status = Literal["held_back", "no_rule", "follows_catalogue"]
_ORDER: tuple[Status, ...] = ("held_back", "no_rule", "follows_catalogue")
_MOST_PRODUCTS = 12


class ConflictQuery(Paging):
    status: Status | None = None


class ConflictSource(BaseModel):
    kind: SourceKind
    id: str = Field(description="A chunk's or a template's id, a pattern's key, or the name of an assistant's setting.")
    title: str
    document_id: UUID | None
    question: str | None
    text: str = Field(description="All of it, as it is stored.")


class ConflictProduct(BaseModel):
    id: UUID
    title: str
    price: Number | None = Field(description="Today's.")
    written_price: str | None
    is_withdrawn: bool
    is_on_dated_sale: bool


class PriceConflict(BaseModel):
    id: str = Field(description="The same for as long as its text, and what is proposed for it, stay the same.")
    status: Status
    subject: Subject
    reason: Reason
    source: ConflictSource
    sentence: str
    stated: Number | None = Field(description="The price or fee that the sentence gives.")
    products: list[ConflictProduct]
    rule: str | None = Field(description="What the selling rules say.")
    told: str | None = Field(description="The text as customers get it now; null if all of it is held back.")
    proposed_rules: dict[str, Any] | None = Field(
        description="A body for PATCH /assistants/{id}/selling that makes the rules say what the sentence does."
    )


class ConflictPage(Page[PriceConflict]):
    counts: dict[Status, int]


class PriceWarning(BaseModel):
    """A new answer is not told as it was written."""

    told: str | None = Field(description="What customers get; null if it is held back.")
    message: dict[str, str] = Field(description="For its author, in `vi` and `en`.")


@dataclass(frozen=True, slots=True)
class PriceConflicts:
    db: Database
    profiles: AssistantProfiles
    brain: Brain

    @requires("knowledge")
    async def listed(
        self, user: User, assistant_id: UUID, query: ConflictQuery, language: str | None = None
    ) -> ConflictPage:
        """What is held back comes first, then what has no rule, then what follows the catalogue."""
        assistant = await self.profiles.current(assistant_id)
        guard = await self.brain.prices_of(assistant, datetime.now(UTC))
        grouped: dict[Status, list[tuple[CheckedSource, TextConflict]]] = {status: [] for status in _ORDER}
        for source in await guard.conflicts(assistant):
            for one in _distinct(source.checked.conflicts):
                # In an answer that is held back whole, only what holds it back matters.
                if one.is_held or source.checked.text:
                    grouped[_status(one)].append((source, one))
        wanted = [pair for status in _ORDER if query.status in (None, status) for pair in grouped[status]]
        start, selling = max(0, query.place(int, 0)), guard.checker.selling
        shown = [
            _shown(source, one, selling, _rule(one, guard.checker, language or user.language))
            for source, one in wanted[start : start + query.limit + 1]
        ]
        page = query.page(shown, lambda _: start + query.limit)
        return ConflictPage(**dict(page), counts={status: len(found) for status, found in grouped.items()})

    @requires("knowledge")
    async def warning(
        self, user: User, assistant_id: UUID, questions: Sequence[str], answer: str
    ) -> PriceWarning | None:
        """None if customers get the answer as it is written."""
        if not may_state_money(answer):
            return None
        assistant = await self.profiles.current(assistant_id)
        guard = await self.brain.prices_of(assistant, datetime.now(UTC), of_files=True)
        checked = await guard.new_answer(answer, questions)
        if not (found := [one for one in checked.conflicts if one.reason != "no_rule"]):
            return None
        first, message = max(found, key=lambda one: one.is_held), {}
        for language in ("vi", "en"):
            listed = (f"{one.title}: {one.written_price}" for one in _products(first) if one.written_price)
            parts = [
                translate(f"prices.reason_{first.reason}", language),
                "; ".join(listed) or _rule(first, guard.checker, language),
                translate("prices.will_tell" if checked.text else "prices.will_hold", language, text=checked.text),
            ]
            message[language] = "\n".join(f"{part}." if part[-1].isalnum() else part for part in parts if part)
        return PriceWarning(told=checked.text or None, message=message)

    @requires()
    async def templates(self, user: User, assistant_id: UUID) -> list[ReplyTemplate]:
        """With today's prices, and without those that are held back."""
        assistant = await self.profiles.current(assistant_id)
        return (await self.brain.prices_of(assistant, datetime.now(UTC))).templates


def _status(conflict: TextConflict) -> Status:
    return "held_back" if conflict.is_held else "no_rule" if conflict.reason == "no_rule" else "follows_catalogue"


def _distinct(conflicts: list[TextConflict]) -> list[TextConflict]:
    """A sentence that is held back for several of a product's figures is listed once."""
    by_place: dict[object, TextConflict] = {}
    for one in conflicts:
        by_place.setdefault((one.sentence.start, one.variants[0].id) if one.is_held and one.variants else id(one), one)
    return sorted(by_place.values(), key=lambda one: one.sentence.start)


def _products(conflict: TextConflict) -> list[ConflictProduct]:
    return [
        ConflictProduct(
            id=product_id,
            title=variant.title,
            price=variant.price,
            written_price=written_price(variant),
            is_withdrawn=variant.is_withdrawn,
            is_on_dated_sale=bool(variant.sale and variant.sale.price == variant.price),
        )
        for product_id, variant in conflict.variants[:_MOST_PRODUCTS]
    ]


def _rule(conflict: TextConflict, checker: PriceChecker, language: str) -> str | None:
    if conflict.reason != "other_rule" or checker.selling is None:
        return None
    wording = OrderWording(checker.selling, language)
    return wording.promotion(conflict.rival).removeprefix("• ") if conflict.rival else wording.shipping_rules()


def _shown(source: CheckedSource, conflict: TextConflict, selling: Selling | None, rule: str | None) -> PriceConflict:
    proposed = None
    if conflict.proposed and selling:
        key = "shipping" if conflict.proposed.shipping != selling.shipping else "promotions"
        proposed = conflict.proposed.model_dump(mode="json", include={key})
    identity = (source.id, source.text, conflict.sentence.start, conflict.stated, conflict.offer, conflict.rewrite)
    products = _products(conflict)
    return PriceConflict(
        id=blake2b(repr((identity, products, proposed)).encode(), digest_size=8).hexdigest(),
        status=_status(conflict),
        subject=conflict.subject,
        reason=conflict.reason,
        source=ConflictSource.model_validate(source, from_attributes=True),
        sentence=conflict.sentence.text,
        stated=conflict.stated,
        products=products,
        rule=rule,
        told=source.checked.text or None,
        proposed_rules=proposed,
    )
