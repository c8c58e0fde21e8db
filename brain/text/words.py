"""Text as customers type it: without accents, and in shorthand."""

import re
import tomllib
import unicodedata
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

from config.folding import fold

WORD = re.compile(r"[^\W_]+")
_STRETCHED = re.compile(r"([^\W\dixwIXW])\1{2,}\b")  # "khonggg", but not "XXXL", "VIII" or "www"


@dataclass(frozen=True, slots=True)
class Lexicon:
    """The tables of config/words.toml, which explains them."""

    shorthand: dict[str, str]
    unsure: dict[str, str]
    settled: dict[str, dict[str, Any]]
    names_follow: frozenset[str]
    labels: frozenset[str]
    english: frozenset[str]
    filler: frozenset[str]
    english_filler: frozenset[str]
    details: frozenset[str]  # folded
    synonyms: list[list[str]]


@cache
def lexicon() -> Lexicon:
    data = tomllib.loads(files("config").joinpath("words.toml").read_text(encoding="utf-8"))
    lists = data["lists"]
    return Lexicon(
        shorthand={short: full for full, shorts in data["shorthand"].items() for short in shorts},
        unsure={short: full for full, shorts in data["unsure"].items() for short in shorts},
        settled={short: rule for rule in data["settled"] for short in rule["short"]},
        details=frozenset(map(fold, lists.pop("details"))),
        synonyms=lists.pop("synonyms"),
        **{name: frozenset(listed) for name, listed in lists.items()},
    )


def words(text: str) -> list[str]:
    """Lower-case words with their accents as typed, and shorthand spelled out."""
    return spell_out(text).split()


def syllables(text: str) -> list[str]:
    """Folded words, with shorthand spelled out: "sp nay con k" gives san, pham, nay, con, khong."""
    return fold(spell_out(text)).split()


def spell_out(text: str) -> str:
    """The words of a message, in lower case and joined by spaces, with shorthand spelled out."""
    return " ".join(expand_shorthand(typed_words(text)))


def spelled_in_place(text: str, meant: list[str] | None = None) -> str:
    """The text with its case and punctuation, and each word replaced by what is meant."""
    replacements = iter(expand_shorthand(typed_words(text)) if meant is None else meant)
    return WORD.sub(lambda word: _cased_as(word[0], next(replacements)), _tidy(text))


def _cased_as(typed: str, word: str) -> str:
    if word == typed.lower():
        return typed
    return word.capitalize() if typed.istitle() else word


def _tidy(text: str) -> str:
    return _STRETCHED.sub(r"\1", unicodedata.normalize("NFKC", text))


def typed_words(text: str) -> list[str]:
    return [word.lower() for word in WORD.findall(_tidy(text))]


def is_english(typed: list[str]) -> bool:
    return not lexicon().english.isdisjoint(typed)


def expand_shorthand(typed: list[str]) -> list[str]:
    """What each typed word stands for: itself, or one or more words."""
    known = lexicon()
    meant = [known.shorthand.get(word, word) for word in typed]
    if not known.unsure.keys().isdisjoint(typed) and not is_english(typed):
        for place, word in enumerate(typed):
            if word in known.unsure:
                meant[place] = _expand_ambiguous(typed, place, known)
    return meant


def _expand_ambiguous(typed: list[str], place: int, known: Lexicon) -> str:
    word = typed[place]
    previous = typed[place - 1] if place else ""
    following = typed[place + 1] if place + 1 < len(typed) else ""
    if rule := known.settled.get(word):
        fits = fold(previous) in rule["after"] or fold(following) in rule.get("before", ())
        if fits and fold(previous) not in rule.get("unless_after", ()):
            return str(rule["means"])
        return known.unsure[word]
    is_unit = previous.isdigit() and not (place > 1 and typed[place - 2] in known.labels)
    return word if is_unit or previous in known.names_follow else known.unsure[word]
