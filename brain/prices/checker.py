"""One text as customers may be told it, under one day's catalogue and rules."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date

from brain.prices.catalogue_check import price_conflicts
from brain.prices.conflict import TextConflict
from brain.prices.names import ProductNames
from brain.prices.rules_check import fees_of, rule_conflict
from brain.prices.sentences import Sentence, may_state_money, sentences_of
from brain.prices.stated_prices import StatedPrice, stated_prices
from brain.prices.stated_terms import StatedOffer, stated_terms
from config.selling import Selling


@dataclass(frozen=True, slots=True)
class CheckedText:
    text: str  # with figures rewritten, and without the sentences that are held back
    conflicts: list[TextConflict] = field(default_factory=list)


@dataclass(frozen=True, slots=True)
class PriceChecker:
    names: ProductNames
    selling: Selling | None  # None where no orders are taken
    day: date

    def check(
        self, text: str, questions: Sequence[str] = (), *, is_row: bool = False, with_terms: bool = True
    ) -> CheckedText:
        """`questions` are what the text answers, or its heading. Without terms, only products' prices are checked."""
        if not may_state_money(text):
            return CheckedText(text)
        composed = unicodedata.normalize("NFC", text)
        sentences = sentences_of(composed, is_row=is_row)
        prices = stated_prices(sentences, questions, self.names)
        found = price_conflicts(prices, sentences, self.day, fees_of(self.selling), has_prices=self.names.has_prices)
        if with_terms:
            held = {one.sentence.start for one in found if one.is_held}
            priced = {id(price.amount) for price in prices if price.binding != "likely"}
            for stated in stated_terms(sentences, questions, priced, self.names, self.day):
                if stated.sentence.start in held or (isinstance(stated, StatedOffer) and _is_markdown(stated, prices)):
                    continue
                found += filter(None, [rule_conflict(stated, self.selling, self.day)])
        return CheckedText(_told(composed, found) if found else text, found)


def _is_markdown(offer: StatedOffer, prices: list[StatedPrice]) -> bool:
    """Whether the catalogue's price, in the same sentence, is what the reduction has left."""
    own = [price for price in prices if price.sentence is offer.sentence]
    listed = {one.variant.price for price in own for one in price.variants}
    return (
        not offer.promotion.free_shipping and len(own) > 1 and min(price.amount.figure.value for price in own) in listed
    )


def _told(text: str, conflicts: list[TextConflict]) -> str:
    held: dict[int, Sentence] = {one.sentence.start: one.sentence for one in conflicts if one.is_held}
    edits = [(sentence.start, sentence.end, "") for sentence in held.values()]
    edits += [one.rewrite for one in conflicts if one.rewrite and one.sentence.start not in held]
    for start, end, written in sorted(edits, reverse=True):
        rest = text[end:]
        if not written:
            rest = re.sub(r"^ +" if text[start - 1 : start] == " " else r"^ *\n?", "", rest)
        text = text[:start] + written + rest
    return text.strip() if held else text
