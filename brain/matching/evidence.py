"""The clear-match decision. Every measure is a share or a count of words, so it means the same in any shop."""

from dataclasses import dataclass

SAME = 0.99
PARAPHRASE = 0.81
CLEAR = 0.8
UNCLEAR = 0.75  # the most that anything short of a clear match gets


@dataclass(slots=True)
class Evidence:
    """How a question compares with the nearest phrasing of one entry."""

    explained: float = 0  # the share of the question that the entry accounts for
    covered: float = 0  # the share of the phrasing that the question has
    matched: float = 0  # topic words in common
    own: float = 0  # the same, each counted less if other entries use it or the entry's other phrasings do not
    elsewhere: float = 0  # topic words of the question that only other entries ask about
    stray: float = 0  # topic words of the question that no entry asks about
    missing: float = 0  # topic words of the phrasing that the question lacks
    wording: float = 0  # the share of all words in common, filler included
    agreement: float = 0  # `covered`, for the entry's second nearest phrasing
    margin: float = 0  # the lead in likeness over the next entry
    conflict: str | None = None  # language, negation, kind, own case or detail
    same: bool = False  # but for politeness, synonyms and order
    verbatim: bool = False  # but for diacritics, shorthand and punctuation

    @property
    def likeness(self) -> float:
        discount = 0.5 if self.conflict == "language" else 0.8 if self.conflict else 1
        return 1 if self.same else float(self.explained**0.6 * self.covered**0.4) * discount

    @property
    def rank(self) -> tuple[bool, bool, float, float]:
        return self.verbatim, self.same, self.likeness, self.wording


def strength(evidence: Evidence) -> float:
    """The balance of the evidence: above 0 for a clear match."""
    # A word of each that the other lacks: "email address" is not "delivery address".
    swapped = min(evidence.missing, evidence.stray + evidence.elsewhere, 1)
    # One word in common is too little to go on when the phrasing has another: "buy" is not "buy pillows".
    thin = min(evidence.missing, 1) if evidence.matched <= 1 else 0
    return (
        2.5 * evidence.explained
        + 2 * evidence.covered
        + 0.8 * min(evidence.matched, 2.5)
        + 0.8 * min(evidence.own, 1.5)
        + 1.5 * min(evidence.margin, 0.5)
        + 0.5 * evidence.agreement
        - 0.8 * evidence.elsewhere
        - 0.5 * evidence.stray
        - 0.8 * swapped
        - 0.8 * thin
        - 5.5
    )


def confidence(evidence: Evidence) -> float:
    """For the best entry, when it is not the same question."""
    explained = evidence.explained >= (0.5 if evidence.matched >= 1.7 else 0.6)
    possible = explained and evidence.matched > 0 and evidence.margin >= 0.1 and not evidence.conflict
    if possible and (balance := strength(evidence)) >= 0:
        return CLEAR + 0.08 * min(balance, 2)
    return UNCLEAR * evidence.likeness
