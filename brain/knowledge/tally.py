"""Which keys occur in which texts, and how often."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from brain.knowledge.corpus import Corpus, Integers

_ABOVE_ALL = np.iinfo(np.int64).max
_MOST_REPEATS = 255  # BM25 has long since stopped counting


def _runs(ordered: Integers) -> Integers:
    """Where each run of equal values starts, and where the last one ends."""
    edges = np.ones(len(ordered) + 1, bool)
    np.not_equal(ordered[1:], ordered[:-1], out=edges[1:-1])
    return np.flatnonzero(edges)


@dataclass(frozen=True, slots=True)
class Tally:
    """Keys lie in rows of `width`: one of terms, one of accented forms, then one for each term's pairs."""

    width: int
    keys: Integers  # those that occur, in order, and a last one above any key
    starts: Integers  # of each key's stretch of `texts` and `repeats`
    texts: NDArray[np.int32]
    repeats: NDArray[np.uint8]

    @classmethod
    def of(cls, corpus: Corpus) -> "Tally":
        words, forms, text_of = corpus.vocabulary, corpus.stream, corpus.texts.repeat(corpus.lengths)
        width, shift = max(len(words.forms), 1), int(corpus.texts.max(initial=0)).bit_length()
        terms, accented = words.term_of[forms], words.is_accented[forms]
        found = np.concatenate(
            [
                terms << shift | text_of,
                (width + forms[accented].astype(np.int64)) << shift | text_of[accented],
                (((2 + terms[:-1]) * width + terms[1:]) << shift | text_of[1:])[corpus.joined()],
            ]
        )
        found.sort()
        runs = _runs(found)
        repeats, found = np.minimum(np.diff(runs), _MOST_REPEATS).astype(np.uint8), found[runs[:-1]]
        texts = (found & (1 << shift) - 1).astype(np.int32)
        found >>= shift
        starts = _runs(found)
        return cls(width, np.append(found[starts[:-1]], _ABOVE_ALL), starts, texts, repeats)

    def form_key(self, form: int) -> int:
        return self.width + form

    def pair_key(self, first: int, second: int) -> int:
        return (2 + first) * self.width + second

    def merged(self, moved: Integers, added: "Tally") -> "Tally":
        """As `Corpus.merged`. Nothing is sorted again."""
        texts = moved.astype(np.int32)[self.texts]
        stays = texts >= 0
        starts = self.starts - np.flatnonzero(~stays).searchsorted(self.starts)
        keys = self.keys.copy()
        keys[:-1] += keys[:-1] // self.width * (added.width - self.width)

        places, added_counts = keys.searchsorted(added.keys[:-1]), np.diff(added.starts)
        before = starts[places].repeat(added_counts)
        texts = np.insert(texts[stays], before, added.texts)
        repeats = np.insert(self.repeats[stays], before, added.repeats)

        is_new, counts = keys[places] != added.keys[:-1], np.diff(starts)
        counts[places[~is_new]] += added_counts[~is_new]
        counts = np.insert(counts, places[is_new], added_counts[is_new])
        keys = np.insert(keys, places[is_new], added.keys[:-1][is_new])
        occurs = counts > 0
        return Tally(added.width, keys[np.append(occurs, True)], np.append(0, counts[occurs].cumsum()), texts, repeats)

    @property
    def nbytes(self) -> int:
        return self.keys.nbytes + self.starts.nbytes + self.texts.nbytes + self.repeats.nbytes
