"""A place where a text and the catalogue or the selling rules do not say the same."""

from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal

from brain.prices.names import NamedVariant
from brain.prices.sentences import Sentence
from config.selling import Promotion, Selling

Reason = Literal[
    "other_price",  # the one reason for which a figure is rewritten
    "several_prices",
    "worked_out",
    "old_and_new",
    "withdrawn",
    "unpriced",
    "unclear",
    "other_rule",
    "ended",
    "no_rule",  # the one reason for which the text is still told as it is
]
Subject = Literal["price", "shipping_fee", "free_shipping", "offer"]


@dataclass(frozen=True, slots=True)
class TextConflict:
    subject: Subject
    reason: Reason
    sentence: Sentence
    stated: Decimal | None = None  # the amount in the text
    variants: list[NamedVariant] = field(default_factory=list)
    rewrite: tuple[int, int, str] | None = None  # a span of the text, and what is told in its place
    offer: Promotion | None = None  # what the text promises, as a promotion
    rival: Promotion | None = None  # the rule that says otherwise
    proposed: Selling | None = None  # the rules as they would be if the text were right

    @property
    def is_held(self) -> bool:
        return self.reason not in ("other_price", "no_rule")
