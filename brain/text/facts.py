"""What customers plainly state about themselves. A missed fact costs less than a wrong one."""

import re

from config.folding import align_for_folding, fold
from config.phones import find_phones

_DIGIT = re.compile(r"\d")
_EMAIL = re.compile(r"(?<![\w.+-])[\w.+-]{1,64}@[a-z0-9-]{1,63}(?:\.[a-z0-9-]{1,63}){0,4}\.[a-z]{2,24}\b", re.I)
# The patterns below read folded text.
_NOT_THEIR_NUMBER = re.compile(
    r"\b(?:stk|tk|tai khoan|ma|don|order|account|tracking|hotline|tong dai|goi|called|cua shop)\b"
    r"(?:(?!sdt|thoai|phone|\b(?:minh|em|toi|anh|chi)\b)[^\d,.\n]){0,16}$"
)
_SELF = "(?:minh|em|e|toi|anh|chi|tui|to|mk|mik)"
_NAME = re.compile(
    rf"\b(?:{_SELF} ten(?: la)?|ten (?:cua )?{_SELF} la|my name is|my name's"
    r"|(?:^|(?<=[\n,.] )|(?<=\n))ten(?= [a-z ]{1,40}[,\n] ?(?:sdt:? ?)?0\d)"  # "Tên Lan, 0901..."
    r"|(?:ho (?:va )?ten|(?:ten )?nguoi nhan|(?:^|(?<=[\n,.] )|(?<=\n))(?:ten|name)) ?:) ?"
    r"((?:[a-z]{1,12} ){0,4}[a-z]{1,12})\b"
)
_AFTER_NAME = re.compile(
    r"(?:^| )(?:gi|j|nhe|nha|a|ah|sdt|so|dt|dia|dc|o|muon|shop|oi|cho hoi|and|from|i|khong|ko|k|la|nhung)(?: |$)"
)
_ADDRESS = re.compile(
    rf"\b(?:dia chi(?: (?:nhan hang|giao hang|nha|cua|moi|{_SELF})){{0,3}}|d/c|dchi|dc(?= ?:)|my address|address(?= ?:)"
    rf"|(?:giao|ship|gui)(?: hang)?(?: (?:cho|giup) {_SELF})? (?:ve|den|toi|qua)(?: dia chi)?"
    r"|(?:ship|deliver|send)(?: it)? to)"
    r"(?: la| is| o)? ?:? ?((?:so |ngo |hem |thon |ap |to |lo |kiet )?\d{1,5}[a-z]?(?:/\d{1,5}[a-z]?){0,3},? "
    r"(?!(?:gio|h|ngay|thang|cai|bo|doi|dia|am|pm)\b)[a-z][^\n?!]{6,160})"
)
_AFTER_ADDRESS = re.compile(
    r"[ ,.;-]{1,4}(?:(?:sdt|so dien thoai|dt|phone|nhe|nha shop|giup|thanks|cam on|please|ten)\b"
    r"|0\d{9}|(?:nha|a)\W{0,3}$)"
)
_QUESTION = re.compile(r"\?|\b(?:khong|ko|k|bao nhieu|bao lau|may ngay|how much|how long)\b")
_SIZE = re.compile(
    rf"\b(?:(?:{_SELF} (?:thuong |hay |van )?(?:mac|mang|di)|lay|chot|dat|i wear|i am|i'm|i'll take)"
    rf"(?: [a-z0-9]{{1,8}}){{0,4}}? (?:size|sz)|(?:size|sz) (?:cua )?{_SELF} la|my size is)"
    r" ?(xs|s|m|l|xl|xxl|xxxl|[2-5]xl|\d{1,2})\b(?! ?(?:hay|or|hoac)\b)"
)
_ANY_CUE = re.compile(r"ten|name|nguoi nhan|size|sz")


def stated_facts(text: str) -> dict[str, str]:
    """Any of name, phone, email, address and size."""
    text = align_for_folding(text)
    folded = fold(text)
    facts = {}
    if "@" in text and (email := _EMAIL.search(text)):
        facts["email"] = email[0].lower()
    if _DIGIT.search(text):
        for phone in find_phones(text):
            if not _NOT_THEIR_NUMBER.search(folded[max(0, phone.start - 32) : phone.start]):
                facts["phone"] = phone.number
        if address := _value(_ADDRESS, _AFTER_ADDRESS, text, folded):
            facts["address"] = address
    if _ANY_CUE.search(folded):
        if name := _value(_NAME, _AFTER_NAME, text, folded):
            facts["name"] = name.title()
        if (size := _SIZE.search(folded)) and not _QUESTION.search(folded[size.end() : size.end() + 24]):
            facts["size"] = size[1].upper()
    return facts


def _value(pattern: re.Pattern[str], ending: re.Pattern[str], text: str, folded: str) -> str | None:
    if not (found := pattern.search(folded)):
        return None
    start, end = found.span(1)
    if stop := ending.search(found[1]):
        end = start + stop.start()
    return None if _QUESTION.search(folded[start : end + 1]) else text[start:end].strip(" ,.;-")
