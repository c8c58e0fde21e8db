"""The arrays behind an index: which terms occur in which texts, and with what BM25 weight."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from brain.knowledge.slices import politely
from brain.knowledge.terms import term, written_forms

Integers = NDArray[np.int64]
Scores = NDArray[np.float64]
K1, B = 1.2, 0.75
_CONVERTED_AT_ONCE = 50_000


def _numbering() -> defaultdict[Any, int]:
    return defaultdict(count().__next__)


def _integers(numbers: list[int]) -> Integers:
    """In slices, since converting a list holds the interpreter."""
    starts = politely(range(0, len(numbers) + 1, _CONVERTED_AT_ONCE))
    return np.concatenate([np.fromiter(numbers[start : start + _CONVERTED_AT_ONCE], np.int64) for start in starts])


def _runs(ordered: Integers) -> Integers:
    """Where each run of equal values starts, and where the last one ends."""
    edges = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    return np.flatnonzero(edges)


class Corpus:
    """Texts as one stream of numbered forms. A form is a word with its accents; a term is what it is matched by."""

    def __init__(self, texts: Iterable[str]) -> None:
        # Words repeat, so each distinct one is analysed once and the rest is done on arrays.
        tokens, sizes = _numbering(), []
        stream: list[int] = []
        for text in politely(texts):
            split = text.encode(errors="replace").split()  # bytes split and hash faster
            stream.extend(map(tokens.__getitem__, split))
            sizes.append(len(split))
        forms, terms, widths = _numbering(), _numbering(), []
        flat: list[int] = []
        for token in politely(tokens):
            written = written_forms(token)
            flat.extend(map(forms.__getitem__, written))
            widths.append(len(written))
        self.term_of = np.array([terms[term(form)] for form in politely(forms)], np.int64)
        self.forms, self.terms, self.size = dict(forms), dict(terms), len(sizes)

        token_ids, width = _integers(stream), np.array(widths, np.int64)
        spans = width[token_ids]
        places = np.repeat(np.cumsum(width)[token_ids] - np.cumsum(spans), spans) + np.arange(spans.sum())
        self.stream: Integers = _integers(flat)[places]
        self.text_of: Integers = np.repeat(np.repeat(np.arange(self.size), sizes), spans)
        self.joined = self.text_of[1:] == self.text_of[:-1]  # whether a form and the next are in one text


class Postings:
    """Keys number the terms, then the forms that share a term with another, then pairs of terms."""

    def __init__(self, corpus: Corpus, groups: Integers, counted: int) -> None:
        """A text's length is judged within its group. Only the first `counted` texts decide what is rare."""
        self.terms, self.size = corpus.terms, corpus.size
        self._pairs_from = len(corpus.terms) + len(corpus.forms)
        shared = np.bincount(corpus.term_of)[corpus.term_of] > 1
        self.forms = {
            form: len(self.terms) + n if shared[n] else None for form, n in corpus.forms.items() if not form.isascii()
        }

        terms, told_apart = corpus.term_of[corpus.stream], shared[corpus.stream]
        shift = self.size.bit_length()
        pairs = self._pairs_from + terms[:-1] * len(self.terms) + terms[1:]
        found = np.concatenate(
            [
                terms << shift | corpus.text_of,
                ((len(self.terms) + corpus.stream) << shift | corpus.text_of)[told_apart],
                (pairs << shift | corpus.text_of[1:])[corpus.joined],
            ]
        )
        found.sort()
        runs = _runs(found)
        repeats, found = np.diff(runs).astype(np.float32), found[runs[:-1]]
        self._texts = (found & (1 << shift) - 1).astype(np.int32)
        found >>= shift
        self._starts = _runs(found)
        self._keys = np.append(found[self._starts[:-1]], np.iinfo(np.int64).max)  # the last is above any key

        holders = np.maximum(np.add.reduceat(self._texts < counted, self._starts[:-1], dtype=np.int32), 1)
        self.rarities = np.log1p((counted - holders + 0.5) / (holders + 0.5)).astype(np.float32)
        lengths = np.bincount(corpus.text_of, minlength=self.size)
        usual = np.bincount(groups, lengths) / np.maximum(np.bincount(groups), 1)
        damping = (K1 * (1 - B + B * lengths / np.maximum(usual[groups], 1))).astype(np.float32)
        self._weights = np.repeat(self.rarities, np.diff(self._starts)) * (K1 + 1) * repeats
        self._weights /= repeats + damping[self._texts]

    @property
    def nbytes(self) -> int:
        return sum(part.nbytes for part in (self._texts, self._starts, self._keys, self.rarities, self._weights))

    def pair(self, first: int, second: int) -> int:
        return self._pairs_from + first * len(self.terms) + second

    def scores(self, query: dict[int, float]) -> Scores:
        """BM25 for every text, of keys with their weights."""
        wanted = np.fromiter(query, np.int64, len(query))
        places = self._keys.searchsorted(wanted)
        present = self._keys[places] == wanted
        places = places[present]
        if not len(places):
            return np.zeros(self.size)
        starts, ends = self._starts[places], self._starts[places + 1]
        spans = list(map(slice, starts.tolist(), ends.tolist()))
        weights = np.fromiter(query.values(), np.float32, len(query))[present].repeat(ends - starts)
        weights *= np.concatenate([self._weights[span] for span in spans])
        texts = np.concatenate([self._texts[span] for span in spans])
        return np.bincount(texts, weights, self.size).astype(np.float64, copy=False)
