"""Taking a customer's details, and facts that may go stale, out of a reply that others' prompts will show."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise

from brain.words import WORD, fold

_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n+")
_FIGURE_OR_LINK = re.compile(r"\d|@|://|\w\.[^\W\d]{2}")
_TITLES = frozenset({"anh", "chi", "em", "co", "chu", "bac", "ban", "ong", "ba", "be", "mr", "mrs", "ms", "dear", "hi"})
_NO_NAMES = _TITLES | {"shop", "i", "minh", "khach", "da"}
_PLACES = re.compile(r"\b(?:địa chỉ|dia chi|đường|phường|quận|huyện|ngõ|hẻm|chung cư|street|address)\b", re.I)
_LONGEST_SENTENCE = 200


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(unicodedata.normalize("NFC", text)) if (sentence := part.strip())]


class Scrubber:
    """For one customer. A name becomes a blank; a sentence with anything else that is particular is dropped whole."""

    def __init__(self, names: Iterable[str], details: Iterable[str], blank: str) -> None:
        self._names = {word for name in names for word in WORD.findall(fold(name))}
        self._pairs = {pair for detail in details for pair in pairwise(WORD.findall(fold(detail)))}
        self._blank = blank

    def clean(self, sentence: str) -> str | None:
        if len(sentence) > _LONGEST_SENTENCE or _FIGURE_OR_LINK.search(sentence) or _PLACES.search(sentence):
            return None
        words = list(WORD.finditer(sentence))
        folded = [fold(word[0]) for word in words]
        if not words or not self._pairs.isdisjoint(pairwise(folded)):
            return None
        pieces, copied, in_name = [], 0, False
        for place, (word, plain) in enumerate(zip(words, folded, strict=True)):
            is_capital = place > 0 and word[0][0].isupper() and plain not in ("i", "shop")
            is_known = plain in self._names and plain not in _NO_NAMES
            is_called = folded[place + 1 : place + 2] == ["oi"] and plain not in _NO_NAMES
            is_titled = place > 0 and folded[place - 1] in _TITLES
            if is_called or ((is_capital or plain in self._names) and (is_titled or in_name)):
                pieces.append("" if in_name else sentence[copied : word.start()] + self._blank)
                copied, in_name = word.end(), True
            elif is_capital or is_known:
                return None
            else:
                in_name = False
        return "".join(pieces) + sentence[copied:]
