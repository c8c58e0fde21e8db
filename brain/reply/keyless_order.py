"""An order, and the rules that price it, in a turn with no model."""

import re
from dataclasses import dataclass, replace

from brain.matching.answer import FROM_CATALOGUE
from brain.matching.catalogue import Catalogue
from brain.matching.order_request import read_order, read_taps, with_subject
from brain.orders import reading
from brain.orders.draft import OrderLine, OrderStep
from brain.orders.pricing import place_words
from brain.orders.sale import Sale
from brain.reply.order_taker import LONGEST_READ, OrderTaker
from brain.reply.proposal import MessageReading, Proposal
from brain.text.questions import read_question
from brain.text.recipient import as_name, take_recipient
from brain.types import TurnInput
from config.folding import fold

_FROM_RULES = 0.99  # above any FAQ match: the rules are what an order is charged by
_ENDS_AS_QUESTION = re.compile(r"\?|\b(?:khong|ko|k|chu|sao|nao)(?: \w+)?\W*$(?<! nua)")
_ABOUT_A_FEE = re.compile(r"ship|price|free|ask_amount|ask_way|place\..*|limit\.least|order|buy|receive|number")
_MOST_PLACE_WORDS = 4  # that no list knows: a district, say


@dataclass(slots=True)
class SaidOfOrder:
    lines: list[OrderLine]
    details: dict[str, str]
    is_ordering: bool
    is_sure: bool
    is_ambiguous: bool
    has_code: bool
    is_change: bool = False


def with_keyless_order(found: Proposal, taker: OrderTaker, catalogue: Catalogue) -> Proposal:
    """Carries the order on where every word is understood, and else prefills a draft for staff."""
    turn, standing, wording = taker.turn, taker.standing, taker.wording
    if standing and turn.signals.intent == "cancel_order" and not _ENDS_AS_QUESTION.search(fold(turn.text)):
        return Proposal(reply := wording.translate("dropped"), _FROM_RULES, [reply], order=OrderStep(None))
    if turn.signals.intent in ("order_status", "cancel_order") or len(turn.text) > LONGEST_READ:
        return found
    lines, was_guess = (standing.draft.lines, standing.draft.is_guess) if standing else ([], False)
    said = read_keyless_order(turn.input, turn.text, catalogue, lines, taker.sale)
    step = None
    if standing and said.is_change and not (said.is_sure and said.is_ordering) and not reading.assent(turn.text):
        was_guess = True  # reading it back unchanged would pass over what they asked
        step = OrderStep(standing.draft.model_copy(update={"is_guess": True}))
    answer = replace(_with_terms(found, taker), order=step)
    if not said.lines or not (said.is_ordering or said.details or said.has_code):
        return answer
    if said.is_ambiguous and not standing and found.confidence >= turn.config.confidence_threshold:
        return found  # it lists the products to choose from
    if said.is_ordering and not said.is_sure and reading.asks_something(turn.text) and not said.details:
        return answer
    reviewed = taker.checked(taker.amended(said.lines[: reading.MAX_LINES], said.details))
    reviewed.draft.is_guess = was_guess or (not said.is_sure and said.lines != lines)
    if said.is_sure and not was_guess and reviewed.prompt and not turn.handoff:
        step, reply = taker.step_of(reviewed, is_agreed=False)
        if not (reviewed.is_ready or reviewed.has_questions or reviewed.draft.lines == lines):
            reply = f"{wording.translate('noted', goods=wording.priced(reviewed.draft.lines))}\n{reply}"
        return Proposal(reply, _FROM_RULES, [reply], order=step, reading=MessageReading("place_order"))
    if standing and reviewed.draft.terms == standing.draft.terms:
        return answer
    needs_staff = answer.needs_staff or bool(reviewed.draft.phone)
    return replace(answer, order=OrderStep(reviewed.draft), flags=[taker.draft_flag], needs_staff=needs_staff)


def _with_terms(found: Proposal, taker: OrderTaker) -> Proposal:
    """A question about fees or promotions is answered from the rules."""
    turn, wording = taker.turn, taker.wording
    is_from_catalogue = found.confidence >= FROM_CATALOGUE and found.products and not found.needs_staff
    if turn.signals.intent not in ("shipping", "promotion") or is_from_catalogue:
        return found
    text = place_words(turn.text)
    for zone in taker.sale.selling.shipping.zones:
        for place in filter(None, map(place_words, [zone.name, *zone.places])):
            text = re.sub(rf"\b{place}\b", "", text)
    subject, is_all = reading.terms_asked(text)
    is_all |= subject == "shipping" and asks_only_the_fee(turn.text)
    terms = wording.promotions(taker.sale.day(turn.input.now), on_shipping=subject == "shipping")
    if subject == "shipping":
        terms = (rules := wording.shipping_rules()) and f"{rules}\n{terms}".strip()
    if not (subject and terms):
        return found
    reply, others = wording.translate(f"{subject}_answer", terms=terms), found.suggestions
    if is_all and all(message.content_type == "text" for message in turn.input.unanswered):
        return Proposal(reply, _FROM_RULES, [reply, *others[:2]])
    return replace(found, suggestions=[*others[:1], reply, *others[1:2]])


def read_keyless_order(
    turn_input: TurnInput, text: str, catalogue: Catalogue, standing: list[OrderLine], sale: Sale
) -> SaidOfOrder:
    if tapped := read_taps(text, catalogue, standing, sale.selling.currency):
        return SaidOfOrder(tapped.lines, {}, True, tapped.is_sure, tapped.is_ambiguous, False)
    details, rest = take_recipient(text, catalogue.is_counted_in, is_awaited=bool(standing))
    day, draft = sale.day(turn_input.now), turn_input.draft
    codes = [re.escape(one.code) for one in sale.selling.promotions if one.code and one.runs_on(day)]
    rest, has_code = (
        re.subn(rf"(?i)(?:(?:mã|ma|code|voucher)(?: giảm giá| giam gia)? )?\b(?:{'|'.join(codes)})\b", " ", rest)
        if codes
        else (rest, 0)
    )
    subject, _ = catalogue.subject(turn_input.history, turn_input.referral)
    request = read_order(rest, catalogue, subject, standing, sale.selling.currency)
    lacks_only_name = draft and draft.phone and draft.address and not draft.name
    if lacks_only_name and not (details or request.is_ordering) and (name := as_name(text)):
        return SaidOfOrder(standing, {"name": name}, False, True, False, False)
    if not (request.is_ordering or standing):
        request = (
            with_subject(request, catalogue, subject, sale.selling.currency)
            if subject and not request.lines
            else request
        )
        request.is_sure = False
    elif not request.is_ordering:
        request.is_sure &= request.lines == standing
        request.lines = standing
    is_plain = all(message.content_type in ("text", "button") for message in turn_input.unanswered)
    return SaidOfOrder(
        request.lines,
        details,
        request.is_ordering,
        request.is_sure and is_plain,
        request.is_ambiguous,
        bool(has_code),
        request.is_change,
    )


def asks_only_the_fee(text: str) -> bool:
    """Whether it is "ship về Nghệ An bao nhiêu", and not a question of time, of returns or of going abroad."""
    question = read_question(text)
    labels = question.labels - {"place.abroad", "place.country", "place.island"}
    unknown = [term for term in question.topic if not term.label]
    is_plain = labels == question.labels and all(map(_ABOUT_A_FEE.fullmatch, labels))
    return is_plain and len(unknown) <= _MOST_PLACE_WORDS and not question.denied
