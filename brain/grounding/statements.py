"""The figures in a shop's own prose, each with the words that say what it is for."""

import re
from functools import lru_cache
from typing import NamedTuple

from brain.grounding.clauses import subject_of
from brain.grounding.figures import Figure, read_figures
from brain.grounding.zones import without_places
from brain.text.words import WORD
from config.folding import fold

_CLAUSE_BREAK = re.compile(r"[;|]|\d[\d.,]*(?:k|d|tr)\b|\d[.,]\d{3}")
# They go with any amount, and so tell none from another.
_COMMON = """
da vang a nhe nha oi chi anh em ban minh shop ben cua cho co khong ko k chua la thi ma va voi hoac hay duoc dang se van
con het hang gia don mua lay dat giam sale ship phi tong tien nay do roi them tu den trong tren duoi khi neu de cung
rat hon giao chuyen moi ca cac nhung mot hien tai nhieu bao ngay nhan khoang tam ve di tinh noi thanh mien
freeship san pham mau size ap dung khach luon thoi sau toi uu dai khuyen tro len quan tp d vnd nao gi vay the sao cai
loai ghi chu viec lam is are it of for and or to the in at on with we you your our shipping delivery fee price order
orders free off only
"""
_COMMON_WORDS = frozenset(_COMMON.split())


class Statement(NamedTuple):
    figure: Figure
    topic: frozenset[str]
    is_remark: bool = False  # from staff or the instructions, which may make exceptions


def topic_of(folded: str) -> frozenset[str]:
    """The words that may say what an amount is for."""
    words = WORD.findall(without_places(folded))
    return frozenset(word for word in words if word.isalpha() and word not in _COMMON_WORDS)


@lru_cache(maxsize=4096)
def statements_in(text: str) -> list[Statement]:
    if not (figures := read_figures(text)):
        return []
    priced = sum(figure.is_amount for figure in figures)
    heading = topic_of(fold(subject_of(text)[0])) if priced <= 2 else frozenset()
    statements = []
    for figure in figures:
        lead, tail = _CLAUSE_BREAK.split(figure.lead)[-1], _CLAUSE_BREAK.split(figure.tail)[0].partition(",")[0]
        own = topic_of(f"{lead} {tail}")
        is_alone = priced == 1 or figure.kind == "percent"
        wider = topic_of(fold(text[:200])) if not own and is_alone else frozenset()
        statements.append(Statement(figure, own | heading | wider))
    return statements
