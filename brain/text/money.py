"""Amounts of money as shops and customers write them: 350.000đ, 350k, 1tr2, 1,2 triệu, $12.50."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache

_LETTER = r"[^\W\d_]"
_THOUSAND = "nghìn|nghin|ngàn|ngan|thousand|k"
_MILLION = "triệu|trieu|million|tr"
_SCALES = {
    word: Decimal(scale)
    for words, scale in ((_THOUSAND, 10**3), (_MILLION, 10**6), ("tỷ|tỉ|ty|billion", 10**9), ("trăm", 100))
    for word in words.split("|")
}
_CURRENCIES = {
    word: code
    for code, words in {
        "VND": "vnđ|vnd|đồng|dong|đ|₫|d",
        "USD": "us$|usd|dollars|dollar|đô la|đô|$",
        "EUR": "euros|euro|eur|€",
        "GBP": "gbp|£",
        "JPY": "jpy|¥",
        "THB": "baht|thb|฿",
    }.items()
    for word in words.split("|")
}
_CURRENCY = "|".join(map(re.escape, _CURRENCIES))
_GAP = r"[ \u00a0\u202f]"
_NUMBER = (
    rf"[1-9]\d{{0,2}}(?:(?:{_GAP}\d{{3}}){{0,3}}{_GAP}[05]00|(?:['’]\d{{3}}){{1,4}})(?:[.,]\d\d)?(?![.,]?\d)"
    rf"|[1-9]\d{{0,2}}(?:{_GAP}\d{{3}}){{1,3}}[.,]\d\d(?![.,]?\d)"
    r"|\d{1,15}(?:[.,]\d{1,15}){0,5}"
)
_AMOUNT = rf"""
    (?:(?P<before>us\$|[$€£¥฿₫]|(?<!\w)(?:vn[dđ]|usd|eur)){_GAP}?|(?<!\w)(?<!\d[.,]))
    (?P<number>{_NUMBER})(?![.,]?\d)
    (?:{_GAP}?(?P<scale>{"|".join(_SCALES)})(?!{_LETTER}(?<![đd]))
        (?:{_GAP}(?P<half>rưỡi|ruoi)
          |(?<![kn])(?:(?<![ru])|(?!{_GAP}?\d+{_GAP}?tr)){_GAP}?(?P<rest>\d{{1,3}}){_GAP}?(?P<rest_scale>{_THOUSAND}|{_MILLION})(?!{_LETTER})
          |(?P<tail>\d{{1,3}})(?!\d)
          |(?<=[ệe]u){_GAP}(?P<spaced_tail>\d{{1,3}})(?={_GAP}*(?:$|[.,!?;)](?!\d)|(?:ạ|nha|nhé|thôi|đồng|đ|một)\b))
        )?
    )?
    (?:{_GAP}?(?P<after>{_CURRENCY})(?!\w)(?!(?<={_GAP}[đd][ồo]ng){_GAP}(?:hồ|bộ|phục|giá|ý|thời)\b))?
    (?!\w)
"""
_IN_TEXT = re.compile(_AMOUNT, re.IGNORECASE | re.VERBOSE)
_WHOLE_CELL = re.compile(
    rf"(?:(?:giá|gia|price):?\ ?)?{_AMOUNT}(?:\ ?/\ ?(?:1\ ?)?{_LETTER}+(?:\ {_LETTER}+)?)?\.?",
    re.IGNORECASE | re.VERBOSE,
)
_GROUPED = re.compile(r"([1-9]\d{0,2}(?:([.,])\d{3})(?:\2\d{3})*)(?:(?!\2)[.,](\d{1,2}))?")
_PLAIN = re.compile(r"(0|[1-9]\d*)(?:[.,](\d+))?")
_HEADER_SCALE = re.compile(
    rf"(?<![\w.,])(?:({_THOUSAND}|{_MILLION}|tỷ)(?=\s*(?:$|[)\]/]|(?:{_CURRENCY})(?!\w)))"
    rf"|(?:x ?1[.,]?|(?:(?<=[(\[:])|(?<=: )|(?<=đvt ))(?:1[.,]?|['.,])?)000(?P<million>[.,]000)?(?![.,]?\d)"
    rf"(?=\s*(?:$|[)\]/]|(?:{_CURRENCY})(?!\w))))"
)
_HEADER_CURRENCY = re.compile(rf"(?<!{_LETTER})(?:{_CURRENCY})(?!\w)")
_COUNTED = re.compile(
    rf"{_GAP}?(?:%|(?:mah|ml|km|kg|mg|gr?|gram|m|cm|mm|w|btu|rpm|lít|giờ|điểm|lượt|người|khách|đơn|sản phẩm|chứng"
    r"|followers?|views?|points?|customers|orders|items)(?!\w))",
    re.IGNORECASE,
)
_PRICE_WORD = re.compile(
    r"\b(?:giá(?: bán| lẻ| chỉ)?|gia|phí(?: ship)?|tổng(?: cộng| tiền)?|price|costs?|fee|total)"
    r"(?: (?:là|la|is))?:? ?$",
    re.IGNORECASE,
)
_EXPONENT = re.compile(r"\d(?:[.,]\d{1,15})?E\+0?\d", re.IGNORECASE)
_RAISED_DIGIT = re.compile("[⁰¹²³⁴-⁹]")
_RANGE_LINK = re.compile(r" ?(?:[-–—~]|đến|tới|den|to) ?")


@dataclass(frozen=True, slots=True)
class Amount:
    value: Decimal
    start: int
    end: int
    currency: str | None = None  # an ISO code, where the text names one


def parse_price(text: str, header: str = "") -> Decimal | None:
    """The one price that a cell states, or None: a range, "từ 350k" or an ambiguous number is never guessed.

    A unit in the column's `header`, as in "Giá (nghìn đồng)", applies to a cell that has none of its own.
    """
    if "+" in text:
        text = without_exponent(text)
    if not unicodedata.is_normalized("NFKC", text):
        text = unicodedata.normalize("NFKC", _RAISED_DIGIT.sub("^", text))  # or 300000¹ would be ten times the price
    match = _WHOLE_CELL.fullmatch(" ".join(text.split()))
    if match is None:
        return None
    scale, currency = header_unit(header)
    if match["scale"] or _currency(match):
        return _value(match, Decimal(1), _currency(match))
    value = _value(match, scale, currency)
    # 350.000 under "nghìn đồng" is more likely a mistake than 350 million.
    return None if value and scale > 1 and value >= scale * 10_000 and value % (scale * 1000) == 0 else value


def without_exponent(text: str) -> str:
    """Spells out a spreadsheet's 3.5E+05. Ten billion and more is left: that is a barcode which has lost digits."""
    return f"{Decimal(text.replace(',', '.')).normalize():f}" if _EXPONENT.fullmatch(text) else text


@lru_cache(maxsize=256)
def header_unit(header: str) -> tuple[Decimal, str | None]:
    """The multiplier and the currency that a column's header gives its cells."""
    header = unicodedata.normalize("NFC", header).lower()
    scale = Decimal(1)
    if found := _HEADER_SCALE.search(header):
        scale = _SCALES[found[1]] if found[1] else Decimal(10**6 if found["million"] else 1000)
    currency = _HEADER_CURRENCY.search(header)
    return scale, _CURRENCIES[currency[0]] if currency else None


def find_amounts(text: str) -> Iterator[Amount]:
    """Each amount of money in NFC text, in order. Both ends of "300-350k" count; phones, sizes and dates do not."""
    bare: re.Match[str] | None = None
    for match in _IN_TEXT.finditer(text):
        currency = _currency(match)
        value = _value(match, Decimal(1), currency, guess=True)
        low, bare = bare, None
        if value is None or (not currency and _COUNTED.match(text, match.end())):
            continue
        if not (currency or match["scale"] or _is_money_without_unit(match, value)):
            bare = match
            continue
        if low and _RANGE_LINK.fullmatch(text, low.end(), match.start()):
            start = _value(low, _scale(match["scale"]), currency, guess=True)
            if start and value / 20 <= start < value:
                yield Amount(start, low.start(), low.end(), currency)
        yield Amount(value, match.start(), match.end(), currency)


def _is_money_without_unit(match: re.Match[str], value: Decimal) -> bool:
    number = match["number"]
    if _GROUPED.fullmatch(number):
        return True
    if value >= 10_000 and value % 500 == 0 and value < 10**9:
        return True
    is_priced = _PRICE_WORD.search(match.string, max(0, match.start() - 20), match.start())
    # A small whole number after "giá" usually counts things ("giá 2 cái"), or starts a range.
    return bool(is_priced) and (value >= 1000 or bool(re.search(r"[.,]\d\d$", number)))


def _currency(match: re.Match[str]) -> str | None:
    return _CURRENCIES.get((match["before"] or match["after"] or "").lower())


def _scale(word: str | None) -> Decimal:
    return _SCALES.get((word or "").lower(), Decimal(1))


def _value(match: re.Match[str], scale: Decimal, currency: str | None, *, guess: bool = False) -> Decimal | None:
    """`guess` takes the likelier reading of 1.250tr or $1.250, so that running text hides no figure."""
    scale *= _scale(match["scale"])
    number = re.sub(r"[\s'’]", "", match["number"])
    if grouped := _GROUPED.fullmatch(number):
        value = Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")
        could_be_fraction = scale > 1000 or (currency in ("USD", "GBP") and grouped[2] == ".")
        if could_be_fraction and len(re.findall("[.,]", number)) == 1:
            if not guess:
                return None
            if scale > 1000:
                value /= 1000
    elif (plain := _PLAIN.fullmatch(number)) and (len(plain[2] or "") != 3 or plain[1] == "0" or guess):
        value = Decimal(f"{plain[1]}.{plain[2] or 0}")
    else:
        return None
    value *= scale
    if match["half"]:
        value += scale / 2
    elif match["rest"]:
        value += Decimal(match["rest"]) * _scale(match["rest_scale"])
    elif tail := match["tail"] or match["spaced_tail"]:
        value += Decimal(f"0.{tail}") * scale
    return Decimal(int(value)) if value == int(value) else value
