"""Reads a message as a question about goods: what it asks, and which of its words may name a product."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from brain.catalogue.budgets import PriceRange, take_budget, with_figures
from brain.catalogue.product_words import UNITS, alike_phrases, is_foreign, measure_of, place_of, tokens_of, words_of
from brain.catalogue.resolver import Clue, Mask, Resolver
from brain.text.language import language_of
from brain.text.phrases import Phrases, Phrasing, Word, word_of
from brain.text.words import spelled_in_place
from config.lexicons import lexicon

_CLAUSE_END = re.compile(r"[?!;\n+&]|(?<!\d)[.,:]|[.,:](?!\d)")
_STRETCHED = re.compile(r"(?<=[oơôaàáạ])i{2,}\b")  # "ơiii"
_LONGEST_SKU = 6  # words
_COUNTS = {"mot": 1, "hai": 2, "ba": 3, "bon": 4, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
_ORDINALS = {"nhat": 1, "hai": 2, "ba": 3, "tu": 4, "nam": 5, "dau": 1, "cuoi": -1}
_ORDINAL = re.compile(
    r"\b(?:cái|cai|mẫu|mau|loại|loai|con) (?:(?:thứ|thu) (\w+)|(đầu|dau|cuối|cuoi)(?: (?:tiên|tien|cùng|cung))?\b)"
)
# Lists of the questions' lexicon that describe goods or ask of them, and so are no other subject.
_OF_GOODS = re.compile(
    r"filler|weak|not|done|ask_amount|ask_way|price|stock|size|colour.*|sex\..*|child|pregnant|order.*|limit\..*|check|buy"
)
_QUESTION_WORDS = frozenset({"khong", "chua", "gi", "nao", "sao", "may", "nhieu", "dau"})
_NO_ASKS = frozenset({"filler", "join", "option", "code", "pack"})
_CLASSIFIERS = frozenset({"may", "do", "hang", "ban"})  # alone they name no kind of goods
_SIZES = frozenset({"s", "m", "l"})


@dataclass(slots=True)
class Segment:
    """The words between two commas or conjunctions."""

    clues: list[Clue] = field(default_factory=list)
    asks: set[str] = field(default_factory=set)
    subjects: set[str] = field(default_factory=set)  # other than goods: shipping, warranty, a second-hand one
    quantity: int | None = None
    has_two_counts: bool = False
    unit_asked: str | None = None
    by_sku: Mask | None = None
    is_question: bool = False
    words: list[Word] = field(default_factory=list)

    @property
    def needed(self) -> list[Clue]:
        return [clue for clue in self.clues if not clue.is_optional]


@dataclass(slots=True)
class ProductQuestion:
    segments: list[Segment]
    budget: PriceRange | None
    has_other_sum: bool  # it names money that is not plainly a budget: an offer, or a payment
    is_english: bool
    ordinal: int | None  # "cái thứ 2"; -1 for the last

    @property
    def asks(self) -> set[str]:
        return {ask for segment in self.segments for ask in segment.asks}


@cache
def _phrases(subject: str, *sections: str) -> Phrases:
    lists: dict[str, list[str]] = {}
    for section in sections:
        for name, listed in lexicon(subject, section).items():
            lists.setdefault(name, []).extend(listed)
    return Phrases(lists)


def read_product_question(text: str, resolver: Resolver[Any]) -> ProductQuestion:
    language = language_of(text)
    budget, has_other_sum, text = take_budget(with_figures(text))
    ordinal = None
    if found := _ORDINAL.search(text):
        typed = words_of(tokens_of(found[1] or found[2]))[0].plain
        if ordinal := int(typed) if typed.isdigit() and len(typed) == 1 else _ORDINALS.get(typed):
            text = text.replace(found[0], " ")
    segments: list[Segment] = []
    place = 0
    for clause in _CLAUSE_END.split(spelled_in_place(_STRETCHED.sub("i", text))):
        if tokens := tokens_of(clause):
            segments += _Clause(tokens, resolver, language == "en", not text.isascii(), place).segments()
            place += 2 * len(tokens) + 2
    return ProductQuestion(segments, budget, has_other_sum, language == "en", ordinal)


def _with_the_shops_phrases(tokens: list[str], resolver: Resolver[Any]) -> list[str]:
    """Gives "điều hòa" for "máy lạnh", in a shop that says so."""
    for group, spellings in zip(alike_phrases(), lexicon("shopping", "alike_phrases").values(), strict=True):
        for phrase in group:
            at = place_of(phrase, [word for token in tokens for word in words_of([token])])
            if at >= 0 and not resolver.words.has_phrase(phrase):
                known = (text for text, other in zip(spellings, group, strict=True) if resolver.words.has_phrase(other))
                tokens = (
                    tokens[:at]
                    + (next(known, "").split() or tokens[at : at + len(phrase)])
                    + tokens[at + len(phrase) :]
                )
    return tokens


class _Clause:
    def __init__(
        self, tokens: list[str], resolver: Resolver[Any], is_english: bool, accented: bool, offset: int
    ) -> None:
        self._resolver, self._known, self._offset = resolver, resolver.words, offset
        self._skus: dict[int, Mask] = {}
        self._names_on = -1
        self._words = words = self._as_the_shop_spells(self._without_skus(_with_the_shops_phrases(tokens, resolver)))
        sections = ("en",) if is_english else ("vi",)
        # The lexicons hold whole words, where the shop's are stemmed.
        typed = {word: token for token in tokens if token.isascii() for word in words_of([token])}
        plain = [Word(typed.get(word, word.plain), word.marks) if word.plain.isalpha() else word for word in words]
        accented = accented and sum(1 if word.marks else -1 for word in words if not is_foreign(word)) >= -2
        phrasing = Phrasing(plain, accented)
        self._labels: dict[int, tuple[set[str], int, bool]] = {}  # by place: its phrase's labels, length and doubt
        for found in _phrases("shopping", *sections).scan(phrasing):
            labels = set(found.labels)
            if found.guessed and labels & {"filler", "pack"}:
                labels -= {"advice", "take", "bigger"}  # "ben" is "bên" far more often than "bền"
            if labels & {"biggest", "smallest"}:
                labels.add("bigger" if "biggest" in labels else "smaller")
            if "options" in labels:
                labels -= {"other"}  # "mau khac"
            if accented and words[found.start : found.end] == [Word("con", 0)]:
                labels -= {"stock"}
            for at in range(found.start, found.end):
                self._labels[at] = labels, found.end - found.start, found.guessed
        self._subjects: dict[int, str] = {}
        for found in (
            *_phrases("questions", *sections).scan(phrasing),
            *_phrases("shopping", "turning").scan(phrasing),
        ):
            places = range(found.start, found.end)
            is_goods = any(map(_OF_GOODS.fullmatch, found.labels)) or self._is_in_names(found.start, found.end)
            is_asked = all(at in self._labels and self._labels[at][1] >= len(places) for at in places)
            if not (is_goods or is_asked or (found.guessed and self._known.has(words[found.start]))):
                self._subjects |= dict.fromkeys(places, found.labels[0])

    def _without_skus(self, tokens: list[str]) -> list[Word]:
        """Each SKU becomes one empty word."""
        words: list[Word] = []
        done = start = 0
        while start < len(tokens):
            for end in range(min(len(tokens), start + _LONGEST_SKU), start, -1):
                typed = "".join(tokens[start:end])
                is_led = start > 0 and tokens[start - 1] in lexicon("shopping", "vi")["code"] + ["ma"]
                # A short or all-digit code may as well be a size, a price or a word.
                is_plain = is_led or (len(typed) >= 3 and not typed.isdigit() and (end - start > 1 or len(typed) > 4))
                if is_plain and (mask := self._resolver.with_sku(typed)) is not None:
                    if end - start > 1 and not is_led and self._known.has_phrase(words_of(tokens[start:end])):
                        continue  # a model's name, which its other variants share
                    words += words_of(tokens[done:start])
                    self._skus[len(words)] = mask
                    words.append(Word("#", 0))
                    done, start = end, end - 1
                    break
            start += 1
        return words + words_of(tokens[done:])

    def _as_the_shop_spells(self, typed: list[Word]) -> list[Word]:
        words: list[Word] = []
        skus, self._skus = self._skus, {}
        listed = _phrases("shopping", "vi", "en"), _phrases("questions", "vi", "en")
        for at, word in enumerate(typed):
            if at in skus:
                self._skus[len(words)] = skus[at]
            joined = words_of([words[-1].plain + word.plain])[0] if words and word.plain.isalpha() else word
            if is_foreign(joined) and joined != word and self._known.has(joined) and not self._known.has(words[-1]):
                words[-1] = joined  # "sun house"
            elif self._known.has(word) or any(one.scan(Phrasing([word], False)) for one in listed):
                words.append(word)
            else:
                words += self._known.meant_by(word) or [word]
        return words

    def _is_in_names(self, start: int, end: int) -> bool:
        """Whether it stands in a product's name just as here, as "giá" does in "giá đỡ"."""
        words = self._words
        if end - start > 1 and self._known.has_phrase(words[start:end]):
            return True
        if end - start == 1 and words[start].marks and self._known.has(words[start]):
            return True
        return any(
            low >= 0 and high <= len(words) and self._known.has_phrase(words[low:high])
            for low, high in ((start - 1, end), (start, end + 1))
        )

    def _is_free(self, at: int) -> bool:
        return 0 <= at < len(self._words) and at not in self._labels and at not in self._subjects

    def _has_label(self, at: int, label: str) -> bool:
        return at in self._labels and label in self._labels[at][0]

    def _joins_a_name(self, at: int) -> bool:
        """Whether it makes a phrase of the catalogue with a neighbour that is no grammar."""
        words = self._words
        return (self._is_free(at - 1) and self._known.has_phrase(words[at - 1 : at + 1])) or (
            self._is_free(at + 1) and self._known.has_phrase(words[at : at + 2])
        )

    def _quantity(self, at: int, segment: Segment) -> int | None:
        word = self._words[at]
        count = int(word.plain) if word.plain.isdigit() and len(word.plain) < 3 else _COUNTS.get(word.plain)
        if not count or self._has_label(at - 1, "option") or self._has_label(at - 1, "code"):
            return None
        if at and word.plain.isdigit() and self._known.has_phrase(self._words[at - 1 : at + 1]):
            return None
        if at and self._words[at - 1].plain == "x":
            segment.clues = segment.clues[:-1]
            return count
        if self._is_free(at + 1) and not (
            self._known.has(self._words[at + 1]) or self._words[at + 1].plain in ("c", "lang", "#")
        ):
            return None
        is_first = not segment.needed and segment.by_sku is None and (self._is_free(at + 1) or at + 1 in self._labels)
        is_named = self._known.has_phrase(self._words[at : at + 2]) and not self._has_label(at + 1, "pack")
        is_counted = (self._has_label(at + 1, "pack") and not self._has_label(at + 1, "stock")) or self._words[
            at + 1 : at + 2
        ] == [Word("c", 0)]
        return (
            count
            if not is_named and (is_counted or (is_first and (word.plain.isdigit() or self._opens(at + 1))))
            else None
        )

    def segments(self) -> list[Segment]:
        segments = [Segment()]
        for at, word in enumerate(self._words):
            segment, place = segments[-1], self._offset + at
            segment.words.append(word)
            labels, length, is_guessed = self._labels.get(at, (set(), 0, False))
            follows_label = self._follows_option_label(at)
            segment.is_question |= word.plain in _QUESTION_WORDS and at >= len(self._words) - 4
            segment.has_two_counts |= word.plain == "moi" and at + 2 < len(self._words)  # "mỗi màu 1 cái"
            if at in self._skus:
                segment.by_sku = self._skus[at]
            elif quantity := self._quantity(at, segment):
                is_of_several = self._words[at + 1 : at + 2] and self._words[at + 1].plain == "mon"  # "chốt 2 món"
                segment.has_two_counts |= segment.quantity is not None or bool(is_of_several)
                segment.quantity = quantity
            elif word.plain in UNITS and at and self._words[at - 1].plain in ("may", "nhieu") and self._is_free(at):
                segment.unit_asked = UNITS[word.plain]  # "mấy lít"
                segment.clues = [clue for clue in segment.clues if clue.place != place - 1]
            elif at in self._subjects:
                segment.subjects.add(self._subjects[at])
            elif (
                not labels
                and len(word.plain) == 1
                and word.plain in "vzkrjc"
                and not (follows_label or self._joins_a_name(at))
            ):
                continue  # shorthand that was left as it might be a name
            elif not labels or (follows_label and length == 1 and self._may_be_option(at)):
                is_option = follows_label or (bool(segment.clues) and self._continues_option(segment.clues[-1], at))
                segment.clues.append(Clue(word, place, is_option=is_option))
            elif "join" in labels and not self._joins_a_name(at) and not (is_guessed and self._opens(at)):
                segments.append(Segment())
            elif "add" in labels and (segment.clues or segment.quantity) and at + 1 < len(self._words):
                segments.append(Segment(asks={"add"}))
            else:
                self._add_listed(segment, at, labels - _NO_ASKS, length, is_guessed)
        return segments

    def _follows_option_label(self, at: int) -> bool:
        if not self._has_label(at - 1, "option") or self._joins_a_name(at - 1):
            return False
        labels, _, is_guessed = self._labels[at - 1]
        word = self._words[at]
        is_sure = (
            not is_guessed or len(labels) == 1 or (word.plain.isdigit() and "have" not in labels)
        )  # "mau" may be "mẫu"
        return is_sure or self._is_colour(word) or self._resolver.is_option(Clue(word, 0))

    def _is_colour(self, word: Word) -> bool:
        return any(word.may_be(word_of(colour)) for colour in lexicon("shopping", "names")["colours"])

    def _may_be_option(self, at: int) -> bool:
        word = self._words[at]
        return word.plain in _SIZES or self._is_colour(word) or self._resolver.is_option(Clue(word, 0))

    def _continues_option(self, last: Clue, at: int) -> bool:
        is_word = not measure_of(self._words[at]) and not measure_of(last.word) and len(last.word.plain) > 1
        return last.is_option and last.place == self._offset + at - 1 and is_word and not is_foreign(self._words[at])

    def _opens(self, at: int) -> bool:
        return self._resolver.opens_a_name(self._words[at])

    def _add_listed(self, segment: Segment, at: int, asks: set[str], length: int, is_guessed: bool) -> None:
        """A word of the lexicon may still be the shop's: "giá đỡ", or "vay" for "váy"."""
        word, place = self._words[at], self._offset + at
        joins = self._joins_a_name(at)
        starts_name = at + 1 < len(self._words) and self._opens(at) and self._known.has_phrase(self._words[at : at + 2])
        is_last_of_name = joins and self._is_free(at - 1) and self._known.has_phrase(self._words[at - 1 : at + 1])
        if length == 1 and starts_name and (joins or not segment.needed):
            self._names_on = at + 1  # "gio me" is "giò me", though each is grammar by itself
            segment.clues.append(Clue(word, place, is_optional=self._has_label(at, "pack") and not joins))
            return
        if at == self._names_on and length == 1 and not self._has_label(at - 1, "pack"):
            segment.clues.append(Clue(word, place))
            return
        if word.plain in _CLASSIFIERS and not joins and not self._resolver.is_option(Clue(word, 0)):
            segment.asks |= asks
            return
        if not (length == 1 and is_last_of_name and not asks & {"price", "amount", "stock"}):
            segment.asks |= asks
        if length > 1 or not self._known.has(word):
            return
        is_beside = self._is_free(at - 1) or self._is_free(at + 1)
        if word.plain in _SIZES and self._is_free(at - 1):
            segment.clues.append(Clue(word, place, is_optional=word.plain == "s", is_option=True))
        elif (
            (is_guessed or self._has_label(at, "pack"))
            and self._opens(at)
            and not segment.clues
            and at + 1 < len(self._words)
            and not any(self._has_label(at + 1, verb) for verb in ("take", "add", "instead"))
        ):
            segment.clues.append(Clue(word, place, is_optional=self._is_free(at + 1)))
        elif (
            joins
            or self._has_label(at, "pack")
            or (is_guessed and is_beside and (not asks or self._resolver.is_option(Clue(word, 0))))
        ):
            segment.clues.append(Clue(word, place, is_optional=True))
