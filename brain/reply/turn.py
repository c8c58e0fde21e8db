"""The first step of a turn: what the customer's words say, by the rules that need no model."""

from dataclasses import dataclass

from brain.knowledge.index import Index
from brain.learning.playbook import Lineup
from brain.prices.guard import PriceGuard
from brain.reply import handoff
from brain.text.phrases import clauses
from brain.text.signals import TextSignals, courtesy_of, read_signals
from brain.types import HandoffReason, Message, TurnInput
from config.assistant import AssistantConfig
from config.texts import translate

MAX_READ = 4000  # characters of a burst that rules and search look at


@dataclass(frozen=True, slots=True)
class Turn:
    input: TurnInput
    index: Index
    prices: PriceGuard
    text: str  # of the burst
    signals: TextSignals
    language: str  # the customer's
    lineup: Lineup
    handoff: HandoffReason | None  # that holds whatever the answer is
    flags: tuple[str, ...]  # which tell staff why

    @property
    def config(self) -> AssistantConfig:
        return self.input.assistant.config


def words_of(message: Message) -> str:
    """What the sender wrote or spoke. A photo's description is a model's words, not theirs."""
    return message.media_text if message.content_type == "audio" and message.media_text else message.text


def ends_of(text: str) -> str:
    return text if len(text) <= MAX_READ else f"{text[: MAX_READ // 2]}\n{text[-MAX_READ // 2 :]}"


def understand(turn_input: TurnInput, index: Index, prices: PriceGuard, *, keyless: bool) -> Turn:
    """Only the new messages count, so that an old request never triggers again."""
    assistant, config = turn_input.assistant, turn_input.assistant.config
    text = ends_of("\n".join(map(words_of, turn_input.unanswered)))
    signals = read_signals([text])
    trades = assistant.playbook.trades_of(f"{assistant.shop_name}\n{config.system_prompt or ''}", index)
    lineup = assistant.playbook.line_up(signals.intent, text, turn_input.turn_name, trades)
    if turn_input.draft and ("phone" in signals.facts or len(text.split()) == 1):
        signals.language = None  # a name, an address or the colour "be" tells none
    language = signals.language or turn_input.profile.get("language") or config.language

    reason: HandoffReason | None = None
    if handoff.mentions(config.handoff_keywords, text):
        reason = "requested"
    elif handoff.is_capped(turn_input):
        reason = "reply_cap"
    elif keyless:
        reason = handoff.wanted_by_customer(turn_input, signals, signals.intent, signals.sentiment)
    why = None
    if handoff.mentions(config.forbidden_topics, text):
        why = "forbidden"
    elif not keyless and handoff.has_unreadable_media(turn_input):
        why = "media"
    return Turn(
        turn_input,
        index,
        prices,
        text,
        signals,
        "vi" if language == "auto" else language,
        lineup,
        reason or (handoff.unsure(turn_input) if why else None),
        (translate(f"handoff.flag_{why}", config.language),) if why else (),
    )


def opens_with_greeting(turn: Turn) -> bool:
    """Whether the conversation begins with a greeting and nothing else."""
    turn_input = turn.input
    if turn_input.history or turn_input.staff_will_choose or turn.signals.intent != "greeting":
        return False
    has_media = any(message.media_text for message in turn_input.unanswered)
    return not has_media and courtesy_of(clauses(turn.text)) == "greeting"
