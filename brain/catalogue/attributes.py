"""What a variant's other columns say: whether it is "for oily skin", or for a child of 9 kg."""

import re
from functools import lru_cache

from brain.catalogue.product_words import measure_of, place_of, tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.text.phrases import Word
from config.folding import fold

_DENIALS = frozenset({"khong", "ko", "k", "chua", "tranh", "tru", "no", "not", "without", "except"})
_BRAND_LABEL = re.compile(r"(?:thuong |nhan )?hieu|hang(?: sx| san xuat)?|brand|vendor|make")
_CONDITION = re.compile(r"(?:hang |may )?(?:moi|new|cu|like ?new|used|trung bay|da qua|9\d ?%)(?!\w)")
_PART = re.compile(r"[.;!\n](?!\d)")
_NUMBER = r"\d+(?:[.,]\d)?"
_UNIT = r"kg|thang|th|m|tuoi|y"
_RANGE = re.compile(
    rf"(?<![\d.,])(?:(?P<low>{_NUMBER}) ?(?P<own>{_UNIT})? ?(?:-|–|den|~) ?(?P<high>{_NUMBER})"
    rf"|(?:tu|tren|>) ?(?P<least>{_NUMBER})|(?:duoi|<|den|toi da) ?(?P<most>{_NUMBER})|(?P<plus>{_NUMBER})(?= ?\w+\+))"
    rf" ?(?P<unit>{_UNIT})\b"
)
_SCALES = {
    "kg": ("kg", 1),
    "thang": ("age", 1),
    "th": ("age", 1),
    "m": ("age", 1),
    "tuoi": ("age", 12),
    "y": ("age", 12),
}


def brand_of(variant: Variant) -> str:
    return next((value for label, value in variant.attributes.items() if _is_brand(label)), "")


@lru_cache(maxsize=1024)
def _is_brand(label: str) -> bool:
    return bool(_BRAND_LABEL.fullmatch(fold(label)))


@lru_cache(maxsize=4096)
def _parts(text: str) -> list[list[Word]]:
    return [words_of(tokens_of(part)) for part in _PART.split(text)]


def describing_attribute(variant: Variant, phrase: list[Word]) -> str | None:
    """Gives the label of an attribute that has those words, and does not deny them."""
    return next((label for label, text in variant.attributes.items() if _describes(label, text, tuple(phrase))), None)


@lru_cache(maxsize=4096)
def _describes(label: str, text: str, phrase: tuple[Word, ...]) -> bool:
    """The "xe" of "xe Vision" may be in the label alone: "Dùng cho xe"."""
    is_labelled = len(phrase) > 1 and place_of([phrase[0]], _parts(label)[0]) >= 0
    places = ((place_of(list(phrase[is_labelled:]), words), words) for words in _parts(text))
    return any(at >= 0 and _DENIALS.isdisjoint(word.plain for word in words[:at]) for at, words in places)


def condition_of(variant: Variant) -> str:
    """Gives "Mới" or "Cũ 99%", where a column says so."""
    told = (text for label, text in variant.attributes.items() if _is_condition(label, text))
    return next(told, "")


@lru_cache(maxsize=4096)
def _is_condition(label: str, text: str) -> bool:
    return fold(label) in ("tinh trang", "condition") and bool(_CONDITION.match(fold(text)))


def in_range(variant: Variant, word: Word) -> str | None:
    """For a weight or an age, gives the label of an attribute whose range holds it; "" if the title's does."""
    value, unit = measure_of(word) or (0, "")
    if unit not in _SCALES:
        return None
    kind, scale = _SCALES[unit]
    for label, text in [("", variant.title), *variant.attributes.items()]:
        if any(of == kind and low <= value * scale <= high for of, low, high in _ranges(text)):
            return label
    return None


@lru_cache(maxsize=4096)
def _ranges(text: str) -> list[tuple[str, float, float]]:
    ranges = []
    for found in _RANGE.finditer(fold(text)):
        kind, scale = _SCALES[found["unit"]]
        low, high = found["low"] or found["least"] or found["plus"] or "0", found["high"] or found["most"] or "inf"
        low_scale = _SCALES[found["own"]][1] if found["own"] else scale
        ranges.append((kind, float(low.replace(",", ".")) * low_scale, float(high.replace(",", ".")) * scale))
    return ranges
