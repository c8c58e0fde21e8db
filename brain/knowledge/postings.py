"""The arrays behind an index: the BM25 weight of each key in each text."""

from itertools import compress

import numpy as np
from numpy.typing import NDArray

from brain.knowledge.corpus import Corpus, Integers
from brain.knowledge.tally import Tally

Scores = NDArray[np.float64]
K1, B = 1.2, 0.75


class Postings:
    def __init__(self, corpus: Corpus, tally: Tally, groups: Integers, counted: int) -> None:
        """A text's length is judged within its group. Only the first `counted` texts decide what is rare."""
        self.corpus, self.tally, self.size = corpus, tally, len(groups)
        words = corpus.vocabulary
        in_use = np.zeros(len(words.forms), bool)
        in_use[corpus.stream] = True
        spellings = np.bincount(words.term_of[in_use], minlength=len(words.terms))
        self.is_stale = 2 * int(in_use.sum()) < len(in_use)  # most of its vocabulary is of texts that are gone
        self.terms = words.terms if spellings.all() else dict(compress(words.terms.items(), spellings.tolist()))
        # A form has a key only where it tells itself from another of its term.
        self.forms = {
            form: tally.form_key(number) if spellings[words.term_of[number]] > 1 else None
            for form, number in compress(words.forms.items(), (in_use & words.is_accented).tolist())
        }

        counts = np.diff(tally.starts)
        uncounted = np.diff(np.flatnonzero(tally.texts >= counted).searchsorted(tally.starts))
        holders = np.maximum(counts - uncounted, 1)
        rarities = np.log1p((counted - holders + 0.5) / (holders + 0.5)).astype(np.float32)
        by_term = np.zeros(len(words.terms))
        by_term[spellings > 0] = rarities[: len(self.terms)]
        self.rarities: list[float] = by_term.tolist()

        lengths = np.bincount(corpus.texts, corpus.lengths, self.size)
        usual = np.bincount(groups, lengths) / np.maximum(np.bincount(groups), 1)
        damping = (K1 * (1 - B + B * lengths / np.maximum(usual[groups], 1))).astype(np.float32)[tally.texts]
        damping += tally.repeats
        self._weights = (rarities * (K1 + 1)).repeat(counts)
        self._weights *= tally.repeats
        self._weights /= damping

    @property
    def nbytes(self) -> int:
        return int(self.corpus.nbytes + self.tally.nbytes + self._weights.nbytes)

    def scores(self, query: dict[int, float]) -> Scores:
        """BM25 for every text, of keys with their weights."""
        tally, wanted = self.tally, np.fromiter(query, np.int64, len(query))
        places = tally.keys.searchsorted(wanted)
        present = tally.keys[places] == wanted
        places = places[present]
        if not len(places):
            return np.zeros(self.size)
        starts, ends = tally.starts[places], tally.starts[places + 1]
        spans = list(map(slice, starts.tolist(), ends.tolist()))
        weights = np.fromiter(query.values(), np.float32, len(query))[present].repeat(ends - starts)
        weights *= np.concatenate([self._weights[span] for span in spans])
        texts = np.concatenate([tally.texts[span] for span in spans])
        return np.bincount(texts, weights, self.size).astype(np.float64, copy=False)
