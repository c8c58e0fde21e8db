"""Reads a product's figures as people type them. What could mean two things, or is implausible, is refused."""

import re
from decimal import Decimal

from brain.catalogue.variant import BuyGet, Component, Quantity, quantity_of
from brain.documents import descriptions
from brain.documents.cells import count_in, grams_in
from brain.documents.terms import buy_get_in
from brain.orders.quantities import measure_of
from brain.text.money import find_amounts, parse_price
from config.errors import Refusal
from config.folding import fold

Entry = float | Decimal | str  # a number is exact; text is read

LEAST_VND, MAX_PRICE = 500, 10**11
MAX_COUNT, MAX_GRAMS, MAX_QUANTITY = 10**9, 10**7, 10_000
_NEGATIVE = re.compile(r"[-−–(]\D{0,4}\d")
_ZERO = re.compile(r"0[0., ]*(?:k|đ|₫)?", re.IGNORECASE)
_COUNT = re.compile(r"(?P<number>\d(?:[\d., ]*\d)?) ?(?P<unit>\D.*)?")
_ONE_SEPARATOR = re.compile(r"[1-9]\d{0,2}[.,](?!000)\d{3}")
_COMPONENT = re.compile(r"(?P<quantity>-?\d{1,9}(?:[.,]\d{1,3})?) ?(?:[×*] ?|x )(?P<name>.+)", re.IGNORECASE)


def read_price(entry: Entry, currency: str) -> Decimal:
    if not (price := read_amount(entry, currency)):
        raise Refusal("price: It cannot be 0. Leave it empty, and staff will tell the price.", code="price_zero")
    return price


def read_amount(entry: Entry, currency: str) -> Decimal:
    """Reads a sum of money that may be 0, such as a fee."""
    if is_negative(entry):
        raise Refusal("price: It cannot be negative.", code="price_negative")
    price = _typed_price(entry, currency) if isinstance(entry, str) else Decimal(str(entry))
    if price >= MAX_PRICE:
        raise Refusal("price: It is 100 billion or more. Check the number of zeros.", code="price_too_high")
    if price and not is_plausible(price, currency):
        raise Refusal(
            "price: It is under 500đ. If you mean thousands, write it as 350k or 350.000.", code="price_too_low"
        )
    if price != round(price, 0 if currency == "VND" else 2):
        raise Refusal(f"price: It has more decimals than {currency} has.", code="price_fraction", currency=currency)
    return price


def is_plausible(price: Decimal, currency: str) -> bool:
    return currency != "VND" or price >= LEAST_VND


def _typed_price(text: str, currency: str) -> Decimal:
    if other := next((one.currency for one in find_amounts(text) if one.currency not in (None, currency)), None):
        raise Refusal(
            f"price: It is in {other}, but the shop sells in {currency}.",
            code="price_currency",
            typed=other,
            currency=currency,
        )
    if "/" in text:
        raise Refusal("price: Give the amount alone; the unit has a field of its own.", code="price_with_unit")
    if (price := parse_price(text, currency)) is None and not _ZERO.fullmatch(text):
        raise Refusal(
            "price: It is not one clear amount. Write it as 350000, 350.000, 350k, 1tr2 or 12.50.", code="price_unclear"
        )
    return price or Decimal(0)


def read_count(entry: Entry, unit: str | None, *, has_decimals: bool = False) -> Quantity:
    """A count of a measure, such as kg, always has decimals."""
    has_decimals = has_decimals or bool(measure_of(unit))
    if is_negative(entry):
        raise Refusal("stock: It cannot be negative. Enter 0 for sold out.", code="count_negative")
    count = _typed_count(entry, unit, has_decimals) if isinstance(entry, str) else Decimal(str(entry))
    if count > MAX_COUNT:
        raise Refusal("stock: It is over a billion. Check the number of zeros.", code="count_too_high")
    if count != round(count, 3 if has_decimals else 0):
        raise Refusal(
            "stock: It must be a whole number, unless the unit is a measure such as kg, which takes three decimals.",
            code="count_fraction",
        )
    return quantity_of(count)


def _typed_count(text: str, unit: str | None, has_decimals: bool) -> Decimal:
    found = _COUNT.fullmatch(text)
    number = found["number"] if found and fold(found["unit"] or unit or "") == fold(unit or "") else ""
    if re.fullmatch(r"\d+|\d+[.,](?:\d\d?|\d{4,})|0[.,]\d+", number):
        return Decimal(number.replace(",", "."))
    if has_decimals and _ONE_SEPARATOR.fullmatch(number):
        raise Refusal(
            "stock: It could be thousands or a fraction. Write it as 1250 or as 1.25.", code="count_ambiguous"
        )
    # As a measure, a grouped number keeps its decimals, which are then refused if the unit has none.
    if (count := count_in(number, None if _ONE_SEPARATOR.fullmatch(number) else "kg")) is None:
        raise Refusal("stock: It is not a number in the product's unit. Write it as 12 or 1200.", code="count_unclear")
    return Decimal(count)


def read_grams(entry: Entry) -> int:
    text = str(entry)
    grams = None if re.fullmatch(r"\d*[.,]\d\d?", text) else grams_in(text, "g")  # "1,5" is hardly meant as grams
    if not grams or grams > MAX_GRAMS:
        raise Refusal("weight_grams: Write it as 250 g or 1.5 kg, up to 10 tonnes.", code="weight_unclear")
    return grams


def read_offer(text: str, unit: str | None) -> BuyGet:
    if not (offer := buy_get_in(text, unit)):
        raise Refusal("buy_get: Write it as “buy 5 get 1”, with numbers up to 99.", code="offer_unclear")
    return offer


def read_component(field: str, line: str) -> Component:
    """Reads "2 x SRM01". A number with no sign after it belongs to the name, as in "7 Up"."""
    if not (found := _COMPONENT.fullmatch(line)):
        return Component(line)
    quantity = quantity_of(found["quantity"].replace(",", "."))
    if not 0 < quantity <= MAX_QUANTITY or _ONE_SEPARATOR.fullmatch(found["quantity"]):
        raise Refusal(
            f"{field}: The quantity in “{line}” must be above 0 and at most 10000, with no thousands separator.",
            code="quantity_unclear",
            line=line,
        )
    return Component(found["name"].strip(), quantity)


def read_description(text: str) -> str:
    if descriptions.plain(text) != text:
        raise Refusal(
            "description: It names a price or holds HTML. Customers are told only the price in the price field.",
            code="description_price",
        )
    return text


def is_negative(entry: Entry) -> bool:
    return bool(_NEGATIVE.match(entry)) if isinstance(entry, str) else entry < 0
