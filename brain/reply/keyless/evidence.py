"""The clear-match decision. Every measure is a share or a count of words, so it means the same in any shop."""

from dataclasses import dataclass

SAME = 0.99
CLEAR = 0.8
UNCLEAR = 0.75  # the most that anything short of a clear match gets


@dataclass(slots=True)
class Evidence:
    """How a question compares with the nearest phrasing of one entry."""

    explained: float = 0  # the share of the question that the entry accounts for
    covered: float = 0  # the share of the phrasing that the question has
    matched: float = 0  # topic words in common
    stray: float = 0  # topic words of the question that the entry lacks
    missing: float = 0  # topic words of the phrasing that the question lacks
    wording: float = 0  # the share of all words in common, filler included
    agreement: float = 0  # `covered`, for the entry's second nearest phrasing
    margin: float = 0  # the lead in likeness over the next entry
    conflict: str | None = None  # negation, detail or kind
    same: bool = False  # but for politeness, synonyms and order
    verbatim: bool = False  # but for diacritics, shorthand and punctuation

    @property
    def likeness(self) -> float:
        return 1 if self.same else float(self.explained**0.6 * self.covered**0.4) * (0.8 if self.conflict else 1)

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        return self.verbatim, self.same, self.likeness, self.wording


def confidence(evidence: Evidence) -> float:
    clear = evidence.likeness >= 0.75 and evidence.margin >= 0.15 and evidence.stray < 0.6 and not evidence.conflict
    return 0.85 if clear and evidence.matched else UNCLEAR * evidence.likeness
