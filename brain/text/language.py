"""Telling Vietnamese from English."""

import re
from functools import cache

from brain.text.phrases import without_apostrophes
from brain.text.words import WORD, typed_words
from config.folding import fold
from config.lexicons import lexicon

# Letters that French, Spanish and Portuguese lack.
_VIETNAMESE_LETTER = re.compile("[ăđĩũơư\u1ea0-\u1ef9]")


@cache
def _clues() -> dict[str, str]:
    return {word: language for language, listed in lexicon("language", "clues").items() for word in listed}


def language_of(text: str) -> str | None:
    """Gives "vi", "en", or None where the words do not tell, as in "ok" or "size M"."""
    vietnamese, english = _count(typed_words(without_apostrophes(text)))
    if vietnamese and english:  # names such as Đà Nẵng turn up in English too
        vietnamese = _count([word for word in WORD.findall(text) if word.islower()])[0]
    return "vi" if vietnamese > english else "en" if english > vietnamese else None


def _count(words: list[str]) -> tuple[int, int]:
    clues = _clues()
    told = [
        clues.get(word) if word.isascii() else "vi" if _VIETNAMESE_LETTER.search(word) else clues.get(fold(word))
        for word in words
    ]
    return told.count("vi"), told.count("en")
