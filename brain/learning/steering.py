"""How a line-up of strategies changes a turn: in the model's prompt or, with no model, in the suggestions."""

from functools import lru_cache

from brain.knowledge.hits import Hit
from brain.learning.layers import text_language
from brain.learning.playbook import Lineup, Play, spaced

MAX_SUGGESTIONS = 3
_PLACES = ("reply", "first alternative", "second alternative")
_LONGEST_FAQ_QUESTION = 300


def plays_for_model(lineup: Lineup, text: str, hits: list[Hit], *, staff_will_choose: bool) -> list[Play]:
    """One for each reply that the model is asked for. Staff get the plain answer first to a question of the FAQ."""
    if not staff_will_choose:
        return lineup.plays[:1]
    if hits and len(text) <= _LONGEST_FAQ_QUESTION and spaced(text) in _asked_as(tuple(hits[0].chunk.questions)):
        return [lineup.direct, *(play for play in lineup.plays if not play.is_direct)][:MAX_SUGGESTIONS]
    return lineup.plays[:MAX_SUGGESTIONS]


@lru_cache(maxsize=4096)
def _asked_as(questions: tuple[str, ...]) -> frozenset[str]:
    return frozenset(map(spaced, questions))


def instructions(lineup: Lineup, plays: list[Play]) -> str:
    """Only the words of the starter patterns, of ScapBot's own texts and of the owner."""
    lines = [
        *(f"- For the {place}: {play.pattern.strategy}" for place, play in zip(_PLACES, plays, strict=False)),
    ]
    if lineup.style and lineup.style.strategy:
        lines.append(f"- Always: {lineup.style.strategy}")
    return "\n".join(lines)


def shop_wording(lineup: Lineup, plays: list[Play]) -> list[str]:
    """What was taken from conversations, which goes into the prompt as data."""
    shown = [plays[0].pattern, lineup.style] if lineup.style else [plays[0].pattern]
    liked = [f"Staff wrote: {text}" for pattern in shown for text in pattern.example_responses]
    avoided = [f"Staff avoid: {text}" for pattern in shown for text in pattern.avoid_patterns]
    return list(dict.fromkeys(liked + avoided))


def label(replies: list[str], plays: list[Play]) -> dict[str, str]:
    """The pattern of each of a model's replies. A repeated text keeps its first."""
    return {reply: play.key for reply, play in reversed(list(zip(replies, plays, strict=False)))}


def arrange(lineup: Lineup, known: list[str], language: str, *, is_clear: bool) -> dict[str, str]:
    """Keyless suggestions in order, each with its pattern: the shop's own answers, and the patterns' wording."""
    code, direct = text_language(language), lineup.direct
    answers = [(text, direct.key) for text in known]
    worded = [(wording, play.key) for play in lineup.plays if (wording := play.pattern.wording.get(code))]
    leader = lineup.plays[0]
    # Wording answers nothing, so it goes before a possible answer only for a reason.
    has_earned = lineup.is_exploring or leader.pattern.is_pinned or leader.pattern.evidence.get("reward", 0) > 0
    if is_clear:
        ordered = answers[:1] + worded[:2] + answers[1:]
    elif has_earned and not leader.is_direct:
        ordered = worded[:1] + answers + worded[1:]
    else:
        ordered = answers[:2] + worded[:1] + answers[2:] + worded[1:]
    arranged: dict[str, str] = {}
    for text, key in ordered:
        if len(arranged) < MAX_SUGGESTIONS:
            arranged.setdefault(text, key)
    return arranged
