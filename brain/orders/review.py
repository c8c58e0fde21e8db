"""Holding a draft against today's catalogue, stock and rules, to see what it still needs."""

from collections import Counter
from dataclasses import dataclass
from datetime import date

from brain.knowledge.index import Index
from brain.orders.draft import DETAILS, OrderDraft, OrderLine
from brain.orders.matching import Listing, matches
from brain.orders.pricing import work_out
from brain.orders.reading import MAX_LINES
from brain.orders.wording import OrderWording
from config.selling import MAX_MONEY, Selling

MAX_CHOICES = 12


@dataclass(slots=True)
class Review:
    draft: OrderDraft  # with the catalogue's names and prices
    prompt: str | None  # a question or the read-back; None if only staff can go on
    is_ready: bool = False  # the prompt is the read-back
    knows_any: bool = True  # of the products


def review(draft: OrderDraft, index: Index, selling: Selling, day: date, wording: OrderWording) -> Review:
    lines, questions = list[OrderLine](), list[str | None]()
    counts, stock = Counter[tuple[str, str | None]](), {}
    knows_any = False
    for line in draft.lines:
        found = matches(index, line)
        if len(found) == 1:
            line = found[0].line(line.quantity, selling.currency)
            counts[line.title, line.sku] += line.quantity
            stock[line.title, line.sku] = found[0].product.stock
            if line.unit_price is None or line.quantity < 1:
                questions.append(None)
        else:
            line = line.model_copy(update={"unit_price": None})
            found = found or matches(index, OrderLine(name=line.name))
            questions.append(_ask_choice(found, wording))
        knows_any = knows_any or bool(found)
        lines.append(line)
    for product, count in counts.items():
        if count > selling.max_quantity:
            questions.append(None)
        elif (left := stock[product]) is not None and count > left:
            questions.append(wording.translate("only_left" if left > 0 else "sold_out", product=product[0], count=left))

    is_priced = bool(lines) and all(line.unit_price is not None for line in lines)
    totals = work_out(lines, draft.address, draft.promotion_code, selling, day) if is_priced else None
    draft = draft.model_copy(update={"lines": lines, "totals": totals})
    if None in questions or not 0 < len(lines) <= MAX_LINES or (totals and totals.subtotal >= MAX_MONEY / 2):
        return Review(draft, None, knows_any=knows_any)
    if questions or totals is None:
        return Review(draft, "\n".join(dict.fromkeys(filter(None, questions))))
    if missing := [wording.translate(detail) for detail in DETAILS if not getattr(draft, detail)]:
        return Review(draft, wording.translate("ask_details", details=", ".join(missing)))
    return Review(draft, wording.read_back(draft, totals), is_ready=True)


def _ask_choice(found: list[Listing], wording: OrderWording) -> str | None:
    """None if there is nothing to choose from, or nothing that tells the choices apart."""
    products = [one.product for one in found]
    if not products or len({(one.name, one.variant) for one in products}) < len(products):
        return None
    if not (in_stock := [one for one in products if one.stock != 0]):
        return wording.translate("sold_out", product=products[0].name)
    if len(names := list(dict.fromkeys(one.name for one in in_stock))) > 1:
        return wording.translate("ask_product", choices=_listed(names))
    return wording.translate(
        "ask_choice", product=names[0], choices=_listed([one.variant or one.name for one in in_stock])
    )


def _listed(choices: list[str]) -> str:
    return ", ".join(choices[:MAX_CHOICES]) + "…" * (len(choices) > MAX_CHOICES)
