"""How words become the terms of an index, the same way for documents and for questions."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from string import ascii_lowercase

from Stemmer import Stemmer

from brain.text.words import WORD, lexicon, typed_words
from config.folding import fold

_LETTERS_OR_DIGITS = re.compile(r"\d+|\D+")
_SYLLABLE = re.compile(
    r"(?:ngh?|[cgknpt]h|tr|gi|qu|[bcdghklmnprstvx])?"
    r"(?:uye|uya|uyu|uoi|uou|ieu|yeu|oai|oay|oeo|uay|a[iouy]|e[ou]|i[aeu]|o[aeio]|u[aeiouy]|ye|[aeiouy])"
    r"(?:ng|nh|ch|[cmnpt])?"
)


@cache
def _stemmer() -> Stemmer:
    return Stemmer("english", 0)


@lru_cache(maxsize=2**13)
def is_vietnamese(folded: str) -> bool:
    """Whether it is spelled as a Vietnamese syllable can be."""
    return _SYLLABLE.fullmatch(folded) is not None


@lru_cache(maxsize=2**15)
def term(form: str) -> str:
    """A word without its accents or, if it is English, its ending."""
    folded = fold(form)
    return folded if folded.isdigit() or is_vietnamese(folded) else str(_stemmer().stemWord(folded))


def forms(word: str) -> list[str]:
    """Letters and digits part, so that "ip15", "IP-15" and "ip 15" are alike."""
    return [word] if word.isalpha() else _LETTERS_OR_DIGITS.findall(word)


@lru_cache(maxsize=2**15)
def written_forms(token: bytes) -> list[str]:
    """The forms in what stands between two spaces of a document."""
    if token.isdigit():  # a large catalogue is full of numbers that occur once
        return [token.decode()]
    shorthand, written = lexicon().shorthand, typed_words(token.decode())
    return [form for typed in written for word in shorthand.get(typed, typed).split() for form in forms(word)]


def code(text: str) -> str:
    """An SKU without its case and punctuation."""
    return "".join(WORD.findall(fold(text)))


def typo_variants(word: str) -> Iterator[str]:
    """Every spelling one typo away: a letter added, dropped, changed or swapped with the next."""
    for place in range(len(word) + 1):
        head, tail = word[:place], word[place:]
        yield head + tail[1:]
        yield head + tail[1:2] + tail[:1] + tail[2:]
        for letter in ascii_lowercase:
            yield head + letter + tail
            yield head + letter + tail[1:]
