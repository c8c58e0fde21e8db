"""Giving a question back its accents, from how the shop's own documents spell the same words."""

from functools import cache

import numpy as np

from brain.knowledge.corpus import Corpus
from brain.text.words import expand_shorthand, is_english, lexicon, spelled_in_place, typed_words
from config.folding import fold

_MOST_COUNTED = 1023


@cache
def _chat_words() -> dict[str, str]:
    known = lexicon()
    phrases = [*sorted(known.filler), "còn", *known.unsure.values(), *known.shorthand.values()]
    return {fold(word): word for phrase in phrases for word in phrase.split() if not word.isascii()}


class Accents:
    def __init__(self, corpus: Corpus, terms: dict[str, int]) -> None:
        """`terms` are those that the corpus has."""
        term_of = corpus.vocabulary.term_of
        self._forms, self._terms = list(corpus.vocabulary.forms), terms
        self._width = width = max(len(self._forms), 1)
        by_use = np.bincount(corpus.stream, minlength=len(self._forms)).argsort()
        self._commonest = np.zeros(width, np.int64)
        self._commonest[term_of[by_use]] = by_use

        neighbours = corpus.stream[:-1] * np.int64(width) + corpus.stream[1:]
        pairs, uses = np.unique(neighbours[corpus.joined()], return_counts=True)
        keys = term_of[pairs // width] * width + term_of[pairs % width]
        ranks = keys * (_MOST_COUNTED + 1) + np.minimum(uses, _MOST_COUNTED)
        order = ranks.argsort()
        self._ranks, self._pairs = ranks[order], pairs[order]

    @property
    def nbytes(self) -> int:
        return int(self._commonest.nbytes + self._ranks.nbytes + self._pairs.nbytes)

    def restore(self, text: str) -> str:
        """The text with shorthand spelled out and, if it was typed with no accents, with them."""
        typed = typed_words(text)
        meant = expand_shorthand(typed)
        if "".join(typed).replace("đ", "d").isascii() and not is_english(typed):
            accented = iter(self._accented(" ".join(meant).split()))
            meant = [" ".join(next(accented) for _ in phrase.split()) for phrase in meant]
        return spelled_in_place(text, meant)

    def _accented(self, words: list[str]) -> list[str]:
        terms = [self._terms.get(fold(word)) for word in words]
        spelled = [
            _chat_words().get(word, word) if term is None else self._forms[self._commonest[term]]
            for word, term in zip(words, terms, strict=True)
        ]
        evidence = [0] * len(words)
        for place in range(len(words) - 1):
            uses, pair = self._commonest_pair(terms[place], terms[place + 1])
            for side, form in enumerate(pair, place):
                if uses > evidence[side]:
                    evidence[side], spelled[side] = uses, self._forms[form]
        # An English term has forms too, which differ by more than accents.
        return [new if fold(new) == word else word for word, new in zip(words, spelled, strict=True)]

    def _commonest_pair(self, first: int | None, second: int | None) -> tuple[int, tuple[int, ...]]:
        if first is None or second is None:
            return 0, ()
        lowest = (first * self._width + second) * (_MOST_COUNTED + 1)
        place = self._ranks.searchsorted(lowest + _MOST_COUNTED + 1) - 1
        if place < 0 or self._ranks[place] < lowest:
            return 0, ()
        return int(self._ranks[place]) - lowest, divmod(int(self._pairs[place]), self._width)
