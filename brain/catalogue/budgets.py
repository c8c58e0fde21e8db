"""What a customer means to spend: "dưới 2tr5", "tầm ba triệu rưỡi", "từ 5 triệu trở lên", "3-5 củ"."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from brain.text.money import find_amounts
from brain.text.words import spelled_in_place
from config.folding import align_for_folding, fold

_DIGITS = dict(zip(["mot", "hai", "ba", "bon", "nam", "sau", "bay", "tam", "chin"], range(1, 10), strict=True))
_DIGIT = "|".join(_DIGITS)
_SCALE = r"(?:trieu|tr|cu|tram|nghin|ngan)\b"
_SPELLED = re.compile(
    rf"\b(?:(?P<tens>{_DIGIT}) (?=muoi|chuc))?(?:(?P<ten>muoi|chuc) )?(?:(?P<ones>{_DIGIT}|lam) )?(?={_SCALE})"
)
_SLANG = [
    (re.compile(r"\b((?:tam|duoi|khoang|tren|den|qua|co|\d ?-) ?[\d.,]+) ?cu\b"), r"\1 củ"),  # "ip 13 cu" is a used one
    (re.compile(r"(?<=\d) ?cu (?=ruoi|do |tro )"), " củ "),
    (re.compile(r"\bn[ửu]a (?:triệu|trieu|củ|cu)\b"), "500k"),
    (
        re.compile(r"(?<=\d) ?củ\b(?! (?!(?:đ|d[oc]|tr[ởo]|th[ìiôo]|c[óo]|l[àa]|mua|r[ưu]|k|ạ|a|nh))[^\W\d])"),
        "tr",
    ),
    (re.compile(r"\bn[ửu]a (k[ýyíi]|kg|cân|l[íi]t)\b"), r"0.5\1"),
    (re.compile(r"(?<![\d.,])(?<!\d )(?<!\w)(?:trăm|tram) (?:rưỡi|ruoi)\b"), "150k"),
    (re.compile(r"(?<![\d.,])(?<!\d )(?<!\w)(?:triệu|trieu) (?:rưỡi|ruoi)\b"), "1tr5"),
    (re.compile(r"\b(\d) ?(?:trăm|tram) (?:rưỡi|ruoi)\b"), r"\g<1>50k"),
    (re.compile(r"\b(\d) ?[-–] ?(?=\d ?(?:trăm|tram)\b)"), r"\g<1>00k-"),
    (re.compile(r"\b(\d) ?(?:trăm|tram|xị|lốp)\b(?: ?(?:nghìn|nghin|ngàn|ngan|k)\b)?"), r"\g<1>00k"),
    (re.compile(r"(?<=\d[05]) ?(?:cành|canh)\b"), "k"),
    (re.compile(r"\b(\d{1,2}) ?(?:triệu|trieu|tr) (\d)\b(?! ?(?:c[áa]i|chi[ếe]c|h[ộo]p|b[ộo]))"), r"\1tr\2"),
]
_BARE = re.compile(r"(?<![\w.,])[1-9]\d0(?![\w.,%])(?! ?(?:k?g|gr|ml|l|lit|w|cm|mieng|vien|to|cai)\b)")
_MOST = (
    r"duoi|(?:khong|ko|k) (?:qua|toi|den|vuot)|chua (?:toi|den)|toi da|max|(?:it|re|thap|nho) hon|<=?"
    r"|under|below|less than|up to|within"
)
_LEAST = r"tren|tu|hon|it nhat|toi thieu|>=?|over|above|more than|from|at least"
_ABOUT = r"tren duoi|xap xi|tam|khoang|co|chung|loanh quanh|quanh|ngan sach|tai chinh|budget(?: is| of)?|around|about|~"
_BEFORE = re.compile(
    rf"(?:\b(?:{_ABOUT}|gia|tien|muc|trong) )*(?<![a-z])"
    rf"(?:(?P<most>{_MOST})|(?P<least>{_LEAST})|(?P<about>{_ABOUT}|between))"
    r"(?: (?:gia|tien|la|chi|khoang|tam|co))* ?$"
)
_AFTER = re.compile(
    r" ?(?:(?P<most>(?:do|tro|quay) (?:lai|xuong|ve|dau)|hat xuong|or less|or under|max)"
    r"|(?P<least>(?:do|tro) (?:len|di)|or more|\+))(?![a-z])"
)
_SPELLINGS = frozenset({"có", "cỡ", "tầm", "từ", "chừng", "dưới", "mức", "giá"})
_LOOKALIKE = re.compile(rf"\b(?:{'|'.join(map(fold, _SPELLINGS))})\b")
_SPACED_RANGE = re.compile(r"(?<!size )(?<!so )\b(\d{1,2}) (\d{1,2}) ?tr")  # "tầm 5 6 triệu"
_LINK = re.compile(r" ?(?:[-–—~]|den|toi|to|and|va|den duoi) ?| ")


@dataclass(frozen=True, slots=True)
class PriceRange:
    low: Decimal | None = None
    high: Decimal | None = None
    about: Decimal | None = None  # the nearest prices are wanted, on either side

    def allows(self, price: Decimal) -> bool:
        return (self.low or 0) <= price <= (self.high or price)

    def distance(self, price: Decimal) -> Decimal:
        return abs(price - (self.about or self.high or self.low or 0))


def with_figures(text: str) -> str:
    """Gives it in lower case, with sums that are spelled out or in slang as figures."""
    text = align_for_folding(text.lower())
    for found in reversed(list(_SPELLED.finditer(fold(text)))):
        ones = _DIGITS.get(found["ones"] or "", 5 if found["ones"] else 0)
        # "Tầm triệu rưỡi" has no eight in it.
        if (found["ten"] or ones) and (found["ones"] != "tam" or "tám" in text[found.start() : found.end()]):
            tens = 10 * _DIGITS.get(found["tens"] or "", 1) if found["ten"] else 0
            text = f"{text[: found.start()]}{tens + ones} {text[found.end() :]}"
    for slang, figures in _SLANG:
        text = slang.sub(figures, text)
    return text


def _is_plainly_money(typed: str, value: Decimal, is_in_a_name: Callable[[str], bool]) -> bool:
    """A bare "12000" is more likely a model, and so is "4k" in a shop of 4K televisions."""
    return value >= 100_000 or not (typed.isdigit() or is_in_a_name(typed))


def _told_apart(word: re.Match[str], text: str) -> str:
    """The "cơ" of a keyboard, a "tủ" and the "tắm" of a towel say nothing of a budget. No pattern reads capitals."""
    typed = text[word.start() : word.end()]
    return word[0] if typed.isascii() or typed in _SPELLINGS else word[0].upper()


def take_budget(
    text: str, is_in_a_name: Callable[[str], bool] = lambda _: False
) -> tuple[PriceRange | None, bool, str]:
    """Gives the budget, whether the text has a sum that is none, and the text without it. See `with_figures`."""
    folded = _LOOKALIKE.sub(lambda word: _told_apart(word, text), fold(text))
    sums = [
        (one.value, one.start, one.end)
        for one in find_amounts(text)
        if _BEFORE.search(folded, 0, one.start) or _is_plainly_money(text[one.start : one.end], one.value, is_in_a_name)
    ]
    if not sums:  # "dưới 500" is in thousands
        bare = (one for one in _BARE.finditer(folded) if _BEFORE.search(folded, 0, one.start()))
        sums = [(Decimal(one[0]) * 1000, one.start(), one.end()) for one in bare]
    if not sums:
        return None, False, text
    (value, start, end), low = sums[0], None
    if len(sums) == 2 and _LINK.fullmatch(folded, end, sums[1][1]):
        low, (value, _, end) = value, sums[1]
    elif len(sums) > 1:
        return None, True, text
    elif (
        (pair := _SPACED_RANGE.search(folded, 0, end))
        and pair.start(2) == start
        and 0 < int(pair[2]) - int(pair[1]) <= 2
    ):
        low, start = value / int(pair[2]) * int(pair[1]), pair.start()
    before, after = _BEFORE.search(folded, 0, start), _AFTER.match(folded, end)
    rest = f"{text[: before.start() if before else start]} {text[after.end() if after else end :]}"
    if low is not None:
        return PriceRange(low, value), False, rest
    side = (after and after.lastgroup) or (before and before.lastgroup)
    if before and before["about"] == "co" and re.search(r"\b(?:mua|du)\b", folded[end:]):
        side = "most"  # "có 1tr5 thì mua được gì"
    if side is None and re.match(r" (?:thi )?mua duoc (?:\w+ ){0,2}gi\b", fold(spelled_in_place(text[end:]))):
        side = "most"
    if (
        side is None and folded[:end].endswith(" k") and (value < 100_000 or re.search(r"\bcon\b", folded))
    ):  # "còn size 38 k" asks, and names no sum
        return None, False, f"{text[: end - 1]}không{text[end:]}"
    if side is None:
        return PriceRange(about=value), True, rest
    return (
        {"most": PriceRange(high=value), "least": PriceRange(low=value), "about": PriceRange(about=value)}[side],
        False,
        rest,
    )
