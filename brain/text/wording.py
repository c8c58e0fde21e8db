"""A question as someone wrote it: its terms, its subjects, and what it says beside them."""

import re
from collections.abc import Iterable, Set
from functools import cached_property
from itertools import groupby

from brain.text.phrases import Phrasing, Word
from brain.text.questions import Question, Term, is_question, question_of, read_question
from brain.text.subjects import Place, Subjects, is_usual, sides_of, subjects_of

# "Mã không dùng được" tells of a failure; "không vừa đổi được không" asks.
_FAILING = re.compile(
    r"\b(?:khong|chua) (?:\w+ ){0,2}duoc\b(?! (?:\w+ ){0,2}khong)|\b(?:cant|cannot|didnt|isnt|hasnt|wont)\b"
)
_DENIALS = frozenset({"khong", "chua", "chang", "dont", "not", "no"})
_OPENS_THE_QUESTION = frozenset({"thi", "co", "shop"})
_LONGEST_QUESTION = 50  # words; more is a story, for a person to read
_LONGEST_THEME = 2  # words; "dép" in "dép có bảo hành không" is what is asked about, and no circumstance


class Wording:
    """What only some comparisons need is read when it is first asked for."""

    def __init__(self, text: str, language: str | None = None) -> None:
        self.text = text
        self.question = read_question(text, language)
        self._details: dict[frozenset[str], list[Term]] = {}
        self._beside: dict[tuple[frozenset[str], frozenset[str]], tuple[Question, Question]] = {}

    @cached_property
    def subjects(self) -> Subjects:
        return subjects_of(self.question)

    @cached_property
    def sides(self) -> frozenset[str]:
        return sides_of(self.question)

    @cached_property
    def is_general(self) -> bool:
        """Whether it asks how things are, and does not tell of what happened to the writer."""
        question, marks = self.question, self.subjects.marks
        if len(question.spelling) > _LONGEST_QUESTION:
            return False
        plain = " , ".join(" ".join(word.plain for word in part.words) for part in question.parts)
        if marks & {"own-case", "stock"} or _FAILING.search(plain) or "ask_reason" in question.labels:
            return False
        if "done" in question.labels and "supposing" not in marks:
            return False
        return "?" in self.text or "request" in marks or any(map(is_question, question.parts))

    def keeps_to(self, known: Set[str], subjects: Set[str]) -> bool:
        """Whether it names only the `known` subjects, or others in words usual for `subjects`, as "trả tiền" in COD."""
        others = self._naming(self.subjects.places) - self._naming(known)
        return all(self._is_usual(place, subjects) for place in others)

    def naming_terms(self) -> list[Term]:
        """Gives the terms that name its subjects."""
        return self._reading(sorted(self._naming(self.subjects.places)), frozenset()).topic

    def following(self, subjects: Set[str]) -> list[Term]:
        """Gives the terms just after the words that name those subjects."""
        last = sorted(self._naming(subjects))[-1:]
        return self.topic_of(word for clause, at in last for word in self.question.parts[clause].words[at + 1 : at + 4])

    def denies(self, subjects: Set[str]) -> bool:
        """As "không muốn đổi size" does, and "không vừa đổi size được không" does not."""
        for clause, start in sorted(self._naming(subjects))[:1]:
            before = [word.plain for word in self.question.parts[clause].words[:start]]
            return not _DENIALS.isdisjoint(before[-2:] if before[-1:] in (["muon"], ["can"]) else before[-1:])
        return False

    def topic_of(self, words: Iterable[Word]) -> list[Term]:
        """Reads some of its words by themselves."""
        part = Phrasing(list(words), self.question.parts[0].accented)
        return question_of([part], None, english=self.question.is_english).topic

    def details(self, subjects: frozenset[str]) -> list[Term]:
        """Gives its terms beside its subjects: "máy cũ" in "Máy cũ bảo hành bao lâu?"."""
        if subjects not in self._details:
            named, parts = self._naming(self.subjects.places), self.question.parts
            places = ((clause, at) for clause, part in enumerate(parts) for at in range(len(part.words)))
            rest = self._reading((place for place in places if place not in named), subjects)
            self._details[subjects] = [term for term in rest.topic if term.label != "price"]
        return self._details[subjects]

    def beside(self, known: frozenset[str], subjects: frozenset[str]) -> tuple[Question, Question]:
        """Gives what the question says beside the `known` subjects, and the circumstances told around it."""
        if (known, subjects) not in self._beside:
            named = self._naming(known)
            said: list[Place] = []
            around: list[Place] = []
            for clause, part in enumerate(self.question.parts):
                start = self._start_of_question(part, [at for number, at in named if number == clause])
                for at in range(len(part.words)):
                    if (clause, at) not in named:
                        (said if at >= start else around).append((clause, at))
            self._beside[known, subjects] = self._reading(said, subjects), self._reading(around, subjects)
        return self._beside[known, subjects]

    def _start_of_question(self, part: Phrasing, named: list[int]) -> int:
        if not named:
            return 0 if len(self.question.parts) == 1 or is_question(part) else len(part.words)
        openers = [at for at in range(min(named) + 1) if part.words[at].plain in _OPENS_THE_QUESTION]
        return openers[-1] if openers and openers[-1] > _LONGEST_THEME else 0

    def _naming(self, subjects: Iterable[str]) -> set[Place]:
        return {place for subject in subjects for place in self.subjects.places[subject]}

    def _is_usual(self, place: Place, subjects: Set[str]) -> bool:
        return any(is_usual(self.question.parts[place[0]].words[place[1]], subject) for subject in subjects)

    def _reading(self, places: Iterable[Place], subjects: Set[str]) -> Question:
        """Reads the words at those places, but for asides and those that are usual for the subjects."""
        question = self.question
        kept = [place for place in places if place not in self.subjects.asides and not self._is_usual(place, subjects)]
        parts = [
            question.parts[clause]._replace(words=[question.parts[clause].words[at] for _, (_, at) in run])
            for (clause, _), run in groupby(enumerate(kept), key=lambda one: (one[1][0], one[1][1] - one[0]))
        ]
        return question_of(parts, question.language, english=question.is_english)
