"""Which of the details that a model read in a message are pinned: only those that the customer wrote."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from brain.reply.turn import Turn, ends_of
from brain.text.words import WORD
from config.folding import fold

_LONGEST = {"name": 60, "address": 200, "size": 12, "order": 300}
_RECENT = 6  # messages in which an order's products are looked for


def confirmed_facts(turn: Turn, facts: Mapping[str, str], shop_texts: Sequence[str]) -> dict[str, str]:
    """An order may also use the shop's names for its products."""
    confirmed = {}
    for name, value in facts.items():
        if len(value) > _LONGEST.get(name, 0) or not (words := WORD.findall(fold(value))):
            continue
        written = WORD.findall(fold(turn.text))
        if name == "order":
            earlier = [ends_of(message.text) for message in turn.input.history[-_RECENT:] if message.role == "customer"]
            texts = [*earlier, turn.input.pinned.get("order", ""), *shop_texts]
            if _mostly_within(words, [written, *map(_words_in, texts)]):
                confirmed[name] = value
        elif f" {' '.join(words)} " in f" {' '.join(written)} ":
            confirmed[name] = value
    return confirmed


@lru_cache(maxsize=1024)
def _words_in(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(fold(text)))


def _mostly_within(words: list[str], texts: list[Iterable[str]]) -> bool:
    wanted = frozenset(words)
    known = {word for text in texts for word in wanted.intersection(text)}
    return sum(word in known or word.removeprefix("x").isdigit() for word in words) >= 0.8 * len(words)
