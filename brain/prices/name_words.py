"""The words of a product's name, as they are compared with a shop's own running text."""

from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

from brain.text.phrases import Word, clauses
from brain.text.terms import term

MODEL_WORDS = frozenset({"pro", "max", "plus", "mini", "ultra", "lite", "air", "se", "combo", "set"})
_GARMENTS = frozenset({"ao", "quan"})  # "sơ mi" is "áo sơ mi"
_OPTION_LABELS = frozenset({"size", "mau", "color", "colour"})


@lru_cache(maxsize=1024)  # variants share their names, and products their options
def name_words(name: str) -> tuple[Word, ...]:
    return tuple(stemmed([word for part in clauses(name) for word in part.words]))


@lru_cache(maxsize=1024)
def option_words(label: str) -> list[Word]:
    return stemmed([word for part in clauses(label) for word in part.words if word.plain not in _OPTION_LABELS])


def stemmed(words: list[Word]) -> list[Word]:
    return [word if word.marks else Word(term(word.plain), 0) for word in words]


def among(word: Word, listed: Iterable[Word]) -> bool:
    return any(word.may_be(other) for other in listed)


def says_what_it_is(name: Sequence[Word], said: Collection[Word]) -> bool:
    """Whether two or more words of a name include the one for the kind of thing."""
    head = name[0 if any(word.marks for word in name) else -1]  # first in Vietnamese, last in English
    return len(said) >= 2 and (head in said or (head.plain in _GARMENTS and name[1] in said))
