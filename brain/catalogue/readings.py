"""Where the same words may mean other goods than those that were found."""

from itertools import product
from typing import Any

import numpy as np

from brain.catalogue.product_words import alikes_of, initials_of, is_foreign, synonyms_of
from brain.catalogue.resolver import Candidates, Clue, Mask, Resolver
from brain.text.terms import is_vietnamese


def other_readings(found: Candidates, resolver: Resolver[Any]) -> list[Mask]:
    """ "Bàn gỗ" may take in "Bàn học gỗ ép", and "mũ" may leave out the visors of its category."""
    words = [clue.word for clue in found.matched if not clue.is_optional]
    if found.apart is None or found.is_whole or not words:
        return []
    heads = (words[0], *synonyms_of(words[0]))
    named = np.logical_or.reduce([resolver.named_with([word], at_start=True) for word in heads])
    readings = [named & (found.apart if len(words) > 1 else found.mask)]
    if len(found.matched) == 1 and not found.attributes:
        readings.append(resolver.filed_under(words))
    return [mask for mask in readings if mask.any()]


def in_usual_unit(found: Candidates, resolver: Resolver[Any]) -> list[Mask]:
    """Prices per sheet and per ream do not compare, so the unit that most are sold by is a reading of its own."""
    places: dict[str | None, list[int]] = {}
    for place in np.flatnonzero(found.mask).tolist():
        places.setdefault(resolver.items[place].product.unit, []).append(place)
    return [np.isin(np.arange(len(found.mask)), max(places.values(), key=len))] if len(places) > 1 else []


def misplaced_word(found: Candidates, resolver: Resolver[Any]) -> Clue | None:
    """Gives a word that the products have, but not where it would say what they are."""
    clues = sorted(
        (one for one in (*found.matched, *found.described) if not one.is_optional), key=lambda one: one.place
    )
    if clues and _is_not_what_they_are(clues, found, resolver):
        return clues[0]
    pair = [clue.word for clue in clues[:2]]
    if len(pair) < 2 or clues[1].place - clues[0].place != 1 or clues[1].is_option:
        return None
    if not all(is_vietnamese(word.plain) for word in pair) or alikes_of(pair):
        return None

    def has(mask: Mask) -> bool:
        return bool((mask & found.mask).any())

    spellings = [[one, other] for one in (pair[0], *synonyms_of(pair[0])) for other in (pair[1], *synonyms_of(pair[1]))]
    if any(has(resolver.named_with(phrase) | resolver.filed_under(phrase)) for phrase in spellings):
        return None
    words = [clue.word for clue in clues]
    if len(words) > 2 and has(resolver.named_with(words[1:3], at_start=True)) and has(resolver.named_with(pair[:1])):
        return clues[0]  # "pin máy khoan" is no "Máy khoan pin"
    # "Áo dài nam" is no "Áo nam dài tay", in a shop that sells áo dài.
    is_own_kind = resolver.named_with(pair, at_start=True).any() and not any(map(is_foreign, words))
    is_shortened = (initials := initials_of(words[:3])) and has(resolver.named_with([initials]))
    return clues[1] if is_own_kind and not (is_shortened or found.is_whole) else None


def _is_not_what_they_are(clues: list[Clue], found: Candidates, resolver: Resolver[Any]) -> bool:
    """The first word says what is wanted, so it is not enough that a note or a category has it somewhere."""
    first, *rest = clues
    if first.is_option or first.is_purpose or not is_vietnamese(first.word.plain) or found.is_whole:
        return False
    following = rest[0] if rest and rest[0].place == first.place + 1 else None
    if first in found.described:  # "pha cà phê" is no coffee whose note says "pha phin"
        return following in found.matched and found.has_head
    if found.has_head:
        return False

    def is_in_titles(*clues: Clue) -> bool:
        spellings = ((clue.word, *synonyms_of(clue.word)) for clue in clues)
        return any((resolver.titled_with([*phrase]) & found.mask).any() for phrase in product(*spellings))

    if following and following in found.matched and is_vietnamese(following.word.plain):
        pair = [first.word, following.word]
        if (resolver.having_phrase(pair) & found.mask).any():
            return False
        return not (is_in_titles(first) and is_in_titles(following))  # "bàn học" is no "Đèn bàn" under "Học tập"
    return not is_in_titles(first)
