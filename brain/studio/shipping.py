"""The plan's delivery fees as rules that price orders.

A rule stands only if the plan's sentences, which customers are told, say the same. An address that no rule covers gets
a total "before shipping", which is never wrong.
"""

import re
from decimal import Decimal

from brain.grounding.figures import Figure, read_figures
from brain.orders.pricing import place_words
from brain.studio.spec import Spec, ZoneFee
from brain.text.money import parse_price
from config.errors import Refusal
from config.folding import fold
from config.selling import Shipping
from config.validation import validated

_NO_ADDRESS_SAYS = re.compile(
    r"\b(?:(?:noi|ngoai) (?:thanh|o|tinh)|ban kinh|\d* ?km|inner|city cent\w+|suburbs?|miles?)\b"
)
_AFTER_FEE = re.compile(r"(?:(?<=\d[kKđd])|(?<=000))(?:[,;]| và| and) |; ")
_FREE = re.compile(r"mien phi|free")


def shipping_of(spec: Spec) -> Shipping:
    zones = [rule for zone in spec.fees.zones if (rule := _zone(zone, spec.delivery))]
    stated = [figure for sentence in spec.delivery for figure in _amounts(sentence)]
    elsewhere, free_from = _dong(spec.fees.elsewhere), _dong(spec.fees.free_from)
    if not any(figure.role == "threshold" and figure.value == free_from for figure in stated):
        free_from = None
    # A fee that no rule accounts for may be that of some address, which `elsewhere` would then misprice.
    placed = {elsewhere, free_from, *(zone["fee"] for zone in zones)}
    is_whole = len(zones) == sum(bool(zone.fee) for zone in spec.fees.zones) and all(
        one.value in placed for one in stated
    )
    if not (is_whole and _is_for_anywhere(elsewhere, spec.delivery, has_zones=bool(zones))):
        elsewhere = None
    if free_from is None and any(figure.role == "threshold" for figure in stated):
        return Shipping()  # any fee might be one that the customer was told is waived
    try:
        return validated(Shipping, {"fee": elsewhere, "zones": zones, "free_from": free_from})
    except Refusal:
        return Shipping()


def _dong(written: str) -> Decimal | None:
    return Decimal(0) if re.fullmatch(r"0 ?(?:d|vnd)?|mien phi|free", fold(written)) else parse_price(written)


def _amounts(sentence: str) -> list[Figure]:
    return [figure for figure in read_figures(sentence) if figure.kind == "money" and figure.key in ("", "VND")]


def _says(sentence: str, fee: Decimal | None) -> bool:
    amounts = _amounts(sentence)
    if fee == 0 and _FREE.search(fold(sentence)):
        return not any(figure.role == "threshold" for figure in amounts)
    return any(figure.value == fee and figure.role != "threshold" for figure in amounts)


def _zone(zone: ZoneFee, sentences: list[str]) -> dict[str, object] | None:
    fee, places = _dong(zone.fee), zone.places or [zone.name]

    def names(text: str, place: str) -> bool:
        return bool(place) and f" {place_words(place)} " in f" {place_words(text)} "

    if not all(names(" ".join(sentences), place) and not _NO_ADDRESS_SAYS.search(fold(place)) for place in places):
        return None
    parts = (part for sentence in sentences for part in _AFTER_FEE.split(sentence))
    is_stated = any(_says(part, fee) and (names(part, zone.name) or names(part, places[0])) for part in parts)
    return {"name": zone.name or places[0], "places": zone.places, "fee": fee} if is_stated else None


def _is_for_anywhere(fee: Decimal | None, sentences: list[str], *, has_zones: bool) -> bool:
    """ "Ship nội thành 20k" says nothing of other addresses."""
    return any(_says(one, fee) and (has_zones or not _NO_ADDRESS_SAYS.search(fold(one))) for one in sentences)
