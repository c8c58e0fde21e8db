"""Finds where a text names goods, and which variants it means there.

The resolver gives the products for a name. Later words, such as "size L" or "chai nhỏ", choose among their variants.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from brain.catalogue.product_words import is_foreign, measure_of, tokens_of, words_of
from brain.catalogue.variant import Variant
from brain.grounding.tokens import TokenReader
from brain.grounding.variants import Variants
from brain.orders import quantities
from brain.text.phrases import Word

_WITHIN_NAME = re.compile(r" ?[-–/(&+%]? ?\)? ?")
_PARTING = re.compile(r"[.!?;\n]|\b(?:và|va|với|hoặc|hay|and|or|nhưng|còn|hết|hơn)\b|\+")
_CLAUSE_BREAK = re.compile(rf"{_PARTING.pattern}|[,:(]")
_GIVEN = re.compile(
    r"\b(?:tặng|quà|kèm theo|comes? with|free|gift)(?: (?:kèm|thêm|ngay|là|cho|chị|anh|bạn|an?|\d+))* ?$"
)
_STOCK_LEFT = re.compile(r"\b(?:còn|con|có sẵn|only|have)(?: (?:lại|đúng|có|hơn|khoảng|tầm|sẵn|duy nhất|hàng))* $")
_TAKING = re.compile(r"\b(?:lấy|lay|mua|đặt|dat|chốt|chot|thêm|them|take|buy) $")
_COUNTS = {"một": 1, "hai": 2, "ba": 3, "bốn": 4, "sáu": 6, "chục": 10, "mười": 10, "two": 2, "three": 3, "four": 4}
_LONGEST_NAME = 14  # words
_POOLS = 4  # earlier mentions, or messages, that a word may refer to


@dataclass(slots=True, eq=False)
class NamedGoods:
    start: int
    end: int
    variants: list[Variant]  # none where the shop has no such option
    unnarrowed: list[Variant]  # before the options that were named earlier
    words: list[Word]  # its own, then those that it takes over
    quantity: Decimal | None = None
    is_gift: bool = False
    is_some: bool = False  # "các màu khác": a claim need not hold for each
    is_replaced: bool = False  # a later mention says the same more exactly

    def overlaps(self, other: "NamedGoods") -> bool:
        return not {id(one) for one in self.variants}.isdisjoint(map(id, other.variants))


def _is_size(word: Word) -> bool:
    return bool(re.fullmatch(r"x*[sl]|m|[\d.]+", word.plain))


class MentionFinder(TokenReader):
    def __init__(
        self,
        shop: Variants,
        text: str,
        claims: re.Pattern[str],
        earlier: Sequence[Sequence[NamedGoods]],
        is_exact: bool,
    ) -> None:
        """`text` has "§" in place of amounts. `earlier` has each message's mentions, newest first.

        `claims` finds what makes a doubtful word worth taking as goods. With `is_exact`, no diacritics are left out."""
        super().__init__(text, is_exact)
        self._shop, self._claims = shop, claims
        self._earlier = [mentions for mentions in earlier if mentions]
        self._found: list[NamedGoods] = []

    def mentions(self) -> list[NamedGoods]:
        at = 0
        while at < len(self._tokens):
            at = self._read(at) or at + 1
        return self._found

    @property
    def _last(self) -> NamedGoods | None:
        return next((one for one in reversed(self._found) if not one.is_gift), None)

    def _pools(self) -> list[list[Variant]]:
        own = [one.variants or one.unnarrowed for one in reversed(self._found[-_POOLS:]) if not one.is_gift]
        return own + [[v for one in said for v in one.variants or one.unnarrowed] for said in self._earlier[:_POOLS]]

    def _read(self, at: int) -> int | None:
        """Takes the mention that starts at a token, and gives the token after it."""
        count = self._count(at)
        if count is None:
            return self._goods(at, None)
        start = at + 1 + (self._word(at + 1) == "x")
        is_packed = self._is(start, "pack") and not self._gap(start).strip()
        is_times = start > at + 1 or self._word(at - 1) == "x"
        if self._word(at - 1) != "x" and not self._gap(start).strip():
            is_kinds = self._is(start, "label", "classifier") and not is_packed  # "có 3 màu"
            if is_kinds and not (_TAKING.search(self._before(at)) or any(one.quantity for one in self._found)):
                return None
            skips = is_packed or (self._is_classifier(start) and (self._gap(at) != " " or self._is(at - 1, "grammar")))
            for place in (start, start + skips, start + skips + (self._word(start + 1) == "of")):
                if not self._gap(place).strip() and (end := self._goods(place, count, at)):
                    return end
        if not (is_packed or is_times or _TAKING.search(self._before(at))):
            return self._goods(at, None)
        pool = next(iter(self._pools()), [])
        if not (is_packed or is_times) and count >= 20 and (end := self._goods(at, None)):
            return end  # "lấy 39" is a size
        if not pool:
            return None
        discussed = [one for some in self._pools() for one in some] if self._word(start) == "mon" else pool
        if len({one.name for one in discussed}) == count > 1:  # "hai cuốn", of the two that were spoken of
            return None
        return self._add(at, start + is_packed, pool, [], count)

    def _is_classifier(self, at: int) -> bool:
        """Whether it may count goods, as "xấp" does, though no list has it."""
        if at >= len(self._tokens) or self._is(at, "grammar", "label", "time"):
            return False
        word = self._tokens[at].word
        return word.plain.isalpha() and not (self._shop.opens_with([word]) or is_foreign(word))

    def _count(self, at: int) -> Decimal | None:
        token = self._tokens[at]
        typed = self._text[token.start : token.end]
        count = int(token.word.plain) if re.fullmatch(r"[0-9]{1,3}", token.word.plain) else _COUNTS.get(typed)
        is_other = (self._follows(at, "label", "pack") and not self._is(at + 1, "pack")) or self._follows(at, "label")
        is_content = self._follows(at, "pack") and not self._follows(at - 1, "classifier")  # "hộp 30 gói"
        if count and not self._is(at + 1, "pack") and at + 1 < len(self._tokens):
            is_other |= self._shop.has_phrase([token.word, self._tokens[at + 1].word])  # "15 Pro"
        is_other |= self._gap(at) == "." and at > 0  # "No.3"
        is_other |= typed[0] == "x" and self._shop.has_phrase(words_of(tokens_of(typed)))  # a model "X11"
        is_other |= typed[0].isalpha() and typed[0] != "x" and token.word.plain.isdigit()  # "m6"
        is_other |= self._is_in_an_option(at) or self._numbers_the_last(at)
        if not count or is_other or is_content or self._gap(at + 1).startswith("%") or "/" in self._gap(at):
            return None
        return (
            None if _STOCK_LEFT.search(self._before(at)) and "§" not in self._text[token.end :][:30] else Decimal(count)
        )

    def _numbers_the_last(self, at: int) -> bool:
        """As in "Conan 103"."""
        last, token = self._last, self._tokens[at]
        if not last or last.end + 1 != token.start or len(token.word.plain) < 2:
            return False
        return bool(self._shop.having(last.unnarrowed, token.word, self._is_exact))

    def _is_in_an_option(self, at: int) -> bool:
        """As "5 món" is in "hộp quà Đại Ngàn 5 món"."""
        last, words = self._last, [token.word for token in self._tokens[at : at + 2]]
        if at == 0 or self._gap(at) != " " or self._is(at - 1, "grammar") or not self._is(at + 1, "pack"):
            return False
        return bool(last) and self._word(at) not in ("1", "2") and self._shop.has_phrase(words)

    def _run(self, at: int) -> list[Word]:
        """The words from here that could be one name."""
        end = at + 1
        while end < min(len(self._tokens), at + _LONGEST_NAME) and _WITHIN_NAME.fullmatch(self._gap(end)):
            pair = [self._tokens[end - 1].word, self._tokens[end].word]
            is_doubtful = self._is(end, "grammar", "label") or self._gap(end).strip() or pair[1].plain.isdigit()
            if not self._shop.knows(pair[1]) or (is_doubtful and not self._shop.has_phrase(pair)):
                break
            end += 1
        return [token.word for token in self._tokens[at:end]]

    def _goods(self, at: int, count: Decimal | None, opening: int | None = None) -> int | None:
        opening = at if opening is None else opening
        if at >= len(self._tokens):
            return None
        if coded := self._shop.with_sku([token.word.plain for token in self._tokens[at : at + 6]]):
            return self._add(opening, at + coded[0], coded[1], [], count, is_new=True)
        if described := self._described(at):
            end = self._add(opening, described[0], described[1], [], count)
            self._found[-1].is_some = described[2]
            return end
        if self._is(at, "label") and not self._gap(at + 1).strip() and not self._shop.opens_with(self._run(at)[:2]):
            return None if self._is(at + 1, "label") else self._named(at + 1, count, opening, is_labelled=True)
        return self._named(at, count, opening, is_labelled=False)

    def _described(self, at: int) -> tuple[int, list[Variant], bool] | None:
        """Reads "chai nhỏ" and "các size khác"."""
        is_english = self._word(at).isascii() and not self._tokens[at].word.marks and self._is(at + 1, "pack", "label")
        place = at if is_english and self._is(at, "smaller", "bigger", "other") else at + 1
        if (place > at and not self._is(at, "pack", "label", "classifier")) or self._gap(at + 1) != " ":
            return None
        is_rest = (self._word(place), self._word(place + 1)) == ("con", "lai")
        if not (is_rest or self._is(place, "smaller", "bigger", "other")) or not (pools := self._pools()):
            return None
        siblings = self._shop.with_siblings(pools[0])
        if is_rest or self._is(place, "other"):
            named = {id(one) for pool in pools[: len(self._found) or 1] if len(pool) < len(siblings) for one in pool}
            is_option = self._is(at, "label") or self._is(at + 1, "label")
            return at + 2 + is_rest, [one for one in siblings if id(one) not in named] if is_option else [], True
        if self._shop.having(siblings, self._tokens[place].word, self._is_exact):
            return None
        return at + 2, self._shop.by_size(siblings, is_bigger=self._is(place, "bigger")), False

    def _named(self, at: int, count: Decimal | None, opening: int, *, is_labelled: bool) -> int | None:
        if at >= len(self._tokens):
            return None
        shop, word, run = self._shop, self._tokens[at].word, self._run(at)
        opens_name = len(run) > 1 and shop.opens_with(run[:2]) and not self._is(at + 1, "address")
        if self._is(at, "grammar") and not (opens_name or self._is_option_of_last(at)):
            return None
        is_bare = word.plain.isdigit() and not (is_labelled or (len(run) > 1 and shop.has_phrase(run[:2])))
        if is_bare and not self._goes_on_list(at):
            return None
        if self._is_a_weight(at, run) or self._packs_the_last(at, run):
            return None
        if self._is_lacked_pack(at, run):
            end = self._add(opening, at + 2, self._pools()[0], [], count)
            self._found[-1].variants = []
            return end
        size, chosen = self._among_earlier(at, run, is_labelled)
        name = self._trimmed(at, run[: shop.name_length(run, self._is_exact)])
        is_pointed = self._word(at + size) in ("nay", "do", "ay")
        # Straight after a watch, "dây da" is its option, though the shop sells straps too.
        is_pointed |= bool((last := self._last) and last.end + 1 == self._tokens[at].start and last.words)
        if size and size >= len(name) and (is_labelled or is_pointed or not shop.is_name(name)):
            return self._add(opening, at + size, chosen, run[:size], count, is_labelled=is_labelled)
        pools = self._pools()
        if is_bare and pools:
            return None
        if len(name) < 2 and pools and shop.lacks_option(pools[0], word, is_labelled and _is_size(word), is_labelled):
            end = self._add(opening, at + 1, pools[0], [], count)
            self._found[-1].variants = []
            return end
        if (not name and not (name := shop.meant_by(word))) or (
            len(name) == 1 and self._is(at, "pack") and not shop.opens_with(name)
        ):
            return None
        end = at + (len(name) if name[0] == word else 1)
        variants, is_sure, has_head = shop.named(name, self._is_exact)
        if not variants or (pools and not (is_sure and has_head) and shop.describes(pools[0], name)):
            return None
        is_likely = (
            has_head or len(name) > 1 or is_labelled or measure_of(word) or self._follows(at, "classifier", "pack")
        )
        if not is_sure and not (is_likely and (count or self._is_spoken_of(opening, end))):
            return None
        return self._add(opening, end, variants, name, count, is_new=True)

    def _is_a_weight(self, at: int, run: list[Word]) -> bool:
        """Beside beef that is sold by the kilo, "500g" is a quantity, and no bag of coffee."""
        if (measure_of(run[0]) or (0, ""))[1] not in ("g", "kg"):
            return False
        pool = next(iter(self._pools()), [])
        following = self._run(at + 1) if self._gap(at + 1) == " " else []
        if size := self._shop.name_length(following, self._is_exact):
            pool = self._shop.named(following[:size], self._is_exact)[0] or pool
        return bool(pool) and all(quantities.measure_of(one.unit) for one in pool)

    def _packs_the_last(self, at: int, run: list[Word]) -> bool:
        """Whether it is the "gói" of "mực gói 500g", though only the coffee's option is written so."""
        if not (len(run) == 2 and self._is(at, "pack") and measure_of(run[1]) and self._last):
            return False
        own = self._shop.with_siblings(self._pools()[0])
        return bool(self._shop.having(own, run[1], self._is_exact)) and not self._shop.having(own, run[0], False)

    def _is_option_of_last(self, at: int) -> bool:
        """As "den" is in "ao thun den", and "đơn" in "loại đơn"."""
        last, token, pools = self._last, self._tokens[at], self._pools()
        is_bare = not token.word.marks and (at == 0 or (last and last.end + 1 == token.start))
        if not pools or not (is_bare or self._follows(at, "classifier")):
            return False
        options = {one.variant or "" for one in self._shop.with_siblings(pools[0])}
        return any(token.word.may_be(word) for option in options for word in words_of(tokens_of(option)))

    def _trimmed(self, at: int, words: list[Word]) -> list[Word]:
        while words and self._is(at + len(words) - 1, "grammar", "label") and not self._shop.is_name(words):
            if len(words) == 1 and self._is_option_of_last(at):
                break
            words = words[:-1]
        return words

    def _goes_on_list(self, at: int) -> bool:
        """Whether a bare number is an option, as in "size 38, 39 và 40"."""
        last, token = self._last, self._tokens[at]
        if self._gap(at + 1).startswith("%"):
            return bool(last and last.end + 1 >= token.start)
        is_listed = last and self._text[last.end - 1].isdigit() and token.start - last.end < 8
        is_plain = (
            is_listed or self._numbers_the_last(at) or int(token.word.plain) >= 20 or self._text[token.start] == "0"
        )
        return bool(is_plain) and (self._numbers_the_last(at) or not self._is(at + 1, "pack"))

    def _among_earlier(self, at: int, run: list[Word], is_labelled: bool) -> tuple[int, list[Variant]]:
        """The most words that fit goods already spoken of, or their other variants."""
        shop, best = self._shop, (0, list[Variant]())
        for rank, pool in enumerate(self._pools()):
            fitting = siblings = shop.with_siblings(pool)
            words: list[Word] = []
            for word in run:
                if not (narrowed := shop.having(fitting, word, self._is_exact)):
                    break
                fitting, words = narrowed, [*words, word]
            size = len(self._trimmed(at, words))
            if size == 1:
                word, narrows = run[0], len(fitting) < len(siblings)
                is_telling = is_labelled or is_foreign(word) or measure_of(word) or shop.opens_with(run[:1])
                is_unit = self._is(at, "pack") and ("/" in self._gap(at) or self._word(at - 1) in ("moi", "mot"))
                size = 0 if is_unit or not (is_telling or (narrows and rank == 0)) else 1
            if size > best[0]:
                best = size, shop.closest(fitting, words)
        return best

    def _is_lacked_pack(self, at: int, run: list[Word]) -> bool:
        """Whether it is "chai 1 lít", said of goods in its clause that come in no such size."""
        last, shop = self._last, self._shop
        if not (last and len(run) == 2 and self._is(at, "pack")) or not (pool := self._pools()[0]):
            return False
        if _CLAUSE_BREAK.search(self._text, last.end, self._tokens[at].start):
            return False
        is_sold = shop.having(shop.with_siblings(pool), run[1], self._is_exact)
        return not is_sold and shop.lacks_option(pool, run[1], is_size=False, is_labelled=False)

    def _is_spoken_of(self, start: int, end: int) -> bool:
        """Whether a doubtful name is what its clause is about."""
        last, opening = self._last, self._tokens[start].start
        if (
            last
            and not re.search(r"[,:(§]", between := self._text[last.end : opening])
            and not _PARTING.search(between)
        ):
            return False
        closing = self._tokens[end - 1].end
        return bool(self._claims.match(self._text, closing) or _STOCK_LEFT.search(self._before(start)))

    def _add(
        self,
        start: int,
        end: int,
        variants: list[Variant],
        words: list[Word],
        count: Decimal | None,
        *,
        is_new: bool = False,
        is_labelled: bool = False,
    ) -> int:
        last = self._last
        new = NamedGoods(self._tokens[start].start, self._tokens[end - 1].end, variants, variants, words, count)
        between = self._text[last.end : new.start] if last else "."
        new.is_gift = bool(_GIVEN.search(self._before(start))) and "§" not in self._text[new.end :][:12]
        if self._found and self._found[-1].is_gift and not self._text[self._found[-1].end : new.start].strip():
            new.is_gift = True
        is_next = between.strip() in ("", "in")
        self._take_over(new, last if is_next else None)
        if last and not new.is_gift and not re.search(r"[§.!?\n]", between):
            is_within = {id(one) for one in new.variants} <= {id(one) for one in last.variants}
            is_recount = bool(count and last.quantity)
            is_exact = is_within and not _PARTING.search(between) and not is_recount
            is_list = bool(words and last.words and _is_size(words[0]) and _is_size(last.words[0]))
            if is_exact or (is_next and not is_list and not count):
                is_made = {id(one) for one in new.variants} <= {id(one) for one in last.unnarrowed}
                if not (is_made or is_new) and (is_labelled or _is_size(words[0] if words else Word("", 0))):
                    new.variants = []  # the shop has that colour and that size, but not together
                last.is_replaced, new.quantity = True, count or last.quantity
        self._found.append(new)
        return end

    def _take_over(self, new: NamedGoods, adjoining: NamedGoods | None) -> None:
        """Narrows it by what was said before, as far as that fits: "size M" holds until another size is named."""
        shop, own = self._shop, [one for one in self._found if not one.is_gift]
        same = [one for one in own if shop.share_a_product(one.unnarrowed, new.variants)]
        for said in [(same or own)[-1:], *self._earlier[:_POOLS]]:
            related = [one for one in said if shop.share_a_product(one.unnarrowed, new.variants)]
            choices = []
            for one in related or said[-1:]:
                is_same = bool(related) or one is adjoining
                fitting = shop.narrowed(new.variants, one.words, options_only=not is_same)
                exact = {id(variant) for variant in one.variants}
                choices.append([variant for variant in fitting if id(variant) in exact] or fitting)
                if len(related) < 2 and (is_same or len(fitting) < len(new.variants)):
                    new.words = list(dict.fromkeys([*new.words, *one.words]))[: 2 * _LONGEST_NAME]
            if choices:
                new.variants = list({id(variant): variant for some in choices for variant in some}.values())
