"""Whether what was looked up answers a message, part of it, or perhaps none. A wrong answer is worse than none."""

from decimal import Decimal

from brain.catalogue.product_words import is_foreign, is_pack, listed_words, tokens_of, words_of
from brain.catalogue.resolver import Resolver
from brain.catalogue.variant_index import family_name
from brain.matching.mentions import Mention
from brain.matching.missing_words import weigh_missing
from brain.matching.offer import ASKS_ORDER, ASKS_PRICE, MOST_PRODUCTS, CatalogueItem, Offer
from brain.matching.product_question import ProductQuestion, Segment

_ORDERING = frozenset({"take", "add", "instead"})


class Judge:
    def __init__(
        self,
        resolver: Resolver[CatalogueItem],
        question: ProductQuestion,
        mentions: list[Mention],
        others: list[Segment],
        offer: Offer,
    ) -> None:
        self._resolver, self._question, self._mentions, self._others = resolver, question, mentions, others
        self._offer, self._asks = offer, offer.asks
        self._variants = [item.product for product in offer.products[:MOST_PRODUCTS] for item in product]
        self._named = {clue.place for mention in mentions for clue in mention.found.matched}
        self._is_explicit = bool(self._asks & {"price", "stock", "total", "options", *ASKS_ORDER} or question.budget)
        self._is_follow_up = any(mention.is_follow_up for mention in mentions)

    def judge(self, *, has_columns: bool) -> None:
        offer = self._offer
        weigh_missing(offer, self._mentions, self._question, self._resolver)
        if offer.kind == "over_budget":
            offer.needs_staff, offer.is_clear = True, offer.is_clear and not offer.attributes
        if len(self._mentions) > len(offer.products) == 1 and len(self._variants) == self._mentions[0].found.mask.sum():
            offer.is_clear = False  # two things were named, and one was found
        for segment in self._question.segments:
            self._weigh_other_subjects(segment)
            offer.is_clear &= not self._asks_for_work(segment)
        offer.is_clear &= (has_columns or self._asks_of_goods()) and self._has_what_is_asked()
        is_vague = "compare" in self._asks and not (offer.attributes or self._asks & ASKS_PRICE)
        offer.needs_staff |= "advice" in self._asks or is_vague
        offer.needs_staff |= bool(self._asks & ASKS_PRICE) and any(one.price is None for one in self._variants)
        offer.needs_staff |= "stock" in self._asks and any(one.in_stock is None for one in self._variants)

    def _asks_for_work(self, segment: Segment) -> bool:
        """ "Cắt móng" is a service, though the shop sells a "Kìm cắt móng"."""
        verb = next((clue for clue in segment.clues if not clue.is_optional or is_pack(clue.word)), None)
        if not verb or verb.word not in listed_words("services") or any(segment is other for other in self._others):
            return False
        if verb.place > segment.clues[0].place or any(word.plain in ("may", "do") for word in segment.words):
            return False  # "máy ép", "đồ cắt móng"
        return not any(verb.word in words_of(tokens_of(one.name))[:1] for one in self._variants)

    def _weigh_other_subjects(self, segment: Segment) -> None:
        """Shipping or a warranty beside the name changes the question. In a clause of its own, it is a second one."""
        offer, subjects = self._offer, set(segment.subjects)
        if self._asks & ASKS_PRICE and any(one.former_price for one in self._variants):
            subjects.discard("discount")
        if offer.kind == "basket":
            subjects = {one for one in subjects if one != "ship" and not one.startswith("place.")}
        if self._asks & {*ASKS_PRICE, "stock", "range"} and not any(
            "ship" in one.subjects for one in self._question.segments
        ):
            subjects = {one for one in subjects if not one.startswith(("genuine", "place.", "day.holiday", "express"))}
        if not (subjects or any(segment is other for other in self._others)):
            return
        if segment.quantity and any(segment is other for other in self._others):
            offer.is_clear = False  # a sum would leave it out
        if not subjects and segment.asks & ASKS_PRICE and not self._asks_beside(segment):
            offer.is_clear = False  # the question is in the words that were not understood; the rest leads up to it
        is_apart = (
            bool(self._named) and segment.by_sku is None and self._named.isdisjoint(one.place for one in segment.clues)
        )
        has_own_question = any(
            not one.subjects and one.asks & {*ASKS_PRICE, "stock"} for one in self._question.segments
        )
        offer.is_clear &= (is_apart and self._is_explicit and has_own_question) or not (subjects or self._is_follow_up)
        offer.is_clear &= bool(self._asks or self._question.budget)
        offer.needs_staff |= bool(subjects) or segment.is_question or segment.is_conjoined or not self._is_explicit

    def _asks_beside(self, segment: Segment) -> bool:
        return any(one.is_question or one.asks & ASKS_PRICE for one in self._question.segments if one is not segment)

    def _asks_of_goods(self) -> bool:
        question, asks, is_list = self._question, self._asks, len(self._offer.products) > 1
        is_vague = any(not (one.found.has_head or one.is_follow_up or _has_a_name(one)) for one in self._mentions)
        if (is_list and is_vague and self._named) or {"compare", "other"} <= asks:
            return False
        if self._is_follow_up and asks == {"range"} and len(self._offer.products) == 1 and not question.budget:
            return False  # "con nào ...?" chooses among several
        if question.has_other_sum:  # an offer or a payment, unless it plainly asks what that buys
            is_kind = not (self._is_follow_up or any(is_foreign(one.word) for one in self._mentions[0].found.matched))
            return (is_list or is_kind) and bool(asks & {"range", "have"}) and not asks & {"price", *_ORDERING}
        if asks & _ORDERING:
            is_placed = bool(self._named) or self._is_follow_up or not self._offer.attributes
            return is_placed and (is_list or bool(asks & {*ASKS_PRICE, "stock", "range"}))
        if "range" in asks and question.is_english:  # an English word may be in a name by chance
            return any(mention.found.has_head for mention in self._mentions)
        if not asks:
            is_named = any(segment.needed or segment.by_sku is not None for segment in question.segments)
            words = [clue.word for one in self._mentions for clue in one.found.matched]
            if is_list and len(words) == 1 and not (words[0].marks or is_foreign(words[0]) or question.budget):
                return False  # "dung roi" asks for no "dụng cụ"
            return is_named or bool(question.budget or question.ordinal)
        return asks != {"advice"} or is_list

    def _has_what_is_asked(self) -> bool:
        variants, prices = self._variants, dict[tuple[str, str | None], Decimal | None]()
        if any(prices.setdefault((one.title, one.unit), one.price) != one.price for one in variants):
            return False
        has_options = len(variants) > 1 or any(one.variant or family_name(one.name) != one.name for one in variants)
        if "options" in self._asks and not has_options:
            return False
        if self._asks & ASKS_PRICE:
            return any(one.price is not None for one in variants)
        if "stock" in self._asks:
            return any(one.in_stock is not None for one in variants)
        return any(one.price is not None or one.in_stock is not None for one in variants)


def _has_a_name(mention: Mention) -> bool:
    found = mention.found
    return (
        found.is_whole
        or any(is_foreign(clue.word) for clue in found.matched)
        or (found.has_phrase and len(found.matched) > 1)
    )
