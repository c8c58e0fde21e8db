"""Quantities as customers say them, and their conversion to the unit that a price is for."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from brain.text.words import typed_words
from config.folding import fold

FINEST = Decimal("0.001")  # of a unit that is a measure


class Measure(NamedTuple):
    kind: str
    size: Decimal  # in kg, litres, metres or square metres


class AskedQuantity(NamedTuple):
    number: Decimal
    unit: str | None = None


_MEASURES = {
    spelling: Measure(kind, Decimal(size))
    for kind, size, spellings in [
        ("weight", "1", "kg kgs ký kí ky ki kilo kilos kilogram kilograms kilôgam cân"),
        ("weight", "0.1", "lạng lang"),
        ("weight", "0.001", "g gr gam gram grams"),
        ("volume", "1", "l lít lit litre litres liter liters"),
        ("volume", "0.001", "ml"),
        ("length", "1", "m mét met metre metres meter meters"),
        ("length", "0.01", "cm"),
        ("area", "1", "m2"),
    ]
    for spelling in spellings.split()
}
# Any other size, as in "500g" or "5kg", is that of a pack.
_PER_100_GRAMS = re.compile(r"100 ?(?:g|gr|gam|gram)")
_PIECES = frozenset({"cai", "chiec", "c", "sp", "san", "pc", "pcs", "piece", "pieces"})
_BULK = frozenset(
    {"thung", "loc", "ket", "chuc", "ta", "tram", "nghin", "ngan", "case", "cases", "carton", "cartons", "dozen"}
)
_USUAL = _PIECES | {"thung", "loc", "ket", "chuc"} | {"doi", "bo", "hop", "chai", "goi", "ly", "phan"}

_DIGITS = {"một": 1, "mốt": 1, "hai": 2, "ba": 3, "bốn": 4, "năm": 5, "lăm": 5, "sáu": 6, "bảy": 7, "tám": 8, "chín": 9}
_ENGLISH = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_WORDS = _DIGITS | {fold(word): value for word, value in _DIGITS.items()}
_WORDS |= {word: value for value, word in enumerate(_ENGLISH, 1)}
_DIGIT = "|".join(_WORDS)
_NUMBER = (
    r"(?:[0-9]/[1-9]|[0-9]{1,6}(?:[.,][0-9]{1,3})?(?![0-9])"
    rf"|(?:(?:(?:{_DIGIT}) )?m[ưu][ơờo]i(?: (?:{_DIGIT}))?|{_DIGIT}|n[ửu]a|half(?: an?)?)\b)"
)
_HALF = r"(?:r[ưu][ỡơo]i|and a half)"
_MEASURE = "|".join(sorted([*_MEASURES, "can"], key=len, reverse=True))
_MEASURED = (
    rf"(?:(?P<number>{_NUMBER}) ?|(?=\w+ {_HALF}))(?P<unit>{_MEASURE})"
    rf"(?: ?(?P<half>{_HALF})| ?(?P<more>[0-9]{{1,3}}) ?(?P<smaller>{_MEASURE})"
    r"|(?: (?=[0-9]{1,3}$))?(?P<tail>[0-9]{1,3}))?(?!\w)"
)
_WHOLE_MEASURE = re.compile(_MEASURED)
_ANY_MEASURE = re.compile(rf"(?<![\w.,/])(?<!size ){_MEASURED}")
_WHOLE_COUNT = re.compile(
    rf"(?P<number>{_NUMBER})(?: ?[x×](?!\w))? ?\(?(?P<unit>(?<=[ (])\d+[^\W\d].*?|[^\W\d].*?)?\)?"
)
_ANY_COUNT = re.compile(rf"(?<![\w.,/])(?<!size )(?=(?P<all>(?P<number>{_NUMBER}) ?(?P<unit>[^\W\d]+)\b))")


def measure_of(unit: str | None) -> Measure | None:
    """Gives None for a unit that is counted, such as "chai" or "gói 500g"."""
    unit = _tidy(unit or "")
    return _MEASURES["lạng"] if _PER_100_GRAMS.fullmatch(unit) else _MEASURES.get(unit)


def step_of(unit: str | None) -> Decimal:
    """The least that can be sold."""
    return FINEST if measure_of(unit) else Decimal(1)


def read_quantity(text: str) -> AskedQuantity | None:
    """Reads a text that is one quantity and no more: "2", "3 chai", "nửa ký" or "1kg2"."""
    text = _tidy(text)
    if found := _WHOLE_MEASURE.fullmatch(text):
        return _measured(found)
    if not (found := _WHOLE_COUNT.fullmatch(text)) or re.search(rf"\b{_HALF}", text):
        return None
    return AskedQuantity(_number(found["number"], is_grouped=True), found["unit"])


def quantities_in(text: str, units: Iterable[str | None]) -> Iterator[tuple[AskedQuantity, str]]:
    """Finds those with a unit in running text, each with its words. `units` are what the product is sold by."""
    text, sold_by = _tidy(text), set(filter(None, units))
    counted = _USUAL | {_head(unit) for unit in sold_by if not measure_of(unit)}
    is_measured = any(map(measure_of, sold_by))
    counts = [
        (AskedQuantity(_number(found["number"], is_grouped=True), found["unit"]), found["all"])
        for found in _ANY_COUNT.finditer(text)
        if fold(found["unit"]) in counted
    ]
    measures = [
        (asked, found[0])
        for found in _ANY_MEASURE.finditer(text)
        if (is_measured or found["unit"] not in ("m", "l", "can")) and (asked := _measured(found))  # "2 M" is a size
    ]
    yield from counts + measures


def with_weights_in_grams(text: str) -> str:
    """Gives "500g" for "nửa ký" or "5 lạng", so that a weight is one word."""

    def in_grams(found: re.Match[str]) -> str:
        measure, asked = measure_of(found["unit"]), _measured(found)
        is_one_word = (found["number"] or " ")[0].isdigit() and found.end("unit") == found.end()
        if not (asked and measure and measure.kind == "weight") or (is_one_word and measure.size != Decimal("0.1")):
            return found[0]
        return f"{asked.number * measure.size * 1000:.0f}g"

    return _ANY_MEASURE.sub(in_grams, text)


def converted(asked: AskedQuantity, unit: str | None, title: str = "") -> Decimal | None:
    """Gives the quantity in `unit`, or None where that would be a guess. `title` is the product's."""
    if measure := measure_of(unit):
        said = _said_measure(asked.unit)
        if not said or said.kind != measure.kind:
            return None
        return (asked.number * said.size / measure.size).quantize(FINEST, ROUND_HALF_UP) or None
    return asked.number if asked.number % 1 == 0 and counts_in(asked.unit, unit, title) else None


def counts_in(said: str | None, unit: str | None, title: str) -> bool:
    """Whether one of what the customer said is one of a counted product."""
    if not said or _tidy(said) == _tidy(unit or ""):
        return True
    head, named = _head(said), typed_words(fold(f"{title} {unit or ''}"))
    if measure_of(said) or not set(typed_words(fold(said))[1:]) <= {*named, "pham"}:
        return False
    if not unit or _head(unit) in _PIECES or unit[0].isdigit():
        return head not in _BULK or head in named
    return head in (_head(unit), f"{_head(unit)}s", f"{_head(unit)}es")


def written_quantity(number: Decimal | int, unit: str | None, language: str = "en") -> str:
    """Gives "2", "3 chai" or "1,5 kg", in a form that `read_quantity` reads back."""
    if unit and _PER_100_GRAMS.fullmatch(unit):
        number, unit = number * 100, "g"
    figure = f"{Decimal(number).normalize():f}".replace(".", "," if language == "vi" else ".")
    return f"{figure} ({unit})" if unit and unit[0].isdigit() else f"{figure} {unit or ''}".strip()


def _tidy(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().replace("⁄", "/").split())


def _head(unit: str) -> str:
    return next(iter(typed_words(fold(unit))), "")


def _said_measure(unit: str | None) -> Measure | None:
    """A "can" is a jerrycan, unless it is said of what is weighed."""
    return measure_of("cân" if unit == "can" else unit)


def _measured(found: re.Match[str]) -> AskedQuantity | None:
    measure = _said_measure(found["unit"])
    assert measure
    number = _number(found["number"] or "1", is_grouped=measure.size == FINEST)
    if found["half"]:
        number += Decimal("0.5")
    elif found["more"]:
        smaller = _said_measure(found["smaller"])
        if not smaller or smaller.kind != measure.kind or smaller.size >= measure.size:
            return None
        number += int(found["more"]) * smaller.size / measure.size
    elif found["tail"]:
        if number % 1 or measure.size < Decimal("0.1"):
            return None
        number += Decimal(f"0.{found['tail']}")
    return AskedQuantity(number, found["unit"])


def _number(text: str, *, is_grouped: bool) -> Decimal:
    """`is_grouped` takes "1.500" as thousands, as it is of grams or pieces."""
    if "/" in text:
        return (Decimal(text[0]) / Decimal(text[2])).quantize(FINEST, ROUND_HALF_UP)
    if text[0].isdigit():
        mark = "" if is_grouped and re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", text) else "."
        return Decimal(re.sub("[.,]", mark, text))
    if fold(text).startswith(("nua", "half")):
        return Decimal("0.5")
    total = 0
    for word in text.split():
        total = (total or 1) * 10 if fold(word) == "muoi" else total + _WORDS[word]
    return Decimal(total)
