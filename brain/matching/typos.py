"""Typos that are safe to correct before an answer is sent."""

import re

from brain.knowledge.index import Index
from brain.text.questions import read_question

_LONG_WORD = re.compile(r"\b[a-zA-Z]{6,20}\b")
_MOST_TYPOS = 2


def correct_typos(text: str, index: Index) -> str:
    """Mends a dropped, added or transposed letter, and a lost space. A changed letter is too often another word."""
    unknown = [word for word in dict.fromkeys(_LONG_WORD.findall(text)) if not index.knows(word.lower())]
    if len(unknown) > _MOST_TYPOS:
        return text
    mended = {}
    for word in unknown:
        if any(term.label is None for term in read_question(word, "en").topic):
            meant = " ".join(index.corrected(word))
            if meant and (set(meant) <= {*word.lower(), " "} or len(meant) > len(word)):
                mended[word] = meant
    return _LONG_WORD.sub(lambda found: mended.get(found[0], found[0]), text)
