"""The products that a model is shown: a small catalogue whole, and those that the turn is about."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import is_

from brain.catalogue.describing import list_product, written_amount
from brain.catalogue.variant import Variant
from brain.knowledge.hits import Hit
from brain.matching.basket import basket_total
from brain.matching.catalogue import Catalogue
from brain.matching.offer import Offer, Product, products_of
from brain.reply.turn import Turn
from brain.text.tokens import count_tokens
from config.folding import fold

MOST_SHOWN = 10
_MOST_BESIDE_THE_WHOLE = 4
_MOST_IN_A_WHOLE = 1500  # variants; more never fit a prompt
_MOST_CATEGORIES = 30
_FEW = 5  # a higher count is shown only to those who ask, since models read out what they see
_ASKS_COUNT = re.compile(r"\b(?:con|co) (?:bao nhieu|bn|may)\b|how many")
_NOTES = {
    "sold_out": "What was asked for is sold out; the others are the nearest in stock.",
    "over_budget": "Nothing of that kind is at that price; these are the nearest.",
}


@dataclass(frozen=True, slots=True)
class CatalogueText:
    text: str = ""
    tokens: int = 0
    is_whole: bool = True


class CatalogueTexts:
    """Keeps an assistant's, which changes only with a price or a stock state, so that providers can cache it."""

    def __init__(self) -> None:
        self._of: Catalogue | None = None
        self._variants: list[Variant] = []
        self._whole: CatalogueText | None = None
        self._outline = CatalogueText()

    def within(self, catalogue: Catalogue, tokens: int) -> CatalogueText:
        """Gives it whole if it fits, and else its categories."""
        items = catalogue.resolver.items
        variants = [item.product for item in items] if len(items) <= _MOST_IN_A_WHOLE else []
        if catalogue is not self._of or not all(map(is_, variants, self._variants)):
            if catalogue is not self._of:
                self._outline = _outline(item.product for item in items)
            text = _by_category(products_of(items)) if variants else ""
            self._whole = CatalogueText(text, count_tokens(text)) if len(variants) == len(items) else None
            self._of, self._variants = catalogue, variants
        return self._whole if self._whole and self._whole.tokens <= tokens else self._outline


def _by_category(products: list[Product]) -> str:
    categories: dict[str | None, list[str]] = {None: []}
    for product in products:
        variants = [item.product for item in product]
        categories.setdefault(variants[0].category, []).append(list_product(variants, with_category=False))
    return "\n".join(line for name, lines in categories.items() for line in [f"# {name}"] * bool(name) + lines)


def _outline(variants: Iterable[Variant]) -> CatalogueText:
    categories = list(dict.fromkeys(filter(None, (one.category for one in variants))))
    text = "It is too long to show. <products> has only some of it."
    if categories:
        text += f" Categories: {', '.join(categories[:_MOST_CATEGORIES])}{'…' * (len(categories) > _MOST_CATEGORIES)}"
    return CatalogueText(text, count_tokens(text), is_whole=False)


def listed(product: Product, counts_up_to: float = 0) -> str:
    return list_product([item.product for item in product], counts_up_to=counts_up_to)


@dataclass(slots=True)
class ShownProducts:
    products: list[Product] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # on what the look-up found
    total: str = ""  # of the goods that were asked about, as code has put it
    counts_up_to: float = _FEW

    @property
    def lines(self) -> list[str]:
        return [*self.notes, *filter(None, [self.total]), *(listed(one, self.counts_up_to) for one in self.products)]


def products_for(turn: Turn, catalogue: Catalogue, hits: Sequence[Hit], *, is_whole: bool) -> ShownProducts:
    """The look-up's come first, then those under discussion, then the search's."""
    turn_input, shown = turn.input, ShownProducts()
    found: list[Product] = []
    searched = [*filter(None, (catalogue.product_called(hit.chunk.product.name) for hit in hits if hit.chunk.product))]
    if offer := catalogue.look_up(turn.text, turn_input.history, turn_input.referral):
        if offer.kind != "overview" or not is_whole:
            found = [*offer.products[:MOST_SHOWN], *offer.instead]
        if offer.kind in ("nearest", "unsure") or not offer.is_clear:  # a model may place what the look-up could not
            found = [*searched[:2], *found]
        else:
            shown.notes = _notes(offer)
            if offer.kind == "basket":
                shown.total = basket_total(offer, turn.text, turn.index, turn_input, turn.language) or ""
    if _ASKS_COUNT.search(fold(turn.text)):
        shown.counts_up_to = math.inf
    if not is_whole:
        subject, _ = catalogue.subject(turn_input.history, turn_input.referral)
        said = [line.name for line in turn_input.draft.lines] if turn_input.draft else []
        said += [message.text for message in turn_input.history[-2:] if message.role != "customer"]
        discussed = [*catalogue.products_named("\n".join(said)), *(catalogue.products_in(subject) if subject else ())]
        found = [*found[: MOST_SHOWN - min(len(discussed), 4)], *discussed[:6], *searched]
    unique = {product[0].product.name: product for product in found}
    most = _MOST_BESIDE_THE_WHOLE if is_whole else MOST_SHOWN
    # With its other variants, so that "which sizes are left?" has its answer.
    shown.products = [_asked_first(catalogue.product_called(name), found) for name in list(unique)[:most]]
    return shown


def _asked_first(product: Product, found: list[Product]) -> Product:
    """A long list of variants is cut, and must keep those that were asked for."""
    name = product[0].product.name
    asked = {item.place for item in min((one for one in found if one[0].product.name == name), key=len)}
    return sorted(product, key=lambda item: item.place not in asked)


def _notes(offer: Offer) -> list[str]:
    if offer.kind == "extreme":
        titles = "; ".join(item.product.title for product in offer.products[:3] for item in product[:3])
        return [f"The {'cheapest' if 'cheapest' in offer.asks else 'dearest'} that fits and is in stock: {titles}."]
    if offer.kind == "found" and len(offer.products) > 1:
        return [how_many_fit(offer.products)]
    return [_NOTES[offer.kind]] if offer.kind in _NOTES else []


def how_many_fit(products: list[Product]) -> str:
    priced = [item.product for product in products for item in product if item.product.price]
    if len({one.currency for one in priced}) != 1:
        return f"{len(products)} products fit."
    low, high = (written_amount(end(one.price or 0 for one in priced), priced[0].currency) for end in (min, max))
    return f"{len(products)} products fit, from {low} to {high}."
