"""Taking a customer's details out of a question or a reply, and leaving the shop's facts in."""

import re
from collections.abc import Callable, Iterable

from brain.learning.common_wording import sentences
from brain.learning.names import Names
from brain.text.facts import stated_facts
from config.folding import align_for_folding, fold

_GONE = "\0"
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
        self._names = Names(names)
        self._references = {_tail(found) for text in (*details, *written) for found in _REFERENCE.findall(text)}
        # The house number and street: a district or a city alone may be what the question is about.
        streets = (re.search(r"\d[\w/]*,? \w+(?: \w+)?", fold(detail)) for detail in details)
        self._streets = {street[0] for street in streets if street}

    def question(self, text: str, asks: Callable[[str], bool]) -> str:
        """A clause that held a detail goes whole, unless it `asks` something."""
        marked = [self._marked(sentence, by_staff=False) for sentence in sentences(align_for_folding(text))]
        clauses = [clause for sentence in marked for clause in _CLAUSE_END.split(sentence)]
        kept = (clause for clause in clauses if _GONE not in clause or asks(clause.replace(_GONE, "")))
        return _tidy(" ".join(kept).replace(_GONE, ""))

    def answer(self, text: str) -> str:
        written = align_for_folding(text).split("\n")
        lines = [[self._marked(each, by_staff=True) for each in sentences(line)] for line in written]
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
        return self._names.replaced(re.sub(f"{_GONE}+", _GONE, "".join(letters)))


def _tail(reference: str) -> str:
    """The same for a phone number with and without its country code."""
    return re.sub(r"\W", "", reference.lower())[-9:]


def _without_marked_clauses(sentence: str) -> str:
    return " ".join(clause for clause in _CLAUSE_END.split(sentence) if _GONE not in clause).rstrip(",;")


def _tidy(text: str) -> str:
    return re.sub(r" ([,.;?!])", r"\1", " ".join(text.split())).strip(" ,;")
