"""Holding a text's prices against the catalogue: each stands, is rewritten, or is held back."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from brain.catalogue.describing import written_amount, written_price
from brain.catalogue.variant import Variant
from brain.prices.conflict import Reason, TextConflict
from brain.prices.names import NamedVariant
from brain.prices.sentences import Sentence
from brain.prices.stated_prices import StatedPrice

# How many times the catalogue's price an amount may be, or how small a part of it, and still be taken for an old one.
_NEAR = {"named": 4, "asked": 3, "likely": 2}
_SHARES = frozenset(map(Decimal, ["0.1", "0.2", "0.25", "0.5", "1.5", *range(2, 25)]))
_OTHER_MONEY = re.compile(r"\b(?:ship|phi|coc|giao|fee|deposit|deliver\w*)\b[^,;]*$")
_SAVING = re.compile(r"\b(?:tiet kiem|save)\b")


def price_conflicts(
    stated: Sequence[StatedPrice],
    sentences: Sequence[Sentence],
    day: date,
    fees: Collection[Decimal],
    *,
    has_prices: bool,
) -> list[TextConflict]:
    """`fees` may be part of a total. A catalogue with no price at all leaves prices to the texts."""
    prices = [one for price in stated if (one := _on(price, day)) and _may_be_its_price(one)]
    units = [one for one in prices if not _is_sum(one)]
    found = [conflict for one in units if (conflict := _unit_conflict(one, units))]
    found = [one for one in found if has_prices or one.reason != "unpriced"]
    is_stale = bool(found)
    fees = {Decimal(0), *fees, *(amount.figure.value for sentence in sentences for amount in sentence.amounts)}
    worked = [
        _conflict(one, "worked_out")
        for one in prices
        # Beside a right price for one, that for two is the shop's own offer.
        if _is_sum(one) and (is_stale or not units) and _listed(one.variants) and not _adds_up(one, fees)
    ]
    if is_stale:
        worked += [*_savings(sentences, found), *_multiples(sentences, found, units)]
    if worked:
        found = [replace(one, reason="worked_out", rewrite=None) if one.rewrite else one for one in found]
    return found + worked


def _on(price: StatedPrice, day: date) -> StatedPrice | None:
    def selling(variants: list[NamedVariant]) -> list[NamedVariant]:
        offered = [one for one in variants if not one.variant.is_withdrawn]
        return [NamedVariant(one.id, one.variant.on(day)) for one in offered or variants]

    currency = price.amount.figure.key
    if currency and any(one.variant.currency not in (None, currency) for one in price.variants):
        return None
    return replace(price, variants=selling(price.variants), others=selling(price.others))


def _listed(variants: list[NamedVariant]) -> set[Decimal]:
    return {one.variant.price for one in variants if one.variant.price and not one.variant.is_withdrawn}


def _value(price: StatedPrice) -> Decimal:
    return price.amount.nearest(min(_listed(price.variants), default=price.amount.figure.values[0]) * price.quantity)


def _is_sum(price: StatedPrice) -> bool:
    return price.quantity > 1 or "total" in price.labels


def _is_near(price: StatedPrice) -> bool:
    near, value = _NEAR[price.binding], _value(price) / price.quantity
    return any(listed / near <= value <= listed * near for listed in _listed(price.variants + price.others))


def _may_be_its_price(price: StatedPrice) -> bool:
    if not _listed(price.variants):
        return price.binding != "likely"
    return price.binding == "named" or _is_near(price)


def _adds_up(price: StatedPrice, fees: Collection[Decimal]) -> bool:
    more = _listed(price.others) or {Decimal(0)}
    return any(
        _value(price) - price.quantity * own - other in fees for own in _listed(price.variants) for other in more
    )


def _conflict(price: StatedPrice, reason: Reason) -> TextConflict:
    return TextConflict("price", reason, price.sentence, _value(price), price.variants + price.others)


def _unit_conflict(price: StatedPrice, units: Sequence[StatedPrice]) -> TextConflict | None:
    variant, listed, value = price.variants[0].variant, _listed(price.variants), _value(price)
    if not listed:
        return _conflict(price, "withdrawn" if variant.is_withdrawn else "unpriced")
    alike = [one for one in units if one.variants == price.variants]
    values = set(map(_value, alike))
    if price.others:
        # It is the price of each, of the last or of all together.
        every = listed | _listed(price.others)
        is_for_each = "all" in price.labels or price.binding == "likely"
        stands = every == {value} if is_for_each else value in listed or _adds_up(price, [Decimal(0)])
        return None if stands or every <= values else _conflict(price, "several_prices")
    if len(listed) > 1:
        is_range = values <= listed and min(listed) in values and (max(listed) in values or "from" in price.labels)
        is_one_of_them = price.binding == "likely" and value in listed
        return None if is_range or is_one_of_them else _conflict(price, "several_prices")
    (now,) = listed
    if len(values) > 1 or "former" in price.labels:
        # A higher figure beside the right one is a former price; a lower one, what an offer leaves of it.
        is_reduced = any(figure.role == "off" for figure in price.sentence.figures)
        stands = (now in values and (value >= now or is_reduced) and _is_told_last(now, alike, is_reduced)) or (
            len(values) == 1 and value in (now, variant.former_price)
        )
        return None if stands else _conflict(price, "old_and_new")
    if value == now:
        return None
    span = price.amount.span
    is_each_priced = all(one.variant.price for one in price.variants)
    if span is None or price.binding == "likely" or not (_is_near(price) and is_each_priced):
        return _conflict(price, "unclear")
    start, end = (price.sentence.start + edge for edge in span)
    return replace(_conflict(price, "other_price"), rewrite=(start, end, _written(variant, price)))


def _is_told_last(now: Decimal, alike: Sequence[StatedPrice], is_reduced: bool) -> bool:
    """Whether the other figures are given as earlier ones: "500k, nay 420k", or "420k (giá gốc 500k)"."""
    current = [one for one in alike if "former" not in one.labels]
    return is_reduced or (bool(current) and _value(current[-1]) == now)


def _written(variant: Variant, price: StatedPrice) -> str:
    figure = price.amount.figure
    currency = variant.currency or figure.key or ("VND" if _value(price) >= 1000 else None)
    if price.has_unit:
        assert variant.price is not None
        return written_amount(variant.price, currency) + "".join(f" ({term})" for term in variant.terms)
    return written_price(replace(variant, currency=currency)) or ""


def _savings(sentences: Sequence[Sentence], stale: list[TextConflict]) -> Iterator[TextConflict]:
    """A reduction in the sentence of an old price, or a saving in any, was worked out from it."""
    for sentence in sentences:
        own = [one for one in stale if one.sentence is sentence]
        for figure in sentence.figures:
            if figure.role == "off" and (own or _SAVING.search(figure.lead)):
                yield replace((own or stale)[0], reason="worked_out", sentence=sentence, rewrite=None)
                break


def _multiples(
    sentences: Sequence[Sentence], stale: list[TextConflict], units: Sequence[StatedPrice]
) -> Iterator[TextConflict]:
    """ "Nửa ký 425k" or "lấy cặp thì 380k" beside an old price was worked out from it, in whatever words."""
    for sentence in sentences:
        for amount in sentence.amounts:
            figure = amount.figure
            if any(amount is one.amount for one in units) or figure.role in ("threshold", "ceiling"):
                continue
            if _OTHER_MONEY.search(figure.lead):
                continue
            for old in stale:
                if old.stated and figure.value / old.stated in _SHARES:
                    yield replace(old, reason="worked_out", sentence=sentence, stated=figure.value, rewrite=None)
                    break
