"""Turns the goods that a customer names into a draft's lines, and its lines back into goods."""

import re
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from brain.catalogue.product_words import is_pack, is_size, listed_words, tokens_of, words_of
from brain.catalogue.resolver import Clue, Mask, Resolver
from brain.catalogue.variant import Variant
from brain.matching.mentions import Mention, Subject
from brain.matching.offer import CatalogueItem, by_size, is_on_hand, price_of, products_of
from brain.orders.draft import OrderLine
from brain.orders.matching import line_of
from brain.orders.naming import Listing
from brain.orders.quantities import AskedQuantity, measure_of, quantities_in
from brain.text.phrases import Word
from config.folding import fold
from config.lexicons import lexicon

MOST_CHOICES = 100  # variants; words that fit more have named nothing
_CONTENTS = re.compile(r"\d ?(?:k?g|gr|ml|l|lit)\b")

Items = list[CatalogueItem]


@dataclass(slots=True)
class Pick:
    """The variants that one mention may mean, and how many of them."""

    mention: Mention
    items: Items
    asked: AskedQuantity | None
    is_understood: bool

    @property
    def is_weighed(self) -> bool:
        return bool(self.asked and measure_of(self.asked.unit)) and _are_weighed(self.items)


def pick_of(mention: Mention, resolver: Resolver[CatalogueItem], text: str, price: Decimal | None) -> Pick:
    """A `price` tells which is meant, as in "cái 490k"."""
    items = by_size(resolver.chosen(mention.found.mask), mention.asks)
    items = [item for item in items if price in (None, item.product.price)]
    if mention.asks & {"cheapest", "cheaper", "dearest", "dearer"} and (on_hand := list(filter(is_on_hand, items))):
        end = (min if mention.asks & {"cheapest", "cheaper"} else max)(map(price_of, on_hand))
        is_among_several = len(on_hand) > 1 or not mention.asks & {"cheaper", "dearer"}
        items = [item for item in on_hand if price_of(item) == end and is_among_several]
    if not 0 < len(items) <= MOST_CHOICES:
        return Pick(mention, [], None, False)
    if not text.isascii():  # "kem" is then a colour, and not the "kèm" that it was read as
        items = [item for item in items if any(_is_said(part, mention.words) for part in _options(item))] or items
    items = _counted_as(mention, items) or items
    is_settled = _are_packed(items) or any(clue.is_option and is_size(clue.word) for clue in mention.found.matched)
    if mention.is_follow_up and is_settled and len(on_hand := list(filter(is_on_hand, items))) == 1:
        items = on_hand if len(products_of(items)) == 1 else items  # the others were just said to be sold out
    asked, missing = _quantity(mention, items, text)
    is_miscounted = counted_contents(mention, items) or _may_count_other_goods(mention, items, resolver)
    return Pick(mention, items, asked, not (missing or is_miscounted))


def counted_contents(mention: Mention, items: Items) -> bool:
    """Whether it counts what the unit holds: "5 tờ" of a ream of "500 tờ" are not five reams."""
    said = [word.plain for word in mention.words]
    if str(mention.quantity) not in said[:-1]:
        return False
    counted = said[said.index(str(mention.quantity)) + 1]
    held = re.compile(rf"\b(?!1 )\d+ {re.escape(counted)}\b")

    def holds(product: Variant) -> bool:
        if not product.unit or counted in (fold(product.unit).split()[0], fold(product.name).split()[0]):
            return False
        return any(held.search(fold(text)) for text in (product.title, product.unit, *product.attributes.values()))

    return all(holds(item.product) for item in items)


def _are_packed(items: Items) -> bool:
    return all(_CONTENTS.search(fold(item.product.title)) for item in items)


def _may_count_other_goods(mention: Mention, items: Items, resolver: Resolver[CatalogueItem]) -> bool:
    """After a shirt, "1 túi" may be a bag, in a shop that has a category of them."""
    said = [word.plain for word in mention.words]
    if not mention.is_follow_up or str(mention.quantity) not in said[:-1] or _are_packed(items):
        return False
    unit, own = mention.words[said.index(str(mention.quantity)) + 1], mask_of(items, resolver)
    is_theirs = any(item.product.unit for item in items) or not resolver.resolve([Clue(unit, 0)], own).missing
    return is_pack(unit) and not is_theirs and bool(resolver.filed_under([unit]).any())


def chosen_option(pick: Pick, text: str) -> str | None:
    """A colour that is no variant, but one of several in a column, has to reach whoever packs the order."""
    typed = {word: token for token in tokens_of(text) for word in words_of([token])}
    colours = listed_words("colours")
    chosen = [
        typed.get(clue.word, clue.word.plain)
        for clue in pick.mention.found.described
        if clue.is_option or any(map(clue.word.may_be, colours))
    ]
    if pick.asked and pick.asked.number != 1 and chosen:
        chosen.append(f"× {pick.asked.number}")
    return f"{pick.items[0].product.name}: {' '.join(chosen)}" if chosen and len(products_of(pick.items)) == 1 else None


def _options(item: CatalogueItem) -> list[str]:
    return (item.product.variant or "").split(" / ")


def _is_said(option: str, words: list[Word]) -> bool:
    return len(option) > 2 and option.isalpha() and words_of(tokens_of(option))[0] in words


def _counted_as(mention: Mention, items: Items) -> Items:
    """ "4 miếng" is of the variant "1 miếng", and not of "hộp 10 miếng"."""
    said = [word.plain for word in mention.words]
    if str(mention.quantity) not in said[:-1] or len(products_of(items)) > 1:
        return []
    unit = said[said.index(str(mention.quantity)) + 1]
    return [item for item in items if fold(item.product.variant or "") in (f"1 {unit}", f"{unit} le")]


def _are_weighed(items: Items) -> bool:
    return all(measure_of(item.product.unit) for item in items)


def _quantity(mention: Mention, items: Items, text: str) -> tuple[AskedQuantity | None, list[Clue]]:
    """Gives it, and the words that are still not understood."""
    missing, units = mention.found.missing, {item.product.unit for item in items}
    said = " ".join(word.plain for word in mention.words)
    typed = {fold(token): token for token in tokens_of(text)}
    for asked, words in quantities_in(said, units):
        own = {word.plain for word in words_of(tokens_of(words))}
        rest = [clue for clue in missing if clue.word.plain not in own]
        is_other_size = (
            bool(mention.quantity) and asked.number != mention.quantity
        )  # "2 hộp 900g", of which it has none
        if asked.number and not is_other_size and (_are_weighed(items) or mention.quantity or rest != missing):
            if len(units) == 1 and _is_same_container(asked.unit, *units):
                return AskedQuantity(asked.number), rest
            return asked._replace(unit=typed.get(asked.unit or "", asked.unit)), rest
    return (AskedQuantity(Decimal(mention.quantity)) if mention.quantity else None), missing


def _is_same_container(said: str | None, unit: str | None) -> bool:
    """A tin of milk is as often called a box."""
    pair = {fold(said or ""), fold(unit or "").partition(" ")[0]}
    return any(pair <= set(map(fold, group)) for group in lexicon("orders", "containers").values())


def line_for(items: Items, asked: AskedQuantity, currency: str) -> OrderLine:
    """Several variants give a line with what they share, and the choice still open."""
    first = items[0]
    if len(items) == 1:
        return line_of(Listing(first.product, first.source.key, first.source.chunk_id), asked, currency)
    names = [product[0].product.name.split() for product in products_of(items)]
    name = " ".join(word for word in names[0] if all(word in other for other in names))
    shared = " / ".join(part for part in _options(first) if all(part in _options(item) for item in items))
    return OrderLine(
        name=name or " / ".join(map(" ".join, names[:3])),
        variant=shared or None,
        quantity=asked.number,
        unit=asked.unit,
        choices=[item.source.key for item in items],
    )


def priced_alike(line: OrderLine, resolver: Resolver[CatalogueItem], currency: str) -> OrderLine:
    """For a sum, any colour will do where they all cost the same."""
    items = list(filter(is_on_hand, items_of(line, resolver))) if line.choices else []
    if len({(item.product.name, item.product.price, item.product.unit) for item in items}) != 1:
        return line
    best_stocked = max(items, key=lambda item: item.product.stock or 0)
    return line_for([best_stocked], AskedQuantity(line.quantity, line.unit), currency)


def most_like(line: OrderLine, items: Items) -> Items:
    """Those that keep most of a line's options: a change of size keeps the colour."""
    kept = [len(set(_options(item)) & set((line.variant or "").split(" / "))) for item in items]
    return [item for item, count in zip(items, kept, strict=True) if count == max(kept)]


def items_of(line: OrderLine, resolver: Resolver[CatalogueItem]) -> Items:
    """Its variant, or those that it may still be."""
    named = resolver.chosen(resolver.with_name(line.name))
    if not (keys := {line.key} if line.key else set(line.choices)):
        return most_like(line, named)
    found = [item for item in named if item.source.key in keys]
    return found if len(found) == len(keys) else [item for item in resolver.items if item.source.key in keys]


def mask_of(items: Items, resolver: Resolver[CatalogueItem]) -> Mask:
    mask = np.zeros(len(resolver.items), bool)
    mask[[item.place for item in items]] = True
    return mask


def subject_of(lines: list[OrderLine], resolver: Resolver[CatalogueItem]) -> Subject:
    """For "cái thứ 2", it lists the lines, or else the choices as they were offered."""
    each = [items_of(line, resolver) for line in lines]
    items = [item for one in each for item in one]
    if len(lines) == 1:
        each = products_of(filter(is_on_hand, items))
        each = [[item] for item in each[0]] if len(each) == 1 else each
    options = words_of(tokens_of(lines[0].variant or "")) if len(lines) == 1 else []
    clues = [Clue(word, place, is_option=True) for place, word in enumerate(options)]
    return Subject(clues, mask_of(items, resolver), [mask_of(one, resolver) for one in each])
