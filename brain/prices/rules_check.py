"""Holding a text's fees and offers against the selling rules."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal

from brain.orders.pricing import zone_of
from brain.prices.conflict import Subject, TextConflict
from brain.prices.stated_terms import StatedFee, StatedOffer, labels_in
from config.folding import fold
from config.selling import Promotion, Selling, Zone

_PLACE = re.compile(
    r"(?i:(?:nội|ngoại|noi|ngoai) (?:thành|thanh)|miền (?:bắc|trung|nam))(?: [A-ZĐ][\w.]*\w)*"
    r"|(?<=\w )[A-ZĐ][\w.]*\w(?: [A-ZĐ\d][\w.]*)*|[A-ZĐ]\w*\.? ?[A-ZĐ]\w+"
)


def rule_conflict(stated: StatedFee | StatedOffer, selling: Selling | None, day: date) -> TextConflict | None:
    """`selling` is None for an assistant that takes no orders, where only a date can be wrong."""
    if isinstance(stated, StatedFee):
        found, ends_on = TextConflict("shipping_fee", "ended", stated.sentence, stated.high), stated.ends_on
    else:
        offer = stated.promotion
        subject: Subject = "free_shipping" if offer.free_shipping else "offer"
        found, ends_on = TextConflict(subject, "ended", stated.sentence, offer=offer), offer.ends_on
    if ends_on and ends_on < day:
        return found
    if selling is None or stated.currency not in ("", selling.currency):
        return None
    return _fee(stated, found, selling) if isinstance(stated, StatedFee) else _offer(stated, found, selling, day)


def fees_of(selling: Selling | None) -> set[Decimal]:
    fees = [selling.shipping.fee, *(zone.fee for zone in selling.shipping.zones)] if selling else []
    return {fee for fee in fees if fee is not None}


def _with_shipping(selling: Selling, **changes: object) -> Selling:
    return selling.model_copy(update={"shipping": selling.shipping.model_copy(update=changes)})


def _fee(stated: StatedFee, found: TextConflict, selling: Selling) -> TextConflict | None:
    shipping, labels = selling.shipping, labels_in(stated.place)
    is_general = bool(labels & {"elsewhere", "everywhere"})
    zone = None if is_general else zone_of(stated.place, shipping)
    if zone:
        charged = {zone.fee}
    elif is_general and shipping.fee is not None:
        charged = {shipping.fee}
    else:  # a zone may go by another name in the text
        charged = set() if "elsewhere" in labels else fees_of(selling)
    is_waived = not stated.high and (
        shipping.free_from == 0 or any(one.free_shipping and not one.min_subtotal for one in selling.promotions)
    )
    if is_waived or any(stated.low <= fee <= stated.high for fee in charged):
        return None
    found = replace(found, reason="other_rule" if zone or shipping.fee is not None else "no_rule")
    if stated.high != round(stated.high, 2):
        return found
    if zone:
        zones = [one.model_copy(update={"fee": stated.high}) if one is zone else one for one in shipping.zones]
        return replace(found, proposed=_with_shipping(selling, zones=zones))
    if not is_general and (place := _PLACE.search(stated.place.strip())):
        zones = [*shipping.zones, Zone(name=place[0][:200], fee=stated.high)]
        return replace(found, proposed=_with_shipping(selling, zones=zones))
    return replace(found, proposed=_with_shipping(selling, fee=stated.high))


def _offer(stated: StatedOffer, found: TextConflict, selling: Selling, day: date) -> TextConflict | None:
    offer, rules = stated.promotion, selling.promotions
    on_day = max(day, offer.starts_on or day)
    if any(_agrees(stated, rule) and rule.runs_on(on_day) for rule in rules):
        return None
    if offer.free_shipping and not offer.code:
        free_from = selling.shipping.free_from
        is_free = fees_of(selling) == {0} or free_from == offer.min_subtotal
        if is_free or (stated.is_approximate and (free_from is not None or 0 in fees_of(selling))):
            return None
        if stated.is_general:
            rival = next((one for one in rules if one.free_shipping and not one.code and one.runs_on(day)), None)
            proposed = _with_shipping(selling, free_from=offer.min_subtotal)
            is_ruled = rival or free_from is not None
            return replace(found, reason="other_rule" if is_ruled else "no_rule", rival=rival, proposed=proposed)
    rival, is_same = _rival(stated, rules, on_day)
    if rival and is_same:
        kept = offer.model_copy(update={"name": rival.name, "advertised": rival.advertised})
        promotions = [kept if rule is rival else rule for rule in rules]
    else:
        promotions = [*rules, offer]
    proposed = selling.model_copy(update={"promotions": promotions})
    return replace(found, reason="other_rule" if rival else "no_rule", rival=rival, proposed=proposed)


def _gives_the_same(offer: Promotion, rule: Promotion) -> bool:
    return rule.free_shipping if offer.free_shipping else (offer.percent, offer.amount) == (rule.percent, rule.amount)


def _agrees(stated: StatedOffer, rule: Promotion) -> bool:
    """What the text leaves unsaid is no disagreement."""
    offer = stated.promotion
    terms = ("code", "min_subtotal", "max_discount", "ends_on")
    return _gives_the_same(offer, rule) and all(
        getattr(offer, term) == getattr(rule, term) for term in terms if getattr(offer, term)
    )


def _rival(stated: StatedOffer, rules: list[Promotion], day: date) -> tuple[Promotion | None, bool]:
    """The rule that the text goes against, and whether it is plainly the same offer."""
    offer, said = stated.promotion, fold(stated.sentence.text)
    if offer.code:
        return next((rule for rule in rules if rule.code == offer.code), None), True
    alike = [rule for rule in rules if rule.free_shipping == offer.free_shipping and not rule.code]
    for rule in alike:
        is_named = re.search(rf"\b{re.escape(fold(rule.name))}\b", said)
        if is_named or (stated.is_general and _gives_the_same(offer, rule)):
            return rule, True
    general = (rule for rule in alike if rule.runs_on(day) and rule.advertised and _covers(rule, offer))
    return next(general, None) if stated.is_general else None, False


def _covers(rule: Promotion, offer: Promotion) -> bool:
    return not (rule.products and offer.products) or not {*map(fold, rule.products)}.isdisjoint(
        map(fold, offer.products)
    )
