"""What can be read from a customer's words without a model or the shop's knowledge."""

import re
from dataclasses import dataclass, field
from functools import cache

from brain.text.facts import stated_facts
from brain.text.language import language_of
from brain.text.phrases import Phrases, Phrasing, Word, clauses
from brain.text.proper_names import without_proper_names
from brain.text.sentiment import read_sentiment
from config.lexicons import lexicon

INTENTS = (
    "other",
    "greeting",
    "thanks",
    "price",
    "availability",
    "product_info",
    "sizing",
    "shipping",
    "payment",
    "promotion",
    "place_order",
    "order_status",
    "cancel_order",
    "return_exchange",
    "warranty",
    "store_info",
    "complaint",
    "human",
)
COMPLAINT_BELOW = -0.5
_COURTESIES = ("thanks", "bye", "greeting", "agreed")  # of several, the first is answered
_REPEATED = re.compile(r"([a-z])\1+")


@dataclass(slots=True)
class TextSignals:
    intent: str = "other"
    sentiment: float = 0
    emotions: dict[str, float] = field(default_factory=dict)
    language: str | None = None
    facts: dict[str, str] = field(default_factory=dict)
    asks_for_person: bool = False  # also where a complaint is the intent


@cache
def _phrases(subject: str, section: str) -> Phrases:
    return Phrases(lexicon(subject, section))


def read_signals(texts: list[str]) -> TextSignals:
    """Read one burst of messages."""
    text = "\n".join(texts)
    parts = clauses(text)
    language = language_of(text)
    sentiment, emotions = read_sentiment(text, parts, language)
    if sentiment < 0 and (rest := without_proper_names(text)) != text:
        rest_parts = [part._replace(accented=parts[0].accented) for part in clauses(rest)] if parts else []
        sentiment, emotions = read_sentiment(rest, rest_parts, language)
    asked = _intent(parts)
    intent = "complaint" if sentiment < COMPLAINT_BELOW else asked
    return TextSignals(intent, sentiment, emotions, language, stated_facts(text), asked == "human")


def courtesy_of(parts: list[Phrasing]) -> str | None:
    """Gives "greeting", "thanks", "bye" or "agreed" for words that say that and nothing else."""
    labels: set[str] = set()
    for typed in parts:
        part = Phrasing([word for each in typed.words for word in _unstretched(each)], typed.accented)
        found = _phrases("questions", "courtesy").scan(part)
        if sum(phrase.end - phrase.start for phrase in found) < len(part.words):
            return None
        labels.update(label for phrase in found for label in phrase.labels)
    courtesy = next((courtesy for courtesy in _COURTESIES if courtesy in labels), None)
    return None if "parting" in labels and courtesy not in ("thanks", "bye") else courtesy


@cache
def _courtesy_words() -> frozenset[str]:
    phrases = (phrase for listed in lexicon("questions", "courtesy").values() for phrase in listed)
    return frozenset(word.plain for phrase in phrases for part in clauses(phrase) for word in part.words)


def _unstretched(word: Word) -> list[Word]:
    """Reads "nhaa" as "nha" and "tkss" as "cảm ơn", and leaves "good" and "see" as they are."""
    if not _REPEATED.search(word.plain) or word.plain in _courtesy_words():
        return [word]
    squeezed = _REPEATED.sub(r"\1", word.plain)
    if word.marks:
        return [Word(squeezed, word.marks)]
    return [spelled for part in clauses(squeezed) for spelled in part.words]


def _intent(parts: list[Phrasing]) -> str:
    cues = [cue for part in parts for cue in _phrases("intents", "cues").scan(part) if "other" not in cue.labels]
    if not cues:
        courtesy = courtesy_of(parts)
        return courtesy if courtesy in ("greeting", "thanks") else "other"
    order = list(lexicon("intents", "cues"))
    return min(cues, key=lambda cue: (cue.guessed and cue.labels[0] != "price", order.index(cue.labels[0]))).labels[0]
