"""When a person takes over, and what the customer is told."""

from datetime import timedelta
from functools import lru_cache

from brain.text.phrases import Phrases, Phrasing, Word, clauses
from brain.text.signals import TextSignals
from brain.types import PAUSING_REASONS, HandoffReason, TurnInput
from config.texts import translate

_UNREADABLE = ("image", "audio", "video", "file")
# "Gặp người yêu" is a date, and no request for a person.
_OTHER_PEOPLE = ("yêu", "nhà", "thân", "quen", "lớn", "ta", "cũ", "giao hàng")
_NOTICES = {"requested": "person", "reply_cap": "person", "negative": "negative"}
_WEIGHTS = {None: 0, "unknown": 1, "unsure_twice": 2, "failed_check": 3, "model_failure": 3}
_PAUSING_WEIGHT = 4
CALL_LASTS = timedelta(hours=12)  # a customer who comes back after that is not left to a call that staff missed
REMIND_AFTER = timedelta(minutes=5)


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
        bare = Phrasing([Word(word.plain, 0) for word in part.words], accented=False)
        if any("listed" in found.labels for found in (*marked.scan(part), *plain.scan(bare))):
            return True
    return any(symbol in text for symbol in (*marked.symbols, *plain.symbols) if symbol.strip())


def has_unreadable_media(turn_input: TurnInput) -> bool:
    return any(message.content_type in _UNREADABLE and not message.media_text for message in turn_input.unanswered)


def is_capped(turn_input: TurnInput) -> bool:
    cap = turn_input.assistant.config.max_auto_replies_per_hour
    return 0 < cap <= turn_input.replies_this_hour and not turn_input.staff_will_choose


def is_upset(turn_input: TurnInput, sentiment: float) -> bool:
    mode = turn_input.ai_mode
    return mode.escalate_on_negative_sentiment and sentiment < mode.escalate_threshold


def unsure(turn_input: TurnInput) -> HandoffReason:
    return "unsure_twice" if turn_input.unsure_before else "unknown"


def wanted_by_customer(
    turn_input: TurnInput, signals: TextSignals, intent: str, sentiment: float
) -> HandoffReason | None:
    if intent == "human":
        return "requested"
    if is_upset(turn_input, sentiment):
        return "negative"
    return "requested" if signals.asks_for_person else None


def weightiest(*reasons: HandoffReason | None) -> HandoffReason | None:
    """The first that pauses the assistant, or else the one that tells staff most."""
    return max(reasons, key=lambda reason: _WEIGHTS.get(reason, _PAUSING_WEIGHT))


def is_call_open(turn_input: TurnInput) -> bool:
    return turn_input.called_at is not None and turn_input.now - turn_input.called_at < CALL_LASTS


def calls_staff(turn_input: TurnInput, reason: HandoffReason) -> bool:
    """Whether this hand-over alerts staff, or only joins the call that is open."""
    return reason in PAUSING_REASONS or not is_call_open(turn_input)


def notice(turn_input: TurnInput, reason: HandoffReason, language: str) -> str:
    """What the customer gets in place of an answer: the holding notice, then a reminder, then nothing for a while."""
    if calls_staff(turn_input, reason):
        return _with_hours(turn_input, _NOTICES.get(reason, "unknown"), language)
    if turn_input.reminded_at and turn_input.now - turn_input.reminded_at < REMIND_AFTER:
        return ""
    return _with_hours(turn_input, "reminder", language)


def follow_up_notice(turn_input: TurnInput, language: str) -> str:
    """What the customer is told after a reply that leaves something to staff. It is said once in a call."""
    words = translate("handoff.follow_up", language)
    if is_call_open(turn_input) and any(words in message.text for message in turn_input.history):
        return ""
    return _with_hours(turn_input, "follow_up", language)


def _with_hours(turn_input: TurnInput, name: str, language: str) -> str:
    text = translate(f"handoff.{name}", language)
    hours = turn_input.assistant.config.working_hours
    if back := hours.next_opening(turn_input.now):
        days = (back.date() - turn_input.now.astimezone(back.tzinfo).date()).days
        day = {0: "today", 1: "tomorrow"}.get(days, "later")
        zone = hours.timezone.rpartition("/")[2].replace("_", " ")
        text += " " + translate(f"handoff.back_{day}", language, at=back, zone=zone)
    return text
