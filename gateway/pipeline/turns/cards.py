"""The products and buttons that go with a reply, laid out as its platform's rules allow."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from uuid import uuid4

from adapters.common.text import shortened
from adapters.events import Json
from adapters.outgoing import CARD_PRICE_LIMIT, Card, CardRules, Rules, utf16_units
from brain.catalogue.describing import written_price
from brain.catalogue.variant import Variant
from brain.types import Decision
from config.texts import translate
from storage.pipeline.outbox import CARDS, ReplyPart

_LINK = re.compile(r"https?://[!-~]{1,1990}")


@dataclass(slots=True)
class CardLayout:
    image_url: str | None = None  # the reply's own image, unless a card shows it
    is_image_of_card: bool = False
    with_text: list[Card] = field(default_factory=list)
    apart: list[Card] = field(default_factory=list)
    choices: list[str] = field(default_factory=list)

    def add_to(self, parts: list[ReplyPart], rules: Rules) -> list[ReplyPart]:
        """Never changes the text, and leaves out what the last part of it cannot carry."""
        last = next((part for part in reversed(parts) if part["content"]), None)
        if not (last and rules.cards):
            return parts
        if rules.measure(last["content"]) <= (rules.cards.text_limit or rules.text_limit):
            if self.choices:
                last["metadata"] = {"choices": self.choices}
            elif self.with_text and ("attachments" not in last or len(self.with_text) == 1):
                last["metadata"] = _metadata(self.with_text)
        if not self.apart:
            return parts
        words = "\n".join(card.caption for card in self.apart)
        cards: ReplyPart = {"id": uuid4(), "content_type": CARDS, "content": words, "token_count": 0}
        return [*parts, cards | {"metadata": _metadata(self.apart)}]


def lay_out(decision: Decision, rules: CardRules | None, shown: Sequence[Json], *, takes_orders: bool) -> CardLayout:
    """`shown` has the cards of the last few messages."""
    layout, step = CardLayout(decision.image_url), decision.order
    if rules is None or (decision.handoff and not decision.is_answer):
        return layout
    if step and step.draft:  # they have chosen already
        if step.reads_back and not decision.handoff:
            layout.choices = [translate("cards.confirm", decision.language)]
        return layout

    cards = [_card(one, rules, decision.language, takes_orders) for one in decision.products[: rules.most]]
    cards = [card for card in dict.fromkeys(cards) if card.price or card.image_url or card.tap]
    if rules.pictures == "attached" and not (len(cards) == 1 and cards[0].tap):
        cards = [replace(card, image_url="") for card in cards]
    if any(card.image_url == layout.image_url for card in cards):
        layout.image_url = None
    seen = {Card(**card).caption for card in shown}
    if all(card.caption in seen for card in cards):
        return layout
    if rules.pictures == "attached" and cards[0].image_url and not layout.image_url:
        layout.image_url, layout.is_image_of_card = cards[0].image_url, True
    layout.with_text, layout.apart = _placed(cards, rules, "with_text"), _placed(cards, rules, "apart")
    return layout


def _card(product: Variant, rules: CardRules, language: str, takes_orders: bool) -> Card:
    is_sold_out = product.in_stock is False
    price = translate("cards.sold_out", language) if is_sold_out else written_price(product) or ""
    title = unicodedata.normalize("NFC", product.title)
    tap, link = translate("cards.take", language, product=title), product.image_url or ""
    has_button = takes_orders and not is_sold_out and utf16_units(tap) <= rules.tap_limit
    has_picture = _LINK.fullmatch(link) and (link.startswith("https") or not rules.https_only)
    return Card(
        shortened(title, rules.title_limit),
        price if utf16_units(price) <= CARD_PRICE_LIMIT else "",  # cut short, it could lose its terms
        link if has_picture else "",
        translate("cards.label", language) if has_button else "",
        tap if has_button else "",
    )


def _placed(cards: list[Card], rules: CardRules, place: str) -> list[Card]:
    """What the cards show in one place. It is nothing if that would be neither a picture nor a button."""
    if rules.buttons == rules.pictures == place:
        return cards if any(card.image_url or card.tap for card in cards) else []
    if rules.buttons == place:
        return [replace(card, image_url="") for card in cards if card.tap]
    if rules.pictures == place:
        return [replace(card, label="", tap="") for card in cards if card.image_url][: rules.most_pictures]
    return []


def _metadata(cards: list[Card]) -> Json:
    return {"cards": list(map(asdict, cards))}
