"""Holding a draft against today's catalogue, stock and rules, to see what it still needs."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from brain.catalogue.variant import Quantity, Variant
from brain.knowledge.index import Index
from brain.orders.draft import DETAILS, OrderDraft, OrderLine
from brain.orders.live_catalogue import LiveCatalogue
from brain.orders.matching import line_of, matches
from brain.orders.naming import Listing
from brain.orders.pricing import missing_for_free_shipping, work_out
from brain.orders.quantities import AskedQuantity, converted, measure_of
from brain.orders.reading import MAX_LINES
from brain.orders.recipes import PlannedLine, Recipe, allot, shortages
from brain.orders.wording import OrderWording
from config.selling import MAX_MONEY, Selling

MAX_CHOICES = 12
A_LITTLE_MORE = Decimal("0.25")  # of the subtotal


@dataclass(slots=True)
class Review:
    draft: OrderDraft  # with the catalogue's names and prices
    prompt: str | None  # a question or the read-back; None if only staff can go on
    is_ready: bool = False  # the prompt is the read-back
    knows_any: bool = True  # of the products
    has_questions: bool = False  # the prompt is about the goods: a choice, or a shortage


def review(draft: OrderDraft, index: Index, selling: Selling, day: date, wording: OrderWording) -> Review:
    live, planned, questions = index.shared_instance(LiveCatalogue), list[PlannedLine](), list[str | None]()
    stock, sizes, knows_any = dict[str, Quantity | None](), dict[str, Decimal](), False
    for line in draft.lines:
        found, recipe, asked = matches(index, line), Recipe(), AskedQuantity(line.quantity, line.unit)
        if len(found) != 1:
            line = line.model_copy(update={"unit_price": None})
            found = found or ([] if line.key else matches(index, OrderLine(name=line.name)))
            questions.append(_ask_choice(found, wording))
        else:
            (product, key, _), line = found[0], line_of(found[0], asked, selling.currency)
            if not converted(asked, product.unit, product.title):
                questions.append(_ask_quantity(product, wording) if asked.number else None)
            else:
                recipe, stock[key], measure = live.recipe(found[0]), product.stock, measure_of(product.unit)
                sizes[key] = sizes.get(key, 0) + line.quantity * (measure.size if measure else 1)
                if line.unit_price is None or recipe.is_unclear or sizes[key] > selling.max_quantity:
                    questions.append(None)
        knows_any = knows_any or bool(found)
        planned.append(PlannedLine(line, recipe))

    def left(key: str) -> Quantity | None:
        return stock[key] if key in stock else live.left(key)

    questions += [wording.shortage(line.title, most, line.unit) for (line, _), most in shortages(planned, left)]
    allotment = allot(planned, left)
    lines = [line for line, _ in allotment.lines]
    is_priced = bool(lines) and all(line.unit_price is not None for line in lines)
    totals = work_out(lines, draft.address, draft.promotion_code, selling, day) if is_priced else None
    draft = draft.model_copy(update={"lines": lines, "totals": totals})
    if None in questions or not 0 < len(lines) <= MAX_LINES or (totals and totals.subtotal >= MAX_MONEY / 2):
        return Review(draft, None, knows_any=knows_any)
    if questions or totals is None:
        return Review(draft, "\n".join(dict.fromkeys(filter(None, questions))), has_questions=True)
    if missing := [wording.translate(detail) for detail in DETAILS if not getattr(draft, detail)]:
        return Review(draft, wording.translate("ask_details", details=", ".join(missing)))
    more = missing_for_free_shipping(lines, draft.address, draft.promotion_code, selling, day)
    is_near = totals.shipping_fee and more and more <= totals.subtotal * A_LITTLE_MORE
    prompt = wording.read_back(
        draft, totals, lacks_gifts=allotment.lacks_gifts, ships_free_with=more if is_near else None
    )
    return Review(draft, prompt, is_ready=True)


def _ask_quantity(product: Variant, wording: OrderWording) -> str | None:
    if not (unit := product.unit):
        return None
    if product.stock == 0:
        return wording.translate("sold_out", product=product.title)
    asked = "gram" if measure_of(unit) and unit[0].isdigit() else unit
    return wording.translate("ask_quantity", product=product.title, unit=unit, asked=asked)


def _ask_choice(found: list[Listing], wording: OrderWording) -> str | None:
    """None if there is nothing to choose from, or nothing that tells the choices apart."""
    products = [one.product for one in found]
    if not products or len({(one.name, one.variant, one.unit) for one in products}) < len(products):
        return None
    if not (in_stock := [one for one in products if one.stock != 0]):
        return wording.translate("sold_out", product=products[0].name)
    if len(names := list(dict.fromkeys(one.name for one in in_stock))) > 1:
        return wording.translate("ask_product", choices=_listed(names))
    has_units = len({one.unit for one in products}) > 1
    return wording.translate(
        "ask_choice", product=names[0], choices=_listed([_label(one, has_units) for one in in_stock])
    )


def _label(product: Variant, with_unit: bool) -> str:
    label = product.variant or ""
    if with_unit and product.unit and product.unit not in label.lower():
        return f"{label} ({product.unit})" if label else product.unit
    return label or product.name


def _listed(choices: list[str]) -> str:
    return ", ".join(choices[:MAX_CHOICES]) + "…" * (len(choices) > MAX_CHOICES)
