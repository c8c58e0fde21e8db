"""What an order costs, by the shop's shipping rules and promotions."""

import re
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from functools import lru_cache

from brain.orders.draft import OrderLine, Totals, rounded
from brain.text.words import WORD
from config.folding import fold
from config.lexicons import lexicon
from config.selling import Promotion, Selling, Shipping, Zone

_SHORT_PLACES = [
    (re.compile(rf"\b(?:{short})\b"), full)
    for short, full in {
        "tphcm|hcmc?|sai ?gon|sg": "ho chi minh",
        "tphn|hn|hanoi": "ha noi",
        "danang": "da nang",
        r"(?:q|quan|district) ?0?(\d{1,2})": r"quan \1",
        "tp|thanh pho": "city",
    }.items()
]
# "Xa lộ Hà Nội" is a road in another city, and "12 Điện Biên Phủ" is a house.
_STREET = re.compile(r"(?:(?<!hai )(?<!binh )\bduong|\bpho|\bxa lo|\bdai lo|^(?:so )?\d+[a-z]?(?: \d+)*) $")


@lru_cache(maxsize=4096)
def place_words(text: str) -> str:
    """An address folded, with the usual short names of places written out."""
    words = " ".join(WORD.findall(fold(text)))
    for short, full in _SHORT_PLACES:
        words = short.sub(full, words)
    return " ".join(word for word in words.split() if word != "city")


def zone_of(address: str, shipping: Shipping) -> Zone | None:
    written = place_words(address)
    for city, districts in lexicon("orders", "districts").items():
        if f" {written}".endswith(tuple(f" {place_words(district)}" for district in districts)):
            written = f"{written} {place_words(city)}"
    for zone in shipping.zones:
        for place in filter(None, map(place_words, zone.places or [zone.name])):
            if any(not _STREET.search(written[: at.start()]) for at in re.finditer(rf"\b{place}\b", written)):
                return zone
    return None


def shipping_fee(shipping: Shipping, subtotal: Decimal, address: str | None) -> Decimal | None:
    if shipping.free_from is not None and subtotal >= shipping.free_from:
        return Decimal(0)
    if not address:
        return None if shipping.zones else shipping.fee
    zone = zone_of(address, shipping)
    return zone.fee if zone else shipping.fee


def work_out(lines: Sequence[OrderLine], address: str | None, code: str | None, selling: Selling, day: date) -> Totals:
    """An order's totals. One promotion applies: that which saves the customer most."""
    subtotal = sum((line.amount(selling.currency) for line in lines), Decimal(0))
    fee = shipping_fee(selling.shipping, subtotal, address)
    offers: list[tuple[Decimal, Decimal | None, str | None]] = [(Decimal(0), fee, None)]
    for promotion in selling.promotions:
        covered = [line.amount(selling.currency) for line in lines if _covers(promotion, line)]
        if covered and promotion.runs_on(day) and promotion.code in (None, code) and subtotal >= promotion.min_subtotal:
            base = sum(covered, Decimal(0))
            cut = rounded(base * (promotion.percent or 0) / 100, selling.currency) + (promotion.amount or 0)
            cut = min(cut, base, promotion.max_discount or base)
            offers.append((cut, Decimal(0) if promotion.free_shipping else fee, promotion.name))
    discount, fee, name = min(offers, key=lambda offer: ((offer[1] or 0) - offer[0], offer[1] is None))
    total = subtotal - discount + (fee or 0)
    return Totals(subtotal=subtotal, discount=discount, promotion=name, shipping_fee=fee, total=total)


def missing_for_free_shipping(
    lines: Sequence[OrderLine], address: str | None, code: str | None, selling: Selling, day: date
) -> Decimal | None:
    """The least that more goods must cost for shipping to be free. None if it is free, or no open offer makes it so."""
    totals = work_out(lines, address, code, selling, day)
    if totals.shipping_fee == 0:
        return None
    known = [one for one in selling.promotions if one.advertised or (code and one.code == code)]
    thresholds = [selling.shipping.free_from, *(one.min_subtotal for one in known if one.free_shipping)]
    for missing in sorted(one - totals.subtotal for one in thresholds if one and one > totals.subtotal):
        # Priced in full, since a promotion that saves more would take the place of the free shipping.
        more = [*lines, OrderLine(name="", unit_price=missing)]
        if work_out(more, address, code, selling, day).shipping_fee == 0:
            return missing
    return None


def _covers(promotion: Promotion, line: OrderLine) -> bool:
    return not promotion.products or any(
        fold(one) in (fold(line.name), fold(line.sku or "")) for one in promotion.products
    )
