"""The one place where phone numbers are found, checked and written. One with no country code is Vietnamese.

Patterns pick the candidates in linear time, and `phonenumbers` says which are real and how they are written. A
Vietnamese mobile number, or one with a plus sign, counts by its shape alone: carriers open new ranges sooner than an
install is upgraded.
"""

import re
import unicodedata
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from phonenumbers import PhoneNumber

_TYPED = re.compile(r"\(?\+?[0-9(][0-9 ().-]{5,24}")
_NOT_DIGIT = re.compile(r"\D")
_SPACING = re.compile(r"[ .()-]")
_WITHOUT_PLUS = re.compile(r"(?:00)?(840?2?\d{9})")
_ROUND_AMOUNT = re.compile(r"\+?[1-9]\d*000")
_GROUPED_AMOUNT = re.compile(r"[+o]?[1-9]\d{0,2}(?:\.\d{3})*\.000(?!\.?\d)", re.IGNORECASE)

# A number as people write it to be read. The letter o may stand for a zero.
_NEXT = r"(?:[ .-]?\d|o)"
_PREFIX = r"(?:\(\+?84\)[ .-]?0?|(?:\+|00)?84[ .-]?(?:0|\(0\) ?)?|\(?[0o])"
_PLAIN = re.compile(
    rf"(?=[0o8+(])(?<![\w+#-])(?!(?<=\d[.,])\d{{3}}[.,]\d{{3}}[.,]\d{{3}}(?!\d))"
    rf"(?:{_PREFIX}(?:(?P<mobile>[35789]{_NEXT}{{8}})|2(?:\)?{_NEXT}){{9}})"
    r"|(?P<abroad>\+[1-9](?:(?:[ .-]|\) ?| ?\()?\d){7,14}))(?![\w@])",
    re.IGNORECASE,
)
_GROUP = re.compile(r"\d+")

# A number as people write it to get past a filter.
_GAP = r"[\s.,_()*/-]{0,3}"
_DIGIT = rf"(?:{_GAP}[\do])"
_DISGUISED = re.compile(
    rf"(?=[0o8+])(?<!\d)(?<!\d[.,/])(?:(?:0|(?<![a-z])o|84{_GAP}0?){_GAP}(?:[35789]{_DIGIT}{{8}}|2{_DIGIT}{{9}})"
    r"|\+[1-9](?:[\s.()-]{0,2}\d){8,14})(?!\d)",
    re.IGNORECASE,
)
_LINK_OR_KEYCAP = re.compile(r"https?://\S+|[\ufe0f\u20e3\u200b-\u200d]")
_SEVERAL_DIGITS = re.compile(r"\d(?:\D{0,3}+\d){4}")


class PhoneMatch(NamedTuple):
    start: int
    end: int
    number: str  # as `normalize_phone` writes it


def find_phones(text: str) -> Iterator[PhoneMatch]:
    """The plainly written numbers, in order. Digits that are a price, or part of a code, are left out."""
    if not _SEVERAL_DIGITS.search(text):
        return
    for found in _PLAIN.finditer(text):
        written = _without_trailing_figures(found[0]) if found["abroad"] else found[0]
        number = normalize_phone(written.lower().replace("o", "0"))
        may_be_unlisted = found["mobile"] or (written.startswith("+") and not _ROUND_AMOUNT.fullmatch(written))
        if not _GROUPED_AMOUNT.match(written) and (may_be_unlisted or _is_real(number)):
            yield PhoneMatch(found.start(), found.start() + len(written), number)


def possible_phone_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where a number may be, however it is disguised. For privacy, where a miss costs more than a false alarm."""
    yield from (found.span() for found in _DISGUISED.finditer(text))
    yield from ((found.start, found.end) for found in find_phones(text))


def has_phone_number(text: str) -> bool:
    """Whether a reader could get a number to call from the text, even one in emoji or wide digits."""
    return any(possible_phone_spans(_LINK_OR_KEYCAP.sub("", unicodedata.normalize("NFKC", text))))


def confirm_phone(claimed: str, text: str) -> str | None:
    """The number that a model read from the text, normalised, if it is there and is no price or part of a code."""
    compact = _SPACING.sub("", claimed)
    if not re.fullmatch(r"\+?[0-9]{8,15}", compact) or compact not in _SPACING.sub("", text):
        return None
    if not has_phone_number(compact):
        spaced = f"{_SPACING.pattern}*+".join(map(re.escape, compact))
        if _ROUND_AMOUNT.fullmatch(compact) or not re.search(rf"(?<![\w#])(?<!\w-){spaced}(?!\w)", text):
            return None
    return normalize_phone(compact)


def typed_phone(typed: str) -> str:
    """Reads a form's field. The number need not be real: staff may know better, or be trying the product out."""
    typed = "".join(sign for sign in unicodedata.normalize("NFKC", typed) if sign.isprintable()).strip()
    if found := next((one for one in find_phones(typed) if one.end - one.start == len(typed)), None):
        return found.number
    if not _TYPED.fullmatch(typed) or len(_NOT_DIGIT.sub("", typed)) < 6 or _GROUPED_AMOUNT.fullmatch(typed):
        raise ValueError("write a phone number, such as 0901 234 567")
    return typed


def normalize_phone(written: str) -> str:
    """0901234567 for a Vietnamese number, +14155550100 for a foreign one, and the bare digits for any other."""
    digits = _NOT_DIGIT.sub("", written)
    if written.lstrip("(").startswith("+"):
        return _from_international(f"+{digits}")
    if found := _WITHOUT_PLUS.fullmatch(digits):
        return _from_international(f"+{found[1]}")
    return digits


def with_plus(digits: str) -> str:
    """Restores the plus sign that a platform leaves off Vietnam's country code."""
    return f"+{digits}" if digits.startswith("84") and len(digits) >= 11 else digits


def grouped_digits(phone: str) -> str:
    """090 123 4567: grouped as no region groups an amount."""
    digits = _NOT_DIGIT.sub("", phone)
    return " ".join(filter(None, (digits[:-7], digits[-7:-4], digits[-4:])))


def _without_trailing_figures(written: str) -> str:
    """Cuts the quantity off "+1 415 555 0100 2 cái". Lengths differ by country, so only the library can tell."""
    ends = [group.end() for group in _GROUP.finditer(written)]
    return next((written[:end] for end in reversed(ends[-3:]) if _is_real(written[:end])), written)


def _is_real(written: str) -> bool:
    import phonenumbers

    number = _parse(written)
    return number is not None and phonenumbers.is_valid_number(number)


def _from_international(written: str) -> str:
    import phonenumbers

    if (number := _parse(written)) is None:
        return written
    if number.country_code == 84:
        return "0" + phonenumbers.national_significant_number(number).removeprefix("0")
    return phonenumbers.format_number(number, phonenumbers.PhoneNumberFormat.E164)


def _parse(written: str) -> "PhoneNumber | None":
    import phonenumbers  # most messages never need it

    try:
        return phonenumbers.parse(written, "VN")
    except phonenumbers.NumberParseException:
        return None
