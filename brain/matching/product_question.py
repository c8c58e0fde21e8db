"""Reads a message as a question about goods: what it asks, and which of its words may name a product."""

import re
from dataclasses import dataclass, field
from typing import Any

from brain.catalogue.budgets import PriceRange, take_budget, with_figures
from brain.catalogue.product_words import tokens_of, words_of
from brain.catalogue.resolver import Resolver
from brain.matching.clause import Clause
from brain.matching.clause import Segment as Segment
from brain.matching.respelling import spelled_out
from brain.text.language import language_of
from brain.text.phrases import Word

_CLAUSE_END = re.compile(r"[?!;\n+&]|(?<!\d)[.,:]|[.,:](?!\d)")
_STRETCHED = re.compile(r"(?<=[oơôaàáạ])i{2,}\b")  # "ơiii"
_EQUALS = re.compile(r"= ?\?")
_ORDINALS = {"nhat": 1, "hai": 2, "ba": 3, "tu": 4, "nam": 5, "dau": 1, "cuoi": -1}
_ORDINAL = re.compile(
    r"\b(?:cái|cai|mẫu|mau|loại|loai|con) (?:(?:thứ|thu) (\w+)|(đầu|dau|cuối|cuoi)(?: (?:tiên|tien|cùng|cung))?\b)"
)


@dataclass(slots=True)
class ProductQuestion:
    segments: list[Segment]
    budget: PriceRange | None
    has_other_sum: bool  # it names money that is not plainly a budget: an offer, or a payment
    is_english: bool
    ordinal: int | None  # "cái thứ 2"; -1 for the last
    typed: dict[Word, str] = field(default_factory=dict)  # to say a word back

    @property
    def asks(self) -> set[str]:
        return {ask for segment in self.segments for ask in segment.asks}


def read_product_question(text: str, resolver: Resolver[Any]) -> ProductQuestion:
    language, text = language_of(text), _EQUALS.sub(", tong", text)
    budget, has_other_sum, text = take_budget(
        with_figures(text), lambda typed: resolver.words.has_phrase(words_of(tokens_of(typed)))
    )
    ordinal = None
    if found := _ORDINAL.search(text):
        typed = words_of(tokens_of(found[1] or found[2]))[0].plain
        if ordinal := int(typed) if typed.isdigit() and len(typed) == 1 else _ORDINALS.get(typed):
            text = text.replace(found[0], " ")
    segments: list[Segment] = []
    place = 0
    spellings: dict[Word, str] = {}
    for clause in _CLAUSE_END.split(spelled_out(_STRETCHED.sub("i", text), resolver.words)):
        if tokens := tokens_of(clause):
            segments += Clause(clause, resolver, language == "en", not text.isascii(), place).segments()
            place += 2 * len(tokens) + 2
            spellings |= {words_of([token])[0]: token for token in tokens}
    return ProductQuestion(segments, budget, has_other_sum, language == "en", ordinal, spellings)
