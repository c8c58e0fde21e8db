"""Reads what a customer's own words order, or change in the draft."""

import re
from dataclasses import dataclass, field, replace
from decimal import Decimal

from brain.catalogue.resolver import Candidates
from brain.matching.catalogue import Catalogue
from brain.matching.mentions import Mention, Subject, follow_up, mentions_in
from brain.matching.offer import ASKS_PRICE, CatalogueItem, is_on_hand
from brain.matching.order_lines import (
    Items,
    Pick,
    chosen_option,
    items_of,
    line_for,
    mask_of,
    most_like,
    pick_of,
    subject_of,
)
from brain.matching.order_words import OrderWords, parted_at_counts, read_order_words
from brain.matching.product_question import ProductQuestion, read_product_question
from brain.matching.taps import taps_in
from brain.orders.draft import OrderLine
from brain.orders.quantities import AskedQuantity, converted
from brain.orders.reading import MAX_LINES
from config.folding import fold

_ORDERING = frozenset({"take", "add", "instead"})
_CHOOSING = frozenset({"bigger", "smaller", "biggest", "smallest"})
# Beside "lấy", these only say which: "lấy bản 128", "lấy con rẻ nhất".
_DESCRIBING = frozenset({"have", "stock", "follow", "options", "cheapest", "cheaper", "dearest", "dearer"})
_ASKING = frozenset({"khong", "chua", "gi", "nao", "sao", "may", "nhieu", "dau"})
_OF_DELIVERY = ("ship", "place.", "order", "buy")
_LONGEST = 300  # characters about the goods
_PARTS = re.compile(r"[,;:.?!+&\n](?!\d)|\b(?:va|voi|vs|them|hay|hoac|cong|and|or)\b")
_SIZE = re.compile(r"\bsize (\w+)")
_BARE_SIZE = re.compile(r"(?<!size )(?<![\w.,/])(?<!\d )(\d\d|[SML]|^[sml])(?= (?:nh[eéa]|[dđ]i|ạ|a|shop|em|e)\b|\W*$)")


@dataclass(slots=True)
class OrderRequest:
    lines: list[OrderLine] = field(default_factory=list)  # the whole draft, as it would then stand
    is_ordering: bool = False  # the words order or change something
    is_sure: bool = True  # every word was understood; otherwise the lines are a guess for staff
    is_change: bool = False  # it may order or change something, whether or not that was understood
    is_addition: bool = False  # to what was ordered before
    is_named: bool = False  # it says which goods, or how many
    asks_total: bool = False
    notes: list[str] = field(default_factory=list)  # choices that the lines cannot hold


def read_order(
    text: str, catalogue: Catalogue, subject: Subject | None, standing: list[OrderLine], currency: str
) -> OrderRequest:
    if _is_too_long(text):
        return OrderRequest(list(standing), is_sure=False, is_change=bool(standing))
    words = read_order_words(text, catalogue.resolver.words, has_draft=bool(standing))
    request = _Reader(catalogue, subject, standing, currency).read(words)
    if not request.is_sure and (parted := parted_at_counts(words.text)) and not _is_too_long(parted):
        again = _Reader(catalogue, subject, standing, currency).read(replace(words, text=parted))
        return again if again.is_sure else request
    return request


def _is_too_long(text: str) -> bool:
    """Each part is looked up with those before it, so the cost grows faster than the text."""
    return len(text) > _LONGEST or len(_PARTS.findall(fold(text))) > MAX_LINES + 2


def read_taps(text: str, catalogue: Catalogue, standing: list[OrderLine], currency: str) -> OrderRequest | None:
    """None unless the text is what cards' buttons say."""
    mentions = taps_in(text, catalogue)
    return _Reader(catalogue, None, standing, currency).tapped(mentions) if mentions else None


class _Reader:
    def __init__(self, catalogue: Catalogue, subject: Subject | None, standing: list[OrderLine], currency: str) -> None:
        self._resolver, self._standing, self._currency = catalogue.resolver, standing, currency
        self._request = OrderRequest(list(standing))
        self._open = next((line for line in standing if not line.key), None)
        self._swapped: OrderLine | None = None
        self._is_fresh = bool(subject and subject.is_fresh)
        self._choices = choices = subject_of([self._open], self._resolver) if self._open else None
        if choices and not (subject and self._is_fresh and not (subject.mask & choices.mask).any()):
            subject = choices  # unless the customer has since asked about other goods
        elif standing and not self._is_fresh:
            subject = subject_of(standing, self._resolver)
        self._subject = subject

    def read(self, words: OrderWords) -> OrderRequest:
        request = self._request
        if words.swapped:
            self._swapped = self._line_named(read_product_question(words.swapped, self._resolver))
            self._subject = subject_of([self._swapped], self._resolver) if self._swapped else self._subject
            request.is_sure = self._swapped is not None
        self._take(words)
        for text, is_less in words.removed:
            self._remove(read_product_question(text, self._resolver), words, is_less=is_less)
        request.is_sure &= not words.is_conditional
        request.is_change |= words.is_change
        request.is_change &= bool(self._standing) or request.is_named or not words.is_conditional
        return request

    def tapped(self, mentions: list[Mention]) -> OrderRequest:
        request = self._request
        request.is_ordering = request.is_change = request.is_named = True
        for mention in mentions:
            if (pick := pick_of(mention, self._resolver, "", None)).items:
                self._apply(pick, mention.asks, OrderWords())
            request.is_sure &= pick.is_understood
        return request

    def _take(self, words: OrderWords) -> None:
        request, resolver, standing = self._request, self._resolver, self._standing
        text = _BARE_SIZE.sub(self._as_size, words.text)
        question = read_product_question(text, resolver)
        asks = question.asks | words.asks
        has_count = any(segment.quantity for segment in question.segments)
        has_verb = bool(asks & _ORDERING)
        mentions, has_others = self._mentions(question, words, is_wanted=has_verb or has_count or words.may_take)
        picks = _without_heading([pick_of(mention, resolver, text, words.price) for mention in mentions])
        picks = _with_shared_size(picks, text)
        if words.each:
            has_others |= len(picks) < 2 or has_count
            picks = [replace(pick, asked=AskedQuantity(Decimal(words.each))) for pick in picks]
        is_weighed = any(pick.is_weighed for pick in picks)
        are_follow_ups = bool(picks) and all(mention.is_follow_up for mention in mentions)

        is_counted = has_count or is_weighed or has_verb or bool(words.each)
        request.asks_total = "total" in asks or bool(asks & ASKS_PRICE and is_counted)
        is_question = _is_a_question(question, mentions)
        harmless = _ORDERING | _CHOOSING | (_DESCRIBING if has_verb or request.asks_total else set())
        is_asking = bool(asks - harmless - ASKS_PRICE) if request.asks_total else bool(asks - harmless) or is_question
        is_understood = not (is_asking or has_others or _has_more(question)) and all(p.is_understood for p in picks)
        is_understood &= bool(picks) or not (has_count or words.price or asks & {"add", "instead", *_CHOOSING})
        is_implied = has_count or (are_follow_ups and bool(standing)) or (is_weighed and (are_follow_ups or picks[1:]))
        is_meant = has_verb or (
            not (is_asking or request.asks_total) and (is_implied or (words.may_take and is_understood))
        )

        request.is_sure &= is_understood
        request.is_ordering = bool(picks and is_meant)
        request.is_named = has_count or is_weighed or bool(picks and any(one.needed for one in question.segments))
        # "Lấy A, thêm B" adds to nothing earlier.
        opens_anew = len(picks) > 1 and not standing and words.opens and "add" not in picks[0].mention.asks
        request.is_addition = "add" in asks and not opens_anew
        is_remark = is_question or bool(asks & {*ASKS_PRICE, "options", "range"} or question.budget)
        is_remark |= not (picks or standing) and (is_asking or _has_more(question) or not (has_count or words.opens))
        request.is_change = not is_remark and (bool(is_meant) or bool(standing and picks and not is_asking))
        for pick in filter(lambda pick: pick.items and (is_meant or request.asks_total), picks):
            pick.items = _made_for(request.lines, pick.items)
            self._apply(pick, pick.mention.asks | words.asks, words)
            request.notes += filter(None, [chosen_option(pick, text)])
        if words.is_only and picks:
            request.lines = [line for line in request.lines if not any(line is old for old in standing)]

    def _as_size(self, found: re.Match[str]) -> str:
        """ "42 nhé" is a size and no count, where the goods come in it."""
        items = self._resolver.chosen(self._resolver.with_siblings(self._subject.mask)) if self._subject else []
        is_size = any(_has_option(item, found[0].lower()) for item in items)
        return f"size {found[0]}" if is_size else found[0]

    def _mentions(self, question: ProductQuestion, words: OrderWords, *, is_wanted: bool) -> tuple[list[Mention], bool]:
        """Gives them, and whether any words of substance are left."""
        resolver, subject = self._resolver, self._subject
        clues = [clue for segment in question.segments for clue in segment.clues]
        if subject and self._choices and clues and len(question.segments) == 1 and "add" not in question.asks:
            answer = follow_up(question, resolver, self._choices)
            is_of_choices = subject is self._choices or resolver.resolve(clues, subject.mask).missing
            if is_of_choices and not (answer.found.missing or question.ordinal):
                return [answer], False
        mentions, others = mentions_in(question, resolver, subject)
        if mentions or others or not subject:
            return mentions, bool(others)
        if words.each:
            listed = subject.listed
            if len(listed) == 1 and listed[0].sum() == (words.of or 2):
                listed = [mask_of([item], resolver) for item in resolver.chosen(listed[0])]
            listed = listed if len(listed) == (words.of or len(listed)) else []
            return [Mention(Candidates(mask), None, set(), [], is_follow_up=True) for mask in listed], not listed
        has_count = any(segment.quantity for segment in question.segments)
        is_chosen = bool(question.asks & _CHOOSING or words.price)
        is_pointed = is_wanted and (has_count or words.points or self._is_fresh or not self._standing)
        return [follow_up(question, resolver, subject)] if is_pointed or is_chosen else [], False

    def _line_named(self, question: ProductQuestion) -> OrderLine | None:
        """The one line that has all these words."""
        resolver, lines = self._resolver, self._standing
        if question.ordinal:
            is_there = abs(question.ordinal) <= len(lines)
            return lines[question.ordinal - (question.ordinal > 0)] if is_there else None
        clues = [clue for segment in question.segments for clue in segment.clues]
        found = resolver.resolve(clues, subject_of(lines, resolver).mask)
        named = [line for line in lines if any(found.mask[item.place] for item in items_of(line, resolver))]
        return named[0] if len(named) == 1 and not found.missing else None

    def _remove(self, question: ProductQuestion, words: OrderWords, *, is_less: bool) -> None:
        request, line, segments = self._request, self._line_named(question), question.segments
        count = next((segment.quantity for segment in segments if segment.quantity), None)
        is_bare = not (count or question.ordinal or any(segment.needed for segment in segments))
        if is_bare and not (is_less or words.points or request.is_named or request.is_ordering):
            request.lines, request.is_ordering, request.is_sure = [], True, True  # whatever reason it gives
            return
        is_plain = not (question.has_other_sum or any(one.has_two_counts for one in segments) or (is_bare and is_less))
        request.is_ordering = request.is_change = request.is_named = True
        if line is None or not is_plain or (count and (line.is_measured or count > line.quantity)):
            request.is_sure = False
            return
        left = [line.model_copy(update={"quantity": line.quantity - count})] if count and count < line.quantity else []
        request.lines = [new for one in request.lines for new in (left if one is line else [one])]

    def _apply(self, pick: Pick, asks: set[str], words: OrderWords) -> None:
        request, items, asked = self._request, pick.items, pick.asked
        untouched = [line for line in self._standing if any(line is one for one in request.lines)]
        goods = [(line, items_of(line, self._resolver)) for line in untouched]
        names = {item.product.name for item in items}
        alike = [(line, own) for line, own in goods if any(item.product.name in names for item in own)]
        same = [(line, own) for line, own in alike if any(item in items for item in own)]
        is_added = "add" in asks
        if is_added and (len(same) != 1 or not same[0][0].key or (len(items) > 1 and not pick.mention.is_follow_up)):
            replaced = None
            items = most_like(alike[0][0], items) if len(alike) == 1 and pick.mention.is_follow_up else items
        elif not is_added and self._swapped in untouched:
            replaced = self._swapped
        elif same or alike:
            replaced, own = next((one for one in same if one[0] is self._open), (same or alike)[-1])
            request.is_sure &= len(same or alike) == 1 or replaced is self._open
            items = [item for item in items if item in own] or _of_same_product(items, own)
        else:
            replaced = self._given_up(goods, is_change=("instead" in asks or words.is_rethought) and not words.removed)
        if replaced:
            items = most_like(replaced, items) if (same or alike) else items
            kept = AskedQuantity(replaced.quantity, replaced.unit if same or alike or replaced.is_measured else None)
            asked = self._added(replaced, asked) if is_added else asked or kept
        line = line_for(items, asked or AskedQuantity(Decimal(1)), self._currency)
        request.lines = [line if one is replaced else one for one in request.lines] + [line] * (replaced is None)

    def _given_up(self, goods: list[tuple[OrderLine, Items]], *, is_change: bool) -> OrderLine | None:
        """The line that another product takes the place of: one that is sold out, or the only one."""
        if sold_out := [line for line, own in goods if not any(map(is_on_hand, own))]:
            return sold_out[0]
        self._request.is_sure &= not is_change or len(goods) <= 1
        return goods[-1][0] if is_change and goods else None

    def _added(self, line: OrderLine, asked: AskedQuantity | None) -> AskedQuantity:
        more = converted(asked or AskedQuantity(Decimal(1)), line.unit, line.title)
        self._request.is_sure &= more is not None
        return AskedQuantity(line.quantity + (more or 0), line.unit)


def _of_same_product(items: Items, own: Items) -> Items:
    names = {item.product.name for item in own}
    return [item for item in items if item.product.name in names]


def _made_for(lines: list[OrderLine], items: Items) -> Items:
    """Of many cases, one who orders a phone means that whose name ends in the phone's."""
    endings = tuple(f" {line.name}" for line in lines)
    return [item for item in items if item.product.name.endswith(endings)] or items


def _without_heading(picks: list[Pick]) -> list[Pick]:
    """In "3 áo polo, 1 đen, 2 trắng", the first only adds up the others."""
    if len(picks) < 3 or not all(pick.mention.is_follow_up and pick.asked for pick in picks[1:]):
        return picks
    first, *parts = picks
    has_kinds = len(first.items) > 1 or all(part.mention.found.described for part in parts)
    if not has_kinds or not all(item in first.items for part in parts for item in part.items):
        return picks
    is_their_sum = not first.asked or first.asked.number == sum(part.asked.number for part in parts if part.asked)
    return [replace(part, is_understood=part.is_understood and first.is_understood and is_their_sum) for part in parts]


def _with_shared_size(picks: list[Pick], text: str) -> list[Pick]:
    """In "1 trắng 1 đen size L", the size is said of both."""
    if len(sizes := _SIZE.findall(text.lower())) != 1 or len(picks) < 2 or not picks[-1].mention.is_follow_up:
        return picks
    is_last = any(word.plain == sizes[0] for word in picks[-1].mention.words)
    sized = [[item for item in pick.items if is_last and _has_option(item, sizes[0])] for pick in picks]
    return [replace(pick, items=items or pick.items) for pick, items in zip(picks, sized, strict=True)]


def _has_option(item: CatalogueItem, option: str) -> bool:
    return option in (item.product.variant or "").lower().split(" / ")


def _is_a_question(question: ProductQuestion, mentions: list[Mention]) -> bool:
    """Neither the "không" of "không dây" nor the "máy" of "1 máy" asks anything."""
    named = {clue.word for mention in mentions for clue in mention.found.matched}
    return any(
        word.plain in _ASKING and word not in named and not (word.plain == "may" and segment.quantity)
        for segment in question.segments
        for word in segment.words[-4:]
        if segment.is_question
    )


def _has_more(question: ProductQuestion) -> bool:
    subjects = (subject for segment in question.segments for subject in segment.subjects)
    is_priced = bool(question.budget or question.has_other_sum)
    is_crowded = any(segment.has_two_counts for segment in question.segments)
    return is_priced or is_crowded or any(not subject.startswith(_OF_DELIVERY) for subject in subjects)
