"""The words of a shop's products, and the ways in which customers shorten or misspell them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property, lru_cache
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from brain.text.phrases import Word, without_apostrophes, word_of
from brain.text.terms import is_vietnamese, term, typo_variants
from brain.time_slices import time_sliced
from config.lexicons import lexicon

_TOKEN = re.compile(r"\d+(?:[.,]\d{1,2}(?!\d))?|[^\W\d_]+")
_THOUSANDS = re.compile(r"(?<=\d)[.,](?=\d{3}(?!\d))")  # "10.000mAh"
_INCHES = re.compile(r"(?<=\d)[\"”]")
_SPLIT_MEASURE = re.compile(r"(?<![^\Wx])(\d)(kg|l|m)(\d{1,2})(?![^\Wx])")  # "1kg5", "1m6"
_BY = re.compile(r"(?<=\dm)x(?=\d)")  # "2mx2m3"
_METRES = re.compile(r"(\d) ?m[ée]t\b(?: (\d)\b)?")
_AND_A_HALF = re.compile(r"(\d) ?(kg|k[ýyíi]|cân|l[íi]t|hp|ng[ựu]a|m) r[ưu][ỡo]i")
_REPEATED_X = re.compile(r"\b([2-5])xl\b")
# Each unit as it may be typed after a number, folded.
UNITS = {
    typed: unit
    for unit, spellings in {
        "g": "g gr gram gam", "kg": "kg ky ki kilo", "ml": "ml", "l": "l lit", "w": "w", "hp": "hp ngua",
        "inch": "inch in inh", "gb": "gb", "tb": "tb", "cm": "cm", "mm": "mm", "p": "p phan", "mah": "mah",
        "btu": "btu", "thang": "thang th month", "tuoi": "tuoi year",
    }.items()
    for typed in spellings.split()
}  # fmt: skip
# With other diacritics they are goods: "2 cần câu", "2 phấn phủ".
_MARKED_UNITS = {
    word_of(typed): unit
    for unit, spellings in {
        "kg": "cân ký kí kỳ kì", "l": "lít", "hp": "ngựa", "p": "phân", "thang": "tháng", "tuoi": "tuổi tuôi",
    }.items()
    for typed in spellings.split()
}  # fmt: skip
_UNIT_LETTERS = "abcghiklmnoptuw"
_OTHER_UNITS = {
    "g": ("kg", 0.001), "kg": ("g", 1000), "ml": ("l", 0.001), "l": ("ml", 1000), "mm": ("cm", 0.1), "cm": ("p", 1),
}  # fmt: skip
_WORDS_KEPT = 16
_LONGEST_INITIALS = 4
_MOST_OPENINGS = 20_000  # a shop has few kinds of goods, and they come early

Texts = NDArray[np.bool_]  # by text, or by place in the array of words


@lru_cache(maxsize=2**15)
def _word(token: str) -> Word:
    if token[0].isdigit():
        return Word(re.sub(r"^0+(?=\d)", "", token.replace(",", ".")), 0)
    word = word_of(token)
    is_marked = word.marks and (is_vietnamese(word.plain) or len(word.plain) < 4)  # "Avène" is "avene"
    return word if is_marked else Word(term(word.plain), 0)


def tokens_of(text: str) -> list[str]:
    """Letters and digits part, so that "ip15" and "IP 15" are alike."""
    text = _THOUSANDS.sub("", without_apostrophes(unicodedata.normalize("NFKC", text).lower()))
    text = _INCHES.sub("inch", text) if '"' in text or "”" in text else text
    text = _METRES.sub(r"\1m\2", text) if "mét" in text or "met" in text else text
    text = _AND_A_HALF.sub(r"\1.5\2", _SPLIT_MEASURE.sub(r"\1.\3\2", _BY.sub(" x ", text)))
    return _TOKEN.findall(_REPEATED_X.sub(lambda size: "x" * int(size[1]) + "l", text) if "xl" in text else text)


def words_of(tokens: Iterable[str]) -> list[Word]:
    """A number and its unit make one word, such as "900g"."""
    words: list[Word] = []
    for word in map(_word, tokens):
        unit = _MARKED_UNITS.get(word) if word.marks else UNITS.get(word.plain)
        if words and unit and words[-1].plain[-1].isdigit() and words[-1].plain[0].isdigit():
            words[-1] = Word(words[-1].plain + unit, 0)
        else:
            words.append(word)
    return words


@cache
def _synonyms() -> list[list[Word]]:
    return [[word for one in group for word in words_of([one])] for group in lexicon("shopping", "synonyms").values()]


@cache
def alike_phrases() -> list[list[list[Word]]]:
    return [[words_of(one.split()) for one in group] for group in lexicon("shopping", "alike_phrases").values()]


def alikes_of(phrase: list[Word]) -> list[list[Word]]:
    """Gives "điều hòa" for "máy lạnh"."""
    groups = (
        group
        for group in alike_phrases()
        if any(len(one) == len(phrase) and place_of(phrase, one) == 0 for one in group)
    )
    return [one for group in groups for one in group if place_of(phrase, one) < 0]


@cache
def listed_words(name: str) -> list[Word]:
    return [word for one in lexicon("shopping", "names")[name] for word in words_of([one])]


def is_pack(word: Word) -> bool:
    """Whether goods are counted in it: "hộp", "cái"."""
    return any(word.may_be(word_of(one)) for one in lexicon("shopping", "vi")["pack"])


def is_size(word: Word) -> bool:
    return bool(measure_of(word) or re.fullmatch("m|x*[sl]", word.plain))


def is_short_for(word: Word, name: list[Word]) -> bool:
    """Whether it is the initials of some words of a name, two of them run together, or two letters of its brand."""
    typed, plain = word.plain, [one.plain for one in name]
    if word.marks or not typed.isalpha() or len(typed) < 2 or typed in ("xs", "xl", "xxl"):
        return False
    brands = [one.plain for one in name if is_foreign(one)]
    if is_vietnamese(typed):
        return len(typed) != 3 and any(brand.startswith(typed) for brand in brands)
    return (
        typed in "".join(one[0] for one in plain)
        or any(typed in (one + other, one + other[0], one + other[1:]) for one, other in pairwise(plain))
        or (len(typed) == 2 and any(brand[0] == typed[0] and typed[1] in brand[1:] for brand in brands))
    )


def initials_of(words: list[Word]) -> Word | None:
    """Gives "mg" for "máy giặt", unless that could be a word."""
    initials = "".join(word.plain[0] for word in words)
    return Word(initials, 0) if initials.isalpha() and not is_vietnamese(initials) else None


@lru_cache(maxsize=4096)
def synonyms_of(word: Word, *, as_typed: bool = False) -> list[Word]:
    """`as_typed` takes a word without diacritics to be meant so."""
    groups = (
        group
        for group in _synonyms()
        if any(word == one or (not (as_typed or word.marks) and word.may_be(one)) for one in group)
    )
    return [one for group in groups for one in group if one.plain != word.plain]


def measure_of(word: Word) -> tuple[float, str] | None:
    """Gives 900 and "g" for "900g", and no unit for a bare number."""
    found = re.fullmatch(r"([\d.]+)([a-z]*)", word.plain) if word.plain[0].isdigit() else None
    return (float(found[1]), found[2]) if found else None


def is_foreign(word: Word) -> bool:
    """Whether it is spelled as no Vietnamese syllable is, like most brands."""
    return len(word.plain) > 2 and word.plain.isalpha() and not word.marks and not is_vietnamese(word.plain)


def fits(typed: Word, listed: Word) -> bool:
    """Diacritics may be left out, and so may a number's unit."""
    return typed.may_be(listed) or (typed.plain[-1].isdigit() and listed.plain.rstrip(_UNIT_LETTERS) == typed.plain)


def place_of(phrase: list[Word], words: list[Word]) -> int:
    """Where the words have that phrase; -1 if nowhere."""
    starts = range(len(words) - len(phrase) + 1)
    return next((at for at in starts if all(map(fits, phrase, words[at : at + len(phrase)]))), -1)


def _keys_of(plain: str) -> set[str]:
    """A measure is also found by its bare number, as "64g" for "64gb", and as "0.5kg" for "500g"."""
    if not plain[0].isdigit():
        return {plain}
    bare = plain.rstrip(_UNIT_LETTERS)
    keys = {plain, bare, plain.removesuffix("b"), bare.removesuffix(".0")}
    if other := _OTHER_UNITS.get(plain[len(bare) :]):
        keys.add(f"{float(bare) * other[1]:g}{other[0]}")
    return keys


class ProductWords:
    """Numbers each distinct text, and knows which of them hold a word. All their words lie in one array."""

    def __init__(self, earlier: "ProductWords | None" = None) -> None:
        self.texts: list[list[Word]] = [[]]
        self._numbers: dict[str, int] = {"": 0}
        self._earlier = earlier
        self._recent: dict[Word, Texts] = {}  # one question asks for the same words many times

    def number(self, text: str) -> int:
        if (number := self._numbers.get(text)) is None:
            number = self._numbers[text] = len(self.texts)
            known = self._earlier.number_of(text) if self._earlier else -1
            self.texts.append(self._earlier.texts[known] if self._earlier and known > 0 else words_of(tokens_of(text)))
        return number

    def number_of(self, text: str) -> int:
        return self._numbers.get(text, -1)

    def finish(self) -> None:
        """Call it once every text has its number."""
        self._earlier = None
        ids: dict[Word, int] = defaultdict(count().__next__)
        self._stream = np.array([ids[word] for words in time_sliced(self.texts) for word in words], np.int32)
        self.lengths = np.fromiter(map(len, self.texts), np.int32)
        self._text_of = np.arange(len(self.texts), dtype=np.int32).repeat(self.lengths)
        self._is_first = np.diff(self._text_of, prepend=-1) > 0
        self._spellings: dict[str, list[tuple[int, int]]] = defaultdict(list)  # by plain word: its ids and marks
        for (plain, marks), number in time_sliced(ids.items()):
            for key in _keys_of(plain):
                self._spellings[key].append((number, marks))
        self._size = len(ids)
        is_marked = np.fromiter((bool(word.marks) for word in ids), bool)[self._stream]
        self._is_unaccented = ~self._texts_at(is_marked)[self._text_of]

    def _texts_at(self, places: Texts) -> Texts:
        held = np.zeros(len(self.texts), bool)
        held[self._text_of[places]] = True
        return held

    def _places(self, word: Word) -> Texts:
        if (places := self._recent.get(word)) is None:
            if len(self._recent) >= _WORDS_KEPT:
                self._recent = {}
            places = self._recent[word] = self._find_places(word)
        return places

    def _find_places(self, word: Word) -> Texts:
        """A text that was typed with no diacritics at all may mean any."""
        table = np.zeros(self._size, np.int8)
        for number, marks in self._spellings.get(word.plain, ()):
            table[number] = 2 if marks == word.marks or not word.marks else marks == 0
        for plain in self._shortenings(word):
            table[[number for number, _ in self._spellings[plain]]] = 2
        found = table[self._stream]
        places: Texts = (found == 2) | ((found == 1) & self._is_unaccented)
        return places

    def _shortenings(self, word: Word) -> list[str]:
        """Gives the brands that "bio" may be the start of."""
        is_short = (
            len(word.plain) == 3 and word.plain.isalpha() and not word.marks and word.plain not in self._spellings
        )
        return [known for known in self._foreign if known.startswith(word.plain)] if is_short else []

    def holding(self, phrase: list[Word], *, at_start: bool = False) -> Texts:
        places = self._places(phrase[0]) & self._is_first if at_start else self._places(phrase[0])
        for word in phrase[1:]:
            places = np.append(False, places[:-1]) & ~self._is_first & self._places(word) if places.any() else places
        return self._texts_at(places)

    def made_of(self, words: list[Word]) -> Texts:
        """Those that have no other word."""
        places = np.logical_or.reduce([self._places(word) for word in words])
        return ~self._texts_at(~places) & (self.lengths > 0)

    def has(self, word: Word) -> bool:
        return word.plain in self._spellings and (not word.marks or bool(self._places(word).any()))

    def has_phrase(self, phrase: list[Word]) -> bool:
        return (
            bool(phrase) and all(word.plain in self._spellings for word in phrase) and bool(self.holding(phrase).any())
        )

    def meant_by(self, word: Word) -> list[Word]:
        """The shop's words for one that it does not use: initials, two run together, the start of one, or a slip."""
        plain = word.plain
        if not plain.isalpha() or word.marks & ~256 or is_vietnamese(plain) or not 2 <= len(plain) <= 24:
            return []
        if spelled := self._initials.get(plain):
            return list(max(spelled, key=spelled.__getitem__))
        for cut in range(2, len(plain)):
            after_n = plain[cut + 1 :] if plain[cut] == "n" else ""  # "locknlock"
            for rest in (plain[cut:], plain[cut - 1 :], after_n):  # "maca" for "mắc ca"
                if len(rest) > 1 and self.has_phrase(halves := [_word(plain[:cut]), _word(rest)]):
                    return halves
        near = [known for known in self._foreign if known.startswith(plain)] if plain != "xl" else []
        if not near and len(plain) >= 4:
            slips = {spelling for slip in typo_variants(plain) for spelling in (slip, term(slip))}
            near = [known for known in self._foreign if known in slips]
            near = [known for known in near if known[0] == plain[0]] or near  # the first letter seldom slips
        return [Word(near[0], 0)] if len(near) == 1 else []

    @cached_property
    def _foreign(self) -> list[str]:
        return [plain for plain in self._spellings if len(plain) > 3 and is_foreign(Word(plain, 0))]

    @cached_property
    def _initials(self) -> dict[str, dict[tuple[Word, ...], int]]:
        """Of the words that names and categories begin with, with how often each does."""
        openings: dict[tuple[Word, ...], int] = defaultdict(int)
        for words in self.texts[:_MOST_OPENINGS]:
            openings[tuple(words[:_LONGEST_INITIALS])] += 1
        found: dict[str, dict[tuple[Word, ...], int]] = defaultdict(lambda: defaultdict(int))
        for opening, times in openings.items():
            for length in range(2, len(opening) + 1):
                if all(word.plain.isalpha() for word in opening[:length]):
                    found["".join(word.plain[0] for word in opening[:length])][opening[:length]] += times
        return dict(found)
