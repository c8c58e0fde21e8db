"""What a table says about a price beyond the number: what it is for, and what may change the sum."""

import re
from functools import lru_cache

from brain.catalogue.variant import BuyGet, Component
from brain.documents.cells import components_in
from brain.text.money import header_unit
from config.folding import fold

_TAX = r"(?:thue )?(?:vat|gtgt|thue|tax)"
_TAX_INCLUDED = re.compile(rf"(?<!chua )(?<!khong )(?<!bao )(?<!not )\b(?:(?:bao )?gom|co|sau|incl\w*\.?) {_TAX}\b")
_QUALIFIER = re.compile(r"\b(?:vat|gtgt|thue|tu|tax|from)\b")
_PER = re.compile(
    r"(?:(?<=\S)/ ?(?!price|s[ỉi]\b|l[ẻe]\b)| / (?=(?:k?g|m|l)\b)|\b(?:mỗi|moi(?= \w)|per|theo) )"
    r"(\d* ?[^\W\d]\w*(?: [^\W\d]+(?=\)|$))?)"
    r"|\b(\d+ ?(?:k?g|gr|gram|ml|l|lít)|kg|m2)\b",
    re.IGNORECASE,
)
_TAX_EXTRA = rf"(?:\b(?:chua|khong)(?: bao)?(?: gom| co| tinh)?|\bexcl\w*\.?|\bplus|\+) ?(?:\d+ ?% )?{_TAX}\b"
_IN_NOTE = re.compile(
    rf"{_TAX_EXTRA}|\b(?:giam(?: gia| them| ngay)?|sale|phu thu) -?\d+(?:[.,]\d+)? ?(?:%|k\b|d\b)|\d ?% off\b"
    r"|\bmua \d+(?: \w+)? tang \d|\bbuy \d+ get \d"
)
_MAY_BE_TERM = re.compile(r"vat|gtgt|thu|tax|gi[ảa]m|sale|off|mua|buy")
_BUY_GET = re.compile(
    r"(?:(?:km|khuyen mai|uu dai):? )?(?:mua|buy) ([1-9]\d?)(?: ([a-z]+))?,? (?:(?:duoc )?tang(?: them)?|get)"
    r" ([1-9]\d?)(?: (?!free)([a-z]+))??(?: cung loai| free)?"
)
_GIFT = re.compile(
    r"(?:(?:được )?t[ặa]ng(?: k[èe]m| thêm| ngay)?(?<!^tang)|(?:quà(?: tặng)?(?: kèm)?|gift)(?=:)):? +", re.I
)
_CONDITION = re.compile(
    r"\b(?:mua|khi|nếu|đơn(?: hàng)? (?:từ|trên|đầu)|cho (?:đơn|khách|\d+)|hóa đơn|đến|hoặc"
    r"|buy|if|when|orders?|until|or)\b|\d/\d|^\D*\d+ ?%$",
    re.IGNORECASE,
)
_PRIVATE = re.compile(r"\b(?:si|buon|von|nhap|ctv|dai ly|cost|wholesale)\b")
_SOME = re.compile(r"[1-9]|nửa|half", re.IGNORECASE)


@lru_cache(maxsize=1024)
def unit_named(text: str) -> str | None:
    """Gives "kg" for "1 Kg", and nothing for "nghìn đồng", which is no unit of goods."""
    if header_unit(text) != header_unit("") or len(text) > 30 or not any(map(str.isalpha, text)):
        return None
    return re.sub(r"^1 ?(?=[^\W\d])", "", text.strip(" ./").lower())


def unit_in_header(header: str) -> str | None:
    """Reads "Giá/kg", "Giá (100g)" and "Price per box"."""
    found = _PER.search(header)
    return unit_named(found[1] or found[2]) if found else None


def includes_tax(header: str) -> bool:
    return bool(_TAX_INCLUDED.search(fold(header)))


def qualifies_price(header: str) -> bool:
    """Whether the header must be said with the price, as "Giá chưa VAT" must."""
    return bool(_QUALIFIER.search(_TAX_INCLUDED.sub("", fold(header))))


@lru_cache(maxsize=256)
def term_in(note: str) -> str | None:
    """The sentence of a note because of which the price times a quantity may not be what is owed."""
    if not _MAY_BE_TERM.search(note.lower()):  # several times quicker than IGNORECASE
        return None
    return next((sentence[:100] for sentence in re.split(r"[.!] |\n", note) if _IN_NOTE.search(fold(sentence))), None)


def tax_in(note: str) -> str | None:
    """Only the words that say that tax comes on top, for a note whose other words are not kept."""
    found = re.search(_TAX_EXTRA, fold(note))
    return note[found.start() : found.end()] if found else None


def sounds_private(text: str) -> bool:
    return bool(_PRIVATE.search(fold(text)))


def states_some(cell: str) -> bool:
    """Whether a cell of a tax or discount column says more than 0."""
    return bool(_SOME.search(cell))


def buy_get_in(sentence: str, unit: str | None) -> BuyGet | None:
    """Reads "mua 5 tặng 1". With a condition, or with something else as the gift, it stays a term."""
    found = _BUY_GET.fullmatch(fold(sentence))
    if not found or found[4] not in (None, found[2], fold(unit or "")):
        return None
    if found[2] and unit and found[2] != fold(unit):
        return None  # "mua 2 thùng" of what is sold by the bottle
    return BuyGet(int(found[1]), int(found[3]))


def gifts_in(sentence: str, *, is_gift_column: bool) -> list[Component]:
    """What comes free with each one. A gift on a condition is none."""
    lead = _GIFT.match(sentence)
    if not (lead or is_gift_column) or _CONDITION.search(sentence):
        return []
    return components_in(sentence[lead.end() if lead else 0 :])
