"""The one place where a customer's details are taken out of text that others will read."""

import re
import unicodedata
from collections.abc import Callable, Iterable

from brain.learning.details import DetailFinder
from brain.text.words import WORD
from config.folding import align_for_folding

_GONE = "\0"
_SENTENCE_END = re.compile(r"(?<=[.!?…])\s+|\n+")
_CLAUSE_END = re.compile(r"(?<=[,;])\s+")
_LONGEST_EXAMPLE = 200


def sentences(text: str) -> list[str]:
    return [sentence for part in _SENTENCE_END.split(unicodedata.normalize("NFC", text)) if (sentence := part.strip())]


def clauses_of(text: str) -> list[str]:
    return [clause for sentence in sentences(text) for clause in _CLAUSE_END.split(sentence)]


class Redactor:
    """Removes one customer's details. `names` and `details` are those on record; `written` is what they wrote."""

    def __init__(self, names: Iterable[str], details: Iterable[str], written: Iterable[str] = ()) -> None:
        self._finder = DetailFinder(names, details, written)

    def example(self, sentence: str, blank: str) -> str | None:
        """A sentence of staff's with `blank` for each name, or None if it may hold any other detail.

        Nobody reviews an example before other customers' prompts show it, so a doubt is enough to drop it.
        """
        if len(sentence) > _LONGEST_EXAMPLE or self._finder.may_hold_any(sentence):
            return None
        nameless = self._finder.names.replaced(sentence, _GONE)
        if not WORD.search(nameless) or self._finder.may_hold_name(nameless):
            return None
        return nameless.replace(_GONE, blank)

    def question(self, text: str, asks: Callable[[str], bool]) -> str:
        """A customer's message without the clauses that held a detail. One that `asks` loses only the detail."""
        marked = [self._marked(sentence, by_staff=False) for sentence in sentences(align_for_folding(text))]
        clauses = [clause for sentence in marked for clause in _CLAUSE_END.split(sentence)]
        kept = (clause for clause in clauses if _GONE not in clause or asks(clause.replace(_GONE, "")))
        return _tidy(" ".join(kept).replace(_GONE, ""))

    def answer(self, text: str) -> str:
        """A reply of staff's without the clauses that held a detail. The shop's own facts stay."""
        written = align_for_folding(text).split("\n")
        lines = [[self._marked(each, by_staff=True) for each in sentences(line)] for line in written]
        kept = (" ".join(map(_without_marked_clauses, line)) for line in lines)
        whole = " ".join(sentence for line in lines for sentence in line).replace(_GONE, "…")
        return "\n".join(filter(None, map(_tidy, kept))) or _tidy(whole)

    def _marked(self, sentence: str, *, by_staff: bool) -> str:
        letters = list(sentence)
        for start, end in self._finder.spans(sentence, by_staff=by_staff):
            letters[start:end] = _GONE * (end - start)
        return self._finder.names.replaced(re.sub(f"{_GONE}+", _GONE, "".join(letters)))


def _without_marked_clauses(sentence: str) -> str:
    return " ".join(clause for clause in _CLAUSE_END.split(sentence) if _GONE not in clause).rstrip(",;")


def _tidy(text: str) -> str:
    return re.sub(r" ([,.;?!])", r"\1", " ".join(text.split())).strip(" ,;")
