"""A recipient as customers send one when they order: "Lan 0901234567, 12 Lê Lợi, Huế", with no labels."""

import re
from collections.abc import Callable

from brain.text.questions import read_question
from brain.text.terms import is_vietnamese
from config.folding import align_for_folding, fold
from config.phones import find_phones

_LABEL = (
    r"(?:sdt|so dien thoai|so dt|dt|phone|ten(?: la)?|nguoi nhan|name|dia chi(?: la)?|dchi|d/c|dc|address"
    r"|(?:giao|ship|gui)(?: hang)? (?:ve|den|toi|qua)|(?:giao|ship)(?= \d{1,4} [a-z]+ [a-z]+,))"
)
_PLACE = r"thon|xom|ap|to|khu|kp|khu pho|chung cu|cc|toa|ngo|ngach|hem|kiet|so nha|sn|so|lo|xa|phuong|p\d|duong|kdt"
_COUNTED = r"cai|chiec|bo|doi|hop|chai|lon|goi|bich|thung|kg|ky|g|c|k|ngay|gio|h|thang|tuoi|lit|size"
_ADDRESS = re.compile(
    rf"(?:^|(?<=[,.;:\n|] )|(?<=[\n|,;]))(?:(?:{_PLACE}) \w"
    rf"|\d{{1,5}}[a-z]?(?:/\d{{1,5}}[a-z]?){{0,3}},? (?!(?:{_COUNTED})\b)[a-z])"
    r"(?:[^\n|.?!]|\.(?! )|(?<=\b[pq])\.|(?<=\btp)\.)+"
)
_DISTRICT = re.compile(
    r"\b(?:phuong|huyen|thi tran|thanh pho|tp|tinh|xa|(?:quan|q|p)\.? ?\d)\b|, ?[a-z]+(?: [a-z]+){0,2}$"
)
_PARTING = re.compile(rf"\b{_LABEL}\b:?")
_POLITE_END = re.compile(r"(?: (?:nhe|nha|a|ah|shop|giup (?:minh|em|e)|nhe shop|cam on))+\W*$")
_SELF = re.compile(r"(?:minh|em|e|anh|chi|toi)(?: la)? (?=\w)")
_NO_NAME = frozenset(
    {"lay", "mua", "dat", "chot", "ok", "oke", "shop", "size", "mau", "cai", "khong", "ko", "nhe", "nha", "giup", "cho"}
    | {"goi", "ship", "giao", "a", "da", "vang", "roi", "day", "nay", "them", "doi", "thoi", "em", "toi", "cua", "la"}
)


def take_recipient(text: str, names_goods: Callable[[str], bool], *, is_awaited: bool) -> tuple[dict[str, str], str]:
    """Gives any of name, phone and address, and the rest of the text. Unless one `is_awaited`, it needs a phone."""
    text, found = align_for_folding(text), dict[str, str]()
    for phone in reversed(list(find_phones(text))):
        found["phone"], text = phone.number, f"{text[: phone.start]}|{text[phone.end :]}"
    if not (found or is_awaited):
        return {}, text
    is_labelled = bool(_PARTING.search(fold(text)))
    for label in reversed(list(_PARTING.finditer(fold(text)))):
        text = f"{text[: label.start()]}|{text[label.end() :]}"
    text = re.sub(r"[ ,;:-]*\|[ ,;:|-]*", "|", text)
    for address in _ADDRESS.finditer(fold(text)):
        written = _without_politeness(text[address.start() : address.end()])
        is_address = len(written.split()) >= 3 and ("phone" in found or is_labelled or _names_a_place(written))
        if is_address and not names_goods(written) and not re.search(r"\b(?:khong|ko|k|bao nhieu|bn)$", fold(written)):
            found["address"], text = written, f"{text[: address.start()]}|{text[address.end() :]}"
            break
    rest = []
    for piece in re.split(r"[|\n]|[,.;] ", text):
        if found.keys() - {"name"} and "name" not in found and (name := _name(piece)):
            found["name"] = name
        elif piece.strip(" ,.;"):
            rest.append(piece.strip())
    return found, ", ".join(rest)


def as_name(text: str) -> str | None:
    """Gives a whole message as a name, where one was just asked for."""
    text = align_for_folding(text)
    label = _PARTING.search(fold(text))
    return _name(text[label.end() :] if label else text)


def _names_a_place(text: str) -> bool:
    return bool(_DISTRICT.search(fold(text))) or any(label.startswith("place.") for label in read_question(text).labels)


def _without_politeness(text: str) -> str:
    end = _POLITE_END.search(fold(text))
    return text[: end.start() if end else None].strip(" ,.;-")


def _name(piece: str) -> str | None:
    piece = _without_politeness(piece.strip(" ,.;:-"))
    if (lead := _SELF.match(fold(piece))) and not piece[lead.end()].islower():
        piece = piece[lead.end() :]
    words = piece.split()
    is_capitalised = all(word[0].isupper() for word in words)
    if not (0 < len(words) <= 4 and all(map(str.isalpha, words))):
        return None
    is_plain = all(is_vietnamese(word) and word not in _NO_NAME for word in map(fold, words))
    return piece.title() if is_plain or (is_capitalised and len(words) > 1 and fold(words[0]) not in _NO_NAME) else None
