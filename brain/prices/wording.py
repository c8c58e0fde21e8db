"""The words before or after an amount: which products they name, and what else they say."""

import re
from dataclasses import dataclass

from brain.prices.name_words import among, name_words, option_words, stemmed
from brain.prices.names import NamedVariant, ProductMention, ProductNames
from brain.prices.sentences import CLAUSE_BREAK, phrases
from brain.text.phrases import Phrasing, Word, clauses

PLAIN = frozenset({"link", "price", "opens", "piece", "each", "all", "from", "former", "total"})
_COUNTS = {"hai": 2, "ba": 3, "two": 2, "three": 3}
_COUNT = re.compile(r"x?([1-9]\d{0,2})x?")


@dataclass(slots=True)
class PriceWording:
    words: list[Word]
    labels: list[frozenset[str]]  # of each word, from config/lexicons/prices.toml
    breaks: set[int]  # where clauses start; a colon starts none
    mentions: list[ProductMention]

    @classmethod
    def of(cls, text: str, names: ProductNames) -> "PriceWording":
        read = cls([], [], {0}, [])
        is_accented = not text.isascii()
        for clause in CLAUSE_BREAK.split(text):
            read.breaks.add(len(read.words))
            words = [word for part in clauses(clause) for word in part.words]
            labels = [frozenset[str]()] * len(words)
            for found in phrases("words").scan(Phrasing(words, is_accented)):
                labels[found.start : found.end] = [frozenset(found.labels)] * (found.end - found.start)
            read.words += words
            read.labels += labels
        read.mentions = names.mentions(read.words, [not PLAIN.isdisjoint(own) for own in read.labels])
        for mention in read.mentions:
            if mention.variants:
                read.labels[mention.start : mention.end] = [frozenset({"name"})] * (mention.end - mention.start)
        return read

    def clause_start(self, place: int) -> int:
        """Of the clause that holds the word before this place."""
        return max(start for start in self.breaks if start < max(place, 1))

    def clause_end(self, place: int) -> int:
        return min((start for start in self.breaks if start > place), default=len(self.words))

    def says(self, label: str, start: int = 0, end: int | None = None) -> bool:
        return any(label in own for own in self.labels[start:end])

    def count(self, place: int) -> int | None:
        plain = self.words[place].plain
        found = _COUNT.fullmatch(plain)
        return int(found[1]) if found else _COUNTS.get(plain)

    def unexplained(self, variants: list[NamedVariant], start: int, end: int) -> list[int]:
        """The places of words that are neither plain, nor a name, nor a count, nor those variants' own."""
        own = {
            word
            for one in variants
            for text in (one.variant.variant, one.variant.unit)
            for word in name_words(text or "")
        }
        return [
            place
            for place in range(start, end)
            if self.labels[place].isdisjoint(PLAIN | {"name"})
            and not (among(stemmed([self.words[place]])[0], own) or self.is_quantity(place, variants))
        ]

    def is_quantity(self, place: int, variants: list[NamedVariant]) -> bool:
        """Whether it is the 2 of "2 cái" or "2 áo khoác", and not that of "2 lớp" or "size 2"."""
        if self.count(place) is None or "name" in self.labels[place] or place + 1 == len(self.words):
            return self.count(place) is not None and self.words[place].plain.startswith("x")
        following, product = stemmed([self.words[place + 1]])[0], variants[0].variant
        counted = (*name_words(product.name)[:1], *name_words(product.unit or ""))
        return bool(self.labels[place + 1] & {"piece", "name"}) or among(following, counted)

    def narrowed(self, variants: list[NamedVariant], start: int, end: int) -> list[NamedVariant]:
        """Those whose options the words give most of."""
        places = (
            at for at in range(start, end) if "name" not in self.labels[at] and not self.is_quantity(at, variants)
        )
        said = stemmed([self.words[place] for place in places])
        options = [option_words(one.variant.variant or "") for one in variants]
        scores = [sum(among(word, said) for word in own) for own in options]
        best = [at for at, score in enumerate(scores) if score == max(scores)]
        # "Xanh" is not "Xanh rêu", where the catalogue has both.
        whole = [at for at in best if scores[at] == len(options[at]) > 0]
        return [variants[at] for at in whole or best]
