"""Figures in words, rewritten in digits: "ba ngày", "nửa giá", "two hundred thousand"."""

import re

from config.folding import fold

_DIGITS = "một,mốt,one hai,two ba,three bốn,tư,four năm,lăm,nhăm,five sáu,six bảy,bẩy,seven tám,eight chín,nine"
DIGITS = {word: value for value, words in enumerate(_DIGITS.split(), 1) for word in words.split(",")}
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WHOLE = (
    {"mười": 10}
    | {word: value for value, word in enumerate(_TEENS.split(), 10)}
    | {word: value * 10 for value, word in enumerate(_TENS.split(), 2)}
)
_SCALES = {"mươi": 10, "chục": 10, "trăm": 100, "nghìn": 1000, "ngàn": 1000, "triệu": 10**6, "tỷ": 10**9}
_SCALES |= {"hundred": 100, "thousand": 1000, "million": 10**6}
_TIME = r"phút|giờ|tiếng|ngày|hôm|tuần|tháng|năm|(?:(?:working|business) )?(?:minute|hour|day|week|month|year)s?"
_UNIT = rf"{_TIME}|%|phần trăm|percent|per cent|đồng|đô|k|vnd|dong|dollars?|xị|lít|củ|tỏi"

_FIRST = "|".join(word for word in DIGITS | _WHOLE if word not in ("mốt", "tư", "lăm", "nhăm"))
_NEXT = "|".join([*DIGITS, *_WHOLE, *_SCALES, "rưỡi", "linh", "lẻ"])
_RUN = rf"(?:{_FIRST})(?:(?:[ -]|(?<=hundred) and )(?:{_NEXT})\b){{0,12}}"
_BEFORE_UNIT = re.compile(rf"\b{_RUN}(?=[ -]?(?:{_UNIT})(?!\w))(?! năm (?:mươi|chục|trăm|nghìn|ngàn|triệu))")
_ANY_RUN = re.compile(rf"\b{_RUN}\b")
_RANGE_START = re.compile(rf"\b{_RUN}(?= (?:đến|tới|hoặc|to|or) \d)")
_IDIOMS = [
    (re.compile(pattern), digits)
    for pattern, digits in (
        (r"\b(?:(?:một )?nửa|1[/⁄]2) (?:giá|tiền)\b|\bhalf[ -](?:the )?(?:price|off)\b", "giảm 50%"),
        (r"\b(giảm|bớt|cọc|hoàn)((?: \w+){0,3}?) (?:một nửa|phân nửa|1 nửa|1[/⁄]2)\b", r"\1\2 50%"),
        (r"\bnửa (?:tiếng|giờ)\b|\bhalf an hour\b", "30 phút"),
        (r"\bnửa (?:k[ýí]|kg|cân)\b", "500g"),
        (r"\bnửa (ngày|tháng|năm|triệu)\b", r"0,5 \1"),
        (r"\b(giao|trong|vòng|mất|khoảng|tầm) ([\d-]+) ?ngay\b", r"\1 \2 ngày"),
        (r"\ba (hundred|thousand|million)\b", r"one \1"),
        (r"\b(within|in|takes?|after|about|for) an? (?=(?:hour|day|week|month|year)\b)", r"\1 1 "),
    )
]
# In text without accents these words are read as having them. With accents, "ngay" and "nam" are other words.
_RESTORED = (
    "một bốn năm bảy tám chín mười lăm rưỡi nửa trăm nghìn ngàn triệu phần phút giờ tiếng ngày tuần tháng "
    "đến giá giảm thứ tuổi chúc xị lít củ"
)
_ACCENTED = {fold(word): word for word in _RESTORED.split()}
_PLAIN_WORD = re.compile(rf"(?<![a-z])(?:{'|'.join(_ACCENTED)})\b")
_WORD = re.compile(r"\w+")
NUMBER_WORDS = frozenset([*DIGITS, *_WHOLE, *_ACCENTED.keys() & map(fold, [*DIGITS, *_WHOLE]), "nửa", "nua", "half"])
NUMBER_WORDS |= {"hour", "day", "week", "month", "year", "hundred", "thousand", "million"}


def with_accents(text: str) -> str:
    """Lower-case text, with the accents of numbers and units put back if it was typed without any."""
    if fold(text) != text.replace("đ", "d"):
        return text
    return _PLAIN_WORD.sub(lambda word: _ACCENTED[word[0]], text)


def in_digits(text: str) -> str:
    """Only words that come with a unit or a scale are rewritten, since "ba" is also a father and "năm" a year."""
    if NUMBER_WORDS.isdisjoint(_WORD.findall(text)) and "2" not in text and "ngay" not in text:
        return text
    for idiom, digits in _IDIOMS:
        text = idiom.sub(digits, text)
    text = _BEFORE_UNIT.sub(lambda run: _digits(run[0]), text)
    text = _ANY_RUN.sub(lambda run: _money(run[0]), text)
    return _RANGE_START.sub(lambda run: _digits(run[0]), text)


def _money(run: str) -> str:
    if max(_SCALES.get(word, 0) for word in _WORD.findall(run)) < 100:
        return run
    value = _digits(run)
    return f"{value} vnd" if len(value) > 3 else value


def _digits(run: str) -> str:
    words = _WORD.findall(run)
    if len(words) == 2 and DIGITS.get(words[0], -9) + 1 == DIGITS.get(words[1]):  # "hai ba ngày"
        return f"{DIGITS[words[0]]}-{DIGITS[words[1]]}"
    total = group = digit = 0
    scale = 1
    for previous, word in zip(["", *words], words, strict=False):
        if word in DIGITS:
            group, digit = group + digit * 10, DIGITS[word]
        elif word in _WHOLE:
            group, digit, scale = group + (digit or 1) * _WHOLE[word], 0, 1
        elif word == "rưỡi" and previous in _SCALES:
            group += scale // 2
        elif word in _SCALES:
            scale = _SCALES[word]
            if scale < 1000:
                group, digit = group + digit * scale, 0
            else:
                total, group, digit = total + (group + digit) * scale, 0, 0
    if len(words) > 2 and words[-2] in ("trăm", "nghìn", "ngàn", "triệu"):  # "một triệu hai" is 1,200,000
        digit *= scale // 10
    return str(total + group + digit)
