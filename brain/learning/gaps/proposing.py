"""An FAQ entry made of what customers asked and staff replied."""

import re
from collections import Counter
from dataclasses import dataclass, field

from brain.learning.gaps.generalising import GapKind, general_question, kind_of
from brain.learning.gaps.grouping import is_question
from brain.learning.redaction import Redactor
from brain.text.phrases import clauses
from brain.text.signals import courtesy_of
from brain.text.words import syllables
from config.folding import fold

_WORDINGS = 5
_ANSWERS = 3
_STALLING = re.compile(
    r"\b(?:(?:cho|doi) (?:\w+ ){0,2}(?:chut|xiu|ti|lat)|de (?:em|minh|shop) (?:kiem tra|check|xem|hoi)"
    r"|(?:one|a) (?:moment|sec)|let me check)\b"
)


@dataclass(slots=True)
class GapExchange:
    question: str
    following: list[tuple[str, str]] = field(default_factory=list)  # the sender's type and the text, in order
    earlier: list[str] = field(default_factory=list)  # the customer's
    names: list[str] = field(default_factory=list)
    details: list[str] = field(default_factory=list)

    def redactor(self) -> Redactor:
        later = (text for sender, text in self.following if sender == "contact")
        return Redactor(self.names, self.details, [*self.earlier, self.question, *later])

    def reply(self) -> tuple[str, bool]:
        """What staff wrote before the talk moved on, and whether another question was waiting too."""
        parts: list[str] = []
        is_shared = False
        for sender, text in self.following:
            if sender == "contact" and parts:
                break
            if sender == "contact":
                is_shared |= is_question(text)
            elif sender == "agent" and _says_something(text):
                parts.append(text)
            elif sender == "ai" and is_shared:
                break
        return "\n".join(parts), is_shared


@dataclass(slots=True)
class GapProposal:
    questions: list[str]  # the commonest first
    answers: list[str]  # the likeliest first
    kind: GapKind = "faq"


def propose(exchanges: list[GapExchange]) -> GapProposal:
    """Drafts an FAQ entry from a gap's exchanges, which come newest first."""
    counts: Counter[tuple[str, ...]] = Counter()
    wordings: dict[tuple[str, ...], str] = {}
    replies: dict[bool, list[str]] = {False: [], True: []}
    for exchange in exchanges:
        redactor = exchange.redactor()
        if not (spoken := tuple(syllables(question := general_question(exchange.question, redactor)))):
            continue
        counts[spoken] += 1
        wordings[spoken] = max(wordings.get(spoken, ""), question, key=_care)
        reply, is_shared = exchange.reply()
        if syllables(answer := redactor.answer(reply)):
            replies[is_shared].append(answer)
    ranked = sorted(counts, key=lambda spoken: (wordings[spoken].isascii(), -counts[spoken]))
    questions = [wordings[spoken] for spoken in ranked[:_WORDINGS]]
    if questions and kind_of(questions[0]) == "catalogue":
        return GapProposal(questions[:1], [], "catalogue")
    return GapProposal(questions, _likeliest(replies[False] or replies[True]))


def _says_something(text: str) -> bool:
    is_stalling = len(text) < 60 and _STALLING.search(fold(text)) and not re.search(r"\d", text)
    return not (is_stalling or courtesy_of(clauses(text)) == "greeting")


def _care(text: str) -> tuple[int, int]:
    return sum(letter.isalpha() and not letter.isascii() for letter in text), len(text)


def _likeliest(replies: list[str]) -> list[str]:
    """The most like the others, figures aside: of replies that differ only in a price, the newest is right."""
    said = {reply: frozenset(filter(str.isalpha, syllables(reply))) for reply in replies}

    def agreement(reply: str) -> float:
        return sum(len(said[reply] & said[other]) / (len(said[reply] | said[other]) or 1) for other in replies)

    if not replies:
        return []
    typical = said[max(said, key=agreement)]
    ranked = sorted(said, key=lambda reply: 2 * len(said[reply] & typical) < len(said[reply] | typical))
    return ranked[:_ANSWERS]
