"""What a message says of an order, read with no model: its goods, its recipient and its promotion code."""

import re
from dataclasses import dataclass

from brain.matching.catalogue import Catalogue
from brain.matching.order_request import read_order, with_subject
from brain.orders.draft import OrderLine
from brain.orders.sale import Sale
from brain.text.questions import read_question
from brain.text.recipient import as_name, take_recipient
from brain.types import TurnInput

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


def read_keyless_order(
    turn_input: TurnInput, text: str, catalogue: Catalogue, standing: list[OrderLine], sale: Sale
) -> SaidOfOrder:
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
