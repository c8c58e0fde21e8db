"""What a reply says is in stock, against the catalogue's rows."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache

from brain.catalogue.variant import Quantity, Variant
from brain.documents.content import Chunk
from brain.grounding.clauses import POLITE, Clause
from brain.grounding.totals import naming_words
from brain.text.words import WORD
from config.folding import fold

IN_STOCK = r"con (?:san |du |nhieu )?hang(?! (?:loi|dat|order|thi|sale|khac)\b)|san hang|in stock"
_COUNTED = (
    r"con (?:lai |dung |co )?(?P<left>\d{1,4}) (?:cai|chiec|doi|bo|hop|chai|san pham|sp)\b(?! (?:thi|la|gia"
    r"|nua|kia|con)\b)"
    r"|(?P<count>\d{1,4}) (?:(?:units?|pieces?|pairs?|items?) )?(?:left|in stock)"
)
# These may mean no more than "we sell it", so only a count of 0 goes against them.
_ON_OFFER = (
    r"(?:co|con) san(?! pham)|(?:is|are|still) available|con (?:du )?(?:size|sz|mau) \w+(?!.* (?:thi|la|gia)\b)"
    rf"|con(?=(?: {POLITE})+\W*$)"
)
CLAIM = re.compile(rf"\b(?:{_COUNTED}|(?P<sure>{IN_STOCK})|{_ON_OFFER})\b")
_GONE = re.compile(
    r"\b(?:het|khong con|chua co|out of stock|sold out|unavailable|no longer|not (?:in stock|available))\b"
)


def unsupported_stock(
    clauses: list[Clause], question: str, chunks: list[Chunk], is_stated: Callable[[], bool]
) -> Iterator[str]:
    """The stock claims that the catalogue does not support.

    `is_stated` tells whether some source says in words that goods are in stock."""
    rows = [chunk.product for chunk in chunks if chunk.product]
    reply = " ".join(clause.text for clause in clauses)
    tells_of_sold_out = _GONE.search(reply)
    for clause in clauses:
        found = CLAIM.search(clause.text)
        if not found or not clause.affirms(*found.span()) or _GONE.search(clause.text):
            continue
        # Beside a word on what is sold out, the other clauses name the wrong product.
        around = [] if tells_of_sold_out or not rows else [clause.sentence, reply, fold(question)]
        states = [row.in_stock for row in _meant(rows, [clause.text, *around])]
        if number := found["left"] or found["count"]:
            is_supported = int(number) in _counts(rows) or not any(row.stock is not None for row in rows)
        elif states and all(state is False for state in states):
            is_supported = False
        else:
            is_supported = not found["sure"] or any(states) or is_stated()
        if not is_supported:
            yield clause.written[found.start() : found.end()]


def _counts(rows: list[Variant]) -> set[Quantity]:
    """Of each row, and of each product over its variants."""
    totals: dict[str, Quantity] = defaultdict(int)
    for row in rows:
        totals[row.name] += row.stock or 0
    return {*totals.values(), *(row.stock for row in rows if row.stock)}


def _meant(rows: list[Variant], texts: list[str]) -> list[Variant]:
    """The rows that the nearest text names, by product and then by variant. All of them, if none does."""
    spoken = list(map(_words, texts))
    names = [naming_words(row.name) for row in rows]
    for words in spoken:
        shared = [len(name & words) if 2 * len(name & words) >= min(len(name), 4) else 0 for name in names]
        if any(shared):
            rows = _best(rows, shared)
            break
    for words in spoken:
        shared = [len(words.intersection(WORD.findall(fold(row.variant or ""))) - {"size", "mau"}) for row in rows]
        if any(shared):
            return _best(rows, shared)
    return rows


@lru_cache(maxsize=8)
def _words(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(text.replace("'s", "")))


def _best(rows: list[Variant], scores: list[int]) -> list[Variant]:
    best = max(scores)
    return [row for row, score in zip(rows, scores, strict=True) if score == best]
