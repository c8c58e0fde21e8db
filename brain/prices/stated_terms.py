"""The shipping fees, free-shipping thresholds and offers that a text states."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import Any

from pydantic import ValidationError

from brain.documents.sale_dates import Period
from brain.grounding.clauses import FREE_SHIPPING, SHIPPING, ProseClause, clauses_of
from brain.grounding.figures import Figure
from brain.grounding.roles import OFF
from brain.prices.names import ProductNames
from brain.prices.periods import period_of
from brain.prices.sentences import CLAUSE_BREAK, Sentence, StatedAmount, phrases
from brain.prices.stated_prices import products_named
from brain.text.phrases import Phrasing, clauses
from config.folding import fold
from config.selling import Promotion

_SHIPPING = re.compile(rf"\b(?:{SHIPPING})\b")
_FREE_SHIPPING = re.compile(rf"\b(?:{FREE_SHIPPING})")
_FREE = re.compile(r"\b(?:mien phi|free)\b")
_AREA = re.compile(r"\b(?:(?:noi|ngoai) (?:thanh|o|tinh)|tinh|mien (?:bac|trung|nam)|khu vuc|toan quoc|nationwide)\b")
_CHARGE = re.compile(r"\b(?:phi|cuoc|ship|shipping|fee|delivery|postage|van chuyen|dong gia|flat)\b")
_GOODS = re.compile(r"\b(?:don|orders?|gia tri|san pham|(?<!dong )gia(?! ship| cuoc)|price)\b")
_RANGE = re.compile(r" ?(?:[-–—~]|đến|tới|den|to) ?")
_JOINT = re.compile(r" (?:và|va|còn|and) ")
_CODE = re.compile(
    r"(?i:\b(?:mã|ma|code|voucher|coupon)(?: giảm giá| giam gia| khuyến mãi| ưu đãi| là)*):? [\"“'*]*"
    r"((?=[\d_-]*[A-Z])[A-Z0-9][A-Z0-9_-]{2,39})\b"
)
_BY_COUNT = re.compile(r"\b(?:tu|tren|mua|buy|from|over) \d{1,3} (?!k\b|nghin|ngan|trieu|tr\b|d\b|thang\b)[a-z]")
_UP_TO = re.compile(r"\b(?:den|toi|up to) $")

_UNDER = re.compile(r"\b(?:duoi|under|below) $")
_FREE_FROM = re.compile(r"\b(?:mien phi|free)\b[^\d,;]*\b(?:tu|tren|over|above|from|at|reaches) $")
_BY_DISTANCE = re.compile(r"(?<![a-z])km\b")
_HIGHEST_FEE = 2_000_000
_LONGEST_NAME = 60


@dataclass(frozen=True, slots=True)
class StatedFee:
    sentence: Sentence
    low: Decimal
    high: Decimal  # the same, unless it is a range
    currency: str
    place: str  # the words around it, which may say where to
    ends_on: date | None


@dataclass(frozen=True, slots=True)
class StatedOffer:
    sentence: Sentence
    promotion: Promotion
    currency: str
    is_general: bool  # for every customer and order, so it cannot stand beside another general one
    is_approximate: bool = False  # "giảm đến 50%", or free shipping on terms that are not given


def labels_in(text: str) -> set[str]:
    parts = (Phrasing(part.words, not text.isascii()) for part in clauses(text))
    return {label for part in parts for found in phrases("terms").scan(part) for label in found.labels}


def stated_terms(
    sentences: Sequence[Sentence], questions: Sequence[str], priced: set[int], names: ProductNames, day: date
) -> Iterator[StatedFee | StatedOffer]:
    """`priced` holds the identities of the amounts that are products' prices."""
    asked = [labels_in(question) for question in questions[:20]]
    is_special = bool(asked) and all("special" in labels for labels in asked)
    is_wholesale = bool(asked) and all("wholesale" in labels for labels in asked)
    is_on_shipping = any("shipping" in labels for labels in asked)
    has_threshold = any(_is_threshold(amount) for one in sentences for amount in one.amounts)
    is_in_shipping_list = is_in_special_list = False
    for place, sentence in enumerate(sentences):
        folded = fold(sentence.text)
        if sentence.opens_paragraph:
            is_in_shipping_list = is_in_special_list = False
        if folded.endswith(":"):
            heading = labels_in(sentence.text)
            is_in_shipping_list, is_in_special_list = is_in_shipping_list or "shipping" in heading, "special" in heading
        is_question = folded.endswith("?") and not CLAUSE_BREAK.search(folded)
        if is_question or not (sentence.figures or _FREE.search(folded) or _FREE_SHIPPING.search(folded)):
            continue
        before = "" if sentence.opens_paragraph else sentences[place - 1].text
        period = _period(sentences, place, questions, day)
        if not (is_special or is_in_special_list):
            is_continued = is_on_shipping or is_in_shipping_list
            yield from _fees(sentence, before, priced, period[1], is_on_shipping=is_continued)
            yield from _free_shipping(
                sentence, priced, period, is_on_shipping=is_continued, has_threshold=has_threshold
            )
        if not (is_wholesale or "wholesale" in labels_in(sentence.text) or _BY_COUNT.search(folded)):
            yield from _reductions(sentence, questions, period, names)


def _period(sentences: Sequence[Sentence], place: int, questions: Sequence[str], day: date) -> Period:
    """Its own dates; or else those of a neighbour that offers nothing itself, or of its heading."""
    sentence = sentences[place]
    near = [one for one in sentences[place + 1 : place + 2] if not one.opens_paragraph]
    near += [] if sentence.opens_paragraph else [sentences[place - 1]]
    plain = (one.text for one in near if not any(figure.role in ("off", "fee", "threshold") for figure in one.figures))
    texts = [sentence.text, *(text for text in plain if "period" in labels_in(text)), *questions[:1]]
    day_first = not any(figure.key == "USD" for figure in sentence.figures)
    return next(filter(any, (period_of(text, day, day_first=day_first) for text in texts)), (None, None))


def _own_words(amount: StatedAmount, *, is_last: bool) -> tuple[str, str]:
    """Those before and after it that no other amount has a better claim to."""
    lead = _JOINT.split(CLAUSE_BREAK.split(amount.lead.rstrip(" (-–—"))[-1])[-1]
    tail = _JOINT.split(CLAUSE_BREAK.split(amount.tail)[0])[0]
    return lead, tail if is_last or tail != amount.tail else ""


def _fees(
    sentence: Sentence, before: str, priced: set[int], ends_on: date | None, *, is_on_shipping: bool
) -> Iterator[StatedFee]:
    low, is_in_list = None, False
    for amount in sentence.amounts:
        figure = amount.figure
        if figure.role not in ("fee", None) or id(amount) in priced or figure.value > _HIGHEST_FEE:
            continue
        if _is_threshold(amount) or _UNDER.search(figure.lead):
            continue
        if low is None and _RANGE.fullmatch(amount.tail) and amount is not sentence.amounts[-1]:
            low = amount
            continue
        first, low = low or amount, None
        lead, tail = _own_words(first, is_last=False)[0], _own_words(amount, is_last=amount is sentence.amounts[-1])[1]
        if "\n" in first.lead:  # a row names its place in another cell
            lead = first.lead
        said, own = f"{first.lead} {tail}", fold(f"{lead} {tail}")
        names_shipping = "shipping" in labels_in(said) and bool(_SHIPPING.search(_FREE_SHIPPING.sub("", fold(said))))
        is_placed = bool(_AREA.search(own) or re.search(r"(?<=\w )[A-ZĐ]|^\W*[A-ZĐ]\w* ?[A-ZĐ]", f"{lead} {tail}"))
        is_bare = not re.sub(r"\b(?:da|la|chi|a|nhe|nha|it|is|s|its|only)\b|\W", "", fold(lead))
        is_listed = lead.rstrip().endswith(":") and sentence.text.lstrip()[:1] in "-+•*"
        is_fee = (names_shipping and (_CHARGE.search(own) or is_placed or is_bare)) or (
            (is_in_list or is_on_shipping) and (is_placed or is_bare or is_listed or _CHARGE.search(own))
        )
        context = said if names_shipping or is_in_list else f"{before} {said}"
        if "special" in labels_in(context) or _BY_DISTANCE.search(f"{lead} {tail}"):
            is_in_list = is_on_shipping = False
        elif is_fee and not _GOODS.search(fold(lead).rpartition("phi")[2].rpartition("ship")[2]):
            is_in_list = True
            yield StatedFee(sentence, first.figure.values[0], figure.values[0], figure.key, f"{lead} {tail}", ends_on)


def _is_threshold(amount: StatedAmount) -> bool:
    """Not the bound in "đơn dưới 500k ship 30k", which promises nothing free."""
    lead = amount.figure.lead
    return not _UNDER.search(lead) and (amount.figure.role == "threshold" or bool(_FREE_FROM.search(lead)))


def _free_shipping(
    sentence: Sentence, priced: set[int], period: Period, *, is_on_shipping: bool, has_threshold: bool
) -> Iterator[StatedFee | StatedOffer]:
    thresholds = [one.figure for one in sentence.amounts if _is_threshold(one) and id(one) not in priced]
    is_on_shipping = is_on_shipping or "shipping" in labels_in(sentence.text)
    cue = _FREE if is_on_shipping and thresholds and not _FREE_SHIPPING.search(fold(sentence.text)) else _FREE_SHIPPING
    for clause in clauses_of(sentence.text):
        if not ((found := cue.search(clause.text)) and _is_granted(clause, *found.span())):
            continue
        labels = labels_in(sentence.text if len(sentence.amounts) <= 1 else clause.written)
        if "special" in labels:
            continue
        own = [one for one in thresholds if fold(one.text) in clause.text] or thresholds[:1]
        code = _code(sentence)
        is_limited = "audience" in labels or bool(_BY_COUNT.search(clause.sentence))
        if not (own or code or is_limited or period[1] or has_threshold) and "everywhere" in labels:
            yield StatedFee(sentence, Decimal(0), Decimal(0), "", clause.written, None)
        elif own or code or period[1] or not has_threshold:
            minimum = own[0].values[0] if own else 0
            is_local = bool(_AREA.search(clause.text)) and "everywhere" not in labels
            if promotion := _promotion(sentence, period, free_shipping=True, min_subtotal=minimum, code=code):
                is_general = bool(own) and not (code or is_limited or is_local or period[1])
                yield StatedOffer(sentence, promotion, own[0].key if own else "", is_general, not (own or code))


def _reductions(
    sentence: Sentence, questions: Sequence[str], period: Period, names: ProductNames
) -> Iterator[StatedOffer]:
    cuts = [one for one in sentence.figures if one.role == "off" and one.kind in ("percent", "money", "bare")]
    labels = labels_in(sentence.text) if cuts else set()
    for figure in cuts:
        if not _is_offered(figure, sentence, labels):
            continue
        is_percent = figure.kind == "percent"
        products = products_named(sentence.text, names) or products_named(" , ".join(questions[:1]), names)
        promotion = _promotion(
            sentence,
            period,
            **{"percent" if is_percent else "amount": figure.values[0]},
            min_subtotal=figure.minimum,
            max_discount=figure.maximum if is_percent and figure.maximum.is_finite() else None,
            code=_code(sentence) if len(cuts) == 1 else None,
            products=products,
        )
        is_approximate = bool(_UP_TO.search(fold(sentence.text).partition(fold(figure.text))[0]))
        if promotion:
            is_general = "audience" not in labels | labels_in(" , ".join(questions[:1])) and not promotion.code
            yield StatedOffer(sentence, promotion, figure.key, is_general, is_approximate)


def _is_offered(figure: Figure, sentence: Sentence, labels: set[str]) -> bool:
    """Not "giảm 50% nếp nhăn", nor a denial, nor what is kept back from a refund."""
    written = fold(figure.text)
    clause = next((one for one in clauses_of(sentence.text) if written in one.text), None)
    if clause is None or (re.search(r"\b(?:tru|tiet kiem|save)\b", clause.text) and "promotion" not in labels):
        return False
    start = clause.text.index(written)
    after = clause.written[start + len(written) :]
    is_led = re.search(rf"\b(?:{OFF})(?: \w+){{0,3}}:? -?$", clause.text[:start]) or after.startswith(
        (" off", " discount")
    )
    words = [word for part in clauses(after) for word in part.words]
    following = phrases("terms").scan(Phrasing(words, not after.isascii()))
    goes_on = not words or bool(
        following and following[0].start == 0 and {"applies", "promotion", "everywhere"} & {*following[0].labels}
    )
    is_meant = goes_on or "promotion" in labels_in(clause.written[:start]) or figure.kind != "percent"
    return bool(is_led) and is_meant and _is_granted(clause, start, start + len(written))


def _is_granted(clause: ProseClause, start: int, end: int) -> bool:
    return not (clause.is_question or clause.ends_denial or clause.denies(start, end))


def _code(sentence: Sentence) -> str | None:
    found = _CODE.search(sentence.text)
    return found[1] if found else None


def _promotion(sentence: Sentence, period: Period, **fields: Any) -> Promotion | None:
    """None for figures that no rule could have, such as 150% off."""
    name = fields.get("code") or textwrap.shorten(sentence.text, _LONGEST_NAME, placeholder="…").strip("-•*. ")
    try:
        return Promotion(name=name, starts_on=period[0], ends_on=period[1], **fields)
    except ValidationError:
        return None
