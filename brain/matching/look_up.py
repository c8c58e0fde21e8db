"""Looks one question up: a price, stock, a budget, the range, a comparison or a sum."""

import re
from dataclasses import replace
from decimal import Decimal

import numpy as np

from brain.catalogue.attributes import brand_of
from brain.catalogue.product_words import measure_of, place_of, tokens_of, words_of
from brain.catalogue.readings import in_usual_unit, misplaced_word, other_readings
from brain.catalogue.resolver import Candidates, Mask, Resolver
from brain.matching.judging import Judge
from brain.matching.mentions import Mention, Subject, follow_up, mentions_in, without_lead_up
from brain.matching.missing_words import drop_harmless, is_another_thing, is_turning
from brain.matching.offer import (
    ASKS_ORDER,
    ASKS_PRICE,
    MOST_PRODUCTS,
    CatalogueItem,
    Offer,
    Product,
    by_size,
    in_showing_order,
    is_on_hand,
    most_alike,
    price_of,
    products_of,
)
from brain.matching.order_lines import counted_contents
from brain.matching.product_question import ProductQuestion, Segment
from brain.text.phrases import Word
from brain.text.questions import read_question
from config.lexicons import lexicon

_NEAREST = 3
_SUBJECTS_KEPT = 3
_ABOUT = Decimal("0.25")  # how far from "about" a price may be, if several are that near
_LISTS_CONTENTS = re.compile(r" \+ |\bgồm\b|thành phần", re.IGNORECASE)
_ANOTHER_BRAND = re.compile(r"\b(?:hieu|hang)(?: nao)? khac\b")
_COLUMN_SUBJECTS = frozenset({"warranty", "origin", "material", "expiry"})


class LookUp:
    def __init__(
        self, resolver: Resolver[CatalogueItem], question: ProductQuestion, subject: Subject | None, has_moved: bool
    ) -> None:
        self._resolver, self._question, self._subject, self._has_moved = resolver, question, subject, has_moved
        self._asks = question.asks
        self._mentions, self._others = mentions_in(question, resolver, subject)
        self._columns: set[str] = set()  # the attributes that it asks for by name

    def offer(self) -> Offer | None:
        mentions, has_lead_up = without_lead_up(self._mentions or self._unnamed(), self._question)
        if not mentions:
            return self._without_products()
        for mention in mentions:
            self._take_columns(mention)
            is_sum = len(mentions) > 1 or (mention.quantity or 1) > 1
            drop_harmless(mention.found, self._question, self._resolver, keeps_weights=is_sum)
            if not (mention.found.missing or mention.is_follow_up or self._asks & ASKS_ORDER):
                mention.found.missing = [*filter(None, [misplaced_word(mention.found, self._resolver)])]
        is_more = any(word.plain in ("nua", "them") for word in mentions[0].words)  # "cái này nữa thì tổng bao nhiêu?"
        if is_more and "total" in self._asks and self._subject and len(mentions) == 1 and not mentions[0].is_follow_up:
            mentions = [Mention(Candidates(self._subject.mask), 1, set(), []), *mentions]
        if self._is_basket(mentions):
            offer = self._basket(mentions)
        elif len(mentions) > 1:
            offer = self._several(mentions)
        else:
            offer = self._one(mentions[0])
        offer.asks, offer.attributes = self._asks, offer.attributes | self._columns
        Judge(self._resolver, self._question, mentions, self._others, offer).judge(has_columns=bool(self._columns))
        offer.needs_staff |= has_lead_up
        offer.subject = self._subject_of(offer, mentions)
        return offer

    def _unnamed(self) -> list[Mention]:
        """A question that names nothing is of the last subject, or of the whole shop if it has a budget."""
        question, subject, resolver = self._question, self._subject, self._resolver
        quantity = next((segment.quantity for segment in question.segments if segment.quantity), None)
        clues = [clue for segment in question.segments for clue in segment.clues]
        is_bare = self._asks <= {"amount", "price", "total", "have", "follow"} and not question.budget
        if self._may_name_another():
            return []
        if subject and (subject.is_fresh or not is_bare or quantity):
            return [follow_up(question, resolver, subject)]
        if question.budget or self._asks & {"cheapest", "dearest"} or (clues and self._asks & {"range"}):
            found = resolver.resolve(clues)
            if not found.missing and (found.attributes or not any(s.needed for s in question.segments)):
                self._others = []
                return [Mention(found, None, self._asks, [])]
        return []

    def _may_name_another(self) -> bool:
        opening = [word for segment in self._question.segments[:1] for word in segment.words[:2]]
        opening = opening[1:] if opening[:1] == [Word("co", 0)] else opening[:1]
        hidden = lexicon("shopping", "names")["hidden"]
        is_hidden = any(word.plain in hidden and not word.marks for word in opening)
        return is_hidden and not self._asks & {"take", "other", "options", "follow", *ASKS_ORDER}

    def _without_products(self) -> Offer | None:
        segments = self._question.segments
        names_something = any(not self._resolver.is_option(clue) for one in self._others for clue in one.needed)
        if names_something or self._has_moved or self._question.has_other_sum or any(one.subjects for one in segments):
            return None
        if self._asks & {"range"} and not self._asks & {"advice", "take", "other"}:
            return Offer("overview", products_of(self._resolver.items))
        asks = self._asks - {"amount"} if "thanks" in self._asks else self._asks  # "cam on nhieu"
        return Offer("which") if asks & {"price", "amount", "stock", "options"} else None

    def _take_columns(self, mention: Mention) -> None:
        """ "Xuất xứ" or "công suất" asks for that column, where the products have one."""
        items = self._resolver.chosen(mention.found.mask)[:50]
        labels = dict.fromkeys(label for item in items for label in item.product.attributes)
        for segment in self._question.segments:
            if "contents" in segment.asks and len(products_of(items)) == 1 and not items[0].product.parts:
                self._take_contents(items[0], segment)
            if unit := segment.unit_asked:
                self._take_measure(items, unit, segment)
            for label in labels:
                words = words_of(tokens_of(label))
                is_asked = segment.subjects & _COLUMN_SUBJECTS & read_question(label).labels
                if is_asked or (len(words) > 1 and place_of(words, segment.words) >= 0):
                    self._columns.add(label)
                    mention.found.missing = [one for one in mention.found.missing if place_of([one.word], words) < 0]
                    segment.subjects -= {*_COLUMN_SUBJECTS, "measure", "ask_time", "ask_place"}
                    self._others = [one for one in self._others if one is not segment]

    def _take_contents(self, item: CatalogueItem, segment: Segment) -> None:
        """ "Gồm những gì" is answered by a column that lists things, and not by the price."""
        attributes = item.product.attributes.items()
        if labels := {label for label, text in attributes if _LISTS_CONTENTS.search(f"{label}: {text}")}:
            self._columns |= labels
        else:
            segment.subjects.add("contents")

    def _take_measure(self, items: list[CatalogueItem], unit: str, segment: Segment) -> None:
        """ "Mấy lít" is answered by the title or the column that has such a figure."""

        def has_it(text: str) -> bool:
            return any((measure_of(word) or (0, ""))[1] == unit for word in words_of(tokens_of(text)))

        labels = {label for item in items for label, text in item.product.attributes.items() if has_it(text)}
        if all(has_it(item.product.title) for item in items):
            self._columns.add("")
        elif labels:
            self._columns |= labels
        else:
            segment.subjects.add("measure")

    def _is_basket(self, mentions: list[Mention]) -> bool:
        if not self._asks & {*ASKS_PRICE, "stock"} or self._asks & {"compare", *ASKS_ORDER}:
            return False
        if any(one.has_two_counts and one.quantity for one in self._question.segments):
            return False  # either may be the quantity
        counts = [mention.quantity or 1 for mention in mentions]
        return max(counts) > 1 or (len(mentions) > 1 and ("total" in self._asks or all(m.quantity for m in mentions)))

    def _basket(self, mentions: list[Mention]) -> Offer:
        lines = [by_size(self._resolver.chosen(mention.found.mask), mention.asks) for mention in mentions]
        lines = [[item for item in items if is_on_hand(item)] or items for items in lines]
        if any(mention.found.missing for mention in mentions) and len(mentions) > 1:
            return replace(self._several(mentions), needs_staff=True)
        is_priced = all(len({(item.product.name, item.product.price) for item in items}) == 1 for items in lines)
        is_priced &= not any(counted_contents(mention, items) for mention, items in zip(mentions, lines, strict=True))
        if not is_priced or any(mention.found.missing for mention in mentions):
            return self._several(mentions) if len(mentions) > 1 else self._one(mentions[0])
        return Offer("basket", lines, quantities=[mention.quantity or 1 for mention in mentions])

    def _several(self, mentions: list[Mention]) -> Offer:
        each = [by_size(self._resolver.chosen(mention.found.mask), mention.asks) for mention in mentions]
        if budget := self._question.budget:
            affordable = [[item for item in items if budget.allows(price_of(item))] for items in each]
            if budget.about or not any(affordable):
                return Offer("found", products_of(each[0]), is_clear=False)
            each = affordable
        room = max(MOST_PRODUCTS // len(each), 1)
        shown = [item for items in each for product in products_of(items)[:room] for item in product]
        offer = Offer("nearest" if any(one.found.missing for one in mentions) else "found")
        offer.products = products_of({item.place: item for item in shown}.values())
        if self._asks & ASKS_ORDER:
            offer.products.sort(key=lambda product: min(map(price_of, product)))
        if "compare" in self._asks:
            offer.attributes = {label for item in shown for label in item.product.attributes}
        return offer

    def _one(self, mention: Mention) -> Offer:
        found, resolver, asks = mention.found, self._resolver, self._asks
        items = resolver.chosen(found.mask)
        is_beyond = len(products_of(items)) == 1 or ("have" in asks and "other" not in asks)  # "có loại rẻ hơn không"
        if mention.is_follow_up and asks & {"other", "cheaper", "dearer"} and is_beyond:
            return self._others_than(found, items)
        if mention.is_follow_up and asks & {"cheaper", "dearer"}:  # of those just listed
            asks |= {"cheapest" if "cheaper" in asks else "dearest"}
        items = by_size(items, asks)
        is_resized = mention.is_follow_up and bool(asks & {"bigger", "smaller"}) and not asks & {"take", "stock"}
        if is_resized and self._subject and set(self._subject.mask.nonzero()[0]) <= {one.place for one in items}:
            return Offer("found", products_of(items), is_clear=False)  # it has no other size
        is_near = bool(found.missing) or (not mention.is_follow_up and is_another_thing(found, items))
        offer = Offer("nearest" if is_near else "found", attributes=set(found.attributes))
        if self._question.budget or asks & {"cheapest", "dearest"}:
            return self._in_every_reading(self._by_price(offer, items), found)
        if found.missing and len(products_of(items)) == 1 and not any(map(is_on_hand, items)):
            items = resolver.chosen(resolver.with_siblings(found.mask))
        offer.products = in_showing_order(products_of(items), [clue.word for clue in found.missing])
        if not is_near and not any(map(is_on_hand, items)):
            offer.kind, offer.instead = "sold_out", self._in_stock_near(found.mask, items)
        return offer

    def _in_every_reading(self, offer: Offer, found: Candidates) -> Offer:
        """Says "the cheapest" or "none" only of what holds however the words are read."""
        if offer.kind not in ("extreme", "over_budget") or (self._mentions[:1] and self._mentions[0].is_follow_up):
            return offer
        readings = other_readings(found, self._resolver)
        if offer.kind == "extreme":
            readings += in_usual_unit(found, self._resolver)
        for mask in readings:
            items = by_size(self._resolver.chosen(mask), self._asks)
            other = self._by_price(Offer("found"), items)
            if other.kind == "over_budget" or not other.is_clear or not any(map(is_on_hand, items)):
                continue
            if offer.kind == "over_budget":
                return other
            both = (*offer.products[: MOST_PRODUCTS // 2], *other.products[: MOST_PRODUCTS // 2])
            shown = {item.place: item for product in both for item in product}
            offer.products = products_of(sorted(shown.values(), key=price_of, reverse="dearest" in self._asks))
        return offer

    def _by_price(self, offer: Offer, items: list[CatalogueItem]) -> Offer:
        budget = self._question.budget
        priced = [item for item in items if item.product.price is not None]
        priced = sorted([item for item in priced if is_on_hand(item)] or priced, key=price_of)
        if len({item.product.currency for item in priced}) != 1:
            return Offer("found", products_of(items), is_clear=False)
        within = [item for item in priced if not budget or budget.allows(price_of(item))]
        if budget and not within:
            nearest = sorted(priced, key=lambda item: budget.distance(price_of(item)))
            return Offer("over_budget", products_of(nearest)[:_NEAREST], attributes=offer.attributes)
        if self._asks & {"cheapest", "dearest"}:
            end = price_of(within[0 if "cheapest" in self._asks else -1])
            offer.kind = "extreme" if offer.kind == "found" else offer.kind
            within = [item for item in within if price_of(item) == end]
        elif budget and budget.about:
            within.sort(key=lambda item: budget.distance(price_of(item)))
            near = [item for item in within if budget.distance(price_of(item)) <= budget.about * _ABOUT]
            if not near:
                return Offer("over_budget", products_of(within)[:_NEAREST], attributes=offer.attributes)
            within = near
        elif budget and budget.low is None and len(products_of(within)) > MOST_PRODUCTS:
            within.reverse()  # of many that the money buys, the best come first
        offer.products = products_of(within)
        return offer

    def _others_than(self, found: Candidates, items: list[CatalogueItem]) -> Offer:
        resolver, asks = self._resolver, self._asks
        options = [replace(clue, is_optional=True) for clue in found.matched if clue.is_option]
        rest = resolver.of_same_kind(found.mask) & ~resolver.with_siblings(found.mask)
        if said := [clue for segment in self._question.segments for clue in segment.needed]:
            alike = resolver.resolve(said, ~resolver.with_siblings(found.mask))  # "có gối ôm nào rẻ hơn"
            rest = rest if alike.missing else alike.mask & (True if alike.has_head else rest)
        others = resolver.chosen(resolver.resolve(options, rest).mask)
        others = [item for item in others if is_on_hand(item) and item.product.price]
        if _ANOTHER_BRAND.search(" ".join(word.plain for one in self._question.segments for word in one.words)):
            brands = {brand_of(item.product) for item in items} - {""}
            others = [item for item in others if brand_of(item.product) not in brands]
        low, high = min(map(price_of, items)), max(map(price_of, items))
        if "cheaper" in asks:
            others = [item for item in others if price_of(item) < low]
        elif "dearer" in asks:
            others = [item for item in others if price_of(item) > high]
        if not others:
            return Offer("found", products_of(items), is_clear=False)
        if self._question.budget:
            return self._by_price(Offer("found"), others)
        if not asks & {"cheaper", "dearer"}:
            return Offer("found", products_of(most_alike(others, items[0])))
        return Offer("found", products_of(sorted(others, key=lambda item: abs(price_of(item) - low))))

    def _in_stock_near(self, mask: Mask, items: list[CatalogueItem]) -> list[Product]:
        """The product's other variants or, if it has none left, the most alike of its kind."""
        resolver = self._resolver
        if siblings := list(filter(is_on_hand, resolver.chosen(resolver.with_siblings(mask)))):
            return products_of(siblings)[:_NEAREST]
        if any(map(is_turning, words_of(tokens_of(items[0].product.name))[:1])):
            return []  # a case for another phone is no use
        others = [item for item in resolver.chosen(resolver.of_same_kind(mask)) if is_on_hand(item) and price_of(item)]
        return products_of(most_alike(others, items[0]))[:2]

    def _subject_of(self, offer: Offer, mentions: list[Mention]) -> Subject:
        listed = []
        for product in (offer.instead or offer.products)[:MOST_PRODUCTS]:
            listed.append(mask := np.zeros(len(self._resolver.items), bool))
            mask[[item.place for item in product]] = True
        is_narrowed = offer.kind != "sold_out" and (len(offer.products) <= MOST_PRODUCTS or len(mentions) > 1)
        mask = np.logical_or.reduce(listed) if listed and is_narrowed else mentions[0].found.mask
        clues = mentions[0].found.matched if len(mentions) == 1 else []
        before = [self._subject.mask, *self._subject.before][:_SUBJECTS_KEPT] if self._subject else []
        return Subject(clues, mask, listed, offer.quantities, before=before)
