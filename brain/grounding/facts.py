"""All that a reply may rest on in one turn. Nothing is read until a claim needs it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.grounding.clauses import passage_of
from brain.grounding.figures import Figure, read_figures
from brain.grounding.goods import NamedGoods
from brain.grounding.reading import Chain, ReadText
from brain.grounding.statements import Statement, statements_in
from brain.grounding.variants import TooManyNames, Variants
from brain.matching.catalogue import Catalogue
from brain.orders.draft import OrderDraft
from brain.text.words import spelled_in_place
from brain.types import Message
from config.selling import Selling

_TALK = 6  # recent messages in which goods, quantities and places are looked for
_LONGEST_MESSAGE = 600  # characters
_MOST_NOTES = 12
_POINTING = re.compile(r"\b(?:thứ|thu|đầu|cuối|first|second|third|last)\b", re.IGNORECASE)


class Claim(NamedTuple):
    text: str  # as written, for staff
    reason: str  # one English sentence, for the model to mend its reply


class OrderRecord(NamedTuple):
    code: str
    status: str
    total: Decimal
    tracking_number: str | None = None


@dataclass
class Facts:
    chunks: Sequence[Chunk] = ()  # the passages and products that were found
    instructions: Sequence[str] = ()  # the shop's, and its greeting
    records: Sequence[str] = ()  # of this customer: what staff wrote, and what modules looked up
    question: str = ""
    history: Sequence[Message] = ()  # oldest first
    details: dict[str, str] = field(default_factory=dict)  # the customer's own, such as their phone and address
    referral: str | None = None
    catalogue: Catalogue | None = None
    selling: Selling | None = None
    day: date = date.min  # the shop's, on which promotions must run
    draft: OrderDraft | None = None
    last_order: OrderRecord | None = None
    is_ordering: bool = False  # an order is being gathered, which is not yet placed

    @property
    def shop_words(self) -> list[str]:
        return [*self.instructions, *self.records]

    @cached_property
    def variants(self) -> Variants | None:
        return Variants(self.catalogue, self.selling) if self.catalogue and self.catalogue.resolver.items else None

    @cached_property
    def messages(self) -> list[Message]:
        """Newest first, from the question."""
        ad = [Message("staff", self.referral)] if self.referral else []
        return [Message("customer", self.question), *reversed([*ad, *self.history][-_TALK:])]

    @cached_property
    def talk(self) -> list[ReadText]:
        """One for each of `messages`."""
        read: list[ReadText] = []
        shop = (
            Variants(self.catalogue, self.selling) if self.catalogue and self.variants else None
        )  # with a limit of its own
        for message in reversed(self.messages):
            text, is_customers = message.text[:_LONGEST_MESSAGE], message.role == "customer"
            text = spelled_in_place(text) if is_customers else text
            try:
                read.insert(0, ReadText(text, shop, [one.mentions for one in read], is_customers=is_customers))
            except TooManyNames:
                read = [ReadText(text, None), *(ReadText(one.text, None) for one in read)]
                shop = self.variants
        return read

    @property
    def asked(self) -> ReadText:
        return self.talk[0]

    @cached_property
    def mentioned(self) -> list[list[NamedGoods]]:
        """The goods of each message that has any, newest first."""
        found = [one.mentions for one in self.talk if one.mentions]
        if (
            self.catalogue
            and self.variants
            and not self.asked.mentions
            and (not found or _POINTING.search(self.question))
        ):
            subject, _ = self.catalogue.subject([*self.history, self.messages[0]], self.referral)
            if subject and (variants := self.variants.chosen(subject.mask)):
                found.insert(0, [NamedGoods(0, 0, variants, variants, [])])
        return found

    @cached_property
    def subject(self) -> Chain:
        """The goods under discussion or, failing any, some one of those that were found."""
        if self.mentioned:
            return self.mentioned[0]
        shown = [chunk.product for chunk in self.chunks if chunk.product]
        return [NamedGoods(0, 0, shown, shown, [], is_some=True)] if shown else []

    @cached_property
    def customer_figures(self) -> list[Figure]:
        said = [message.text[:_LONGEST_MESSAGE] for message in self.history if message.role == "customer"]
        return [figure for text in (self.question, *self.details.values(), *said) for figure in read_figures(text)]

    @cached_property
    def passages(self) -> list[str]:
        return [passage_of(chunk) for chunk in self.chunks if not chunk.product]

    @cached_property
    def statements(self) -> list[Statement]:
        """The figures of the shop's own words."""
        remarks = (one._replace(is_remark=True) for text in self.shop_words for one in statements_in(text))
        return [*remarks, *(one for text in self.passages for one in statements_in(text))]

    @cached_property
    def currencies(self) -> set[str]:
        own = self.selling.currency if self.selling else None
        if not own and self.catalogue and self.variants:
            own = self.catalogue.resolver.items[0].product.currency
        return {"", own} if own else {"", "VND", *(one.figure.key for one in self.statements if one.figure.is_amount)}


def notes_of(variants: Sequence[Variant]) -> list[str]:
    """What their other columns say, and their terms."""
    texts = (text for one in variants for text in (*map(": ".join, one.attributes.items()), *one.terms))
    return list(dict.fromkeys(texts))[:_MOST_NOTES]
