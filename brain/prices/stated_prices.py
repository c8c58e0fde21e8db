"""Which amounts in a text are given as the price of a catalogue product."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from brain.prices.name_words import among, name_words, stemmed
from brain.prices.names import NamedVariant, ProductMention, ProductNames
from brain.prices.sentences import Sentence, StatedAmount
from brain.prices.wording import PLAIN, PriceWording
from brain.text.phrases import Word

# `named`: only plain words part the product from the amount. `asked`: the same, but a question or heading names it.
# `likely`: other words stand by, so the amount counts only if it is near the price, and is never rewritten.
Binding = Literal["named", "asked", "likely"]
_MOST_QUESTIONS = 20
_PER = re.compile(r" ?/")
_CLOSED = re.compile(r" ?[,;|)\n]")


@dataclass(frozen=True, slots=True)
class StatedPrice:
    sentence: Sentence
    amount: StatedAmount
    variants: list[NamedVariant]
    binding: Binding
    quantity: int = 1
    labels: frozenset[str] = frozenset()  # of its clause, such as `from`, `former` or `total`
    has_unit: bool = False
    others: list[NamedVariant] = field(default_factory=list)  # further products that it may be the price of, too


@dataclass(frozen=True, slots=True)
class _Topic:
    """The product that amounts are about until another is named."""

    family: list[NamedVariant]
    variants: list[NamedVariant]  # those of them that were spoken of
    binding: Binding
    is_priced: bool = False  # a price was asked or given, so an amount needs no word for price
    others: list[NamedVariant] = field(default_factory=list)


def stated_prices(sentences: Sequence[Sentence], questions: Sequence[str], names: ProductNames) -> list[StatedPrice]:
    """`questions` are what the text answers, or its heading."""
    if not (names and any(sentence.amounts for sentence in sentences)):
        return []
    found: list[StatedPrice] = []
    topic = asked = _asked_about(questions[:_MOST_QUESTIONS], names)
    for sentence in sentences:
        topic = asked if sentence.opens_paragraph else topic
        for amount in sentence.amounts:
            topic, price = _read(sentence, amount, topic, asked, names, is_first=not found)
            found += [price] if price else []
        rest = PriceWording.of(sentence.amounts[-1].tail if sentence.amounts else sentence.text, names)
        if rest.mentions:
            topic = _carried(_topic_of(rest, rest.mentions[-1], asked), rest, asked)
        elif topic and topic is not asked and not _is_same(topic, asked):
            is_plain = not rest.unexplained(topic.family, 0, len(rest.words))
            topic = topic if is_plain and not sentence.amounts else replace(topic, binding="likely", is_priced=False)
    return found


def products_named(text: str, names: ProductNames) -> list[str]:
    mentions = PriceWording.of(text, names).mentions
    return list(dict.fromkeys(one.variants[0].variant.name for one in mentions if one.variants and one.is_certain))


def _is_same(one: _Topic, other: _Topic | None) -> bool:
    return other is not None and one.family[0] == other.family[0]


def _carried(topic: _Topic | None, wording: PriceWording, asked: _Topic | None) -> _Topic | None:
    """What a sentence with no amount leaves for the next."""
    if topic is None or _is_same(topic, asked):
        return topic and asked
    is_alone = len(wording.mentions) == 1 and not wording.unexplained(topic.family, 0, len(wording.words))
    return replace(topic, binding="asked" if is_alone and topic.binding == "named" else "likely")


def _asked_about(questions: Sequence[str], names: ProductNames) -> _Topic | None:
    topics, is_about_more = list[_Topic](), False
    wordings = [PriceWording.of(question, names) for question in questions]
    for wording in wordings:
        if wording.says("other") or wording.says("tier"):
            is_about_more = True
            continue
        for mention in wording.mentions:
            if topic := _topic_of(wording, mention):
                is_plain = not wording.unexplained(topic.family, 0, len(wording.words))
                is_about_more |= any(quantity > 1 for quantity in _quantities(wording, topic.family, 0))
                topics.append(replace(topic, is_priced=is_plain and wording.says("price")))
    if not topics:
        return None
    first = max(topics, key=lambda topic: (topic.binding == "named", topic.is_priced))
    others = [one for topic in topics if topic.variants != first.variants for one in topic.variants]
    # Questions with one answer share an entry, and the answer may be right for one that is about something else.
    is_about_more |= any(
        not any(mention.variants for mention in wording.mentions)
        and any(not _is_in_name(wording.words[at], first) for at in wording.unexplained(first.family, 0, size))
        for wording in wordings
        if (size := len(wording.words))
    )
    is_clear = first.binding == "named" and not (others or is_about_more)
    return replace(first, binding="asked" if is_clear else "likely", others=others)


def _is_in_name(word: Word, topic: _Topic) -> bool:
    return among(stemmed([word])[0], name_words(topic.family[0].variant.name))


def _topic_of(wording: PriceWording, mention: ProductMention, asked: _Topic | None = None) -> _Topic | None:
    """None where the words around a name make it another thing's: a longer name, or a service for the product."""
    said = wording.words[mention.start : mention.end]
    is_short = not (mention.variants and mention.is_certain)
    if asked and is_short and all(_is_in_name(word, asked) for word in said):  # "áo khoác", of the one asked about
        mention = replace(mention, variants=asked.family, is_certain=asked.binding == "asked")
    if not (family := mention.variants):
        return None
    start, end = wording.clause_start(mention.start + 1), wording.clause_end(mention.end - 1)
    after = wording.unexplained(family, mention.end, end)
    if after and after[0] == mention.end and not wording.labels[mention.end] & {"describes", "other", "tier"}:
        return None
    if wording.says("other", start, mention.start):
        return None
    before = wording.unexplained(family, start, mention.start)
    is_apart = not before or wording.says("opens", before[-1], mention.start)
    if not is_apart and mention.end - mention.start < 2:
        return None
    variants = wording.narrowed(family, start, len(wording.words))
    return _Topic(family, variants, "named" if is_apart and mention.is_certain else "likely")


def _quantities(wording: PriceWording, family: list[NamedVariant], start: int) -> Iterator[int]:
    return (wording.count(at) or 1 for at in range(start, len(wording.words)) if wording.is_quantity(at, family))


def _read(
    sentence: Sentence,
    amount: StatedAmount,
    topic: _Topic | None,
    asked: _Topic | None,
    names: ProductNames,
    *,
    is_first: bool,
) -> tuple[_Topic | None, StatedPrice | None]:
    """Gives the topic after this amount, and the amount as a price if it is one."""
    lead, tail = PriceWording.of(amount.lead, names), PriceWording.of(amount.tail, names)
    size, own = len(lead.words), lead.clause_start(len(lead.words))
    since, closing = 0, 0 if _CLOSED.match(amount.tail) else tail.clause_end(0)
    if lead.mentions:
        mention = lead.mentions[-1]
        topic, since = _topic_of(lead, mention, asked), mention.end
        own = min(own, lead.clause_start(mention.start + 1)) if mention.end > own else own
        if topic and asked and _is_same(topic, asked) and topic.variants == topic.family:
            topic = replace(topic, variants=asked.variants)
        if topic:
            beside = (one for one in lead.mentions[:-1] if one.end > lead.clause_start(mention.start + 1))
            topic = replace(topic, others=[one for each in beside for one in each.variants if one not in topic.family])
    elif topic is None and tail.mentions and tail.mentions[0].start < closing and amount is sentence.amounts[-1]:
        following = _topic_of(tail, tail.mentions[0])  # "420k cho áo khoác dù"
        topic = following and replace(following, binding="likely", is_priced=True)
    # Folded, the "dù" that ends a name reads as the "đủ" before a threshold.
    if topic is None or (amount.figure.role in ("off", "threshold", "ceiling") and not 0 < since == size):
        return topic, None
    quantity = max(_quantities(lead, topic.family, own), default=1)
    is_tier = lead.says("tier") or tail.says("tier", 0, closing) or (quantity > 1 and lead.says("from", own))
    if is_tier or lead.says("other", own):
        return (None if is_tier else topic), None
    unit = _unit(amount, tail, topic) if closing else None
    if unit == "other":
        return topic, None

    binding, is_in_clause = topic.binding, since > own
    strange = lead.unexplained(topic.family, since, size)
    is_priced = is_in_clause or topic.is_priced or lead.says("price", own) or lead.says("total", own)
    if strange and strange[-1] >= own and not is_in_clause:
        # "Mũ len 90k" is about a hat, but "áo này bên em để 420k" is about the coat.
        if len([place for place in strange if place >= own]) > 1 or not _is_in_name(lead.words[strange[-1]], topic):
            if not (topic is asked and topic.is_priced and is_first):
                return (topic if topic is asked else None), None
            binding = "likely"
    elif strange and (topic is not asked or not topic.is_priced):
        binding = "likely"
    variants = topic.variants
    if not lead.mentions:
        variants = _narrowest(topic, lead.narrowed(topic.family, 0, size))
    if variants == topic.family:
        variants = _narrowest(topic, tail.narrowed(topic.family, 0, closing))
    if not (is_priced or variants != topic.variants or not lead.unexplained(topic.family, since, size)):
        return topic, None
    labels = frozenset(label for labels in lead.labels[own:] for label in labels & PLAIN)
    labels |= {"total"} if tail.says("total", 0, min(closing, 2)) else set()
    price = StatedPrice(sentence, amount, variants, binding, quantity, labels, unit == "own", topic.others)
    return (topic if topic is asked else replace(topic, binding=binding, is_priced=True)), price


def _narrowest(topic: _Topic, narrowed: list[NamedVariant]) -> list[NamedVariant]:
    if narrowed == topic.family:
        return topic.variants
    return [one for one in narrowed if one in topic.variants] or narrowed


def _unit(amount: StatedAmount, tail: PriceWording, topic: _Topic) -> Literal["own", "other"] | None:
    """What the amount is said to be for: "/thùng" and "một tháng" are not what the catalogue prices."""
    is_led = "each" in tail.labels[0] or tail.words[0].plain == "1"
    if not (_PER.match(amount.tail) or is_led) or len(tail.words) <= is_led:
        return "own" if "piece" in tail.labels[0] else None
    word = tail.words[is_led]
    if _is_in_name(word, topic) or not tail.unexplained(topic.family, is_led, is_led + 1):
        return "own"
    has_unit = any(one.variant.unit for one in topic.family)
    return "other" if has_unit or not word.plain.isalpha() or "measure" in tail.labels[is_led] else "own"
