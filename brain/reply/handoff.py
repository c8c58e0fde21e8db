"""When a person takes over, and what the customer is told."""

from functools import lru_cache

from brain.text.phrases import Phrases, Word, Wording, clauses
from brain.types import HandoffReason, Situation
from config.texts import say

_UNREADABLE = ("image", "audio", "video", "file")
# "Gặp người yêu" is a date, and no request for a person.
_OTHER_PEOPLE = ("yêu", "nhà", "thân", "quen", "lớn", "ta", "cũ", "giao hàng")
_NOTICES = {"unknown": "unknown", "negative": "negative"}


@lru_cache(maxsize=2048)
def _listed(phrases: tuple[str, ...]) -> tuple[Phrases, Phrases]:
    """Those that the shop wrote with diacritics, and those without, which stand for any."""
    marked = [phrase for phrase in phrases if not phrase.isascii()]
    plain = [phrase for phrase in phrases if phrase.isascii()]
    return _with_exceptions(marked, "người"), _with_exceptions(plain, "nguoi")


def _with_exceptions(phrases: list[str], person: str) -> Phrases:
    others = [f"{phrase} {other}" for phrase in phrases if phrase.lower().endswith(person) for other in _OTHER_PEOPLE]
    return Phrases({"listed": phrases, "exception": others})


def mentions(phrases: list[str], text: str) -> bool:
    """Whole words, with or without diacritics. Those that are typed must agree: "gập người" is not "gặp người"."""
    if not phrases:
        return False
    marked, plain = _listed(tuple(phrases))
    for part in clauses(text):
        bare = Wording([Word(word.plain, 0) for word in part.words], accented=False)
        if any("listed" in found.labels for found in (*marked.scan(part), *plain.scan(bare))):
            return True
    return any(symbol in text for symbol in (*marked.symbols, *plain.symbols) if symbol.strip())


def has_unreadable_media(situation: Situation) -> bool:
    return any(said.content_type in _UNREADABLE and not said.media_text for said in situation.unanswered)


def is_capped(situation: Situation) -> bool:
    cap = situation.assistant.config.max_auto_replies_per_hour
    return 0 < cap <= situation.replies_this_hour and not situation.staff_will_choose


def is_upset(situation: Situation, sentiment: float) -> bool:
    mode = situation.ai_mode
    return mode.escalate_on_negative_sentiment and sentiment < mode.escalate_threshold


def unsure(situation: Situation) -> HandoffReason:
    return "unsure_twice" if situation.unsure_before else "unknown"


def notice(situation: Situation, reason: HandoffReason, language: str) -> str:
    return _with_hours(situation, _NOTICES.get(reason, "person"), language)


def follow_up_notice(situation: Situation, language: str) -> str:
    """For after a reply that leaves something to staff."""
    return _with_hours(situation, "follow_up", language)


def _with_hours(situation: Situation, name: str, language: str) -> str:
    text = say(f"handoff.{name}", language)
    hours = situation.assistant.config.working_hours
    if back := hours.next_opening(situation.now):
        days = (back.date() - situation.now.astimezone(back.tzinfo).date()).days
        day = {0: "today", 1: "tomorrow"}.get(days, "later")
        zone = hours.timezone.rpartition("/")[2].replace("_", " ")
        text += " " + say(f"handoff.back_{day}", language, at=back, zone=zone)
    return text
