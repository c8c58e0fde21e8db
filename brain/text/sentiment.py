"""Complaint and praise, from a lexicon and a few rules of grammar."""

import math
from functools import cache

from brain.text.phrases import PhraseMatch, Phrases, Phrasing
from config.lexicons import lexicon

_STRENGTH = {"anger": 0.85, "disappointment": 0.7, "fault": 0.6, "friction": 0.33, "hint": 0.12}
_WARMTH = {"praise": 0.5, "thanks": 0.3}
_EMOTION = {
    "anger": "anger",
    "disappointment": "disappointment",
    "fault": "frustration",
    "friction": "frustration",
    "hint": "frustration",
    "praise": "joy",
    "thanks": "gratitude",
}
_GRAMMAR = frozenset({"intensifier", "negator", "supposing", "asking", "shopping", "happened"})
_QUESTION_ENDS = frozenset({"khong", "chu"})
_INTENSIFIED = 1.3
_WARMTH_OFFSET = 0.35  # "thanks" at the end of a complaint does not undo it


@cache
def _phrases(language: str) -> tuple[Phrases, Phrases]:
    lists = lexicon("feelings", language)
    return (
        Phrases({name: listed for name, listed in lists.items() if name not in _GRAMMAR}),
        Phrases({name: listed for name, listed in lists.items() if name in _GRAMMAR}),
    )


def read_sentiment(text: str, parts: list[Phrasing], language: str | None) -> tuple[float, dict[str, float]]:
    """Sentiment from -1 to 1, and the strength of each emotion that shows."""
    emotion_phrases, grammar = _phrases("en" if language == "en" else "vi")
    cues = [
        [cue for cue in emotion_phrases.scan(part) if not cue.guessed and "harmless" not in cue.labels]
        for part in parts
    ]
    if language is None and not any(cues) and text.isascii() and parts:
        return read_sentiment(text, parts, "en")
    felt: dict[str, tuple[str, float]] = {}  # by phrase, so that saying one twice adds nothing
    if not text.isascii():
        for symbol in emotion_phrases.symbols.keys() & set(text):
            kind = emotion_phrases.symbols[symbol]
            felt[symbol] = kind, _STRENGTH.get(kind) or _WARMTH[kind]
    if any(cues):
        markers = [grammar.scan(part) for part in parts]
        marker_labels = {label for found in markers for marker in found for label in marker.labels}
        for part, part_cues, part_markers in zip(parts, cues, markers, strict=True):
            clause = _Clause(part, part_markers, marker_labels)
            for cue in part_cues:
                if weighed := clause.weigh(cue):
                    felt[" ".join([word.plain for word in part.words[cue.start : cue.end]])] = weighed
        if "shopping" in marker_labels:  # small grumbles in a long story do not add up to a complaint
            grumbles = [phrase for phrase, (kind, _) in felt.items() if kind in ("friction", "hint")]
            felt = {phrase: weighed for phrase, weighed in felt.items() if phrase not in grumbles[1:]}
    return _total(list(felt.values())) if felt else (0.0, {})


class _Clause:
    def __init__(self, wording: Phrasing, markers: list[PhraseMatch], marker_labels: set[str]) -> None:
        self._negated: set[int] = set()
        self._intensified: set[int] = set()
        self._supposed_from = math.inf
        plains = [word.plain for word in wording.words]
        for marker in markers:
            if "negator" in marker.labels and not marker.guessed:
                self._negated.update((marker.end, marker.end + 1))
            elif "khong" in plains[marker.start : marker.start + 1]:
                self._negated.add(marker.end)
            if "intensifier" in marker.labels:
                self._intensified.update((marker.start, marker.end))
            if "supposing" in marker.labels and (not marker.guessed or plains[marker.start] == "neu"):
                self._supposed_from = min(self._supposed_from, marker.start)
        # "có ... không" asks whether.
        closing = max((place for place, plain in enumerate(plains) if plain in _QUESTION_ENDS), default=-1)
        asks = closing >= max(len(plains) - 3, 1) and "co" in plains[:closing]
        self._asked = range(plains.index("co"), closing) if asks else range(0)
        shops = any("shopping" in marker.labels for marker in markers)
        self._doubtful = {place for place, word in enumerate(wording.words) if shops and not word.marks}
        self._about_policy = "happened" not in marker_labels and (asks or "asking" in marker_labels)
        if self._about_policy and asks and "thi" in plains and plains[plains.index("thi") + 1 :][:1] == ["co"]:
            self._asked = range(closing)  # "giao sai thì có đổi không" supposes it

    def weigh(self, cue: PhraseMatch) -> tuple[str, float] | None:
        kind = cue.labels[0]
        is_doubtful = self._doubtful.issuperset(range(cue.start, cue.end))
        if is_doubtful or cue.start in self._asked or cue.start >= self._supposed_from:
            return (kind, _STRENGTH["friction"]) if kind in ("anger", "disappointment") else None
        if kind in _WARMTH:
            denied = kind == "praise" and cue.start in self._negated
            return ("disappointment", _STRENGTH["fault"]) if denied else (kind, _WARMTH[kind])
        if cue.start in self._negated and cue.end - cue.start <= 2 and kind != "anger":
            return None
        if self._about_policy and kind in ("fault", "friction"):
            return kind, _STRENGTH[kind] / 2
        intensified = cue.start in self._intensified or cue.end in self._intensified
        return kind, min(0.95, _STRENGTH[kind] * (_INTENSIFIED if intensified else 1))


def _total(felt: list[tuple[str, float]]) -> tuple[float, dict[str, float]]:
    emotions: dict[str, float] = {}
    calm = cool = 1.0
    for kind, strength in felt:
        emotion = _EMOTION[kind]
        emotions[emotion] = round(1 - (1 - emotions.get(emotion, 0)) * (1 - strength), 2)
        if kind in _WARMTH:
            cool *= 1 - strength
        else:
            calm *= 1 - strength
    complaint, warmth = 1 - calm, 1 - cool
    sentiment = warmth - complaint if complaint < 0.5 else -complaint * (1 - _WARMTH_OFFSET * warmth)
    return round(sentiment, 2), {emotion: strength for emotion, strength in emotions.items() if strength >= 0.25}
