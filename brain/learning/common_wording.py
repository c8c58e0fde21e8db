"""Taking a customer's details, and facts that may go stale, out of a reply that others' prompts will show."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from uuid import UUID

from brain.learning.names import Names
from brain.text.words import WORD
from config.folding import fold

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n+")
_FIGURE_OR_LINK = re.compile(r"\d|@|://|\w\.[^\W\d]{2}")
_PLACES = re.compile(r"\b(?:địa chỉ|dia chi|đường|phường|quận|huyện|ngõ|hẻm|chung cư|street|address)\b", re.I)
_LONGEST_SENTENCE = 200


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(unicodedata.normalize("NFC", text)) if (sentence := part.strip())]


class Scrubber:
    """For one customer. A name becomes a blank; a sentence with anything else that is particular is dropped whole."""

    def __init__(self, names: Iterable[str], details: Iterable[str], blank: str) -> None:
        self._names = Names(names)
        self._pairs = {pair for detail in details for pair in pairwise(WORD.findall(fold(detail)))}
        self._blank = blank

    def clean(self, sentence: str) -> str | None:
        if len(sentence) > _LONGEST_SENTENCE or _FIGURE_OR_LINK.search(sentence) or _PLACES.search(sentence):
            return None
        if not self._pairs.isdisjoint(pairwise(WORD.findall(fold(sentence)))):
            return None
        nameless = self._names.replaced(sentence, "\0")
        words = WORD.findall(nameless)
        has_capital = any(word[0].isupper() and fold(word) not in ("i", "shop") for word in words[1:])
        if not words or has_capital or not self._names.words.isdisjoint(map(fold, words)):
            return None
        return nameless.replace("\0", self._blank)


class CommonWording:
    """Rules miss details, but a detail of one customer's is not written to several."""

    def __init__(self, written: Iterable[tuple[UUID, str]], least_customers: int) -> None:
        told: dict[tuple[str, ...], set[UUID]] = defaultdict(set)
        for customer, sentence in written:
            for pair in _pairs(sentence):
                told[pair].add(customer)
        self._common = {pair for pair, customers in told.items() if len(customers) >= least_customers}

    def covers(self, sentence: str) -> bool:
        return self._common.issuperset(_pairs(sentence))


def _pairs(sentence: str) -> list[tuple[str, ...]]:
    """Each two neighbouring words, or a lone one."""
    words = WORD.findall(sentence.lower())
    return [*pairwise(words)] or [tuple(words)]
