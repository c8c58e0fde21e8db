"""A question reduced to what it asks: weighted terms, with synonyms merged and politeness left out."""

import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import pairwise

from brain.text.language import language_of
from brain.text.money import find_amounts
from brain.text.phrases import PhraseMatch, Phrases, Phrasing, Word, clauses
from brain.text.terms import term as stem
from config.lexicons import lexicon

_FULL = 1.0
_TERMS_SHARED = 8192  # so that a large FAQ holds each common term once
_SYLLABLE = 0.8  # of a Vietnamese word that no list knows, and that may have two
_ASKING = 0.5
_WEAK = 0.22
_WEIGHTS = {"filler": 0.0, "weak": _WEAK, "not": _WEAK, "done": _WEAK}
_PARTICLES = frozenset({"khong", "chua", "roi", "sao", "con"})
_QUESTION_WORDS = frozenset({"khong", "hong", "chua", "gi", "nao", "sao", "chu", "ha", "nhi", "hay"})
_QUESTION_OPENERS = frozenset({"do", "does", "can", "could", "is", "are", "what", "which", "will"})

_TOWARDS = frozenset({"di", "sang", "qua", "o"})
_NAMES = frozenset({"place.province", "place.island", "place.country"})
# What is said of all provinces holds for one.
_WITHIN = {
    "place.hanoi": {"place.nationwide"},
    "place.saigon": {"place.nationwide"},
    "place.provinces": {"place.nationwide"},
    "place.province": {"place.provinces", "place.nationwide"},
    "place.country": {"place.abroad"},
}
_FIGURES = {
    "ask_time": r"\d ?(?:working |business )?-?(?:ngày|giờ|tuần|tháng|năm|phút|tiếng|day|hour|week|month|year|minute)",
    "ask_hour": r"\d(?:h\d{0,2}\b|:\d\d| ?[ap]m\b)",
    "price": r"miễn phí|không (?:phụ|mất|tính|thu) phí|\bfree\b",
}


@dataclass(frozen=True, slots=True)
class Term:
    """Two terms mean the same when one seeks a key that the other offers."""

    name: str
    weight: float
    seeks: frozenset[str]
    offers: frozenset[str]
    label: str | None = None  # its list in the lexicon, where that is certain
    guessed: bool = False

    def means(self, other: "Term") -> bool:
        return not self.seeks.isdisjoint(other.offers)

    @property
    def is_topic(self) -> bool:
        return self.weight > _ASKING

    @property
    def group(self) -> str | None:
        """Terms of one group exclude each other: two colours, two places, two numbers."""
        if self.label and "." in self.label:
            return self.label.partition(".")[0]
        return "number" if self.label == "number" else None


@dataclass(frozen=True, slots=True)
class Question:
    terms: tuple[Term, ...]
    offers: frozenset[str]
    labels: frozenset[str]
    denied: frozenset[str]  # the keys of what it negates
    language: str | None
    spelling: tuple[Word, ...]
    parts: tuple[Phrasing, ...] = field(compare=False)
    is_english: bool  # as it was read, also where its words do not tell

    def holds(self, phrase: "Question") -> bool:
        """Whether it has those very words in a row, with or without their diacritics."""
        length = len(phrase.spelling)
        starts = range(len(self.spelling) - length + 1) if length else ()
        return any(all(map(Word.may_be, self.spelling[start : start + length], phrase.spelling)) for start in starts)

    @property
    def asks(self) -> frozenset[str]:
        return frozenset(label for label in self.labels if label.startswith("ask_"))

    @property
    def topic(self) -> list[Term]:
        """The terms that say what it is about."""
        return [term for term in self.terms if term.is_topic]


def kinds_told(answer: str) -> set[str]:
    """What an answer's figures can tell: how long, at what hour, how much."""
    kinds = {kind for kind, figure in _FIGURES.items() if re.search(figure, answer, re.IGNORECASE)}
    return kinds | {"price", "ask_amount"} if "price" in kinds or any(find_amounts(answer)) else kinds


@cache
def _phrases(english: bool) -> Phrases:
    lists = lexicon("questions", "en" if english else "vi")
    if english:
        lists = {name: [" ".join(map(stem, phrase.split())) for phrase in listed] for name, listed in lists.items()}
    return Phrases(lists)


def read_question(text: str, language: str | None = None) -> Question:
    """`language` is what to assume where the text does not tell."""
    told = language_of(text)
    return question_of(clauses(text), told, english=(told or language) == "en")


def question_of(parts: list[Phrasing], language: str | None, *, english: bool) -> Question:
    terms: dict[tuple[str, float], Term] = {}
    denied: set[str] = set()
    for part in parts:
        clause = _clause_terms(part, english)
        for place, term in enumerate(clause):
            terms.setdefault((term.name, term.weight), term)
            if term.label == "not":  # what follows it or, as in "đặt không được", what went before
                near = (*clause[place + 1 : place + 4], *reversed(clause[max(place - 3, 0) : place]))
                denied |= next((other.offers for other in near if other.weight), frozenset())
    return Question(
        tuple(terms.values()),
        frozenset(key for term in terms.values() for key in term.offers),
        frozenset(term.label for term in terms.values() if term.label),
        frozenset(denied),
        language,
        tuple(word for part in parts for word in part.words),
        tuple(parts),
        english,
    )


def is_question(part: Phrasing) -> bool:
    """Whether a clause is worded as a question."""
    plain = [word.plain for word in part.words]
    if _QUESTION_WORDS.intersection(plain[-4:]) or _QUESTION_OPENERS.intersection(plain[:1]):
        return True
    if any(word in ("doan", "cho", "khuc", "duong") and after == "nao" for word, after in pairwise(plain)):
        return True  # "ở đoạn nào để mình qua xem"
    found = (one for english in (False, True) for one in _phrases(english).scan(part))
    return any(label.startswith("ask_") for one in found for label in one.labels)


def _clause_terms(wording: Phrasing, english: bool) -> list[Term]:
    if english:
        wording = Phrasing([Word(stem(word.plain), 0) for word in wording.words], True)
    listed = {found.start: found for found in _phrases(english).scan(wording)}
    terms = []
    place = 0
    while place < len(wording.words):
        word, found = wording.words[place], listed.get(place)
        if found is None:
            terms.append(_unlisted(word, wording.accented, english))
        elif not english and found.end == place + 1 and word.plain in _PARTICLES:
            terms += _particle(found, listed, wording)
        elif term := _listed(found, wording):
            terms.append(term)
        place = found.end if found else place + 1
    return terms


def _particle(found: PhraseMatch, listed: dict[int, PhraseMatch], wording: Phrasing) -> list[Term]:
    """Vietnamese words whose place in the clause gives their meaning."""
    plain = wording.words[found.start].plain
    following = listed.get(found.end)
    closes = found.end == len(wording.words) or (following is not None and "filler" in following.labels)
    if plain == "sao" and found.start == 0 and len(wording.words) > 3:
        return [_marker("ask_reason", _ASKING)]
    if plain in ("roi", "chua") and closes and found.start:  # "chuyển khoản rồi", "gửi hàng chưa"
        return [_marker("done", _WEAK)]
    if plain == "con" and following and following.labels[0].startswith(("size", "colour")):  # "còn size M không"
        return [_marker("stock", _FULL)]
    if plain == "khong" and closes:  # it makes a question, and denies nothing
        return []
    return [term] if (term := _listed(found, wording)) else []


def _marker(label: str, weight: float) -> Term:
    return Term(label, weight, frozenset({label}), frozenset({label}), label)


def _spelling_keys(word: Word, accented: bool) -> tuple[set[str], set[str]]:
    anyhow, unknown, exact = f"{word.plain}:*", f"{word.plain}:?", f"{word.plain}:{word.marks}"
    return ({exact, unknown}, {exact, anyhow}) if accented or word.marks else ({anyhow}, {unknown, anyhow})


@lru_cache(maxsize=_TERMS_SHARED)
def _unlisted(word: Word, accented: bool, english: bool) -> Term:
    seeks, offers = _spelling_keys(word, accented)
    number = any(map(str.isdigit, word.plain))
    weight = _FULL if english or number else _SYLLABLE
    return Term(f"{word.plain}:{word.marks}", weight, frozenset(seeks), frozenset(offers), "number" if number else None)


def _listed(found: PhraseMatch, wording: Phrasing) -> Term | None:
    return _term(tuple(wording.words[found.start : found.end]), found.labels, wording.accented, found.guessed)


@lru_cache(maxsize=_TERMS_SHARED)
def _term(words: tuple[Word, ...], labels: tuple[str, ...], accented: bool, guessed: bool) -> Term | None:
    weight = min(_WEIGHTS.get(label, _ASKING if label.startswith("ask_") else _FULL) for label in labels)
    # Without its diacritics a filler may be a word of substance: "vay" is "vậy" or a dress. It may match, but need not.
    if weight == 0 and (accented or len(words) > 1):
        return None
    meanings = set(labels) - {"filler", "weak"}
    label = min(meanings) if meanings and not (guessed and len(set(labels)) > 1) else None
    spelled = " ".join(word.plain for word in words)
    if meanings & _NAMES:  # "đi Nhật" and "sang Nhật" are one place
        seeks = offers = {f"place:{spelled.partition(' ')[2] if words[0].plain in _TOWARDS else spelled}"}
    elif len(words) > 1:
        seeks = offers = meanings or {spelled}
    else:
        seeks, offers = (keys | meanings for keys in _spelling_keys(words[0], accented))
    name = label if label and label not in _NAMES else spelled
    return Term(name, weight, frozenset(seeks | _WITHIN.get(label or "", set())), frozenset(offers), label, guessed)
