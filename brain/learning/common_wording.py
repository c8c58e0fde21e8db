"""Telling wording that staff use for many customers from wording that may be about one."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise
from uuid import UUID

from brain.text.words import WORD


class CommonWording:
    """The word pairs that were written to several customers. A detail that redaction missed is not among them."""

    def __init__(self, written: Iterable[tuple[UUID, str]], least_customers: int) -> None:
        told: dict[tuple[str, ...], set[UUID]] = defaultdict(set)
        for customer, sentence in written:
            for pair in _pairs(sentence):
                told[pair].add(customer)
        self._common = {pair for pair, customers in told.items() if len(customers) >= least_customers}

    def covers(self, sentence: str) -> bool:
        return self._common.issuperset(_pairs(sentence))


def _pairs(sentence: str) -> list[tuple[str, ...]]:
    """Each two neighbouring words, or a lone one."""
    words = WORD.findall(sentence.lower())
    return [*pairwise(words)] or [tuple(words)]
