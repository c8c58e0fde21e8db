"""What the words of a plan or a build may rest on. No second call judges them, so code reads more than in a reply."""

import re
from collections.abc import Iterable

from brain.grounding.clauses import FREE_SHIPPING, clauses_of
from brain.grounding.figures import Figure, read_figures
from brain.grounding.sources import Sources

_TERMS = [  # folded
    re.compile(rf"\b(?:{words})\b")
    for words in (
        FREE_SHIPPING,
        r"bao hanh|warranty",
        r"doi[ /-]*tra|doi (?:hang|size|moi)|tra (?:lai )?hang|1 doi 1|returns?|returned|exchanges?",
        r"hoan (?:lai |du )?tien|refunds?|refunded|money back",
        r"cod|(?:thanh toan|tra tien|tien mat) (?:sau )?khi (?:nhan|giao)|(?:cash|pay) on delivery",
        r"tra gop|install?ments?",
        r"hoa don (?:vat|do|gtgt)|xuat hoa don|(?:vat|tax) invoices?",
        r"tang kem|qua tang kem|free gifts?",
    )
]
_OFFERING = re.compile(r"\b(?:duoc|co|nhan|ho tro|mien|free\w*|tang|can|may|offers?|accepts?|with)\b")
_TIMES = ("duration", "hour", "clock")


class PlanSources:
    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = list(texts)
        self._stated = [figure for text in self._texts for figure in read_figures(text)]
        self._clauses = [clause for text in self._texts for clause in clauses_of(text)]

    def unsupported_claims(self, text: str, *, promises: bool = True) -> list[str]:
        """Each figure that the texts do not give and, with `promises`, each term of sale, as written."""
        figures = [one.text for one in read_figures(text) if not self._is_stated(one)]
        return list(dict.fromkeys(figures + (self._promises(text) if promises else [])))

    def _is_stated(self, figure: Figure) -> bool:
        if figure.kind in ("number", "link"):
            return Sources(instructions=self._texts).has_contact(figure)
        if figure.kind == "clock":  # on a clock's face, since "9 giờ tối" is 21:00
            return any(
                one.kind in _TIMES[1:] and (one.value // 60 - figure.value // 60) % 12 == 0 for one in self._stated
            )
        if figure.kind in _TIMES:
            return any(one.kind in _TIMES and one.value == figure.value for one in self._stated)
        if figure.is_amount and not figure.value:
            return any(re.search("mien phi|free", clause.text) for clause in self._clauses)
        return any(_is_same(figure, one) for one in self._stated)

    def _promises(self, text: str) -> list[str]:
        return [
            clause.written[found.start() : found.end()]
            for clause in clauses_of(text)
            for term in _TERMS
            if (found := term.search(clause.text)) and _OFFERING.search(clause.text) and clause.affirms(*found.span())
            if not self._grants(term)
        ]

    def _grants(self, term: re.Pattern[str]) -> bool:
        return any((found := term.search(one.text)) and not one.denies(*found.span()) for one in self._clauses)


def _is_same(figure: Figure, stated: Figure) -> bool:
    """ "50% cotton" is no source for "giảm 50%", nor is $350 for 350đ."""
    is_alike = figure.kind == stated.kind or {figure.kind, stated.kind} <= {"money", "bare", "slang"}
    is_other_use = figure.role == "off" and stated.role not in (
        "off",
        "ceiling",
        None if figure.kind == "percent" else "off",
    )
    is_other_key = figure.key and stated.key and figure.key != stated.key and "slang" not in (figure.kind, stated.kind)
    return is_alike and not (is_other_use or is_other_key) and not set(figure.values).isdisjoint(stated.values)
