"""Texts as one stream of numbered forms. A form is a word with its accents; a term is what it is matched by."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import count, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.text.terms import term, written_forms
from brain.time_slices import time_sliced

Integers = NDArray[np.int64]
_CONVERTED_AT_ONCE = 50_000


def _numbering(known: Mapping[Any, int]) -> defaultdict[Any, int]:
    return defaultdict(count(len(known)).__next__, known)


def _integers(numbers: list[int]) -> Integers:
    """In slices, since converting a list holds the interpreter."""
    starts = time_sliced(range(0, len(numbers) + 1, _CONVERTED_AT_ONCE))
    return np.concatenate([np.fromiter(numbers[start : start + _CONVERTED_AT_ONCE], np.int64) for start in starts])


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """Numbers each word. No number is given twice, so it also has the words of texts that are gone."""

    forms: dict[str, int] = field(default_factory=dict)
    terms: dict[str, int] = field(default_factory=dict)
    term_of: Integers = field(default_factory=lambda: np.zeros(0, np.int64))  # by form
    is_accented: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))  # by form

    def grown_to(self, forms: dict[str, int]) -> "Vocabulary":
        terms, new = _numbering(self.terms), list(islice(forms, len(self.forms), None))
        term_of = np.append(self.term_of, _integers([terms[term(form)] for form in time_sliced(new)]))
        is_accented = np.append(self.is_accented, np.array([not form.isascii() for form in new], bool))
        return Vocabulary(forms, dict(terms), term_of, is_accented)


@dataclass(frozen=True, slots=True)
class Corpus:
    vocabulary: Vocabulary
    stream: NDArray[np.int32]
    texts: Integers  # their numbers, in the stream's order
    lengths: Integers  # in that order too

    @classmethod
    def read(cls, texts: Iterable[str], numbers: Integers, known: Vocabulary) -> "Corpus":
        # Words repeat, so each distinct one is analysed once and the rest is done on arrays.
        tokens, ends = _numbering({}), [0]
        stream: list[int] = []
        for text in time_sliced(texts):
            stream.extend(map(tokens.__getitem__, text.encode(errors="replace").split()))  # bytes split and hash faster
            ends.append(len(stream))
        forms, widths = _numbering(known.forms), []
        flat: list[int] = []
        for token in time_sliced(tokens):
            written = written_forms(token)
            flat.extend(map(forms.__getitem__, written))
            widths.append(len(written))

        token_ids, width = _integers(stream), _integers(widths)
        spans = width[token_ids]
        reached = np.append(0, np.cumsum(spans))
        places = np.repeat(np.cumsum(width)[token_ids] - reached[1:], spans) + np.arange(reached[-1])
        lengths = np.diff(reached[_integers(ends)])
        return cls(known.grown_to(dict(forms)), _integers(flat).astype(np.int32)[places], numbers, lengths)

    def merged(self, moved: Integers, added: "Corpus") -> "Corpus":
        """`moved` has each text's new number, or -1 if it goes. `added` was read with this vocabulary."""
        texts = moved[self.texts]
        stays = texts >= 0
        return replace(
            added,
            stream=np.append(self.stream[stays.repeat(self.lengths)], added.stream),
            texts=np.append(texts[stays], added.texts),
            lengths=np.append(self.lengths[stays], added.lengths),
        )

    def joined(self) -> NDArray[np.bool_]:
        """Whether a form and the next are in one text."""
        starts_text = np.zeros(len(self.stream) + 1, bool)
        starts_text[np.cumsum(self.lengths)] = True
        return ~starts_text[1:-1]

    @property
    def nbytes(self) -> int:
        return self.stream.nbytes + self.texts.nbytes + self.lengths.nbytes + 250 * len(self.vocabulary.forms)
