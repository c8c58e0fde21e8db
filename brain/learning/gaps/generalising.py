"""Making one customer's question fit for all, and telling which cannot be."""

import re
from typing import Literal

from brain.learning.gaps.grouping import is_question
from brain.learning.redaction import Redactor, clauses_of
from brain.text.phrases import clauses
from brain.text.questions import read_question
from brain.text.signals import courtesy_of
from brain.text.words import spell_out, syllables
from config.folding import align_for_folding, fold

GapKind = Literal["faq", "catalogue"]

# These patterns read folded text.
_SHOP = r"(?:shop|sop|ad|admin|ban|em|e|chi|anh|moi nguoi)"
_SELF = r"(?:minh|mk|em|e|toi|anh|chi|a|c)"
_OPENING = re.compile(
    rf"(?:(?:(?:xin )?chao {_SHOP}(?! be)|xin chao|(?:alo|hello|hi|hey)(?: (?:there|shop|ad))?(?!-)|{_SHOP} oi"
    rf"|(?:cho(?: {_SELF})?|{_SELF} muon) hoi(?: (?:chut|xiu|ti))?(?: la)?|(?:can|may) i ask|excuse me)\b[ ,.!:]*)+"
)
_CLOSING = re.compile(
    rf"[ ,](?:(?:{_SELF} )?(?:cam on|camon|tks|thanks?(?: you)?)(?: (?:{_SHOP}|nhieu|nhe|nha|a))*"
    rf"|(?:sdt|so dien thoai|email|zalo)(?: cua)?(?: {_SELF})?(?: la)?:?(?: nhe| nha)?)[ ,.!]*$"
)
_ABOUT_THEIR_BODY = re.compile(
    rf"\b(?:{_SELF}|i am|i m|im) (?:(?:cao|nang) )?\d+ ?(?:m ?\d|cm|kg|ky|can)|\b1m\d{{1,2}}\b.{{0,12}}\d\d ?(?:kg|ky)"
)
_NOT_A_THING = "(?<!hom )(?<!tuan )(?<!thang )(?<!nam )(?<!shop )(?<!ben )(?<!tet )(?<!dip )(?<!gio )(?<!hien )"
_POINTING = re.compile(
    rf"{_NOT_A_THING}(?<!sang )(?<!trua )(?<!chieu )(?<!toi )(?<!nhat )(?<!dot )(?<!^)\b(?:nay|kia)\b"
    r"|\b(?:cai|chiec|loai|con) (?:do|ay|tren|duoi|thu \w+)\b|\b(?:trong|tren|nhu) (?:hinh|anh|video|clip|live|bai)\b"
    r"|^(?:the|vay) con\b|^con\b.*\bthi sao\b|\b(?:luc nay|vua roi|vua gui)\b"
)
_POINTING_WITH_ACCENTS = re.compile(r"(?<!sau )(?<!trước )(?<!ở )(?<!do )(?<!gì )(?<!không )\b(?:đó|ấy)\b")
_POINTING_IN_ENGLISH = re.compile(
    r"\b(?:this(?! (?:week|weekend|month|year|shop|store|\w+day))|these|those|that one|the other one)\b"
    r"|\b(?:is|does|will) (?:it|that)\b(?! (?:possible|ok|okay|take|cost to))"
    r"|\b(?:is|for) (?:it|that)$|^(?:what|how) about\b"
)
_PRICE = re.compile(
    r"\b(?:gia (?:bao|sao|nhieu|the|ca|nhu|ban|tien)|(?:xin|bao|hoi|bang) gia|(?:nhieu|bao) tien)\b"
    r"|\b(?:how much|prices?|cost)\b"
    r"|^gia\b(?! (?:dinh|han|cong|vi|su))|\bnhieu(?: (?:vay|the|a|shop|ban|em|1 \w+|mot \w+))*$"
)
_STOCK = re.compile(
    r"\b(?:(?:con|het|ve|san) hang|co san|in stock|of stock|sold out|restock\w*|left)\b|\b(?:nao|gio) co (?:hang|lai)\b"
    # Without its diacritics "còn" is also a child, and it can mean "still" or "else".
    r"|(?<!cho )(?<!tre )(?<!cua )\bcon\b(?! (?:nhan|mo|lam|tuyen|ap dung|hoat dong|minh|em|toi|nit|gai|trai))"
    r"(?: (?!nao|gi\b|duoc|khac)\w+){0,6} khong\b"
    r"|\bco (?:size|mau) \w+ khong\b"
)
_NOT_OF_A_PRODUCT = re.compile(
    r"\b(?:phi|cuoc|fees?|charge|goi qua|wrap\w*|nang|dai|cao|rong|dung tich|kich thuoc|cong suat|luong|diem)\b"
)
_SIZE_OR_LETTER = re.compile(r"x*[a-z]")
_POLICIES = frozenset(
    {"ship", "cod", "deposit", "instalment", "exchange", "give_back", "refund", "warranty", "wholesale", "parking"}
    | {"discount", "voucher", "member", "phone", "account_number", "invoice", "express", "expiry", "hiring", "free"}
    | {"ask_hour", "limit.least", "limit.most"}
)


def general_question(text: str, redactor: Redactor) -> str:
    """The question without greetings, thanks and the customer's details. Empty if only its chat explains it."""
    parts = clauses_of(redactor.question(text, lambda clause: is_question(_without_closing(clause))))
    question = align_for_folding(" ".join(part for part in parts if not courtesy_of(clauses(part))))
    if opening := _OPENING.match(fold(question)):
        rest = question[opening.end() :]
        question = rest[:1].upper() + rest[1:] if question[0].isupper() else rest
    question = _without_closing(question).strip(" ,;")
    return "" if _depends_on_chat(question) else question


def kind_of(question: str) -> GapKind:
    """A product's price or stock belongs in the catalogue, where it stays current."""
    plain = " ".join(syllables(question))
    if _NOT_OF_A_PRODUCT.search(plain) or not _POLICIES.isdisjoint(read_question(question).labels):
        return "faq"
    return "catalogue" if _PRICE.search(plain) or _STOCK.search(plain) else "faq"


def _without_closing(text: str) -> str:
    while closing := _CLOSING.search(fold(text)):
        text = text[: closing.start()]
    return text


def _depends_on_chat(text: str) -> bool:
    question, spelled = read_question(text), spell_out(text)
    plain = fold(spelled)
    if question.language == "en":
        points = _POINTING_IN_ENGLISH.search(plain)
    else:
        points = _POINTING.search(plain) or _POINTING_WITH_ACCENTS.search(spelled)
    if points or _ABOUT_THEIR_BODY.search(plain):
        return True
    # "Còn size M không?" names no product.
    of_any_product = ("price", "stock", "size", "colour", "number")
    named = [term for term in question.topic if not (term.label or "").startswith(of_any_product)]
    return (
        all(_SIZE_OR_LETTER.fullmatch(term.name.partition(":")[0]) for term in named) and kind_of(text) == "catalogue"
    )
