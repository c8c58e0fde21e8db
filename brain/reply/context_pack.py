"""The context pack: all that the model sees in one turn, within a budget of tokens.

The order is instructions, catalogue, other data, history, new messages: the most stable first, so that providers can
cache it. Only the instructions have the system role.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from zoneinfo import ZoneInfo

import orjson

from brain.grounding.sources import image_of
from brain.knowledge.hits import Hit
from brain.reply.prompt import STAFF_MARK
from brain.text.tokens import count_tokens
from brain.types import Context, Json, Message, TurnInput
from storage.pipeline.recall import Exchange

MAX_HISTORY = 50  # the span of one summary, so that nothing falls between the two
MAX_SUMMARIES = 2  # each one carries the one before it forward
_FRAME = 100  # tokens for the tags, the time and the two fixed turns
_CATALOGUE_SHARE = 0.6  # of the room that the instructions leave
_OVERHEAD = 6  # tokens around each message or line
_READ = {"role": "assistant", "content": "I have read the data."}
_LEFT_TO_STAFF = {"role": "assistant", "content": "(These earlier messages were left to staff.)"}


@dataclass(frozen=True, slots=True)
class Material:
    """What was looked up for a turn."""

    passages: Sequence[Hit] = ()
    recalled: Sequence[Exchange] = ()
    shop_wording: Sequence[str] = ()
    catalogue: str = ""
    catalogue_tokens: int = 0
    products: Sequence[str] = ()
    approach: str = ""  # instructions that differ from turn to turn


@dataclass(slots=True)
class ContextPack:
    messages: list[Json]
    hits: list[Hit]  # the passages shown, numbered from 1
    history: list[Message]  # the messages shown
    context: Context


def room_for_catalogue(instructions: str, budget: int) -> int:
    return int(max(budget - count_tokens(instructions) - _FRAME, budget // 2) * _CATALOGUE_SHARE)


def as_data(text: str) -> str:
    """Escapes text for a prompt. With no "<" in it, it can neither close its tag nor open another."""
    return text.replace("<", "‹")


def clip(text: str, tokens: int) -> str:
    """Cut out the middle, since a long message tends to ask its question at one end."""
    if len(text) * 4 < tokens:
        return text
    kept = text
    while (size := count_tokens(kept)) > tokens and len(kept) > 1:
        half = max(0, (len(kept) * tokens // size - 4) // 2)
        kept = f"{text[:half]}…{text[len(text) - half :]}"
    return kept


def shown(message: Message) -> str:
    text = message.text
    if message.content_type != "text":
        text = (
            f"[{message.content_type}: {message.media_text}] {text}"
            if message.media_text
            else f"[{message.content_type}] {text}"
        )
    return (STAFF_MARK if message.role == "staff" else "") + as_data(text)


class _TokenBudget:
    def __init__(self, tokens: int) -> None:
        self.left = tokens

    def take(self, texts: Iterable[str], share: float, each: int) -> list[str]:
        """As many of the first texts as fit into a share of what is left, each cut to a size."""
        allowed = int(self.left * share)
        each = min(each, allowed - _OVERHEAD)
        taken = []
        for text in texts:
            if (size := count_tokens(text)) > each:
                size = count_tokens(text := clip(text, each))
            allowed -= size + _OVERHEAD
            if allowed < 0:
                break
            self.left -= size + _OVERHEAD
            taken.append(text)
        return taken

    def take_all(self, texts: list[str], each: int) -> list[str]:
        """As `take`, with all that is left. Short texts that fit together are counted in one go."""
        size = count_tokens("\n".join(texts)) + (_OVERHEAD + 1) * len(texts)
        if size > self.left or max(map(len, texts), default=0) > each:
            return self.take(texts, 1, each)
        self.left -= size
        return texts


def build_pack(turn_input: TurnInput, instructions: str, material: Material, budget: int) -> ContextPack:
    """The shop's instructions are never cut: however long they are, the rest has half of the budget."""
    hits, recalled = material.passages, material.recalled
    fixed = count_tokens(instructions) + count_tokens(material.approach) + _FRAME
    start = max(budget - fixed, budget // 2)
    fixed, start = fixed + material.catalogue_tokens, start - material.catalogue_tokens
    room = _TokenBudget(start)
    # Parts take their room in order of need. Pinned facts are apart from history, so that no cut reaches them.
    burst = turn_input.unanswered[-MAX_HISTORY:]
    new = room.take(map(shown, reversed(burst)), 0.3, max(20, int(start * 0.3) // len(burst) - _OVERHEAD))[::-1]
    customer = room.take(_known(turn_input), 0.4, max(30, start // 16))
    products = room.take(map(as_data, material.products), 0.5, 600)
    passages = room.take((passage(number, hit) for number, hit in enumerate(hits, 1)), 0.6, 900)
    summaries = turn_input.summaries[::-1][:MAX_SUMMARIES]
    earlier = room.take((as_data(text) for _, text in summaries), 0.35, 350)[::-1]
    exchanges = room.take(map(_exchange, recalled), 0.25, 150)
    wording = room.take((as_data(" ".join(line.split())) for line in material.shop_wording), 0.15, 100)
    recent = room.take_all(list(map(shown, turn_input.history[: -MAX_HISTORY - 1 : -1])), 300)[::-1]
    history = turn_input.history[len(turn_input.history) - len(recent) :]

    now = turn_input.now.astimezone(ZoneInfo(turn_input.assistant.config.working_hours.timezone))
    sections = {
        "catalogue": [as_data(material.catalogue)] * bool(material.catalogue),
        "products": products,
        "knowledge": passages,
        "summary_of_earlier_messages": earlier,
        "similar_past_exchanges": exchanges,
        "shop_wording": wording,
        "customer": customer,
        "now": [f"{now:%a %Y-%m-%d %H:%M}"],
    }
    data = "".join(f"<{tag}>\n" + "\n".join(lines) + f"\n</{tag}>\n" for tag, lines in sections.items() if lines)
    approach = f"\n<approach>\n{material.approach.strip()}\n</approach>" * bool(material.approach)
    messages = [
        {"role": "system", "content": instructions},
        {"role": "user", "content": f"<data>\n{data}</data>{approach}"},
    ]
    messages += _turns(history, recent)
    messages.append({"role": "user", "content": "\n".join(new)})

    ids = [message.id for message in (*history, *burst[len(burst) - len(new) :])]
    ids += [id for exchange in recalled[: len(exchanges)] for id in (exchange.question_id, exchange.answer_id)]
    hits = [*hits[: len(passages)]]
    context = Context(
        text="\n".join(customer),
        token_count=fixed + start - room.left,
        message_ids=[id for id in ids if id],
        summary_ids=[id for id, _ in summaries[: len(earlier)]][::-1],
        chunk_ids=[hit.chunk_id for hit in hits],
    )
    return ContextPack(messages, hits, history, context)


def _known(turn_input: TurnInput) -> list[str]:
    """Shortest first, so that long notes never crowd out a phone number."""
    lines = sorted(
        (f"{name}: {value}" for name, value in turn_input.pinned.items() if value), key=lambda s: (len(s), s)
    )
    if turn_input.referral:
        lines.append(f"came from this ad or post: {turn_input.referral}")
    if profile := {name: value for name, value in turn_input.profile.items() if value}:
        lines.append(f"profile: {orjson.dumps(profile, default=str, option=orjson.OPT_SORT_KEYS).decode()}")
    return [as_data(" ".join(line.split())) for line in lines]


def passage(number: int, hit: Hit) -> str:
    labels = [hit.title, hit.chunk.url, "has image" if image_of(hit.chunk) else None]
    return as_data(f"[{number}] ({'; '.join(filter(None, labels))}) {hit.chunk.text}")


def _exchange(exchange: Exchange) -> str:
    return as_data(f"Customer: {exchange.question}\nShop, at the time: {exchange.answer or '(no answer)'}")


def _turns(history: list[Message], texts: list[str]) -> list[Json]:
    """Roles alternate, as many chat templates demand, and the last is the assistant's."""
    turns: list[Json] = []
    for message, text in zip(history, texts, strict=True):
        role = "user" if message.role == "customer" else "assistant"
        if turns and turns[-1]["role"] == role:
            turns[-1]["content"] += "\n" + text
        else:
            turns.append({"role": role, "content": text})
    if not turns or turns[0]["role"] == "user":
        turns.insert(0, _READ)
    if turns[-1]["role"] == "user":
        turns.append(_LEFT_TO_STAFF)
    return turns
