"""A shop's products, as keyless mode looks a conversation's questions up in them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from brain.catalogue.budgets import PriceRange
from brain.catalogue.product_words import is_foreign, tokens_of, words_of
from brain.catalogue.resolver import Candidates, Resolver
from brain.knowledge.hits import IndexEntry
from brain.matching.look_up import LookUp
from brain.matching.mentions import Subject
from brain.matching.offer import ASKS_PRICE, CatalogueItem, Offer, Product, is_on_hand, price_of, products_of
from brain.matching.product_question import ProductQuestion, read_product_question
from brain.text.phrases import clauses
from brain.text.signals import courtesy_of
from brain.types import Message

_LONGEST_QUESTION = 300  # characters; a longer message asks more than a price
_LONGEST_NAMING = 2000  # characters of an ad or a reply
_STEPS_KEPT = 2_000_000  # times the variants
_FOLLOW_UP_REACH = 10  # messages


class Catalogue:
    def __init__(self, sources: Iterable[IndexEntry], earlier: "Catalogue | None" = None) -> None:
        """What an `earlier` one has read is not read again."""
        items = (CatalogueItem(source, place) for place, source in enumerate(sources))
        self.resolver: Resolver[CatalogueItem] = Resolver(items, earlier.resolver if earlier else None)
        self._steps: dict[tuple[str, int, bool], tuple[Subject | None, tuple[Subject | None, bool]]] = {}

    def look_up(self, text: str, history: Sequence[Message] = (), referral: str | None = None) -> Offer | None:
        """Gives None where the message is not about the shop's goods."""
        if not self.resolver.items or len(text) > _LONGEST_QUESTION:
            return None
        question = read_product_question(text, self.resolver)
        subject, has_moved = self.subject(history, referral)
        return LookUp(self.resolver, question, subject, has_moved).offer()

    def find(self, words: str, prices: PriceRange) -> tuple[list[Product], list[str]]:
        """Gives the products that fit, those in stock and the cheapest first, and the words that none has."""
        segments = read_product_question(words, self.resolver).segments
        found = self.resolver.resolve([clue for segment in segments for clue in segment.clues])
        if (by_sku := next((one.by_sku for one in segments if one.by_sku is not None), None)) is not None:
            found = Candidates(by_sku)
        elif found.missing and not (found.matched or found.attributes):
            return [], []
        items = [item for item in self.resolver.chosen(found.mask) if prices.allows(price_of(item))]
        items = [item for item in items if is_on_hand(item) and item.product.price] or items
        return products_of(sorted(items, key=price_of)), [clue.word.plain for clue in found.missing]

    def product_called(self, name: str) -> Product:
        return self.resolver.chosen(self.resolver.with_name(name))

    def products_named(self, text: str) -> list[Product]:
        """Gives those whose whole names stand in a text."""
        if not (text and self.resolver.items):
            return []
        return products_of(self.resolver.chosen(self.resolver.named_in(words_of(tokens_of(text[:_LONGEST_NAMING])))))

    def products_in(self, subject: Subject) -> list[Product]:
        return products_of(self.resolver.chosen(subject.mask))

    def is_counted_in(self, text: str) -> bool:
        """Whether it begins as "5 tuýp sữa rửa mặt" does, and not as "5 Trần Phú"."""
        first = read_product_question(text, self.resolver).segments[:1]
        return any(
            one.quantity and not (found := self.resolver.resolve(one.clues)).missing and found.is_telling
            for one in first
            if not one.subjects
        )

    def subject(self, history: Sequence[Message], referral: str | None) -> tuple[Subject | None, bool]:
        """Gives the goods last spoken of, and whether the talk has since moved to another matter."""
        subject = self._named_in(referral) if referral and len(history) <= _FOLLOW_UP_REACH else None
        has_moved = False
        for message in history[-_FOLLOW_UP_REACH:]:
            if message.role == "assistant" or (message.text and courtesy_of(clauses(message.text[:_LONGEST_QUESTION]))):
                continue
            if message.content_type not in ("text", "button") or len(message.text) > _LONGEST_QUESTION:
                subject, has_moved = None, True
            elif message.role == "staff":
                subject = self._named_in(message.text)
                has_moved = subject is None
            else:
                subject, has_moved = self._after(message.text, subject, has_moved)
        return subject and replace(subject, is_fresh=not has_moved), has_moved

    def _after(self, text: str, subject: Subject | None, has_moved: bool) -> tuple[Subject | None, bool]:
        """Each turn reads the conversation again, so the steps are kept."""
        key = text, id(subject), has_moved
        if (known := self._steps.get(key)) is None:
            if len(self._steps) * len(self.resolver.items) > _STEPS_KEPT or len(self._steps) > 200:
                self._steps.clear()
            known = self._steps[key] = subject, self._step(text, subject, has_moved)  # the subject keeps its id
        return known[1]

    def _step(self, text: str, subject: Subject | None, has_moved: bool) -> tuple[Subject | None, bool]:
        question = read_product_question(text, self.resolver)
        offer = LookUp(self.resolver, question, subject and replace(subject, is_fresh=not has_moved), has_moved).offer()
        if offer and not (offer.is_clear or offer.asks & {"take", "add", "instead"}):
            chosen = offer.subject if offer.kind == "found" and len(offer.products) == 1 else None
            if subject and chosen and len(subject.listed) > 1 and chosen.clues != subject.clues:
                return chosen, True  # "con Fatz bảo hành bao lâu" picks from the list, though staff answer it
            if _is_about_one(offer, question):
                return offer.subject, True
            offer = None
        has_moved = offer is None
        if offer and offer.subject:
            subject = offer.subject
        elif question.asks & {"have", "range", *ASKS_PRICE} and not any(s.subjects for s in question.segments):
            subject = None  # it asked of something that the shop may not have
        return subject, has_moved

    def _named_in(self, text: str) -> Subject | None:
        """The one product that an ad or a member of staff names in full."""
        words = words_of(tokens_of(text[:_LONGEST_NAMING]))
        mask = self.resolver.named_in(words)
        if len(products_of(self.resolver.chosen(mask))) != 1:
            return None
        return Subject([], mask, [mask])


def _is_about_one(offer: Offer, question: ProductQuestion) -> bool:
    """Whether a question that is left to staff opens with one product's own name. "Cánh quạt Senko" does not."""
    if not offer.subject or len(offer.products) != 1 or offer.kind not in ("found", "unsure"):
        return False
    named, needed = offer.subject.clues, [clue for segment in question.segments for clue in segment.needed]
    is_turned = any("words" in segment.subjects for segment in question.segments)
    names = [clue for clue in needed if is_foreign(clue.word) or clue.is_option]
    return bool(names) and not is_turned and all(clue in named for clue in (needed[0], *names))
