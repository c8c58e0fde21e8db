"""A recipient as customers send one when they order: "Lan 0901234567, 12 Lê Lợi, Huế", with no labels."""

import re
from collections.abc import Callable

from brain.text.questions import read_question
from brain.text.terms import is_vietnamese
from config.folding import align_for_folding, fold
from config.lexicons import lexicon
from config.phones import find_phones

_SELF = r"(?:minh|em|e|anh|a|chi|c|toi|co|chu)"
_LABEL = (
    r"(?:giao|gui|ship) [a-z ]{1,30}(?=:)|(?:nha )?(?:minh |em |e )?(?:o|tai)(?= \d)|"
    r"(?:doi|sua) (?:lai )?(?:sdt|so(?: dien thoai| dt)?|dia chi|(?:ten )?nguoi nhan|ten) (?:thanh|sang|qua|la)|"
    rf"(?:(?:doi|sua) (?:lai )?)?(?:(?:sdt|so dien thoai|so dt|dt|phone|zalo|(?:ho (?:va )?)?ten(?: nguoi nhan)?"
    rf"|nguoi nhan|(?:my )?name|dia chi(?: nhan hang| giao hang| nha| moi)?|dchi|d/c|dc(?! (?:khong|ko|k)\b)|address)"
    rf"(?: (?:cua )?{_SELF}(?= la\b|:| ?\|))?(?: (?:la|is)\b)?"
    rf"|so(?: {_SELF})?(?: la)?(?= ?\|)|{_SELF} ten(?: la)?"
    rf"|(?:giao|ship|gui)(?: hang)?(?: (?:cho|giup) {_SELF})? (?:ve|den|toi|qua)(?! (?:cho|nha)\b)"
    r"|(?:ship|deliver|send) to|(?:giao|ship)(?= \d{1,4}(?: [a-z]+){2,4},))"
)
_PLACE = (
    r"thon|xom|ap|to|khu|kp|khu pho|chung cu|cc|toa|ngo|ngach|hem|kiet|so nha|sn|so|lo|xa|phuong|p\d|duong|kdt"
    r"|ktx|kcn|can ho|cong ty|cty|benh vien|thi tran"
)
_COUNTED = "cái|chiếc|bộ|đôi|hộp|chai|lon|gói|bịch|thùng|kg|ký|g|c|k|ngày|giờ|h|tháng|tuổi|lít|size"
_COUNT = re.compile(rf"\d+ (?:{_COUNTED}|{fold(_COUNTED)})\b")
_ADDRESS = re.compile(
    rf"(?:^|(?<=[,.;:\n|] )|(?<=[\n|,;]))(?:(?:{_PLACE}) \w"
    r"|[a-z]?\d{1,5}[a-z]?(?:[/.-]\d{1,5}[a-z]?){0,3},? (?:[a-z]|\d+(?:/| thang )\d))"
    r"(?:[^\n|.?!]|\.(?! )|(?<=\b[pq])\.|(?<=\btp)\.)+"
)
_LINE = re.compile(r"\n[^\n|]+")
_AN_AREA = re.compile(r"(?:phuong|huyen|xa|tinh|tp|thanh pho|(?:quan |[pq]\.? ?)\d+)\b")
_ORDER_GOES_ON = re.compile(rf"[,;] ?(?=(?:{_SELF} )?(?:lay|dat|them|chot|ap ma)\b(?! [a-z]+,)|cho {_SELF} \d)")
_DISTRICT = re.compile(
    r"\b(?:phuong|huyen|thi tran|thanh pho|tp|tinh|xa|(?:quan|q|p|ngo|hem|ngach|kiet)\.? ?\d+)\b"
    r"|, ?[a-z]+(?: [a-z]+){0,2}$"
)
_PARTING = re.compile(rf"\b(?:{_LABEL})(?!\w):?")
_POLITE_END = re.compile(
    r"(?: (?:nhe|nha|a|ah|shop|giup (?:minh|em|e)|nghen|(?:nhe|nha|nghe|nghen) (?:shop|em|e|ban|con|chau)|cam on))+\W*$"
)
_BEFORE_A_NAME = re.compile(rf"(?:(?:ok|oke) )?(?:(?:gui|giao|ship)(?: cho)? |cho )?(?:{_SELF}(?: la)? (?=\w))?")
_CANCELLING = re.compile(r"h(?:ủy|uỷ)\b|huy (?:don|đơn|hang|di|dum|gium|giup)\b")  # "Huy" alone is a name
_NO_NAME = frozenset(
    {"lay", "mua", "dat", "chot", "ok", "oke", "shop", "size", "mau", "cai", "khong", "ko", "nhe", "nha", "giup", "cho"}
    | {"goi", "ship", "giao", "a", "da", "vang", "roi", "day", "nay", "them", "doi", "thoi", "em", "toi", "cua", "la"}
    | {"so", "sai", "nham", "moi", "lai", "gui", "di", "de", "xem", "chua", "sao", "bn", "nhieu", "u", "uh", "on"}
)


def take_recipient(text: str, names_goods: Callable[[str], bool], *, is_awaited: bool) -> tuple[dict[str, str], str]:
    """Gives any of name, phone and address, and the rest of the text. Unless one `is_awaited`, it needs a phone."""
    whole = text = align_for_folding(text)
    found = dict[str, str]()
    for phone in reversed(list(find_phones(text))):
        found["phone"], text = phone.number, f"{text[: phone.start]}|{text[phone.end :]}"
    if not (found or is_awaited):
        return {}, text
    is_announced = bool(found or _PARTING.search(fold(text)))
    text = _replaced(_PARTING, "|", _replaced(_ORDER_GOES_ON, "|", text))
    text = re.sub(r"[ ,;:/-]*\|[ ,;:|/-]*", "|", text)
    if span := _address_in(text, names_goods, is_announced=is_announced):
        while (line := _LINE.match(text, span.stop)) and _is_only_a_place(line[0]):
            span = slice(span.start, line.end())
        found["address"], after = _parted_from_a_name(_without_politeness(text[span].replace("\n", ", ")))
        text = f"{text[: span.start]}|{after}|{text[span.stop :]}"
    if not found:
        return {}, whole
    pieces = [piece.strip(" ,.;-") for piece in re.split(r"[|\n]|[,.;] ", text)]
    names = [(piece, name) for piece in pieces if (name := _name(piece))]
    # Of "màu đen, Lan" the name is the one with a capital; of two alike, neither is sure.
    names = names if len(names) == 1 else [(piece, name) for piece, name in names if name in piece]
    if len(names) == 1:
        found["name"] = names[0][1]
        pieces.remove(names[0][0])
    return found, ", ".join(filter(None, pieces))


def as_name(text: str, *, is_asked: bool, is_all_that_lacks: bool) -> str | None:
    """Gives a whole message as a name. One without a label or capitals counts only if it `is_all_that_lacks`."""
    text = align_for_folding(text)
    label = _PARTING.search(fold(text))
    if label and re.search("ten|nguoi nhan|name", label[0]):
        name = _name(text[label.end() :])
        return name if name and (is_asked or name in text) else None
    name = _name(text) if is_asked else None
    return name if name and (is_all_that_lacks or (name in text and " " in name)) else None


def _replaced(pattern: re.Pattern[str], by: str, text: str) -> str:
    for found in reversed(list(pattern.finditer(fold(text)))):
        text = f"{text[: found.start()]}{by}{text[found.end() :]}"
    return text


def _address_in(text: str, names_goods: Callable[[str], bool], *, is_announced: bool) -> slice | None:
    """One that opens as addresses do or, after a phone or a label, a long piece that ends in a place."""
    numbered = [slice(*found.span()) for found in _ADDRESS.finditer(fold(text))]
    pieces = [slice(*found.span()) for found in re.finditer(r"[^|\n]+", text) if is_announced]
    for span in [*numbered, *pieces]:
        written = _without_politeness(text[span])
        is_question = re.search(r"\b(?:khong|ko|k|bao nhieu|bn|nhieu|bao lau|may ngay)\W*$", fold(written))
        is_counted = _COUNT.match(written.lower()) and not (written.split()[1].istitle() and _names_a_place(written))
        is_street = is_announced and all(map(str.istitle, written.split()[1:3])) and _ends_in_a_place(written)
        if len(written.split()) < 3 or is_question or is_counted or (names_goods(written) and not is_street):
            continue
        if span in numbered and (is_announced or _names_a_place(written)):
            # "Vinhomes Grand Park, toà S5, ..." begins before the part that was recognised.
            before = text[: span.start].rpartition("|")[2].rpartition("\n")[2]
            has_a_name = "|" in text[: span.start] and any(map(_name, text[: span.start - len(before)].split("|")))
            return slice(span.start - len(before) * (has_a_name and not names_goods(before)), span.stop)
        if written.count(",") > 1 and _is_a_province(written.rpartition(",")[2]):
            return span
    return None


def _parted_from_a_name(address: str) -> tuple[str, str]:
    """An address ends at its province, so "12 Lê Lợi, Huế, Lan" has a name after it."""
    before, _, last = address.rpartition(",")
    is_name = "," in before and _is_a_province(before.rpartition(",")[2]) and _name(last) and not _is_a_province(last)
    return (before, last) if is_name and fold(last.strip()) != "viet nam" else (address, "")


def _is_only_a_place(line: str) -> bool:
    """ "Phương" alone is a name, though "phường" opens an area."""
    line = line.strip()
    return bool(" " in line and _AN_AREA.match(fold(line))) or (len(line.split()) <= 8 and _ends_in_a_place(line))


def _ends_in_a_place(text: str) -> bool:
    districts = tuple(fold(one) for listed in lexicon("orders", "districts").values() for one in listed)
    return fold(text).endswith(districts) or _is_a_province(text)


def _is_a_province(text: str) -> bool:
    return any(label.startswith("place.") for label in read_question(text).labels)


def _names_a_place(text: str) -> bool:
    return bool(_DISTRICT.search(fold(text))) or _ends_in_a_place(text)


def _without_politeness(text: str) -> str:
    end = _POLITE_END.search(fold(text))
    return text[: end.start() if end else None].strip(" ,.;-")


def _name(piece: str) -> str | None:
    piece = _without_politeness(piece.strip(" ,.;:-"))
    if (lead := _BEFORE_A_NAME.match(fold(piece))) and not piece[lead.end() :][:1].islower():
        piece = piece[lead.end() :]
    words = piece.split()
    is_capitalised = all(word[0].isupper() for word in words)
    if not (0 < len(words) <= 4 and all(map(str.isalpha, words))) or _CANCELLING.match(piece.lower()):
        return None
    is_plain = all(is_vietnamese(word) and word not in _NO_NAME for word in map(fold, words))
    is_plain |= piece.title() in ("Đạt", "Dat")  # a common name, and "đặt" folded
    is_full = is_capitalised and len(words) > 1 and fold(words[0]) not in _NO_NAME
    return piece.title() if is_plain or is_full else None
