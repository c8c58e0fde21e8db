"""Parts one message into what it says of an order: the goods, the recipient, a note, and any other question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from brain.catalogue.product_words import is_foreign
from brain.matching.catalogue import Catalogue
from brain.matching.mentions import Subject, mentions_in
from brain.matching.offer import products_of
from brain.matching.order_lines import mask_of
from brain.matching.product_question import read_product_question
from brain.orders import reading
from brain.text.cues import as_typed, clauses_of, cues_in, without
from brain.text.money import find_amounts
from brain.text.recipient import take_recipient
from brain.text.words import spelled_in_place
from brain.types import Message
from config.folding import align_for_folding, fold

_A_CODE = re.compile(r"\b(?:ap|nhap) (?:dung )?(?:ma|code|voucher)\b")
_A_BODY = re.compile(r"\W*(?:\w+ )?(?:be|nang|cao)(?: nha \w+| duoc| nang)? (?:\d[\w.,]* ?|kg ?|nang )+(?:roi|a)?\W*")


@dataclass(slots=True)
class OrderMessage:
    goods: str = ""  # all that is none of the others
    details: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on delivery or payment, for whoever packs it
    questions: list[str] = field(default_factory=list)  # that are not about the goods
    agrees: bool = False  # a clause is a plain yes


def read_message(text: str, catalogue: Catalogue, *, has_draft: bool, has_code: bool) -> OrderMessage:
    """`has_code`: a promotion's code was taken out of the text, which leaves the words around it."""
    message, kept = OrderMessage(), []
    for clause in clauses_of(align_for_folding(text)):
        cue = next((cue for cue in cues_in(clause, "remarks") if cue.label == "note"), None)
        if (
            cue
            and not reading.is_a_question(clause)
            and not re.search(r"\d(?!\d? ?(?:h|giờ|gio)\b)", clause[cue.end :])
        ):
            message.notes.append(clause[cue.start :].strip(" ,.;!\n"))
            clause = f"{clause[: cue.start].rstrip()}\n"
        kept.append(clause)
    message.details, rest = take_recipient("".join(kept), catalogue.is_counted_in, is_awaited=has_draft)
    goods = []
    for clause in clauses_of(as_typed(spelled_in_place(rest), text)):
        cues = cues_in(clause, "remarks")
        is_haggling = any(cue.label == "haggle" for cue in cues) or (not has_code and _A_CODE.search(fold(clause)))
        is_haggling = is_haggling and not _has_a_count(clause, catalogue)
        if has_draft and reading.assent(clause) == "plain":
            message.agrees = True
        elif is_haggling or _A_BODY.fullmatch(fold(clause)) or _asks_of_something_else(clause, catalogue):
            message.questions.append(clause.strip())
        else:
            goods.append(
                without(clause, [cue for cue in cues if cue.label == "reason" or (cue.label == "code" and has_code)])
            )
    message.goods = ", ".join(filter(None, (clause.strip(" ,.") for clause in goods)))
    return message


def _has_a_count(clause: str, catalogue: Catalogue) -> bool:
    return any(one.quantity for one in read_product_question(clause, catalogue.resolver).segments)


def _asks_of_something_else(clause: str, catalogue: Catalogue) -> bool:
    segments = read_product_question(clause, catalogue.resolver).segments
    if any(one.quantity or one.asks & {"take", "add", "instead", "total"} for one in segments):
        return False
    return reading.is_a_question(clause) and any(one.subjects for one in segments)


def subject_in(history: Sequence[Message], referral: str | None, catalogue: Catalogue) -> Subject | None:
    """The goods last spoken of, even in a question that was left to staff, such as one on their warranty."""
    subject, resolver = catalogue.subject(history, referral)[0], catalogue.resolver
    at = next((at for at in reversed(range(len(history))) if history[at].role != "assistant"), None)
    if (subject and subject.is_fresh) or at is None or (last := history[at]).role != "customer" or len(last.text) > 300:
        return subject
    prices = {amount.value for amount in find_amounts(last.text)}
    if prices and (listed := catalogue.subject(history[:at], referral)[0]):
        priced = [item for item in resolver.chosen(listed.mask) if item.product.price in prices]
        if len(products_of(priced)) == 1:
            return Subject([], mask := mask_of(priced, resolver), [mask])
    mentions, _ = mentions_in(read_product_question(last.text, resolver), resolver, subject)
    named = [
        found
        for found in (mention.found for mention in mentions)
        if (found.has_head and found.has_phrase) or any(is_foreign(clue.word) for clue in found.matched)
    ]
    if not named:
        return subject
    mask = named[0].mask & subject.mask if subject and (named[0].mask & subject.mask).any() else named[0].mask
    is_lacking = any(is_foreign(clue.word) or clue.is_option for clue in named[0].missing)
    if named[1:] or is_lacking:
        return None
    return Subject(named[0].matched, mask, [mask], is_fresh=reading.is_a_question(last.text))
