"""One assistant's knowledge in memory, searched by its words. It knows no database and never changes."""

import math
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import chain, count
from typing import Any, TypeVar
from uuid import UUID

import numpy as np

from brain.knowledge.accents import Accents
from brain.knowledge.corpus import Corpus, Integers, Vocabulary
from brain.knowledge.hits import Hit, IndexEntry
from brain.knowledge.postings import Postings, Scores
from brain.knowledge.tally import Tally
from brain.text.terms import code, forms, is_vietnamese, term, typo_variants
from brain.text.words import expand_shorthand, is_english, lexicon, spell_out, typed_words
from brain.time_slices import time_sliced
from config.folding import fold

T = TypeVar("T")

LONGEST_QUESTION = 2000  # characters; the rest of a pasted essay is not searched
# The weight of each kind of match, where a word's is 1.
PAIR, ACCENT, FILLER, SYNONYM, TYPO = 0.6, 0.3, 0.3, 0.4, 0.7
OTHER_ACCENT = 0.7  # "bảo", where the documents have only "bao" or "báo"
_MOST_TYPOS = 4
_CORRECTIONS_KEPT = 200
_BETWEEN_CODES = re.compile(r"[\s,;:/()]+")
_KINDS = {"prose": 0, "row": 1, "product": 2, "faq": 3}
_generations = count()


@dataclass(slots=True)
class Match:
    """How well each entry matches a question's words."""

    scores: Scores  # from 0 to 1
    strength: float  # how much of the question the best entry accounts for, from 0 to 1
    named: list[int]  # the products whose SKU it gives


class Index:
    def __init__(self, entries: Iterable[IndexEntry], *, accents: bool = True, earlier: "Index | None" = None) -> None:
        """Without `accents` it is built sooner, and cannot restore them.

        It finds the same with an `earlier` index as without, but the very entries which that holds are not read again.
        """
        self.generation = next(_generations)  # higher for one that is built later
        self._lasting: dict[Any, Any] = earlier._lasting if earlier is not None else {}
        if earlier is not None and earlier._postings.is_stale:
            earlier = None
        # The same words in two documents would crowd out other results, and make every match look like a tie.
        self.entries: list[IndexEntry] = []
        self.places: dict[UUID, int] = {}  # in `entries`, by chunk id
        seen: dict[str, int] = {}
        for entry in time_sliced(entries):
            place = self.places[entry.chunk_id] = seen.setdefault(entry.stored_text, len(seen))
            if place == len(self.entries):
                self.entries.append(entry)

        held = {id(entry): place for place, entry in enumerate(earlier.entries)} if earlier else {}
        origins = [held.get(id(entry), -1) for entry in time_sliced(self.entries)]
        self._codes: list[str] = [
            earlier._codes[origin] if earlier and origin >= 0 else _distinctive_code(entry)
            for entry, origin in zip(time_sliced(self.entries), origins, strict=True)
        ]
        self._skus: dict[str, list[int]] = {}
        for place, sku in enumerate(time_sliced(self._codes)):
            if sku:
                self._skus.setdefault(sku, []).append(place)

        # Texts are numbered: first the entries, then their questions.
        self._asked = np.array([len(entry.chunk.questions) for entry in self.entries], np.int64)
        self._faqs = np.flatnonzero(self._asked)
        self._questions_before = np.cumsum(self._asked) - self._asked
        self._first_questions = self._questions_before[self._faqs]
        self._postings: Postings = self._post(np.array(origins, np.int64), earlier)
        self._accents = Accents(self._postings.corpus, self._postings.terms) if accents else _no_accents()
        self._rarities = self._postings.rarities
        self._rarest = math.log1p((len(self.entries) + 0.5) / 0.5)
        self._corrections: dict[str, list[str]] = {}  # customers keep using the same words that a shop lacks

        objects = 1200 * len(self.places) + 4 * sum(map(len, seen))
        self.nbytes = 4096 + objects + self._postings.nbytes + self._accents.nbytes  # an estimate

    def _post(self, origins: Integers, earlier: "Index | None") -> Postings:
        """`origins` has each entry's place in the earlier index, or -1."""
        unread, kept = np.flatnonzero(origins < 0), np.flatnonzero(origins >= 0)
        entries = [self.entries[place] for place in unread.tolist()]
        questions = (spell_out(question) for entry in entries for question in entry.chunk.questions)
        old = earlier._postings if earlier and len(kept) else None
        known = old.corpus.vocabulary if old else Vocabulary()
        corpus = Corpus.read(chain(map(_indexed_text, entries), questions), self._texts_of(unread), known)
        tally = Tally.of(corpus)
        if earlier and old:
            moved = np.full(old.size, -1)
            moved[earlier._texts_of(origins[kept])] = self._texts_of(kept)
            corpus, tally = old.corpus.merged(moved, corpus), old.tally.merged(moved, tally)
        groups = [_KINDS[entry.chunk.kind] for entry in self.entries] + [len(_KINDS)] * int(self._asked.sum())
        return Postings(corpus, tally, np.array(groups, np.int64), len(self.entries))

    def _texts_of(self, places: Integers) -> Integers:
        """The numbers of these entries, then those of their questions."""
        asked = self._asked[places]
        offsets = len(self.entries) + self._questions_before[places] - (np.cumsum(asked) - asked)
        return np.append(places, offsets.repeat(asked) + np.arange(asked.sum()))

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def variants(self) -> dict[str, IndexEntry]:
        """By key."""
        return {entry.key: entry for entry in self.entries if entry.key}

    def shared_instance(self, make: Callable[[], T]) -> T:
        """`make()`, made once and shared with the indexes that are built on this one."""
        if make not in self._lasting:
            self._lasting[make] = make()
        result: T = self._lasting[make]
        return result

    def knows(self, word: str) -> bool:
        return all(term(form) in self._postings.terms for form in forms(word))

    def corrected(self, word: str) -> list[str]:
        """The known terms that an unknown word is likely a typo for: one, two run together, or none."""
        word = fold(word)
        # Nearly every Vietnamese syllable is one letter from another, so a well-formed one is taken as meant.
        if not 4 <= len(word) <= 20 or not (word.isascii() and word.isalpha()) or is_vietnamese(word):
            return []
        if word not in self._corrections:
            if len(self._corrections) >= _CORRECTIONS_KEPT:
                self._corrections.clear()
            self._corrections[word] = self._correction(word)
        return self._corrections[word]

    def _correction(self, word: str) -> list[str]:
        terms = self._postings.terms
        for cut in range(2, len(word) - 1):
            halves = [word[:cut], word[cut:]]
            if all(half in terms and is_vietnamese(half) for half in halves):
                return halves
        near = terms.keys() & chain.from_iterable(map(typo_variants, {word, term(word)}))
        likeliest = sorted(
            near, key=lambda n: (n[0] != word[0], sorted(n) != sorted(word), self._rarities[terms[n]], n)
        )
        return likeliest[:1]

    def restore_accents(self, text: str) -> str:
        return self._accents.restore(text[:LONGEST_QUESTION])

    def named_products(self, text: str) -> list[int]:
        """The places in `entries` of the products whose SKU the text gives, however it is spaced or cased."""
        if not self._skus:
            return []
        parts = [code(part) for part in _BETWEEN_CODES.split(text) if part]
        found: list[int] = []
        start = 0
        while start < len(parts):
            # The longest wins: "AT 01 M" names one variant, not the whole of AT-01.
            end = next((end for end in range(start + 4, start, -1) if self._is_sku(parts[start:end])), None)
            if end:
                found += self._skus["".join(parts[start:end])]
            start = end or start + 1
        return found

    def _is_sku(self, parts: list[str]) -> bool:
        joined = "".join(parts)
        if joined not in self._skus:
            return False
        # Words run into a code by chance, as in "size M 1 cái".
        return len(parts) == 1 or (len(joined) >= 4 and not joined.isalpha() and not joined.isdigit())

    def search(self, question: str, *, context: str = "", limit: int = 5) -> list[Hit]:
        match = self.match(question, context)
        return self.best(match.scores, match.named, limit)

    def match(self, question: str, context: str = "") -> Match:
        """`context` leads for a question that names no subject. For any other it only settles near ties."""
        question = question[:LONGEST_QUESTION]
        scores, strength = self._score(question)
        named = self.named_products(question)
        if context and not named:
            context = context[-LONGEST_QUESTION:]
            around, around_strength = self._score(context)
            around[self.named_products(context)] += 1
            if is_follow_up(question):
                scores, strength = (scores + 0.5) * (around + 0.5) - 0.25 + around, max(strength, around_strength)
            else:
                scores *= 1 + 0.25 * around
            scores /= scores.max(initial=1e-9)
        return Match(scores, strength, named)

    def best(self, scores: Scores, named: list[int], limit: int) -> list[Hit]:
        """The best entries with any score. Products named by SKU come first."""
        if named:
            scores = scores.copy()
            scores[named] += 2
        places = best_places(scores, limit)
        entries = map(self.entries.__getitem__, places)
        return [
            Hit(entry.chunk_id, entry.document_id, entry.title, entry.chunk, score)
            for entry, score in zip(entries, scores[places].tolist(), strict=True)
        ]

    def _score(self, text: str) -> tuple[Scores, float]:
        query, full_marks = self._query(text)
        scores = self._postings.scores(query)
        whole = scores[: len(self.entries)]
        if len(self._faqs):
            nearest = np.maximum.reduceat(scores[len(self.entries) :], self._first_questions)
            whole[self._faqs] = 0.6 * whole[self._faqs] + 0.5 * nearest
        top = float(whole.max(initial=0))
        return (whole / top, min(top / full_marks, 1)) if top else (whole, 0)

    def _query(self, text: str) -> tuple[dict[int, float], float]:
        """Keys with their weights, and the score of an entry of usual length that has each word once."""
        known, terms = lexicon(), self._postings.terms
        typed, spelled, filler = _read(text)
        query: dict[int, float] = {}
        line: list[tuple[str, float]] = []
        typos = 0
        for word in spelled:
            weight = FILLER if word in filler else 1
            for form in forms(word):
                if (stem := term(form)) not in terms and weight == 1 and typos < _MOST_TYPOS:
                    typos += not is_vietnamese(stem)
                    if meant := self.corrected(form):
                        line += [(each, TYPO) for each in meant]
                        continue
                is_spelled_so = form.isascii() or form in self._postings.forms
                line.append((stem, weight if is_spelled_so or stem not in terms else weight * OTHER_ACCENT))
                if key := self._postings.forms.get(form):
                    query[key] = ACCENT * weight
        stems = [stem for stem, _ in line]
        for place, stem in enumerate(stems):
            for phrase, others in _synonyms().get(stem, ()):
                if stems[place : place + len(phrase)] == phrase:
                    for other in others:
                        self._add(query, other)
        # A shop may use the same shorthand, as in "BH 12 tháng".
        for word in known.unsure.keys() & typed:
            if len(word) > 1:
                self._add(query, [(term(word), 1)])
        self._add(query, line)
        rarities = (weight * (self._rarities[terms[stem]] if stem in terms else self._rarest) for stem, weight in line)
        return query, sum(rarities)

    def _add(self, query: dict[int, float], line: list[tuple[str, float]]) -> None:
        previous, previous_weight = None, 0.0
        for stem, weight in line:
            key = self._postings.terms.get(stem)
            if key is not None:
                query[key] = max(weight, query.get(key, 0))
                if previous is not None:
                    query[self._postings.tally.pair_key(previous, key)] = PAIR * (weight + previous_weight) / 2
            previous, previous_weight = key, weight


def best_places(scores: Scores, limit: int) -> list[int]:
    """Where the highest scores above 0 are, best first; of equals, the earliest."""
    lowest = np.partition(scores, -limit)[-limit] if len(scores) > limit else 0
    places = np.flatnonzero(scores >= max(lowest, 1e-9))
    found: list[int] = places[np.argsort(-scores[places], kind="stable")[:limit]].tolist()
    return found


def is_follow_up(question: str) -> bool:
    """Whether it names no subject of its own, as "còn màu đen không?" does not."""
    _, spelled, filler = _read(question)
    return all(word in filler or word.isdigit() or fold(word) in lexicon().details for word in spelled)


@lru_cache(maxsize=256)  # one search reads its question three times
def _read(text: str) -> tuple[list[str], list[str], frozenset[str]]:
    """The words as typed, the words meant, and the filler of their language."""
    typed = typed_words(text)
    return (
        typed,
        " ".join(expand_shorthand(typed)).split(),
        lexicon().english_filler if is_english(typed) else lexicon().filler,
    )


def _distinctive_code(entry: IndexEntry) -> str:
    """Empty for a code such as "12" or "AO", which would be found in questions that do not mean it."""
    sku = code(entry.chunk.product.sku or "") if entry.chunk.product else ""
    return sku if len(sku) >= (5 if sku.isalpha() else 4 if sku.isdigit() else 2) else ""


@cache
def _no_accents() -> Accents:
    return Accents(Corpus.read([], np.zeros(0, np.int64), Vocabulary()), {})


def _indexed_text(entry: IndexEntry) -> str:
    return f"{entry.title} {entry.stored_text}" if entry.chunk.kind == "prose" else entry.stored_text


@cache
def _synonyms() -> dict[str, list[tuple[list[str], list[list[tuple[str, float]]]]]]:
    """By a phrase's first term: the phrase, and the others of its meaning with their weights."""
    table: dict[str, list[tuple[list[str], list[list[tuple[str, float]]]]]] = {}
    for group in lexicon().synonyms:
        phrases = [[term(word) for word in phrase.split()] for phrase in group]
        for phrase in phrases:
            others = [[(stem, SYNONYM / len(other) ** 0.5) for stem in other] for other in phrases if other != phrase]
            table.setdefault(phrase[0], []).append((phrase, others))
    return table
