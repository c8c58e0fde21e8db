"""Where the phrases of the orders' lexicon stand in a text, so that it can be cut or reworded there."""

import re
from functools import cache
from typing import NamedTuple

from brain.text.phrases import Phrases, Phrasing, word_of
from brain.text.words import WORD
from config.folding import fold
from config.lexicons import lexicon

_CLAUSE = re.compile(r"(?:[^,.;!?\n]|(?<=\d)[.,](?=\d)|\.(?=\w))+[,.;!?\n]*")


class Cue(NamedTuple):
    start: int
    end: int
    label: str
    is_guessed: bool  # one syllable without its diacritics


@cache
def order_phrases(section: str) -> Phrases:
    return Phrases(lexicon("orders", section))


def cues_in(text: str, section: str) -> list[Cue]:
    """Shorthand is not spelled out here."""
    typed = list(WORD.finditer(text))
    phrasing = Phrasing([word_of(word[0].lower()) for word in typed], not text.isascii())
    return [
        Cue(typed[found.start].start(), typed[found.end - 1].end(), found.labels[0], found.guessed)
        for found in order_phrases(section).scan(phrasing)
    ]


def without(text: str, cues: list[Cue]) -> str:
    for cue in reversed(cues):
        text = f"{text[: cue.start]} {text[cue.end :]}"
    return " ".join(text.split())


def as_typed(reworded: str, typed: str) -> str:
    """Words that we put in must not make one who types no diacritics seem to type them."""
    if not typed.isascii():
        return reworded
    return "".join(letter if letter.isascii() else fold(letter) for letter in reworded)


def clauses_of(text: str) -> list[str]:
    """Each with its punctuation, so that together they are the text."""
    return _CLAUSE.findall(text)
