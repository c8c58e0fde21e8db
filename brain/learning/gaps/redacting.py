"""Taking a customer's details out of a question or a reply, and leaving the shop's facts in."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import pairwise

from brain.learning.scrubbing import sentences
from brain.reply.keyless.facts import stated_facts
from brain.words import WORD, fold

_GONE = "\0"
_TITLES = frozenset({"anh", "chị", "chi", "em", "cô", "chú", "bác", "bạn", "ông", "bà", "bé"})
_SALUTATIONS = frozenset({"chào", "chao", "hi", "hello", "dear", "mr", "mrs", "ms", "thanks"})
_MAYBE_TITLES = frozenset(map(fold, _TITLES)) | {"a", "c", "e"}  # "ban" may be "bán", so only a known name goes
_NO_NAMES = _MAYBE_TITLES | _SALUTATIONS | {"shop", "i", "da", "oi"}
# An email address, a number as long as a phone's or an account's, or a code such as an order's.
_REFERENCE = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{3,80}\w|(?<![\w.,])(?:\+\d|0)(?:[ .-]?\d){8,13}|(?<![\w.,])\d{9,}"
    r"|#\w*\d\w*|\b[A-Za-z]{1,8}[-_]?\d{5,}\w*"
)
# The patterns below read folded text.
_ORDER = re.compile(r"\b(?:ma (?:van )?don(?: hang)?|don(?: hang)? so|order (?:number|no|id))\b[^\d,.\n]{0,16}\d\w*")
_THE_SHOPS = re.compile(r"hotline|tong dai|lien he|\b(?:stk|tai khoan|zalo|email|mail|contact us|call us|account)\b")
_THE_CUSTOMERS = re.compile(r"\bcua (?:anh|chi|ban|minh)\b|\byour\b")
_DELIVERY = re.compile(r"\b(?:giao|ship|deliver)\b")
_CLAUSE_END = re.compile(r"(?<=[,;])\s+")


class Redactor:
    """For one customer. `details` are those on record, and `written` is what they wrote around the question."""

    def __init__(self, names: Iterable[str], details: Iterable[str], written: Iterable[str]) -> None:
        written = list(written)
        stated = [stated_facts(text) for text in written]
        names = [*names, *(facts["name"] for facts in stated if "name" in facts)]
        details = [*details, *(facts["address"] for facts in stated if "address" in facts)]
        self._names = {word for name in names for word in WORD.findall(fold(name))} - _NO_NAMES
        self._full_names = {pair for name in names for pair in pairwise(WORD.findall(fold(name)))}
        self._references = {_tail(found) for text in (*details, *written) for found in _REFERENCE.findall(text)}
        # The house number and street: a district or a city alone may be what the question is about.
        streets = (re.search(r"\d[\w/]*,? \w+(?: \w+)?", fold(detail)) for detail in details)
        self._streets = {street[0] for street in streets if street}

    def question(self, text: str, asks: Callable[[str], bool]) -> str:
        """A clause that held a detail goes whole, unless it `asks` something."""
        marked = [self._marked(sentence, by_staff=False) for sentence in sentences(_aligned(text))]
        clauses = [clause for sentence in marked for clause in _CLAUSE_END.split(sentence)]
        kept = (clause for clause in clauses if _GONE not in clause or asks(clause.replace(_GONE, "")))
        return _tidy(" ".join(kept).replace(_GONE, ""))

    def answer(self, text: str) -> str:
        lines = [[self._marked(each, by_staff=True) for each in sentences(line)] for line in _aligned(text).split("\n")]
        kept = (" ".join(map(_without_marked_clauses, line)) for line in lines)
        whole = " ".join(sentence for line in lines for sentence in line).replace(_GONE, "…")
        return "\n".join(filter(None, map(_tidy, kept))) or _tidy(whole)

    def _marked(self, sentence: str, *, by_staff: bool) -> str:
        folded, facts = fold(sentence), stated_facts(sentence)
        is_theirs = not by_staff or bool(_THE_CUSTOMERS.search(folded))
        spans = [found.span() for found in _ORDER.finditer(folded)]
        for found in _REFERENCE.finditer(sentence):
            if is_theirs or _tail(found[0]) in self._references or not _THE_SHOPS.search(folded):
                spans.append(found.span())
        spans += [(at, len(folded)) for street in self._streets if by_staff and (at := folded.find(street)) >= 0]
        stated = [facts.get("address") if is_theirs or _DELIVERY.search(folded) else None, facts.get("name")]
        for value in (*filter(None, stated), *self._streets):
            if (at := folded.find(fold(value))) >= 0:
                spans.append((at, at + len(value)))
        letters = list(sentence)
        for start, end in spans:
            letters[start:end] = _GONE * (end - start)
        return self._nameless(re.sub(f"{_GONE}+", _GONE, "".join(letters)))

    def _nameless(self, sentence: str) -> str:
        words = list(WORD.finditer(sentence))
        plain = ["", *(fold(word[0]) for word in words), ""]
        capital = [False, *(word[0].istitle() and fold(word[0]) not in _NO_NAMES for word in words), False]
        pieces, copied, in_name = [], 0, False
        for place, word in enumerate(words, 1):
            before, this, after = plain[place - 1 : place + 2]
            follows = place > 1 and sentence[words[place - 2].end() : word.start()] in (" ", ". ")
            is_known = this in self._names
            previous = words[place - 2][0] if follows else ""
            # A title with a capital, inside a sentence, is part of a place's name: "Hai Bà Trưng".
            is_titled = (previous.lower() if place == 2 else previous) in _TITLES or previous.lower() in _SALUTATIONS
            is_named = is_titled or (in_name and follows) or (is_known and previous.lower() in _MAYBE_TITLES | _TITLES)
            # Beside another capital, a customer's name is part of something else: "Hà" in "Hà Nội".
            stands_alone = capital[place] and not (capital[place + 1] or (follows and place > 2 and capital[place - 1]))
            is_addressed = place > 1 or sentence[word.end() :].startswith(",")
            in_name = (
                (is_named and (is_known or capital[place]))
                or (is_known and stands_alone and is_addressed)
                or (after == "oi" and (is_known or capital[place]))
                or (this, after) in self._full_names
                or (in_name and (before, this) in self._full_names)
            )
            if in_name:
                pieces.append(sentence[copied : word.start()])
                copied = word.end()
        return "".join(pieces) + sentence[copied:]


def _aligned(text: str) -> str:
    """So that a place in the text is the same place in its folded form."""
    text = unicodedata.normalize("NFC", text)
    return text if len(fold(text)) == len(text) else "".join(letter for letter in text if len(fold(letter)) == 1)


def _tail(reference: str) -> str:
    """The same for a phone number with and without its country code."""
    return re.sub(r"\W", "", reference.lower())[-9:]


def _without_marked_clauses(sentence: str) -> str:
    return " ".join(clause for clause in _CLAUSE_END.split(sentence) if _GONE not in clause).rstrip(",;")


def _tidy(text: str) -> str:
    return re.sub(r" ([,.;?!])", r"\1", " ".join(text.split())).strip(" ,;")
