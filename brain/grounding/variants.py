"""What the words of a text mean in one shop's catalogue. One check asks it, and its work is bounded."""

import re
from functools import lru_cache

import numpy as np

from brain.catalogue.attributes import brand_of, describing_attribute
from brain.catalogue.product_words import Texts, fits, is_foreign, measure_of, synonyms_of, tokens_of, words_of
from brain.catalogue.resolver import Clue, Mask
from brain.catalogue.variant import Variant
from brain.grounding.zones import known_places
from brain.matching.catalogue import Catalogue
from brain.text.phrases import Word
from config.folding import fold
from config.lexicons import lexicon
from config.selling import Selling

MOST_VARIANTS = 400  # that one name may mean; a wider one binds only the first
_MOST_SIBLINGS = 30  # products whose other variants are looked through
_MOST_NAMES = 60  # that one check resolves
_WORK = 3_000_000  # the same, times the catalogue's variants
_SAMPLE = 40
_MEASURES = {"g": 1, "ml": 1, "kg": 1000, "l": 1000, "gb": 1, "tb": 1000, "inch": 1, "cm": 1}
_KINDS = {"g": "weight", "kg": "weight", "ml": "volume", "l": "volume", "gb": "memory", "tb": "memory"}
_OPTION_PART = re.compile(r"[/,(]| - ")


class TooManyNames(Exception):
    """A text names more goods than one check looks up."""


@lru_cache(maxsize=8192)
def _words(text: str) -> tuple[Word, ...]:
    return tuple(words_of(tokens_of(text)))


def _size(word: Word) -> tuple[float, str] | None:
    """The same for "1 lít" and "1000ml"."""
    number, unit = measure_of(word) or (0, "")
    return (number * _MEASURES[unit], _KINDS[unit]) if unit in _KINDS else None


def _is_among(word: Word, text: str, variant: Variant, is_exact: bool) -> bool:
    listed = _words(text)
    if word in listed or ((size := _size(word)) and size in map(_size, listed)):
        return True
    is_loose = word.plain[0].isdigit() or ((text + variant.name).isascii() if word.marks else not is_exact)
    return is_loose and any(fits(word, one) for one in listed)


@lru_cache(maxsize=256)
def _other_names(codes: tuple[str, ...]) -> re.Pattern[str]:
    """Finds promotions' codes and places in folded text: "Tân Bình" is no flask."""
    return re.compile("|".join([known_places().pattern, *(rf"\b{re.escape(fold(code))}\b" for code in codes)]))


def _options(variant: Variant) -> str:
    return f"{variant.variant or ''} {variant.unit or ''}"


def _all_words(variant: Variant) -> str:
    return f"{variant.name} {_options(variant)} {brand_of(variant)} {variant.category or ''}"


def size_of(variant: Variant) -> float | None:
    """In grams, millilitres or the like."""
    measures = filter(None, map(measure_of, _words(f"{_options(variant)} {variant.name}")))
    return next((number * _MEASURES[unit] for number, unit in measures if unit in _MEASURES), None)


def amount_in(variant: Variant, other: Variant) -> float | None:
    """Its measure or, beside another pack of the same product, its count of pieces."""
    counts = [found[0] for word in _words(variant.variant or "") if (found := measure_of(word))]
    return size_of(variant) or (max(counts, default=1) if variant.name == other.name else None)


def numbers_in(variant: Variant) -> list[float]:
    return [found[0] for word in _words(variant.title) if (found := measure_of(word)) and found[0]]


class Variants:
    def __init__(self, catalogue: Catalogue, selling: Selling | None = None) -> None:
        self.other_names = _other_names(tuple(one.code for one in selling.promotions if one.code) if selling else ())
        self._resolver = catalogue.resolver
        self._known = catalogue.resolver.words
        self._holding: dict[tuple[Word, ...], Texts] = {}
        self._named: dict[tuple[tuple[Word, ...], bool], tuple[list[Variant], bool, bool]] = {}
        self._siblings: dict[str, list[Variant]] = {}
        self._most_names = max(12, min(_MOST_NAMES, _WORK // max(1, len(catalogue.resolver.items))))

    def chosen(self, mask: Mask) -> list[Variant]:
        return [self._resolver.items[place].product for place in np.flatnonzero(mask)[:MOST_VARIANTS].tolist()]

    def all_if_few(self) -> list[Variant]:
        items = self._resolver.items
        return [item.product for item in items] if len(items) <= MOST_VARIANTS else []

    def _texts(self, *phrase: Word) -> Texts:
        if phrase not in self._holding:
            if len(self._holding) > 12 * self._most_names:
                raise TooManyNames
            self._holding[phrase] = self._known.holding(list(phrase))
        return self._holding[phrase]

    def knows(self, word: Word) -> bool:
        return any(self._known.has(Word(one.plain, 0)) for one in (word, *synonyms_of(word)))

    def has_phrase(self, phrase: list[Word]) -> bool:
        return all(self._known.has(Word(word.plain, 0)) for word in phrase) and bool(self._texts(*phrase).any())

    def opens_with(self, words: list[Word]) -> bool:
        """Whether the name of a product or a category does."""
        if len(words) == 1:
            return any(map(self._resolver.opens_a_name, (words[0], *synonyms_of(words[0]))))
        if not (self._resolver.opens_a_name(words[0]) and self.has_phrase(words)):
            return False
        texts = (self._known.texts[at] for at in np.flatnonzero(self._texts(*words))[:_SAMPLE])
        return any(all(map(Word.may_be, words, text)) for text in texts)

    def is_name(self, words: list[Word]) -> bool:
        """Whether they are a product's whole name."""
        if len(words) < 2 or not self.opens_with(words[:1]) or not self.has_phrase(words):
            return False
        return bool((self._texts(*words) & (self._known.lengths == len(words))).any())

    def meant_by(self, word: Word) -> list[Word]:
        """Gives the words that initials such as "kcn" stand for."""
        is_initials = not self.knows(word) and not re.search("[aeiouy]", word.plain)
        return self._known.meant_by(word) if is_initials else []

    def with_sku(self, plain: list[str]) -> tuple[int, list[Variant]] | None:
        """Gives how many of the words are a SKU, and its variants."""
        for size in range(len(plain), 1, -1):
            mask = None if (typed := "".join(plain[:size])).isdigit() else self._resolver.with_sku(typed)
            if mask is not None and not self.has_phrase([Word(word, 0) for word in plain[:size]]):  # a model's name
                return size, self.chosen(mask)
        return None

    def name_length(self, run: list[Word], is_exact: bool) -> int:
        """How many of the words one text of the catalogue holds."""
        held: Texts | bool = True
        for size, word in enumerate(run):
            spellings = [word, *synonyms_of(word)]
            if not self.knows(word):
                return size
            held = held & np.logical_or.reduce([self._texts(one) for one in spellings])
            texts = (self._known.texts[at] for at in np.flatnonzero(held)[:_SAMPLE])
            is_loose = word.marks or not is_exact or word.plain[0].isdigit()
            if not any(is_loose or not set(spellings).isdisjoint(text) for text in texts):
                return size
        return len(run)

    def named(self, words: list[Word], is_exact: bool) -> tuple[list[Variant], bool, bool]:
        """Gives their variants, whether they surely are a name, and whether they say what kind of thing it is."""
        if (key := (tuple(words), is_exact)) not in self._named:
            if len(self._named) >= self._most_names:
                raise TooManyNames
            found = self._resolver.resolve([Clue(word, place) for place, word in enumerate(words)])
            variants = self.chosen(found.mask) if found.matched else []
            is_coded = any(map(is_foreign, words)) or (len(words) > 1 and any(w.plain[0].isdigit() for w in words[1:]))
            is_sure = found.is_whole or is_coded or (len(words) > 1 and found.has_head) or len(words) > 2
            self._named[key] = self.having(variants, words[0], is_exact), is_sure, found.has_head
        return self._named[key]

    def with_siblings(self, variants: list[Variant]) -> list[Variant]:
        names = dict.fromkeys(one.name for one in variants)
        if len(names) > _MOST_SIBLINGS:
            return variants[:MOST_VARIANTS]
        for name in names.keys() - self._siblings.keys():
            self._siblings[name] = self.chosen(self._resolver.with_name(name))
        return [one for name in names for one in self._siblings[name]][:MOST_VARIANTS]

    @staticmethod
    def share_a_product(some: list[Variant], others: list[Variant]) -> bool:
        return not {one.name for one in some}.isdisjoint(one.name for one in others)

    @staticmethod
    def having(variants: list[Variant], word: Word, is_exact: bool, *, options_only: bool = False) -> list[Variant]:
        """Those that have it as an option, if any do, and else anywhere."""
        if (word.plain.isdigit() or word.plain == "mot") and all(word in _words(one.name) for one in variants):
            return variants  # the "1" of "Mực loại 1" is not its pack of 1 kg
        for text_of in (_options,) if options_only else (_options, _all_words):
            for spelling in (word, *synonyms_of(word)):
                if found := [one for one in variants if _is_among(spelling, text_of(one), one, is_exact)]:
                    names = {one.name for one in found}
                    rest = (one for one in variants if one.name not in names and not options_only)
                    return found + [one for one in rest if _is_among(spelling, one.name, one, is_exact)]
        return []

    def narrowed(self, variants: list[Variant], words: list[Word], *, options_only: bool) -> list[Variant]:
        """By each of the words that fits."""
        for word in words:
            if len(variants) > 1:
                variants = self.having(variants, word, False, options_only=options_only) or variants
        return variants

    @staticmethod
    def closest(variants: list[Variant], words: list[Word]) -> list[Variant]:
        """ "Xanh" is not "Xanh rêu" where the product has both."""

        def is_whole(variant: Variant) -> bool:
            parts = (set(_words(part)) for part in _OPTION_PART.split(variant.variant or ""))
            return any(part and part <= set(words) for part in parts)

        models = set(_words(" ".join(lexicon("shopping", "names")["models"])))
        if models & set(words):  # nor is "Pro" the "Pro Max"
            variants = [one for one in variants if models & set(_words(one.name)) <= set(words)] or variants
        whole = {one.name for one in variants if is_whole(one)}
        return [one for one in variants if one.name not in whole or is_whole(one)]

    @staticmethod
    def by_size(variants: list[Variant], *, is_bigger: bool) -> list[Variant]:
        """The largest or the smallest, by measure or else by price."""
        sizes = [size_of(one) or 0 for one in variants]
        sizes = sizes if all(sizes) else [float(one.price or 0) for one in variants]
        wanted = (max if is_bigger else min)(sizes, default=0)
        return [one for one, size in zip(variants, sizes, strict=True) if size == wanted]

    @staticmethod
    def describes(variants: list[Variant], words: list[Word]) -> bool:
        """Whether their own notes have those words, which then name no other product."""
        return any(describing_attribute(one, words) for one in variants[:3])

    def lacks_option(self, variants: list[Variant], word: Word, is_size: bool, is_labelled: bool) -> bool:
        """Whether it is an option of a kind that these products come in, though none of them has it."""
        options = [word for one in self.with_siblings(variants) for word in _words(one.variant or "")]
        if not options or self.describes(variants, [word]):
            return False
        if (measure := measure_of(word)) and (kind := _KINDS.get(measure[1])):
            return is_labelled or any((other := measure_of(one)) and _KINDS.get(other[1]) == kind for one in options)
        if is_size:
            return any(re.fullmatch(r"x*[sl]|m|[\d.]+", one.plain) for one in options)
        return is_labelled and _is_colour(word) and any(map(_is_colour, options))


def _is_colour(word: Word) -> bool:
    return any(one in _words(" ".join(lexicon("shopping", "names")["colours"])) for one in (word, *synonyms_of(word)))
