"""What some goods come to, by the code that prices an order."""

from decimal import Decimal

from brain.knowledge.index import Index
from brain.matching.offer import Offer
from brain.orders.draft import OrderDraft, OrderLine
from brain.orders.pricing import zone_of
from brain.orders.review import review
from brain.orders.wording import OrderWording
from brain.types import TurnInput
from config.texts import translate


def basket_total(offer: Offer, text: str, index: Index, turn_input: TurnInput, language: str) -> str | None:
    """Gives None where only staff can price it. Variants of one price count as one line."""
    if (sale := turn_input.assistant.sale) is None:
        return None
    lines = [
        OrderLine.of(items[0].product, items[0].source.key).model_copy(update={"quantity": Decimal(quantity)})
        for items, quantity in zip(offer.products, offer.quantities, strict=True)
    ]
    address = text if zone_of(text, sale.selling.shipping) else turn_input.pinned.get("address")
    draft, wording = (
        OrderDraft(lines=lines, address=address, changed_at=turn_input.now),
        OrderWording(sale.selling, language),
    )
    reviewed = review(draft, index, sale.selling, sale.day(turn_input.now), wording)
    if reviewed.prompt is None or reviewed.draft.totals is None or any(line.is_measured for line in lines):
        return None
    shown = [
        line.model_copy(update={"variant": None}) if len(items) > 1 else line
        for line, items in zip(reviewed.draft.lines, offer.products, strict=True)
    ]
    told = translate("keyless.basket", language, bill=wording.bill(shown, reviewed.draft.totals))
    is_exact = all(len(items) == 1 for items in offer.products)
    return f"{told}\n{reviewed.prompt}" if reviewed.has_questions and is_exact else told
