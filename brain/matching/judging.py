"""Whether what was looked up answers a message, part of it, or perhaps none. A wrong answer is worse than none."""

from decimal import Decimal

from brain.catalogue.product_words import is_foreign, measure_of
from brain.catalogue.resolver import Clue, Resolver, phrases_of
from brain.matching.mentions import Mention
from brain.matching.offer import ASKS_ORDER, ASKS_PRICE, MOST_PRODUCTS, CatalogueItem, Offer
from brain.matching.product_question import ProductQuestion, Segment
from brain.orders import quantities

_ORDERING = frozenset({"take", "add", "instead"})
_MOST_STRAY = 2  # unknown words, away from the product's name
_MOST_LACKING = 3  # unknown words that go on with its name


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
        self._weigh_missing_words()
        for segment in self._question.segments:
            self._weigh_other_subjects(segment)
        offer.is_clear &= (has_columns or self._asks_of_goods()) and self._has_what_is_asked()
        is_vague = "compare" in self._asks and not (offer.attributes or self._asks & ASKS_PRICE)
        offer.needs_staff |= "advice" in self._asks or is_vague
        offer.needs_staff |= bool(self._asks & ASKS_PRICE) and any(one.price is None for one in self._variants)
        offer.needs_staff |= "stock" in self._asks and any(one.in_stock is None for one in self._variants)

    def _weigh_missing_words(self) -> None:
        """A brand, a size or a model that the shop lacks is plainly that. Any other word may be a question."""
        offer = self._offer
        missing = [clue for mention in self._mentions for clue in mention.found.missing if not self._is_amount(clue)]
        strange = [clue for clue in missing if not self._is_detail(clue)]
        is_beside = [
            any(abs(clue.place - place) == 1 for clue in phrase for place in self._named)
            for phrase in phrases_of(strange)
        ]
        are_stray = missing == strange and not any(is_beside) and len(strange) <= _MOST_STRAY * self._is_explicit
        if are_stray and any(mention.found.missing for mention in self._mentions):
            offer.kind = "found" if offer.kind == "nearest" else offer.kind
        elif missing and self._is_named_anyhow(missing, strange):
            offer.kind = "found" if offer.kind == "nearest" else offer.kind
            offer.is_clear &= self._is_explicit or "amount" in self._asks
            offer.needs_staff |= not self._question.is_english
        elif strange:
            offer.is_clear = False
        else:  # the nearest are only near if they are the same kind of thing
            is_kind = all(one.found.has_head or one.is_follow_up or one.found.is_whole for one in self._mentions)
            is_worded = self._question.is_english or any(
                len(phrase) > 1 and any(is_foreign(one.word) for one in phrase[1:]) for phrase in phrases_of(missing)
            )
            offer.is_clear &= not missing or (is_kind and not is_worded and len(self._mentions) == 1)
        # "The cheapest" and "nothing at that price" speak of every product, so every word must have been placed.
        is_about_all = offer.kind in ("extreme", "over_budget") or bool(
            self._question.budget or self._asks & ASKS_ORDER
        )
        if is_about_all and missing and (offer.kind != "found" or any(is_beside) or missing != strange):
            offer.is_clear = False
        if offer.kind == "over_budget":
            offer.needs_staff, offer.is_clear = True, offer.is_clear and not offer.attributes
        if missing and not are_stray and self._named and missing[0].place < min(self._named):
            offer.is_clear = False  # it names something else first
        if (
            len(self._mentions) > 1
            and len(self._variants) == int(self._mentions[0].found.mask.sum())
            and len(offer.products) == 1
        ):
            offer.is_clear = False  # two things were named, and one was found

    def _is_named_anyhow(self, missing: list[Clue], strange: list[Clue]) -> bool:
        """Whether a brand and a kind name one product, and the rest only describes it in words that the shop lacks."""
        matched = self._mentions[0].found.matched
        if len(self._offer.products) != 1 or self._is_follow_up or not any(is_foreign(clue.word) for clue in matched):
            return False
        if self._question.is_english:  # its nouns cannot match a Vietnamese catalogue
            return not self._variants[0].name.isascii() and all(is_foreign(clue.word) for clue in missing)
        is_after_the_kind = len(matched) > 2 and missing[0].place > matched[1].place
        return missing == strange and is_after_the_kind and len(missing) <= _MOST_LACKING

    def _is_amount(self, clue: Clue) -> bool:
        """As in "bao nhiêu 1 kg", or "nửa ký" of what is sold by weight."""
        value, unit = measure_of(clue.word) or (0, "")
        is_weighed = unit in ("g", "kg") and all(quantities.measure_of(one.unit) for one in self._variants)
        return is_weighed or (value == 1 and all(clue.place > place + 1 for place in self._named))

    def _is_detail(self, clue: Clue) -> bool:
        if clue.is_option or is_foreign(clue.word) or len(clue.word.plain) == 1 or self._resolver.is_option(clue):
            return True
        return bool(measure_of(clue.word)) and (not self._named or any(0 < clue.place - at <= 3 for at in self._named))

    def _weigh_other_subjects(self, segment: Segment) -> None:
        """Shipping or a warranty beside the name changes the question. In a clause of its own, it is a second one."""
        offer, subjects = self._offer, set(segment.subjects)
        if self._asks & ASKS_PRICE and all(one.former_price for one in self._variants):
            subjects.discard("discount")
        if offer.kind == "basket":
            subjects = {one for one in subjects if one != "ship" and not one.startswith("place.")}
        if self._asks & {*ASKS_PRICE, "stock", "range"} and not any(
            "ship" in one.subjects for one in self._question.segments
        ):
            subjects = {one for one in subjects if one != "genuine" and not one.startswith("place.")}  # its origin
        if not (subjects or any(segment is other for other in self._others)):
            return
        if segment.quantity and any(segment is other for other in self._others):
            offer.is_clear = False  # a sum would leave it out
        is_apart = (
            bool(self._named) and segment.by_sku is None and self._named.isdisjoint(one.place for one in segment.clues)
        )
        has_own_question = any(
            not one.subjects and one.asks & {*ASKS_PRICE, "stock"} for one in self._question.segments
        )
        offer.is_clear &= (is_apart and self._is_explicit and has_own_question) or not (subjects or self._is_follow_up)
        offer.needs_staff |= bool(subjects) or segment.is_question or not self._is_explicit

    def _asks_of_goods(self) -> bool:
        question, asks, is_list = self._question, self._asks, len(self._offer.products) > 1
        is_vague = any(not (one.found.has_head or one.is_follow_up or _has_a_name(one)) for one in self._mentions)
        if (is_list and is_vague and self._named) or {"compare", "other"} <= asks:
            return False
        if question.has_other_sum:  # an offer or a payment, unless it plainly asks what that buys
            return is_list and bool(asks & {"range", "have"}) and not asks & {"price", *_ORDERING}
        if asks & _ORDERING:
            is_placed = bool(self._named) or self._is_follow_up or not self._offer.attributes
            return is_placed and (is_list or bool(asks & {*ASKS_PRICE, "stock", "range"}))
        if "range" in asks and question.is_english:  # an English word may be in a name by chance
            return any(mention.found.has_head for mention in self._mentions)
        if not asks:
            is_named = any(segment.needed or segment.by_sku is not None for segment in question.segments)
            return is_named or bool(question.budget or question.ordinal)
        return asks != {"advice"} or is_list

    def _has_what_is_asked(self) -> bool:
        variants, prices = self._variants, dict[tuple[str, str | None], Decimal | None]()
        if any(prices.setdefault((one.title, one.unit), one.price) != one.price for one in variants):
            return False
        if "options" in self._asks and not any(one.variant for one in variants):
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
