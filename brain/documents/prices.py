"""Decides which of a row's prices a customer may be told, and what goes with it."""

import re
from decimal import Decimal
from functools import lru_cache

from brain.catalogue.variant import DatedPrice, Variant
from brain.documents import sale_dates, terms
from brain.documents.columns import Detail, Role
from brain.documents.row_notes import RowNotes
from brain.documents.sale_dates import Period
from brain.documents.table_columns import BARE_NUMBER, NO_PRICE, RETAIL, Columns
from brain.text.money import find_amounts, header_unit
from config.folding import fold_label

_NEW = re.compile(r"\b(?:moi|new)\b")
_ABOUT_SALE = re.compile(r"\b(?:km|khuyến m[ãạ]i|sale|áp dụng|ưu đãi)\b", re.IGNORECASE)


def set_sale(product: Variant, price: Decimal, period: Period | None) -> None:
    """Gives a product at its usual price a sale price. With days that are in doubt, it gets none."""
    if period == (None, None):
        usual = (product.price, product.former_price)
        product.former_price = next((was for was in usual if was and was > price), None)
        product.price = price
    elif period:
        product.sale = DatedPrice(price, *period)


class PriceReader:
    def __init__(self, columns: Columns, notes: RowNotes) -> None:
        self._columns, self._notes = columns, notes
        self._kinds = [(meaning is Role.SALE, places) for meaning in RETAIL if (places := columns.of(meaning))]
        labels = {at: columns.labels[at] for _, places in self._kinds for at in places}
        self._lowest = set(filter(columns.is_lowest, labels))
        self._facts = {
            at: (terms.unit_in_header(label), columns.currency(at), terms.qualifies_price(label))
            for at, label in labels.items()
        }
        self._folded = {at: fold_label(label) for at, label in labels.items()}
        self._dated_headers = {at: [("", label)] for at, label in labels.items() if sale_dates.mentions_date(label)}
        dates = (cell for at in columns.of(Role.SALE_DATE) for cell in columns.cells(at))
        self._day_first = sale_dates.is_day_first(dates, usually=columns.is_vietnamese or None)
        self._period = lru_cache(maxsize=256)(sale_dates.period_in)
        self._stated = columns.of(Detail.UNIT) + columns.of(Detail.CURRENCY)
        self._undecided = columns.of(Detail.UNDECIDED)
        self._taxes = columns.of(Detail.TAX)

    def read(self, product: Variant, cells: list[str], number: int) -> bool:
        """Sets the prices, the currency, the unit and the terms. Returns whether the row has a sale price."""
        stated = []
        for is_sale, places in self._kinds:
            if filled := [at for at in places if not NO_PRICE.fullmatch(cells[at])]:
                amounts = {None if at in self._lowest else self._columns.amount(at, cells[at]) for at in filled}
                stated.append((is_sale, filled[0], amounts.pop() if len(amounts) == 1 else None))
        if self._undecided and any(cells[at] for at in self._undecided):
            self._notes.unpriced.append(number)
            stated = []
        if stated:
            self._set_prices(product, stated, cells, number)
            self._set_terms(product, stated[0][1], cells)
        if product.currency is None and self._columns.is_vietnamese and (product.price or 500) >= 500:
            product.currency = "VND"
        return bool(stated and stated[0][0])

    def _set_prices(
        self, product: Variant, stated: list[tuple[bool, int, Decimal | None]], cells: list[str], number: int
    ) -> None:
        is_sale, at, first = stated[0]
        usual, *higher = [amount for _, _, amount in stated[is_sale:]] or [None]
        if first is None or (is_sale and usual and not self._is_plausible(at, first, usual)):
            self._notes.unpriced.append(number)
            return
        product.price = usual
        product.former_price = next((amount for amount in higher if amount and usual and amount > usual), None)
        if is_sale:
            period = self._period(self._dates(at, cells), self._day_first)
            set_sale(product, first, period)
            if period is None:
                self._notes.undated.append(number)

    def _is_plausible(self, at: int, sale: Decimal, usual: Decimal) -> bool:
        """Not dearer than usual, nor so cheap that it is probably the reduction. A new price may be higher."""
        least = 2 if self._folded[at] == "gia giam" else 5
        return usual / least <= sale <= usual * (5 if _NEW.search(self._folded[at]) else 1)

    def _dates(self, at: int, cells: list[str]) -> tuple[tuple[str, str], ...]:
        columns = self._columns
        dates = [
            (columns.labels[place], cells[place]) for place in columns.of(Role.SALE_DATE) if cells[place].strip("-–—")
        ]
        notes = columns.texts(Detail.NOTE, cells) + columns.texts(Detail.PROMOTION, cells)
        noted = [("", note) for note in notes if _ABOUT_SALE.search(note) and sale_dates.mentions_date(note)]
        return tuple(dates or noted or self._dated_headers.get(at, ()))

    def _set_terms(self, product: Variant, at: int, cells: list[str]) -> None:
        columns = self._columns
        unit, currency, is_qualified = self._facts[at]
        own_unit, own_currency = _unit_and_currency(cells[at])
        product.unit = own_unit or unit or product.unit
        for place in self._stated:
            currency = header_unit(cells[place])[1] or currency
        product.currency = own_currency or currency
        if product.price is None and product.sale is None:
            if self._is_in_words(at, cells[at]):
                product.terms.append(f"{columns.labels[at]}: {cells[at][:100]}")
            return
        if is_qualified:
            product.terms.append(columns.labels[at])
        if self._taxes and not terms.includes_tax(columns.labels[at]):
            product.terms += [
                f"{columns.labels[tax]}: {cells[tax]}" for tax in self._taxes if terms.states_some(cells[tax])
            ]

    def _is_in_words(self, at: int, cell: str) -> bool:
        """Whether the cell is clear though it is not one price, as "300-350k" and "Liên hệ" are."""
        if at in self._lowest:
            return self._columns.amount(at, cell) is not None
        if BARE_NUMBER.fullmatch(cell) or cell.startswith("#") or terms.sounds_private(cell):
            return False
        amounts = list(find_amounts(cell))
        return len(amounts) > 1 or bool(re.match(r"[^\W\d]{2,} ", cell) and (amounts or not re.search(r"\d", cell)))


@lru_cache(maxsize=4096)
def _unit_and_currency(cell: str) -> tuple[str | None, str | None]:
    amount, _, per = cell.partition("/")
    return terms.unit_named(per), header_unit(re.sub(r"[\d.,]+", " ", amount))[1]
