"""The prices, percentages, durations, phone and account numbers and links in a text."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, repeat
from operator import itemgetter
from typing import Literal

from brain.grounding.roles import Role, role_of_amount, role_of_number, role_of_percent
from brain.grounding.spelled import DIGITS, NUMBER_WORDS, in_digits, with_accents
from brain.text.money import find_amounts, header_unit
from config.folding import align_for_folding, fold
from config.phones import normalize_phone

# `bare` is a price without its unit ("giá 299"); `hour` is "8h", which may be a time of day;
# `gift` is "mua 1 tặng 1"; `slang` is "5 lít", which may be 500,000đ or five litres.
Kind = Literal["money", "bare", "percent", "duration", "hour", "clock", "number", "link", "gift", "slang"]


@dataclass(frozen=True, slots=True)
class Figure:
    kind: Kind
    value: Decimal  # durations in minutes
    text: str
    key: str = ""  # what identifies a number, link or gift; an amount's currency
    role: Role | None = None
    lead: str = ""  # the folded words before it in its sentence
    tail: str = ""  # and those after it
    minimum: Decimal = Decimal(0)  # the order value from which a promotion holds
    maximum: Decimal = Decimal("Infinity")  # the most that it takes off
    span: tuple[int, int] = field(default=(0, 0), compare=False)  # in the text that `read_in_place` gives

    @property
    def is_amount(self) -> bool:
        return self.kind in ("money", "bare")

    @property
    def values(self) -> tuple[Decimal, ...]:
        """What it may mean, the likeliest first."""
        return (self.value * 1000, self.value) if self.kind == "bare" else (self.value,)


_UNSEEN = dict.fromkeys(map(ord, "*`\u00ad\u200b\u200c\u200d\u2060\ufeff"))
_TIMES = re.compile(r"(?<=[\dkđ]) ?\* ?(?=\d)")  # any other asterisk is Markdown
_GLUE = "vnd|usd|giá|giảm|stk|tk|s[dđ]t|zalo|hotline|momo|còn|chỉ|là"  # digits stuck to these are no code
_MAY_HOLD_FIGURES = re.compile(rf"(?<!\w)\d|\d%|\w[.@]\w|\b(?:{_GLUE}|gia|giam|ship)\d")
_WORD = re.compile(r"\w+")
_ENDINGS = "com|vn|net|org|info|biz|io|co|me|ly|gl|gg|ee|app|dev|xyz|top|site|link|shop|store|online|asia|us|uk|cc|tv"
_LINK = re.compile(
    r"(?i:https?://|www\.)[^\s<>\"'\])]+|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+"
    rf"|(?<![\w.-])(?:[A-Za-z0-9-]{{1,63}}\.){{1,5}}(?:(?:{_ENDINGS}|{_ENDINGS.upper()})\b"
    r"|(?<=[a-z]{3}\.)[a-z]{2,12}(?=/\w)|(?<=[a-z]{6}\.)[a-z]{2,12}\b)(?:[/?][^\s<>\"'\])]*)?"
)
_GIFT = re.compile(r"\b(?:mua|buy) (\w{1,5})(?: [^\W\d]+){0,4},? (?:tặng|tang|get)(?: thêm| ngay)? (\w{1,5})\b")
_GLUED = re.compile(rf"(\b(?:(?i:{_GLUE})|gia|giam|ship)|[^\W\d](?=\d+%)|(?<=\d)x(?=\d{{2,}}[k.]))(?=\d)")
_CODE = re.compile(r"\b(?:[^\W\d]+\d\w*|(?!STK|TK|SDT)[A-Z]{1,6}-\d[\w-]*+(?![.,]\d|%))")
_NO_CODE = re.compile(r"x\d\d?|RM\d+")
_NOT_FIGURES = re.compile(
    r"\bthứ (?:\d|hai|ba|tư|năm|sáu|bảy)\b|\b(?:size|sz|cỡ|bản) \d{1,3}\b(?![.,]\d)"
    r"|\b(?:ngày|mùng) \d\d? (?=tháng)|\b\d\d? tháng \d\d?\b(?![.,]\d|%| (?:đổi|doi|lần|triệu|nghìn))"
    r"|\btháng \d\d?(?= năm)|(?<![\d.,])\d\d?([/.-])\d\d?\1(?:20)?\d\d\b(?![ .-]?\d)|\b\d\d?/\d\d?(?= (?:năm|ngày))"
    r"|\b(?:địa chỉ|dia chi|số nhà|hẻm|ngõ|căn hộ):? \d{1,4}[a-zđ]?\b"
    r"|\b(?:bé|trẻ|babies|baby|kids?)(?: (?:từ|trên|dưới|được|nhà mình))? \d\d?(?: ?- ?\d\d?)? tháng"
    r"|\b(?:yên|an) tâm 100 ?%|\bchúc [^.!?\n\d]{0,30}(?:một|1) (?:ngày|tuần|năm)"
    r"|\b(?:chờ|đợi)(?: \w+){0,3} (?:một|1) phút|\bone minute,? please"
    r"|\b(?:báo|nhắn|nói|gọi|alo)(?: (?!trước|trong|sau|khoảng|tầm|vòng)\w+){0,3} (?:một|1) tiếng"
)
_UNIT_IN_HEADER = re.compile(r"([(\[][^()\[\]\n]{1,20}[)\]]) ?: ?(\d[\d.,]*(?<![.,])(?: ?- ?\d+)?)(?= ?(?:$|[|;,\n]))")
_DIGIT_RUN = re.compile(
    r"(?<![\w.,])(?:\+?\d{9,}+|\(?\+?\d{1,8}+\)?(?:[ .-]?(?<!\d)\d{2,8}+|(?<=\+\d\d) \d(?= )){0,6})(?![\w%:]|/\d\b|,\d)"
)
_SURELY_NUMBER = re.compile(
    r"\(?(?:\+|0\d|1[89]00[ .-]?\d{2}[ .]?\d{2})|\d{4}([ .-])\d{4}\1\d|\d{4} \d{4}$"
    r"|\(?\d{3}\)?[ .-]\d{3}[ .-]\d{4}$|\d{3}(?:\.\d{3}){2,}\.\d\d$"
)
_DIGIT_BY_DIGIT = re.compile(r"\b0(?: \d){8,}\b")
_OFFICE_HOURS = re.compile(r"\d\d\.\d\d-\d\d\.\d\d")
_DECIMAL = r"\d{1,4}(?:[.,]\d{1,2})?"
_RANGE = rf"(?<![\w.,])(?:(?P<low>{_DECIMAL}) ?(?:[-–—~→]|->|đến|tới|hoặc|to|or) ?)?(?P<high>{_DECIMAL})"
_PERCENT = re.compile(rf"{_RANGE} ?(?:%|phần trăm|per ?cent)")
_MINUTES = {
    word: Decimal(minutes)
    for words, minutes in (
        ("phút p min mins minute minutes", 1),
        ("giờ h tiếng hr hrs hour hours", 60),
        ("ngày hôm day days", 1440),
        ("tuần week weeks", 7 * 1440),
        ("tháng month months", 30 * 1440),
        ("năm year years", 360 * 1440),
    )
    for word in words.split()
}
_DURATION = re.compile(
    rf"{_RANGE}[ -]?(?:(?:working|business|calendar) )?(?P<unit>{'|'.join(_MINUTES)})\b(?P<half> rưỡi)?"
    r"(?! (?:mai|kia|mốt|nay|nào|tuổi|old)\b|-old)"
)
_CLOCK = re.compile(
    r"(?<![\w.,])(\d\d?)(?:(?:[:h]| giờ )[0-5]\d\b(?: phút)?| ?[ap]m\b| ?(?:h|giờ) (?:sáng|trưa|chiều|tối)\b)"
)
_LASTING = re.compile(r"\b(?:trong|vong|mat|within|in|takes?|toc|nhanh)(?: khoang| tam| about| tu)? (?:\d+h? ?- ?)?$")
_ON_THE_CLOCK = re.compile(r"\b(?:luc|mo cua|dong cua|lam viec|opens?|closes?|at|until)\b[^,]{0,24}$")
_LONG_NUMBER = re.compile(r"(?<![\w.,])\d{6,}(?!\w)")
_BARE = re.compile(
    r"(?<![\w.,/:#-])([1-9]\d{1,3})(?= ?(?:$|[!?;)\n]|[.,](?!\d)|/[^\W\d]"
    r"|(?:ạ|a|thôi|thoi|nh[aeé]|luôn|cho|một|mỗi|only|each)\b))"
)
_PRICED = re.compile(
    r"\b(?:gia|phi|tong|ship|giam|bot|price|costs?|total|fee)(?: (?:la|chi|con|cong|tien|ban|is|only|just|co))*:? $"
)
_LABELLED = re.compile(
    r"\b(?:so|ma|mau|phong|nam|cao|nang|eo|nguc|mong|dai|rong|vong|tam|khoang|den|size|don|model|room|kho|con|hang"
    r"|luong|bac|dong|loi|stock|order|number|no)(?: la| is)?[:.]? $|\d\W{1,3}$"
)
_SLANG_UNITS = {"cành": 10**3, "xị": 10**5, "lít": 10**5, "lốp": 10**5, "củ": 10**6, "tỏi": 10**9}
_SLANG = re.compile(
    rf"(?<![\w.,])(?P<count>{_DECIMAL}) ?(?P<unit>{'|'.join(_SLANG_UNITS)})(?: ?(?P<tenths>\d|rưỡi|mốt|hai|ba|tư))?"
    r"(?= ?(?:$|[^\w\s.,:/]|\n|[.,](?!\d)|(?:/|một |1 |mỗi )(?:cái|chiếc|bộ|đôi)"
    r"|(?:ạ|a|thôi|thoi|nh[aeé]|nè|luôn|cho|chị|anh|bạn|là được|bao ship|freeship)\b))"
)
_MEASURED = re.compile(r"\b(?:lay|mua|dat|gom|tich|chai|binh|can|thung|chua|loai|kg(?: \w+){0,2}) $")
_FOREIGN_UNIT = (
    r"[₠-₪€-₿]|บาท|元|块|円|원|rmb|cny|krw"
    r"|sgd|aud|cad|myr|rm|twd|ntd|hkd|php|idr|inr|rub|chf|usdt|won|yuan|yen|yên(?! tâm)"
    r"|(?:nhân dân )?tệ|bạt|rúp|ringgit|pesos?|rupees?|pounds?|bucks|bảng anh"
)
_FOREIGN = re.compile(
    rf"(?<![a-z\d.,])(?:(?P<before>{_FOREIGN_UNIT}) ?\d[\d.,]{{0,20}}(?<![.,])"
    rf"|\d[\d.,]{{0,20}} ?(?:k |nghìn |ngàn |triệu )?(?P<after>{_FOREIGN_UNIT})(?![a-zà-ỹ]))"
)
_HIDING = 0xF0000  # added to a letter, it gives one of private use, which no pattern reads
_HIDDEN = re.compile("[\U000f0000-\U000fffff]")
_SENTENCE_END = re.compile(r"[.!?](?=\s|$)|\n")


def read_figures(text: str) -> list[Figure]:
    """The text's figures in order of kind, and amounts in the order in which they stand."""
    return _Reader(text).read() if may_hold_figures(text) else []


@lru_cache(maxsize=4096)
def figures_in(source: str) -> list[Figure]:
    """`read_figures`, cached, for a text that many turns read."""
    return read_figures(source)


def read_in_place(text: str) -> tuple[str, list[Figure]]:
    """Gives the text in lower case, with numbers in digits and without links, and the figures that stand in it."""
    reader = _Reader(text)
    return _HIDDEN.sub(lambda letter: chr(ord(letter[0]) - _HIDING), reader.hiding), reader.read()


def _hide(found: re.Match[str]) -> str:
    return "".join(chr(ord(letter) + _HIDING) if letter <= "\uffff" else letter for letter in found[0].lower())


def _clean(text: str) -> str:
    text = _TIMES.sub(" x ", _HIDDEN.sub(" ", unicodedata.normalize("NFKC", text)))
    return re.sub(r"[^\S\n]+", " ", text.translate(_UNSEEN))


def may_hold_figures(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text).lower().replace("_", " ")
    return bool(_MAY_HOLD_FIGURES.search(text)) or not NUMBER_WORDS.isdisjoint(_WORD.findall(text))


def _decimal(digits: str) -> Decimal:
    return Decimal(digits.replace(",", "."))


def _ends(match: re.Match[str]) -> list[Decimal]:
    low, high = match["low"] and _decimal(match["low"]), _decimal(match["high"])
    return [low, high] if low and low < high else [high]


def _link(written: str) -> Figure:
    written = written.rstrip(".,;:!?_")
    host, slash, path = re.sub(r"(?i)^(?:https?://)?(?:www\.)?", "", written).partition("/")
    return Figure("link", Decimal(0), written, key=(host.lower() + slash + path).rstrip("/"))


def _spell_unit(cell: re.Match[str]) -> str:
    """ "Bảo hành (tháng): 12" reads as "12 tháng"."""
    unit = cell[1][1:-1].strip()
    if unit != "%" and unit not in _MINUTES:
        scale, currency = header_unit(cell[1])
        if scale == 1 and not currency:
            return cell[0]
        unit = {1000: "nghìn", 10**6: "triệu", 10**9: "tỷ"}.get(int(scale), currency or "").lower()
    return f": {cell[2]} {unit}"


def _with_terms(priced: list[tuple[int, Figure]]) -> Iterator[Figure]:
    """Give each promotion the limits that its sentence states. Several tiers in one sentence pair up in order."""
    for _, sentence in groupby(sorted(priced, key=itemgetter(0)), itemgetter(0)):
        figures = [figure for _, figure in sentence]
        offers = [figure for figure in figures if figure.kind == "percent" or figure.role == "off"]
        floors = [figure.value for figure in figures if figure.role == "threshold"] or [Decimal(0)]
        ceiling = max((figure.value for figure in figures if figure.role == "ceiling"), default=Decimal("Infinity"))
        tiers = iter(floors) if len(floors) == len(offers) else repeat(min(floors))
        for figure in figures:
            yield replace(figure, minimum=next(tiers), maximum=ceiling) if figure in offers else figure


class _Reader:
    """Takes one kind after another out of the text, so that no digits are read twice."""

    def __init__(self, text: str) -> None:
        text = _clean(text)
        self._links = [_link(found) for found in _LINK.findall(text)]
        text = _GLUED.sub(r"\1 ", _LINK.sub(" ", text).replace("_", " "))
        text = _CODE.sub(lambda code: code[0] if _NO_CODE.fullmatch(code[0]) else _hide(code), text)
        text = with_accents(align_for_folding(text.lower()))
        text = _DIGIT_BY_DIGIT.sub(lambda digits: digits[0].replace(" ", ""), text)
        self.hiding = in_digits(_UNIT_IN_HEADER.sub(_spell_unit, _NOT_FIGURES.sub(_hide, text)))
        self._text = self.rest = _HIDDEN.sub("¤", self.hiding)

    def read(self) -> list[Figure]:
        numbers = list(self._numbers())
        priced = list(self._percents())
        times = list(self._times())
        priced += self._amounts()
        numbers += [self._number(found) for found in _LONG_NUMBER.finditer(self.rest)]
        return [*_with_terms(priced), *times, *numbers, *self._links, *self._gifts()]

    def _around(self, start: int, end: int) -> tuple[int, str, str]:
        """Where the sentence starts, and its folded words before and after."""
        opening = max(0, start - 160)
        opening = max((stop.end() for stop in _SENTENCE_END.finditer(self._text, opening, start)), default=opening)
        return opening, fold(self._text[opening:start]), fold(_SENTENCE_END.split(self._text[end : end + 60], 1)[0])

    def _take(self, start: int, end: int) -> str:
        self.rest = self.rest[:start] + "¤" * (end - start) + self.rest[end:]
        return self._text[start:end]

    def _number(self, found: re.Match[str]) -> Figure:
        _, before, after = self._around(*found.span())
        digits = normalize_phone(found[0]).removeprefix("+")
        text = self._take(*found.span())
        return Figure("number", Decimal(0), text, digits, role_of_number(before, after), span=found.span())

    def _numbers(self) -> Iterator[Figure]:
        for run in _DIGIT_RUN.finditer(self.rest):
            size = sum(map(str.isdigit, run[0]))
            if size < 6 or _OFFICE_HOURS.fullmatch(run[0]):
                continue
            _, before, after = self._around(*run.span())
            is_account = role_of_number(before[-24:], "") == "shop" and not any(find_amounts(run[0] + after[:5]))
            if is_account or (size >= 8 and _SURELY_NUMBER.match(run[0])):
                yield self._number(run)

    def _gifts(self) -> Iterator[Figure]:
        for found in _GIFT.finditer(self.rest):
            bought, given = (str(DIGITS.get(count, count)) for count in found.groups())
            if bought.isdigit() and given.isdigit():
                yield Figure("gift", Decimal(0), found[0], key=f"{bought}+{given}", span=found.span())

    def _percents(self) -> Iterator[tuple[int, Figure]]:
        for found in _PERCENT.finditer(self.rest):
            sentence, before, after = self._around(*found.span())
            text = self._take(*found.span())
            for value in _ends(found):
                role = role_of_percent(before, after)
                yield sentence, Figure("percent", value, text, "", role, before, after, span=found.span())

    def _times(self) -> Iterator[Figure]:
        for found in _CLOCK.finditer(self.rest):
            yield Figure("clock", Decimal(found[1]) * 60, self._take(*found.span()))
        for found in _DURATION.finditer(self.rest):
            kind: Kind = "duration"
            _, before, after = self._around(*found.span())
            if found["unit"] in ("h", "giờ") and not _LASTING.search(before) and _ends(found)[-1] <= 24:
                kind = "clock" if _ON_THE_CLOCK.search(before) else "hour"
            text = self._take(*found.span())
            for value in _ends(found):
                minutes = (value + (Decimal("0.5") if found["half"] else 0)) * _MINUTES[found["unit"]]
                minutes = _MINUTES["năm"] if minutes == 365 * 1440 else minutes
                yield Figure(kind, minutes, text, lead=before, tail=after)

    def _slang(self) -> Iterator[tuple[int, int, Kind, Decimal, str]]:
        for found in _SLANG.finditer(self.rest):
            _, before, _ = self._around(*found.span())
            if not _MEASURED.search(before):
                tenths = {**DIGITS, "rưỡi": 5}.get(found["tenths"]) or int(found["tenths"] or 0)
                value = (_decimal(found["count"]) + Decimal(tenths) / 10) * _SLANG_UNITS[found["unit"]]
                self._take(*found.span())
                if _PRICED.search(before):
                    yield *found.span(), "money", value, "VND"
                else:
                    yield *found.span(), "slang", value, f"{found['count']} {found['unit']}"

    def _amounts(self) -> Iterator[tuple[int, Figure]]:
        spans: list[tuple[int, int, Kind, Decimal, str]] = []
        spans += self._slang()
        for found in _FOREIGN.finditer(self.rest):
            value = Decimal(re.sub(r"\D", "", self._take(*found.span())))
            spans.append((*found.span(), "money", value, found["before"] or found["after"]))
        for amount in find_amounts(self.rest):
            text = self._take(amount.start, amount.end)
            if not re.fullmatch(r"[1-9]\d?\d? ?d", text):  # "in 3D"
                is_bare = amount.value < 1000 and not amount.currency
                spans.append(
                    (amount.start, amount.end, "bare" if is_bare else "money", amount.value, amount.currency or "")
                )
        for found in _BARE.finditer(self.rest):
            _, before, _ = self._around(*found.span())
            if _PRICED.search(before) or (len(found[0]) == 3 and not _LABELLED.search(before)):
                self._take(*found.span())
                spans.append((*found.span(), "bare", Decimal(found[0]), ""))
        for start, end, kind, value, currency in sorted(spans):
            sentence, before, after = self._around(start, end)
            role = role_of_amount(before, after)
            yield sentence, Figure(kind, value, self._text[start:end], currency, role, before, after, span=(start, end))
