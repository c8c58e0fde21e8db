"""The orders that a reply may be adding up, priced by the code that prices a real one.

Any amount is some sum of a catalogue's prices. So a basket has just the goods that are named, in the quantities given.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import islice, product

from brain.catalogue.variant import Variant
from brain.grounding.amounts import ReplyAmount
from brain.grounding.facts import Facts
from brain.grounding.goods import NamedGoods
from brain.grounding.reading import Chain, ReadText
from brain.grounding.statements import topic_of
from brain.grounding.terms import TermsInPlay
from brain.orders.draft import OrderLine, Totals
from brain.orders.pricing import work_out
from brain.orders.reading import MAX_LINES
from config.selling import Promotion, Shipping

Basket = list[OrderLine]

_MOST_CHOICES = 12  # ways to price one list of goods, where it leaves variants open
_MOST_STATED = 3  # prices in prose that one total may count
_ORDER_OF = re.compile(
    r"\b(?:don|bill|gio|tong|mua|lay|orders?|cart|basket|total)\b(?: (?!tu\b|tren\b|duoi\b)\S+){0,5} $"
)
_SPELLED = {"hai": 2, "cap": 2, "ba": 3, "bon": 4, "two": 2, "pair": 2, "three": 3, "four": 4}
_COUNT = re.compile(rf"(?<![\w.,/])(?<!size )x?([2-9]|[1-9]\d)(?:x|c)?(?![\w/%]|[.,]\d)|\b({'|'.join(_SPELLED)})\b")


def counts_in(folded: str) -> list[int]:
    return list(dict.fromkeys(_SPELLED.get(word) or int(digits) for digits, word in _COUNT.findall(folded)))


def subtotal_of(basket: Basket) -> Decimal:
    return sum((line.amount("") for line in basket), Decimal(0))


def _line(price: Decimal, quantity: Decimal | int = 1, variant: Variant | None = None) -> OrderLine:
    name, sku = (variant.name, variant.sku) if variant else ("", None)
    return OrderLine.model_construct(name=name, sku=sku, unit_price=price, quantity=Decimal(quantity))


def _merged(*lists: Iterable[NamedGoods]) -> list[NamedGoods]:
    """Goods that are named again are one line, with the latest quantity."""
    lines: list[NamedGoods] = []
    for mention in (one for some in lists for one in some if one.variants):
        same = [one for one in lines if one.overlaps(mention)]
        if len(same) > 1 and not mention.quantity:
            continue  # it speaks of them together
        if same:
            narrower = min(same[0].variants, mention.variants, key=len)
            lines[lines.index(same[0])] = replace(
                mention, variants=narrower, quantity=mention.quantity or same[0].quantity
            )
        else:
            lines.append(mention)
    return lines


class Baskets:
    def __init__(self, facts: Facts, reply: ReadText, amounts: list[ReplyAmount], terms: TermsInPlay) -> None:
        self._facts, self._reply, self._amounts, self._terms = facts, reply, amounts, terms
        self.extras: list[ReplyAmount] = []  # charges beside the catalogue's, which the shop's words have supported
        self.right: list[ReplyAmount] = []  # the reply's amounts that have passed so far
        self._totals: dict[object, Totals] = {}

    @cached_property
    def _quoted(self) -> list[set[Decimal]]:
        return [{one.values[0] for one in said.amounts} for said in (self._reply, *self._facts.talk)]

    def priced(self, mention: NamedGoods) -> list[Variant]:
        """One variant for each price that it may have. A price that was quoted settles which."""
        by_price = {one.price: one for one in reversed(mention.variants) if one.price is not None}
        for quoted in self._quoted if len(by_price) > 1 else ():
            if settled := [one for price, one in by_price.items() if price in quoted]:
                return settled
        return list(by_price.values())

    def quantity(self, mention: NamedGoods) -> Decimal | None:
        """Its own, or the last that was given for the same goods."""
        earlier = [one for one in self._reply.mentions if one.end <= mention.start]
        same = (one for said in (earlier, *self._facts.mentioned) for one in reversed(said) if one.overlaps(mention))
        return mention.quantity or next((one.quantity for one in same if one.quantity), None)

    def of(self, mentions: Sequence[NamedGoods]) -> list[Basket]:
        choices = []
        for mention in mentions:
            quantity, lines = self.quantity(mention) or Decimal(1), []
            for one in self.priced(mention):
                assert one.price is not None
                lines.append(_line(one.price, quantity, one))
                if one.buy_get and (free := quantity // sum(one.buy_get) * one.buy_get.get):
                    lines.append(_line(one.price, quantity - free, one))  # the count may include the free ones
            choices.append(lines)
        is_plain = 0 < len(mentions) <= MAX_LINES and not any(one.is_some for one in mentions)
        return list(map(list, islice(product(*choices), _MOST_CHOICES))) if is_plain else []

    def at(self, at: int, own: Chain | None = None) -> list[Basket]:
        """Those that the reply may mean at that place, the likeliest first."""
        reply, talk = self._reply, self._facts.mentioned
        before = [one for one in reply.mentions if one.end <= at or one in (own or ())]
        sentence = [one for one in before if one.start >= reply.sentence(at)[0]]
        priced = {id(one) for amount in self._amounts if amount.use != "former" for one in amount.goods or ()}
        counted = [one for one in before if one.quantity or id(one) in priced]
        lists = [_merged(some) for some in (counted, before, sentence, own or ())]
        if own and len(own) == 1 and len(lists[0]) > 1 and self._sums_up(at, own[0]):
            lists = lists[:2]
        for depth in range(1, min(len(talk), 4) + 1):
            earlier = list(reversed(talk[:depth]))
            wanted = [[one for one in said if one.quantity] for said in earlier]
            lists += [_merged(*said, some) for said in (earlier, wanted) for some in (counted, sentence)]
        distinct = {tuple((id(one.variants), one.quantity) for one in some): some for some in lists}
        baskets = [basket for some in distinct.values() for basket in self.of(some)]
        baskets += self.listed(at)
        added = [[], *self.of(lists[2]), *(self.of(talk[0]) if talk else ())]
        baskets += [given + more for given in self._given for more in added]
        extras = [one.value for one in self.extras if one.start < at]
        for basket in baskets[:_MOST_CHOICES] if extras else ():
            counts = {Decimal(1), *(line.quantity for line in basket)}
            baskets += [[*basket, _line(sum(extras, Decimal(0)), count)] for count in counts]
        if not (baskets and (talk or before)):
            baskets += self._from_prose
        return list(
            {tuple((line.name, line.unit_price, line.quantity) for line in one): one for one in baskets}.values()
        )

    def listed(self, at: int) -> list[Basket]:
        """That of the prices which the reply has rightly given, if they are several. It needs no names."""
        priced = [one for one in self.right if one.may_be_price and one.start < at]
        counts = self.counts_of(priced)
        lines: Basket = []
        for amount, count in zip(priced, counts, strict=True):
            if len(lines) < 2 or amount.value != subtotal_of(lines):
                lines.append(_line(amount.value, count))
        return [lines] if 1 < len(lines) <= MAX_LINES else []

    def counts_of(self, amounts: Sequence[ReplyAmount]) -> list[Decimal]:
        """How many times each is paid."""
        counts = [self._count(one) if one.may_be_price else Decimal(1) for one in amounts]
        is_shared = [count for count in counts if count != 1] == [sum(one.may_be_price for one in amounts)]
        return [Decimal(1)] * len(counts) if is_shared else counts  # "2 đôi, size 28 và 30"

    def _count(self, price: ReplyAmount) -> Decimal:
        goods = price.goods[0] if price.goods else None
        is_for_one = goods and any(one.price == price.value for one in goods.variants)
        return (goods and is_for_one and self.quantity(goods)) or Decimal(1)

    def _sums_up(self, at: int, mention: NamedGoods) -> bool:
        return not mention.words and bool(re.search(r"\b(?:tong|ca|total)\b", self._reply.before(at)))

    @cached_property
    def _given(self) -> list[Basket]:
        """The draft order, and what the customer says that their order comes to."""
        facts = self._facts
        baskets = [facts.draft.lines] if facts.draft and facts.draft.totals else []
        for message, said in zip(facts.messages, facts.talk, strict=True):
            for figure in said.amounts if message.role == "customer" and not said.mentions else ():
                if _ORDER_OF.search(said.before(figure.span[0])):
                    baskets.append([_line(figure.values[0])])
        return baskets[:3]

    @cached_property
    def _from_prose(self) -> list[Basket]:
        """Of goods that only the shop's words price."""
        talk = [self._reply, *self._facts.talk[:3]]
        topic = topic_of(" ".join(one.folded for one in talk))
        quoted = set[Decimal]().union(*self._quoted[:4])
        ranks = {
            one.figure.values[0]: (one.figure.values[0] in quoted, len(one.topic & topic))
            for one in self._facts.statements
            if one.figure.is_amount and one.figure.role is None
        }
        best = [price for price in sorted(ranks, key=ranks.__getitem__, reverse=True) if any(ranks[price])]
        counts = [0, 1, *counts_in(" ".join(one.folded for one in talk))[:2]]
        choices = [[_line(price, count) for count in counts] for price in (best or list(ranks))[:_MOST_STATED]]
        return [basket for some in product(*choices) if (basket := [line for line in some if line.quantity])]

    def totals(self, basket: Basket, fees: Iterable[Decimal | None], offers: Sequence[Promotion]) -> Iterator[Totals]:
        """With each fee, and with each of the promotions' codes or none."""
        terms = self._terms
        for fee, code in product(fees, dict.fromkeys([*(one.code for one in offers), None])):
            key = (
                fee,
                code,
                *(one.name for one in offers),
                *((one.name, one.unit_price, one.quantity) for one in basket),
            )
            if key not in self._totals:
                shipping = Shipping.model_construct(fee=fee, zones=[], free_from=terms.free_from)
                selling = terms.selling.model_copy(update={"shipping": shipping, "promotions": offers})
                self._totals[key] = work_out(basket, None, code, selling, self._facts.day)
            yield self._totals[key]
