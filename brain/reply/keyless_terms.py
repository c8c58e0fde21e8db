"""Answers from the selling rules, with no model: the fee to a place, free shipping, promotions and their codes."""

import re
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from brain.orders import reading
from brain.orders.draft import OrderDraft, OrderLine
from brain.orders.pricing import place_words, work_out, zone_of
from brain.orders.wording import OrderWording
from brain.text.money import find_amounts
from brain.text.questions import read_question
from config.folding import fold
from config.lexicons import lexicon
from config.selling import Promotion, Selling, Zone

_ABOUT_A_FEE = re.compile(r"ship|price|free|ask_amount|ask_way|place\..*|limit\.least|order|buy|receive|number")
_FAR = frozenset({"place.abroad", "place.country", "place.island"})
_TO_A_PLACE = re.compile(r"\b(?:ve|ra|vao|vo|di|den|toi|xuong|len|o|quan|huyen|tinh) \w")
_STACKING = re.compile(r"\b(?:cong don|cung luc|chung voi|stack|combine)")
_MOST_PLACE_WORDS = 4  # that no list knows: a district, say


@dataclass(frozen=True, slots=True)
class TermsAnswer:
    text: str
    is_all: bool  # that was asked; otherwise it is only for staff to send
    has_other_words: bool = False  # which may name a place, or goods


class Terms:
    def __init__(self, selling: Selling, day: date, wording: OrderWording) -> None:
        self._selling, self._day, self._wording = selling, day, wording

    def take_codes(self, text: str) -> tuple[list[Promotion], str]:
        """Gives the running promotions whose codes are typed, and the rest of the text."""
        named: list[Promotion] = []
        for one in self._selling.promotions:
            if one.code and one.runs_on(self._day):
                rest = _without_code(one.code, text)
                named, text = named + [one] * (rest != text), rest
        return named, text

    def answer(self, text: str, draft: OrderDraft | None) -> TermsAnswer | None:
        named, text = self.take_codes(text)
        amounts = list(find_amounts(text))
        subtotal = draft.totals.subtotal if draft and draft.totals else None
        if len(amounts) == 1:
            subtotal, text = amounts[0].value, f"{text[: amounts[0].start]} {text[amounts[0].end :]}"
        rest = self._without_places(text)
        labels, (subject, is_all) = reading.terms_labels(rest), reading.terms_asked(rest)
        if named:
            told = "\n".join(self.of_code(one, subtotal) for one in named)
            if len(named) > 1 or _STACKING.search(fold(text)):
                told = f"{self._wording.translate('one_promotion')}\n{told}"
            return TermsAnswer(told, "other" not in labels and len(amounts) < 2, "other" in labels)
        if ended := self._of_ended_code(text):
            return ended
        if subject == "shipping":
            is_all = (is_all or _asks_only_the_fee(text, is_placed=bool(self.fee_to(text)))) and not read_question(
                text
            ).labels & _FAR
            told = self._of_shipping(text, subtotal, draft, asks_free="free_shipping" in labels)
            return TermsAnswer(told, is_all, "other" in labels) if told else None
        if subject and (running := self._wording.promotions(self._day)):
            told = self._wording.translate("promotion_answer", terms=running)
            return TermsAnswer(told, is_all, "other" in labels)
        return None

    def of_code(self, promotion: Promotion, subtotal: Decimal | None) -> str:
        wording, values = self._wording, {"code": promotion.code, "terms": self._wording.promotion(promotion)}
        if subtotal is None or (promotion.products and subtotal >= promotion.min_subtotal):
            return wording.translate("code_terms", **values)
        name = "code_applies" if subtotal >= promotion.min_subtotal else "code_needs_more"
        told = wording.translate(name, subtotal=wording.money(subtotal), **values)
        only = self._selling.model_copy(update={"promotions": [promotion]})
        saved = work_out([OrderLine(name="", unit_price=subtotal)], None, promotion.code, only, self._day).discount
        return f"{told}\n{wording.translate('code_saves', amount=wording.money(saved))}" if saved else told

    def _of_ended_code(self, text: str) -> TermsAnswer | None:
        for one in self._selling.promotions:
            if one.code and one.ends_on and one.ends_on < self._day and (rest := _without_code(one.code, text)) != text:
                told = self._wording.translate("code_ended", code=one.code)
                is_plain = "other" not in reading.terms_labels(rest)
                return TermsAnswer(told, is_plain, not is_plain)
        return None

    def _of_shipping(self, text: str, subtotal: Decimal | None, draft: OrderDraft | None, *, asks_free: bool) -> str:
        rules, wording = self._selling.shipping, self._wording
        free = "" if rules.free_from is None else wording.translate("free_from", amount=wording.money(rules.free_from))
        if subtotal is not None and rules.free_from is not None and subtotal >= rules.free_from:
            return f"{wording.translate('ships_free', subtotal=wording.money(subtotal))} {free}"
        if not wording.shipping_rules():
            return ""
        offers, fee = wording.promotions(self._day, on_shipping=True), self.fee_to(text)
        if not fee and draft and draft.address and "other" not in reading.terms_labels(text):
            fee = self.fee_to(draft.address)
        if fee:
            lines = [fee, free]
        elif asks_free and free and subtotal is None:
            lines = [wording.translate("free_from_answer", amount=wording.money(rules.free_from or 0))]
        else:
            lines = [wording.translate("shipping_answer", terms=wording.shipping_rules())]
        if asks_free and free and subtotal is not None and not offers:
            lines.insert(0, wording.translate("ships_not_free", subtotal=wording.money(subtotal)))
        return "\n".join(filter(None, [*lines, offers]))

    def fee_to(self, text: str) -> str | None:
        """None unless the words name one place, which is surely in a zone or surely in none."""
        text = text if _provinces_in(text) else ", ".join([text, *_cities_of_districts(text)])
        rules, wording, places = self._selling.shipping, self._wording, _provinces_in(text)
        if len(places) > 1 or re.search(r"\bngoai (?:thanh|tinh)\b", fold(text)):
            return None
        if zone := zone_of(text, rules):
            written = place_words(text)
            place = next((one for one in zone.places if f" {place_words(one)} " in f" {written} "), zone.name)
            earlier = [one for one in rules.zones[: rules.zones.index(zone)] if one.places and not zone.places]
            is_wider = not all(places and _lies_outside(places[0], one) for one in earlier)  # part of it costs less
            if is_wider and (district := _district_outside(text, earlier)):
                place, is_wider = district.title(), False
            return None if is_wider else wording.translate("fee_to", place=place, amount=wording.money(zone.fee))
        if places and rules.fee is not None and all(_lies_outside(places[0], zone) for zone in rules.zones):
            return wording.translate("fee_to", place=places[0].title(), amount=wording.money(rules.fee))
        return None

    def _without_places(self, text: str) -> str:
        named = [place for zone in self._selling.shipping.zones for place in (zone.name, *zone.places)]
        if not (found := [place for place in map(place_words, named) if place and place in place_words(text)]):
            return text
        return re.sub(rf"\b(?:{'|'.join(found)})\b", "", place_words(text))


def _without_code(code: str, text: str) -> str:
    return re.sub(rf"(?i)(?<![\w-]){re.escape(code)}(?![\w-])", " ", text)


def _provinces_in(text: str) -> list[str]:
    lists, written = lexicon("questions", "vi"), f" {place_words(text)} "
    return [one for one in ("hà nội", "hồ chí minh", *lists["place.province"]) if f" {place_words(one)} " in written]


def _cities_of_districts(text: str) -> list[str]:
    written, cities = f" {place_words(text)} ", lexicon("orders", "districts")
    return [city for city, districts in cities.items() if any(f" {place_words(one)} " in written for one in districts)]


def _district_outside(text: str, zones: list[Zone]) -> str | None:
    """The district that it names, if those zones list only other districts: a street or a ward might lie in it."""
    known = {place_words(one): one for listed in lexicon("orders", "districts").values() for one in listed}
    named = [one for words, one in known.items() if f" {words} " in f" {place_words(text)} "]
    listed = (place_words(place) for zone in zones for place in zone.places)
    are_districts = all(any(f" {one}".endswith(f" {place}") for one in known) for place in listed)
    return named[0] if len(named) == 1 and are_districts else None


def _lies_outside(province: str, zone: Zone) -> bool:
    """A zone called "Miền Bắc", or "Nội thành" with a few districts, does not say which provinces it touches."""
    own = _provinces_in(", ".join([zone.name, *zone.places]))
    return bool(own) and province not in own


def _asks_only_the_fee(text: str, *, is_placed: bool) -> bool:
    """Whether it is "ship về Nghệ An bao nhiêu", and not a question of time or of returns."""
    question = read_question(text)
    unknown = [term for term in question.topic if not term.label]
    if (
        unknown
        and not (is_placed or _TO_A_PLACE.search(fold(text)))
        and not question.labels & {"ask_amount", "ask_way", "free"}
    ):
        return False  # "tiền ship ai chịu": nothing says that the words are a place
    return (
        all(map(_ABOUT_A_FEE.fullmatch, question.labels)) and len(unknown) <= _MOST_PLACE_WORDS and not question.denied
    )
