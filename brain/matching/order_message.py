"""Parts one message into what it says of an order: the goods, the recipient, a note, and any other question."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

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

_MOST_CLAUSES = 16
_NO_HOUR = re.compile(r"\d(?!\d? ?(?:h|giờ|gio)\b)")
# These read folded text.
_OF_GOODS = re.compile(
    r"\d|^(?:cho|gui|voi|va|kem) |\b(?:mau|size|loai|vi|mui|cai|chiec|hop|chai|muon|can|thich|nua)\b"
)
_A_CODE = re.compile(r"\b(?:ap|nhap) (?:dung )?(?:ma|code|voucher)\b")
_A_BODY = re.compile(r"\W*(?:\w+ )?(?:be|nang|cao)(?: nha \w+| duoc| nang)? (?:\d[\w.,]* ?|kg ?|nang )+(?:roi|a)?\W*")


@dataclass(slots=True)
class OrderMessage:
    goods: str = ""  # all that is none of the others
    details: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)  # on delivery or payment, for whoever packs it
    questions: list[str] = field(default_factory=list)  # and remarks, that are not about the goods
    agrees: bool = False  # a clause is a plain yes


def read_message(text: str, catalogue: Catalogue, *, has_draft: bool, has_code: bool) -> OrderMessage:
    """`has_code`: a promotion's code was taken out of the text, which leaves the words around it."""
    message = OrderMessage()
    kept = [_without_note(clause, message.notes, has_code=has_code) for clause in clauses_of(align_for_folding(text))]
    message.details, rest = take_recipient("".join(kept), catalogue.is_counted_in, is_awaited=has_draft)
    idle = {"reason", *["code"] * has_code, *["correction"] * bool(message.details)}
    clauses, goods = clauses_of(as_typed(spelled_in_place(rest), text)), list[str]()
    if len(clauses) > _MOST_CLAUSES:
        return replace(message, goods=rest)
    for clause in clauses:
        cues = cues_in(clause, "remarks")
        said = without(clause, [cue for cue in cues if cue.label in idle]).strip(" ,.")
        if has_draft and reading.assent(clause) == "plain":
            message.agrees = True
        elif _is_beside_the_goods(said, {cue.label for cue in cues}, catalogue, is_alone=len(clauses) == 1):
            message.questions.append(clause.strip())
        elif said:
            goods.append(said)
    message.goods = ", ".join(goods)
    return message


def _without_note(clause: str, notes: list[str], *, has_code: bool) -> str:
    cues = cues_in(clause, "remarks")
    if has_code and not without(clause, [cue for cue in cues if cue.label == "code"]).strip(" ,.;!"):
        return "\n"  # "Mã" is no name
    note = next((cue for cue in cues if cue.label == "note"), None)
    if not note or reading.is_a_question(clause) or _NO_HOUR.search(clause[note.end :]):
        return clause
    notes.append(clause[note.start :].strip(" ,.;!\n"))
    return f"{clause[: note.start].rstrip()}\n"


def _is_beside_the_goods(clause: str, labels: set[str], catalogue: Catalogue, *, is_alone: bool) -> bool:
    """Whether it is a question, a request or a remark that surely changes no goods."""
    resolver, folded = catalogue.resolver, fold(clause)
    segments = read_product_question(clause, resolver).segments
    if _A_BODY.fullmatch(folded):
        return True
    if any(one.quantity or one.asks & {"take", "add", "instead", "total"} for one in segments):
        return False
    if "for_staff" in labels or _A_CODE.search(folded):
        return True
    if reading.is_a_question(clause):
        return any(one.subjects for one in segments)
    if is_alone:
        return False
    clues = [clue for one in segments for clue in one.needed]
    is_of_goods = _OF_GOODS.search(folded) or any(map(resolver.is_option, clues)) or resolver.resolve(clues).has_phrase
    is_of_a_change = reading.has_doubt(clause) or any(cue.label != "this" for cue in cues_in(clause, "changes"))
    return len(clues) > 1 and not (is_of_goods or is_of_a_change)


def subject_of_both(history: Sequence[Message], referral: str | None, catalogue: Catalogue) -> Subject | None:
    """What "cả hai" means after two questions, each about one product."""
    asked = [at for at, message in enumerate(history) if message.role == "customer"]
    first, last = (catalogue.subject(history[:end], referral)[0] for end in (asked[-1] if asked else 0, len(history)))
    if not (first and last and last.is_fresh and len(first.listed) == len(last.listed) == 1):
        return None
    return None if (first.mask & last.mask).any() else Subject([], first.mask | last.mask, [first.mask, last.mask])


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
    opening = min((clue.place for clue in named[0].matched if not clue.is_optional), default=0)
    is_lacking |= any(clue.place == opening - 1 for clue in named[0].missing)  # "cánh quạt Senko" is no fan
    if named[1:] or is_lacking:
        return None
    return Subject(named[0].matched, mask, [mask], is_fresh=reading.is_a_question(last.text))
