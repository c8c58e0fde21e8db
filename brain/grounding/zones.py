"""The shipping fee for a place as a chat names it: a district, a city, "nội thành" or "các tỉnh"."""

import re
from decimal import Decimal
from functools import cache

from brain.orders.pricing import place_words, zone_of
from config.folding import fold
from config.lexicons import lexicon
from config.selling import Shipping, Zone

_RING = re.compile(r"\b(noi|ngoai) (?:thanh|o)\b")
_ELSEWHERE = re.compile(
    r"\b(?:(?:cac|di|ngoai|lien|ship|ve|o|khach) tinh|tinh (?:thanh|khac|le|xa)|^tinh$|(?:noi|vuc|cho) (?:khac|con lai)"
    r"|elsewhere|provinces?|other (?:areas|cities|places)|rest of|outside|everywhere else)\b"
)
_ORIGIN = re.compile(r"\b(?:(?:shop|kho|ben em|cua hang) (?:o|tai)|(?:gui|ship|giao)(?: hang)? tu|from) $")
_OUTSIDE = re.compile(r"\b(?:ngoai|outside(?: of)?)(?: khu vuc)? $")


@cache
def _within() -> dict[str, str]:
    """The next wider place, for each that has one."""
    wider = lexicon("places", "cities") | lexicon("places", "regions")
    within = {place_words(place): place_words(name) for name, places in wider.items() for place in places}
    return dict.fromkeys(map(place_words, wider), "") | within


@cache
def known_places() -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(sorted(_within(), key=len, reverse=True))})\b")


def without_places(folded: str) -> str:
    return known_places().sub(" ", place_words(folded))


def fees_to(text: str, shipping: Shipping) -> list[set[Decimal | None]]:
    """Gives what the fee may be, for each place in the text. None is a fee that the rules leave to staff."""
    words = place_words(text)
    ring = rings[-1] if (rings := _RING.findall(words)) else None
    found: list[set[Decimal | None]] = []
    places = [at for at in known_places().finditer(words) if not _ORIGIN.search(words[: at.start()])]
    named = {at[0] for at in places}
    for at in places:
        if any(_within()[other] == at[0] for other in named):
            continue  # "Cầu Giấy, Hà Nội" is one place
        fees = _fees_within(at[0], ring, shipping)
        found.append(fees | {shipping.fee} if _OUTSIDE.search(words[: at.start()]) else fees)
    if (zone := zone_of(text, shipping)) and not any(place_words(zone.name) in place for place in named):
        is_origin = _ORIGIN.search(words.partition(place_words(zone.name))[0])
        if not (is_origin or any(zone.fee in fees for fees in found)):
            return [{zone.fee}]
    if not found and _ELSEWHERE.search(words) and re.search(r"trong (?:thanh pho|tp)", fold(text)):
        return [{zone.fee for zone in shipping.zones if not _of_districts(zone)} or {shipping.fee}]
    if not found and _ELSEWHERE.search(words):
        return [{shipping.fee, *(zone.fee for zone in shipping.zones if _is_wide(zone))}]
    if not found and ring:
        zones = _of_ring(shipping.zones, ring)
        is_listed = any(_RING.search(place_words(zone.name)) for zone in zones)
        return [{zone.fee for zone in zones} if zones and (ring == "noi" or is_listed) else {shipping.fee}]
    return found


def _of_districts(zone: Zone) -> bool:
    return len(zone.places) > 2 and not _is_wide(zone)


def _is_wide(zone: Zone) -> bool:
    return bool(re.search(r"\b(?:tinh|mien|khac)\b", place_words(zone.name)))


def _of_ring(zones: list[Zone], ring: str | None) -> list[Zone]:
    return [zone for zone in zones if ring is None or set(_RING.findall(place_words(zone.name))) <= {ring}]


def _fees_within(place: str, ring: str | None, shipping: Shipping) -> set[Decimal | None]:
    """Those of the narrowest zones that hold it."""
    named = place
    while place:
        holds = re.compile(rf"\b{place}\b").search
        zones = [zone for zone in shipping.zones if any(holds(place_words(one)) for one in zone.places or [zone.name])]
        if place == named or ring == "noi":  # a zone that lists districts does not hold its city's other ones
            zones += [zone for zone in shipping.zones if holds(place_words(zone.name))]
        if zones := _of_ring(zones, ring):
            return {zone.fee for zone in zones}
        place = _within().get(place, "")
    return {shipping.fee, *(zone.fee for zone in shipping.zones if _ELSEWHERE.search(place_words(zone.name)))}
