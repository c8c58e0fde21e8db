"""What can be read from a customer's words without a model or the shop's knowledge."""

from dataclasses import dataclass, field
from functools import cache

from brain.text.facts import stated_facts
from brain.text.language import language_of
from brain.text.phrases import Phrases, Phrasing, clauses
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


@dataclass(slots=True)
class TextSignals:
    intent: str = "other"
    sentiment: float = 0
    emotions: dict[str, float] = field(default_factory=dict)
    language: str | None = None
    facts: dict[str, str] = field(default_factory=dict)


@cache
def _phrases(subject: str, section: str) -> Phrases:
    return Phrases(lexicon(subject, section))


def read_signals(texts: list[str]) -> TextSignals:
    """Read one burst of messages."""
    text = "\n".join(texts)
    parts = clauses(text)
    language = language_of(text)
    sentiment, emotions = read_sentiment(text, parts, language)
    intent = "complaint" if sentiment < COMPLAINT_BELOW else _intent(parts)
    return TextSignals(intent, sentiment, emotions, language, stated_facts(text))


def courtesy_of(parts: list[Phrasing]) -> str | None:
    """Gives "greeting", "thanks", "bye" or "agreed" for words that say that and nothing else."""
    labels: set[str] = set()
    for part in parts:
        found = _phrases("questions", "courtesy").scan(part)
        if sum(phrase.end - phrase.start for phrase in found) < len(part.words):
            return None
        labels.update(label for phrase in found for label in phrase.labels)
    return next((courtesy for courtesy in _COURTESIES if courtesy in labels), None)


def _intent(parts: list[Phrasing]) -> str:
    cues = [cue for part in parts for cue in _phrases("intents", "cues").scan(part)]
    if not cues:
        courtesy = courtesy_of(parts)
        return courtesy if courtesy in ("greeting", "thanks") else "other"
    order = list(lexicon("intents", "cues"))
    return min(cues, key=lambda cue: (cue.guessed and cue.labels[0] != "price", order.index(cue.labels[0]))).labels[0]
