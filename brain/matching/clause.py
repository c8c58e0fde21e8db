"""Sorts the words of one clause into what is asked, what is counted, and what may name a product."""

import re
from dataclasses import dataclass, field
from typing import Any

from brain.catalogue.product_words import UNITS, is_foreign, listed_words, measure_of, tokens_of, words_of
from brain.catalogue.resolver import Clue, Mask, Resolver
from brain.matching.respelling import SKU, listed_phrases, respelled
from brain.text.phrases import Phrasing, Word, word_of
from brain.text.terms import is_vietnamese

_COUNTS = {"mot": 1, "hai": 2, "ba": 3, "bon": 4, "one": 1, "two": 2, "three": 3, "four": 4, "five": 5}
# Lists of the questions' lexicon that describe goods or ask of them, and so are no other subject.
_OF_GOODS = re.compile(
    r"filler|weak|not|done|ask_amount|ask_way|price|stock|size|colour.*|sex\..*|child|pregnant|order.*|limit\..*|check|buy"
)
_QUESTION_WORDS = frozenset({"khong", "chua", "gi", "nao", "sao", "may", "nhieu", "dau"})
_NO_ASKS = frozenset({"filler", "join", "option", "code", "pack"})
_CLASSIFIERS = frozenset({"may", "do", "hang", "ban"})  # alone they name no kind of goods
_TOWARDS = frozenset({"ve", "ra", "vao", "vo", "di", "toi", "den", "qua", "xuong", "len"})
_LONGEST_PLACE = 4  # words, with a "thì" or a "nhé"
_THAN = word_of("hơn")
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
    points: bool = False  # "cái đó"
    is_conjoined: bool = False  # it follows "và" or "với"
    words: list[Word] = field(default_factory=list)

    @property
    def needed(self) -> list[Clue]:
        return [clue for clue in self.clues if not clue.is_optional]


class Clause:
    def __init__(self, text: str, resolver: Resolver[Any], is_english: bool, accented: bool, offset: int) -> None:
        self._resolver, self._known, self._offset = resolver, resolver.words, offset
        self._names_on = -1
        words, skus = respelled(tokens := tokens_of(text), resolver)
        self._words = words
        self._skus = dict(zip((at for at, word in enumerate(words) if word == SKU), skus, strict=True))
        sections = ("en",) if is_english else ("vi",)
        # The lexicons hold whole words, where the shop's are stemmed.
        typed = {word: token for token in tokens if token.isascii() for word in words_of([token])}
        plain = [Word(typed.get(word, word.plain), word.marks) if word.plain.isalpha() else word for word in words]
        accented = accented and sum(1 if word.marks else -1 for word in words if not is_foreign(word)) >= -2
        phrasing = Phrasing(plain, accented)
        self._labels: dict[int, tuple[set[str], int, bool]] = {}  # by place: its phrase's labels, length and doubt
        for found in listed_phrases("shopping", *sections).scan(phrasing):
            labels = set(found.labels)
            if found.guessed and labels & {"filler", "pack"}:
                labels -= {"advice", "take", "bigger"}  # "ben" is "bên" far more often than "bền"
            if labels & {"biggest", "smallest"}:
                labels.add("bigger" if "biggest" in labels else "smaller")
            if "options" in labels:
                labels -= {"other"}  # "mau khac"
            if accented and words[found.start : found.end] == [Word("con", 0)]:
                labels -= {"stock"}
            if found.end - found.start == 1 and self._is_named_by(found.start, text):
                continue
            for at in range(found.start, found.end):
                self._labels[at] = labels, found.end - found.start, found.guessed
        for at in range(1, len(words)):
            if words[at - 1].plain.isdigit() and words[at] == Word("tui", 0):  # after a number it is a bag, not "I"
                self._labels[at] = {"pack"}, 1, True
            elif words[at - 1].plain.isdigit() and self._is_the_shops_unit(at):
                self._labels[at] = {"pack"}, 1, False
        self._subjects: dict[int, str] = {}
        for found in (
            *listed_phrases("questions", *sections).scan(phrasing),
            *listed_phrases("shopping", "turning").scan(phrasing),
        ):
            places = range(found.start, found.end)
            is_goods = any(map(_OF_GOODS.fullmatch, found.labels)) or self._is_in_names(found.start, found.end)
            is_asked = all(at in self._labels and self._labels[at][1] >= len(places) for at in places)
            if not (is_goods or is_asked or (found.guessed and self._known.has(words[found.start]))):
                self._subjects |= dict.fromkeys(places, found.labels[0])
        self._destination = self._places_of_destination()

    def _is_the_shops_unit(self, at: int) -> bool:
        """Whether it is a "tấm" or a "chậu" that the shop counts goods in, and begins no name here."""
        words = self._words
        if at in self._labels or not is_vietnamese(words[at].plain) or not self._resolver.is_a_unit(words[at]):
            return False
        return not (words[at + 1 :] and self._resolver.named_with(words[at : at + 2], at_start=True).any())

    def _places_of_destination(self) -> range:
        """The "Ô Môn" of "ship về Ô Môn tổng bao nhiêu" names no goods. An order's words are never taken for one."""
        words = self._words
        start = next((at + 1 for at, subject in self._subjects.items() if subject == "ship"), len(words))
        start += start < len(words) and words[start].plain in _TOWARDS
        asked = (at for at in range(start, len(words)) if self._has_label(at, "total") or self._asks_how_much(at))
        end = next(asked, len(words))
        named = words[start:end]
        is_counted = any(word.plain.isdigit() for word in named[:1]) or any(map(is_foreign, named))
        is_goods = bool(named and self._resolver.named_with(named[:2], at_start=True).any())
        is_goods |= any(self._has_label(at, "option") for at in range(start, end))
        is_goods |= bool(named) and end == len(words) and self._may_be_option(start)  # "giao đen nhé"
        return range(0) if is_counted or is_goods or len(named) > _LONGEST_PLACE else range(start, end)

    def _is_named_by(self, at: int, text: str) -> bool:
        """Whether a word of grammar is part of a name here: "trái cây", "13 mini", or the letter of "A55"."""
        words, word = self._words, self._words[at]
        if at and words[at - 1].plain.isdigit() and word.plain == "mini":
            return True
        if len(word.plain) == 1 and words[at + 1 :] and re.search(rf"\b{word.plain}{words[at + 1].plain}\b", text):
            return len(words[at + 1].plain) > 1 and self._known.has(word)
        pairs = (words[start : start + 2] for start in (at - 1, at) if 0 <= start < len(words) - 1)
        return any(map(self._resolver.opens_a_category, pairs))

    def _is_in_names(self, start: int, end: int) -> bool:
        """Whether it stands in a product's name just as here, as "giá" does in "giá đỡ"."""
        words = self._words
        if end - start > 1 and self._known.has_phrase(words[start:end]):
            return True
        if end - start == 1 and words[start].marks and self._known.has(words[start]):
            return True
        return any(
            low >= 0 and high <= len(words) and self._known.has_phrase(words[low:high])
            for low, high in ((start - 1, end), (start, end + 1), (end - 1, end + 1))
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

    def _is_guessed(self, at: int) -> bool:
        return at in self._labels and self._labels[at][2]

    def _is_half_of_a_name(self, at: int) -> bool:
        """Whether it and a neighbour are grammar only for want of diacritics: "ca thu" is "cá thu", not "cả thử"."""
        return any(
            self._is_guessed(start) and self._is_guessed(start + 1) and self._known.has_phrase(self._words[start:][:2])
            for start in (at - 1, at)
        )

    def _is_asked_about(self, at: int) -> bool:
        """Whether it is in the two words that open "mac ca bao nhieu"."""
        return at < 2 and any(self._has_label(2, ask) for ask in ("price", "amount", "stock"))

    def _quantity(self, at: int, segment: Segment) -> int | None:
        word = self._words[at]
        is_bulk = self._has_label(at + 1, "pack") and (
            self._has_label(at - 1, "stock") or self._has_label(at - 1, "take")
        )
        if is_bulk and word.plain.isdigit() and len(word.plain) == 3:  # "còn đủ 200 con"
            return None if self._known.has_phrase(self._words[at : at + 2]) else int(word.plain)
        count = int(word.plain) if word.plain.isdigit() and len(word.plain) < 3 else _COUNTS.get(word.plain)
        if not count or self._has_label(at - 1, "option") or self._has_label(at - 1, "code"):
            return None
        if at and word.plain.isdigit() and self._known.has_phrase(self._words[at - 1 : at + 1]):
            return None
        if segment.quantity and self._words[at - 1].plain == "loai" and not self._has_label(at + 1, "pack"):
            return None  # "10 cái loại 7"
        is_second = segment.quantity is not None or (at > 0 and self._words[at - 1].plain == "loai")
        if is_second and self._known.has_phrase(self._words[at : at + 2]) and count > 1:
            return None  # "3 hộp loại 20 gói" says what a box holds
        if at and self._words[at - 1].plain == "x":
            segment.clues = segment.clues[:-1]
            return count
        if self._is_free(at + 1) and not (
            self._known.has(self._words[at + 1]) or self._words[at + 1].plain in ("c", "lang", "#")
        ):
            return None
        is_second_size = self._has_label(at - 1, "join") and self._asks_how_much(at + 1)  # "8 với 10 giá sao"
        is_followed = self._is_free(at + 1) or (at + 1 in self._labels and not is_second_size)
        is_followed |= count < 10 and at + 1 == len(self._words) and self._has_label(at - 1, "take")  # "lấy 2"
        is_first = not segment.needed and segment.by_sku is None and is_followed
        is_named = self._known.has_phrase(self._words[at : at + 2]) and not self._has_label(at + 1, "pack")
        if is_named and is_first:  # "3 khăn tắm", in a shop that also has a "Hộp 3 khăn"
            following = self._words[at + 1 : at + 3]
            is_named = len(following) < 2 or not self._resolver.named_with(following, at_start=True).any()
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
            segment.points |= self._points(at)
            if length == 1 and self._compares(at):
                segment.subjects.add("quality")
            if at in self._skus:
                segment.by_sku = self._skus[at]
            elif at in self._destination and at not in self._subjects and not labels - _NO_ASKS:
                continue
            elif quantity := self._quantity(at, segment):
                is_of_several = self._words[at + 1 : at + 2] and self._words[at + 1].plain == "mon"  # "chốt 2 món"
                segment.has_two_counts |= segment.quantity is not None or bool(is_of_several)
                segment.quantity = quantity
            elif word.plain in UNITS and at and self._words[at - 1].plain in ("may", "nhieu") and self._is_free(at):
                segment.unit_asked = UNITS[word.plain]  # "mấy lít"
                segment.clues = [clue for clue in segment.clues if clue.place != place - 1]
            elif self._is_per_unit(at):
                segment.clues += [] if word.plain in ("1", "mot") else [Clue(word, place, is_optional=True)]
            elif segment.needed and self._is_counted_by_the_question(at):
                segment.subjects.add("measure")
            elif (segment.clues or segment.asks) and (denied := self._denied_from(at)):
                segment.clues.append(Clue(word, self._offset + denied - 1))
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
                is_purpose = at > 0 and self._words[at - 1].plain in ("cho", "for")
                segment.clues.append(Clue(word, place, is_option=is_option, is_purpose=is_purpose))
            elif "join" in labels and not self._joins_a_name(at) and not (is_guessed and self._opens(at)):
                segments.append(Segment(is_conjoined=True))
            elif "add" in labels and (segment.clues or segment.quantity) and at + 1 < len(self._words):
                segments.append(Segment(asks={"add"}))
            else:
                self._add_listed(segment, at, labels - _NO_ASKS, length, is_guessed)
        return segments

    def _compares(self, at: int) -> bool:
        """Whether it ends "nhẹ hơn", which no price or stock answers. "Hơn 9kg" compares nothing."""
        return at > 0 and self._words[at].may_be(_THAN) and not any(map(measure_of, self._words[at + 1 : at + 2]))

    def _points(self, at: int) -> bool:
        """Whether it ends "cái đó" or "mẫu này"."""
        is_noun = self._has_label(at - 1, "pack") or (at > 0 and self._words[at - 1].plain in ("mau", "loai", "mon"))
        return is_noun and any(map(self._words[at].may_be, listed_words("pointers")))

    def _denied_from(self, at: int) -> int | None:
        """Where the words begin that the goods must be without: "trà không (có) đường"."""
        if self._words[at].plain != "khong" or self._joins_a_name(at) or at + 1 == len(self._words):
            return None
        if self._has_label(at - 1, "stock") or self._has_label(at - 1, "have"):
            return None
        start = at + 1 + (self._words[at + 1].plain in ("co", "chua"))
        if start == at + 1 and is_foreign(self._words[start]) and self._known.has(self._words[start]):
            return None  # "có bỉm không Moony" adds a brand to the question
        return start if self._is_free(start) and self._resolver.tells_of(self._words[start]) else None

    def _asks_how_much(self, at: int) -> bool:
        return self._has_label(at, "amount") or self._has_label(at, "price")

    def _is_per_unit(self, at: int) -> bool:
        """Whether it is the "1 cuộn" of "bao nhiêu 1 cuộn"."""
        words = self._words
        if words[at].plain in ("1kg", "1l"):
            return (
                self._asks_how_much(at - 1) and not self._is_free(at + 1) and self._labels[at - 1][1] + 1 < len(words)
            )
        return any(
            0 < one < len(words) - 1
            and words[one].plain in ("1", "mot")
            and not (self._has_label(one + 1, "pack") or one + 1 in self._subjects)
            and (self._is_free(one + 1) or self._labels[one + 1][2])
            and self._asks_how_much(one - 1)
            and not self._is_free(one + 2)
            for one in (at, at - 1)
        )

    def _is_counted_by_the_question(self, at: int) -> bool:
        """ "Bao nhiêu nước" and "bao nhiêu lon" ask no price."""
        word = self._words[at]
        is_noun = self._is_free(at) or (self._has_label(at, "pack") and not self._labels[at][2])
        is_last = not self._is_free(at + 1) or not (self._known.has(word) or measure_of(self._words[at + 1]))
        return (
            self._has_label(at - 1, "amount") and is_noun and is_last and len(word.plain) > 1 and word.plain.isalpha()
        )

    def _follows_option_label(self, at: int) -> bool:
        if not self._has_label(at - 1, "option") or self._joins_a_name(at - 1):
            return False
        labels, _, is_guessed = self._labels[at - 1]
        word = self._words[at]
        is_sure = (
            not is_guessed or len(labels) == 1 or (word.plain.isdigit() and "have" not in labels)
        )  # "mau" may be "mẫu"
        if not is_sure and "have" in labels and at in self._labels:  # "co do" is "có đồ" as well as "có đỏ"
            return word.plain in _SIZES
        return is_sure or self._is_colour(word) or self._resolver.is_option(Clue(word, 0))

    def _is_colour(self, word: Word) -> bool:
        return any(map(word.may_be, listed_words("colours")))

    def _may_be_option(self, at: int) -> bool:
        word = self._words[at]
        return word.plain in _SIZES or self._is_colour(word) or self._resolver.is_option(Clue(word, 0))

    def _continues_option(self, last: Clue, at: int) -> bool:
        is_word = not measure_of(self._words[at]) and not measure_of(last.word) and len(last.word.plain) > 1
        return last.is_option and last.place == self._offset + at - 1 and is_word and not is_foreign(self._words[at])

    def _opens(self, at: int) -> bool:
        return self._resolver.opens_a_name(self._words[at])

    def _says_which_machine(self, at: int) -> bool:
        """ "Máy" is idle in "máy Casio" or "máy đen", but a "máy chạy bộ" is no "Giày chạy bộ"."""
        if not self._is_free(at) or not is_vietnamese(self._words[at].plain):
            return False
        return not (self._opens(at) or self._may_be_option(at))

    def _opens_what_follows(self, at: int) -> bool:
        if not (self._opens(at) and self._is_free(at + 1) and is_foreign(following := self._words[at + 1])):
            return False
        named = self._resolver.named_with
        return bool((named([self._words[at]], at_start=True) & named([following])).any())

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
        if self._is_half_of_a_name(at) and not joins and (segment.needed or self._is_asked_about(at)):
            segment.clues.append(Clue(word, place, is_optional=not self._is_asked_about(at)))
            return
        if word.plain in _CLASSIFIERS and not joins and not self._resolver.is_option(Clue(word, 0)):
            segment.asks |= asks
            if word.plain == "may" and not segment.needed and self._says_which_machine(at + 1):
                segment.clues.append(Clue(word, place))
            return
        if is_guessed and not segment.clues and self._opens_what_follows(at):
            asks = set()  # "dat tribat" is "đất", and orders nothing
        is_within_name = joins and is_guessed and self._is_free(at - 1) and self._is_free(at + 1)  # "sac du phong"
        if not (length == 1 and (is_within_name or (is_last_of_name and not asks & {"price", "amount", "stock"}))):
            segment.asks |= asks
        if length > 1 or not self._known.has(word):
            return
        is_beside = self._is_free(at - 1) or self._is_free(at + 1) or self._has_label(at + 1, "option")
        if word.plain in _SIZES and (self._is_free(at - 1) or self._has_label(at - 1, "stock")):
            segment.clues.append(Clue(word, place, is_optional=word.plain == "s", is_option=True))
        elif (
            (is_guessed or self._has_label(at, "pack"))
            and self._opens(at)
            and not segment.clues
            and at + 1 < len(self._words)
            and not any(self._has_label(at + 1, verb) for verb in ("take", "add", "instead"))
        ):
            # "3 túi" counts what was spoken of, though the shop sells bags too.
            is_unit = (
                self._has_label(at, "pack") and segment.quantity is not None and not self._has_label(at - 1, "pack")
            )
            is_named_later = any(map(self._is_free, range(at, len(self._words))))
            is_verb = "have" in asks and self._has_label(at + 1, "range")  # "co loai nao" asks for no "cọ"
            segment.clues.append(Clue(word, place, is_optional=is_unit or is_named_later or is_verb))
        elif (
            joins
            or (asks & {"bigger", "smaller"} and self._resolver.is_option(Clue(word, 0)))
            or self._has_label(at, "pack")
            or (is_guessed and is_beside and (not asks or self._resolver.is_option(Clue(word, 0))))
        ):
            segment.clues.append(Clue(word, place, is_optional=True))
