"""What follows from the amounts that a reply has rightly given so far, however the result is worded."""

import re
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from brain.catalogue.product_words import tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.grounding.amounts import WITH_SHIPPING, ReplyAmount
from brain.grounding.baskets import Baskets, counts_in
from brain.grounding.facts import Facts
from brain.grounding.reading import ReadText
from brain.grounding.terms import TermsInPlay
from brain.grounding.variants import Variants

_COMPARING = re.compile(
    r"\b(?:hon|chenh|lech|bot|loi|tiet kiem|so voi|bu|them|thieu|than|cheaper|difference|sav\w+|extra|more|less)\b"
)
_ADDING = re.compile(r"\b(?:them|cong|add\w*|plus)\b")
_MOST_COMPARED = 8


class Arithmetic:
    def __init__(self, facts: Facts, reply: ReadText, baskets: Baskets, terms: TermsInPlay) -> None:
        self._facts, self._reply, self._baskets, self._terms = facts, reply, baskets, terms

    def gives(self, amount: ReplyAmount) -> bool:
        return any(amount.value in found(amount) for found in (self._sums, self._multiples, self._differences))

    def _multiples(self, amount: ReplyAmount) -> list[Decimal]:
        """As in "60k một bánh, 2 bánh là 120k"."""
        earlier = [one for one in self._baskets.right if one.start < amount.start]
        if not (amount.may_be_price and earlier and earlier[-1].may_be_price):
            return []
        start = max(earlier[-1].figure.span[1], self._reply.clause(amount.start)[0])
        is_same = not (amount.goods and earlier[-1].goods) or Variants.share_a_product(
            amount.goods[0].unnarrowed, earlier[-1].goods[0].unnarrowed
        )
        return [earlier[-1].value * count for count in counts_in(self._reply.folded[start : amount.start]) if is_same]

    def accounted_for(self, amount: ReplyAmount) -> set[Decimal]:
        """What it might be if it is not what it seemed."""
        facts, reply = self._facts, self._reply
        right = [one.value for one in self._baskets.right]
        found = {abs(one - other) for one, other in combinations(right[:_MOST_COMPARED], 2)} | set(right)
        stated = [one.figure.values[0] for one in facts.statements if one.figure.is_amount]
        saved = [one.former_price - one.price for one in self._named if one.former_price and one.price]
        found |= {value * count for value in (*right, *stated, *saved) for count in self._counts(amount)}
        rates = [one.value for one in reply.figures if one.kind == "percent"]
        rates += [one.percent for one in self._terms.named_in(reply.text) if one.percent]
        is_capped = any(one.use == "ceiling" for one in self._baskets.right)  # or a cut may hide its ceiling
        bases = [one.value for one in self._baskets.right if is_capped or one.use == "threshold"]
        found |= {value * rate / 100 for value in bases for rate in rates}
        found |= {value / count for value in right for count in self._counts(amount)}
        if amount.use == "fee":
            return found
        shown = [chunk.product for chunk in facts.chunks if chunk.product]
        words = set(words_of(tokens_of(reply.text[slice(*reply.clause(amount.start))])))
        others = (
            [*facts.variants.with_siblings(self._named), *facts.variants.all_if_few(), *shown] if facts.variants else []
        )
        return found | {one.price for one in others if one.price and words & set(words_of(tokens_of(one.title)))}

    def _sums(self, amount: ReplyAmount) -> set[Decimal]:
        """Of all the terms so far: leaving one out is the commonest mistake."""
        terms = [one for one in self._baskets.right if one.start < amount.start and self._is_term(one)]
        if sum(one.use == "off" for one in terms) > 1:
            return set()  # an order gets one promotion
        if len(terms) < 2 or amount.use not in ("price", "other", "fee", "total"):
            return set()
        words = self._reply.words(*self._reply.sentence(amount.start))
        if (
            amount.use == "total"
            and not any(one.use in ("fee", "gap") for one in terms)
            and WITH_SHIPPING.search(words)
        ):
            return set()
        counts = self._baskets.counts_of(terms)
        sums = before_last = {Decimal(0)}
        for place, (term, count) in enumerate(zip(terms, counts, strict=True)):
            last = terms[place - 1].value if place else None
            if place > 1 and term.value in sums:  # a subtotal
                sums = {term.value}
            elif last and term.use != "off" and term.value / last in self._counts(term):  # "290k, hai tấm 580k"
                sums = {value + term.value for value in before_last}
            else:
                before_last, step = sums, -term.value if term.use == "off" else term.value * count
                sums = {value + step for value in sums}
        return sums

    def _is_term(self, amount: ReplyAmount) -> bool:
        if amount.use == "gap":
            return bool(_ADDING.search(amount.lead)) and not amount.tail.startswith(" nua")
        return amount.use in ("price", "other", "total", "fee", "off") and amount.value not in self._former_prices

    def _counts(self, amount: ReplyAmount) -> list[int]:
        return counts_in(self._reply.folded[slice(*self._reply.sentence(amount.start))])

    @cached_property
    def _named(self) -> list[Variant]:
        said = (self._reply.mentions, *self._facts.mentioned[:2])
        return [one for some in said for goods in some for one in goods.variants]

    @cached_property
    def _former_prices(self) -> set[Decimal | None]:
        given = {one.values[0] for one in self._reply.amounts}
        return {one.former_price for one in self._named if one.price in given}

    def _differences(self, amount: ReplyAmount) -> list[Decimal]:
        reply = self._reply
        if amount.use in ("total", "former") or not _COMPARING.search(reply.words(*reply.clause(amount.start))):
            return []
        if re.search(r"\b(?:ma|code|voucher|free\w*|mien)\b", reply.words(*reply.sentence(amount.start))):
            return []  # what a rule gives or asks is worked out from the rule
        values = [one.value for one in self._baskets.right if one.use in ("price", "other", "total", "former")]
        for named in (one for said in (reply.mentions, *self._facts.mentioned[:2]) for one in said):
            values += [one.price for one in self._baskets.priced(named)[:2] if one.price]
        if amount.use == "price" and re.search(r"\b(?:gia|la|con|chi) $", amount.lead):
            return []
        return [abs(one - other) for one, other in combinations(list(dict.fromkeys(values))[:_MOST_COMPARED], 2)]
