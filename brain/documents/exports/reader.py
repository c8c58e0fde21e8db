"""Reads the rows of an export as its format describes them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from statistics import median
from typing import get_args

from brain.catalogue.variant import Component, Variant, quantity_of
from brain.documents import descriptions, sale_dates, terms
from brain.documents.cells import (
    TOTAL,
    components_in,
    count_in,
    first_url,
    flag,
    grams_in,
    is_vietnamese,
    states_count,
    weight_unit_in,
)
from brain.documents.columns import Role, role_of
from brain.documents.content import Chunk
from brain.documents.document import ParsedDocument, Row, Table
from brain.documents.exports.format import FIELD_USES, RULE_USES, ExportFormat, Field, Rule, any_of, places
from brain.documents.labels import tell_apart
from brain.documents.prices import set_sale
from brain.documents.report import ColumnUse, TableReport
from brain.documents.row_notes import RowNotes
from brain.documents.table_columns import NO_PRICE
from brain.text.money import parse_price
from config.folding import fold, fold_label

_LONG_FRACTION = re.compile(r"\d{4,15}\.\d+")


@dataclass(slots=True)
class _Product:
    """What the variants take from their product's row."""

    cells: list[str]
    name: str
    is_withdrawn: bool
    category: str | None
    image_url: str | None
    attributes: dict[str, str]
    long_text: str


class ExportReader:
    def __init__(self, export: ExportFormat, top: int, table: Table, size: int, document: ParsedDocument) -> None:
        self._format, self._table, self._top, self._budget = export, table, top, document.budget
        self._labels = [" ".join(cell.split()).rstrip("*") for cell in table.rows[top].cells]
        folded = list(map(fold_label, self._labels))
        self._at: dict[Field, list[int]] = {
            name: places(export.columns.get(name, []), folded) for name in get_args(Field)
        }
        self._rules: dict[Rule, list[tuple[int, re.Pattern[str]]]] = {
            rule: [
                (at, any_of(values))
                for header, values in export.rules.get(rule, {}).items()
                for at in places([header], folded)
            ]
            for rule in get_args(Rule)
        }
        self._pairs = list(zip(sorted(self._at["option_name"]), sorted(self._at["option_value"]), strict=False))
        self._attributes = {at: export.renamed.get(self._labels[at], self._labels[at]) for at in self._at["attribute"]}
        self._no_option = {"", *map(fold, export.no_option)}
        self._weight_unit = (
            next((weight_unit_in(self._labels[at]) for at in self._at["weight"]), "") or export.weight_unit
        )
        self._qualified = {at for at in self._at["price"] if terms.qualifies_price(self._labels[at])}
        dates = (
            cell
            for row in table.rows
            for at in self._at["sale_starts"] + self._at["sale_ends"]
            for cell in row.cells[at : at + 1]
        )
        self._day_first = sale_dates.is_day_first(dates, usually=None)
        self._notes = RowNotes(table, document)
        self._long_texts = descriptions.LongTexts(size, document.budget)
        self._variants: list[Variant] = []

    def read(self, headings: list[str]) -> list[Chunk]:
        found = [
            (row, product, one) for row, product in self._products(self._rows()) if (one := self._variant(row, product))
        ]
        self._variants = [one for _, _, one in found]
        tell_apart(self._variants)
        currency = self._format.currency or self._likely_currency()
        chunks = []
        for row, product, one in found:
            one.currency = currency
            chunks.append(Chunk(one.title, "product", headings, row.page, row.number, product=one))
            self._budget.spend(characters=len(chunks[-1].text) + sum(map(len, one.attributes.values())))
            chunks += self._long_texts.chunks(chunks[-1], product.long_text)
        self._notes.write(chunks)
        self._notes.withheld(label for label, use in self._uses() if use == "withheld" and chunks)
        return chunks

    def report(self) -> TableReport:
        return TableReport.of(self._table.sheet, self._format.program, self._uses(), self._variants)

    def _uses(self) -> list[tuple[str, ColumnUse]]:
        private = (at for at, label in enumerate(self._labels) if role_of(label) in (Role.COST, Role.WHOLESALE))
        uses: dict[int, ColumnUse] = dict.fromkeys(private, "withheld")
        uses |= {at: use for rule, use in RULE_USES.items() for at, _ in self._rules[rule]}
        uses |= {at: use for name, use in FIELD_USES.items() for at in self._at[name]}
        return [(label, uses.get(at, "ignored")) for at, label in enumerate(self._labels) if label]

    def _get(self, name: Field, cells: list[str]) -> str:
        for at in self._at[name]:
            if cells[at]:
                return cells[at].removeprefix("'")  # it keeps a spreadsheet from reading a code as a number
        return ""

    def _holds(self, rule: Rule, cells: list[str]) -> bool:
        tests = self._rules[rule]
        return bool(tests) and any(_is_among(cells[at], values) for at, values in tests)

    def _rows(self) -> list[Row]:
        header, width, rows = self._table.rows[self._top].cells, len(self._labels), []
        for row in self._table.rows[self._top + 1 :]:
            if self._table.delimited and any(row.cells[width:]):
                self._notes.shifted(row.number)
            elif row.cells != header and any(row.cells) and not TOTAL.fullmatch(next(filter(None, row.cells))):
                row.cells += [""] * (width - len(row.cells))
                if not self._rules["data"] or self._holds("data", row.cells):
                    rows.append(row)
        return rows

    def _products(self, rows: list[Row]) -> Iterator[tuple[Row, _Product]]:
        """Each row that may be a variant, with its product."""
        heads = list(self._by_parent(rows) if self._at["parent"] else self._by_group(rows))
        parents = {head.number for row, head in heads if row is not head}
        products: dict[int, _Product] = {}
        for row, head in heads:
            if row is head and head.number in parents and self._holds("container", row.cells):
                continue
            if head.number not in products:
                products[head.number] = self._product(head.cells)
            yield row, products[head.number]

    def _by_parent(self, rows: list[Row]) -> Iterator[tuple[Row, Row]]:
        known = {
            key: row
            for row in rows
            for key in (self._get("sku", row.cells), f"id:{self._get('id', row.cells)}")
            if not self._get("parent", row.cells)
        }
        for row in rows:
            parent = self._get("parent", row.cells)
            yield row, known.get(parent, row) if parent else row

    def _by_group(self, rows: list[Row]) -> Iterator[tuple[Row, Row]]:
        heads: dict[str, Row] = {}
        head = None
        for row in rows:
            if group := self._get("group", row.cells):
                head = heads.setdefault(group, row)
            elif head is None or self._get("name", row.cells) or not self._pairs:
                head = row
            yield row, head

    def _product(self, cells: list[str]) -> _Product:
        texts = {label: cells[at] for at, label in self._attributes.items() if cells[at]}
        if self._holds("whole", cells):
            texts = {cells[name]: cells[value] for name, value in self._pairs if cells[name] and cells[value]} | texts
        line_break = self._format.line_break
        attributes = {
            label: plain
            for label, text in texts.items()
            if (plain := descriptions.plain(text.replace(line_break, "\n")))
        }
        return _Product(
            cells,
            self._get("name", cells).replace("\n", " "),
            self._holds("withdrawn", cells),
            self._get("category", cells).replace(">>", " > ") or None,
            first_url(self._get("product_image", cells)),
            *descriptions.bounded(attributes),
        )

    def _variant(self, row: Row, product: _Product) -> Variant | None:
        cells, get = row.cells, self._get
        options, label = self._options(cells, product)
        sku = get("sku", cells) or (None if label else get("product_sku", cells))
        if cells is not product.cells and not (label or sku or get("price", cells)):
            return None  # it only adds a picture
        if not product.name:
            self._notes.nameless.append(row.number)
            return None
        one = Variant(product.name, sku or None, label or None, options=options, category=product.category)
        one.attributes = {name: text for name, text in product.attributes.items() if name not in options}
        one.is_withdrawn = product.is_withdrawn or self._holds("withdrawn", cells)
        one.image_url = first_url(get("image", cells)) or product.image_url
        one.unit = terms.unit_named(get("unit", cells) or get("unit", product.cells))
        weighed = cells if get("weight", cells) else product.cells
        one.weight_grams = grams_in(get("weight", weighed), get("weight_unit", weighed) or self._weight_unit)
        self._set_prices(one, row)
        self._set_stock(one, row)
        return one

    def _options(self, cells: list[str], product: _Product) -> tuple[dict[str, str], str]:
        options = {}
        if not self._holds("whole", cells):
            for name, value in self._pairs:
                if cells[value] and fold(cells[value]) not in self._no_option:
                    options[cells[name] or product.cells[name] or self._labels[value]] = cells[value].removeprefix("'")
        if packed := self._get("options", cells):
            pairs = (pair.rpartition(":") for pair in packed.split("|"))
            options |= {name.strip() or value: value.strip() for name, _, value in pairs if value.strip()}
        if options:
            return options, " / ".join(options.values())
        label = self._get("label", cells).removeprefix(product.name).strip(" -")
        return {}, "" if fold(label) in self._no_option else re.sub(r"(?<!\d), ?|,(?!\d) ?", " / ", label)

    def _set_prices(self, one: Variant, row: Row) -> None:
        cells = row.cells
        at = next((at for at in self._at["price"] if not NO_PRICE.fullmatch(cells[at])), None)
        if at is not None:
            one.price = _amount(cells[at])
            one.terms += [self._labels[at]] * (at in self._qualified)
            if one.price is None:
                self._notes.unpriced.append(row.number)
        if one.price and (former := _amount(self._get("former_price", cells))) and former > one.price:
            one.former_price = former
        if (sale := _amount(self._get("sale_price", cells))) and (one.price is None or sale < one.price):
            dates = (("start", self._get("sale_starts", cells)), ("end", self._get("sale_ends", cells)))
            period = sale_dates.period_in([pair for pair in dates if pair[1]], self._day_first)
            set_sale(one, sale, period)
            if period is None:
                self._notes.undated.append(row.number)

    def _set_stock(self, one: Variant, row: Row) -> None:
        cells = row.cells
        base = self._get("base_sku", cells)
        if base and base != one.sku and (count := count_in(self._get("base_count", cells), "kg")):
            one.parts = [Component(base, count)]
        elif self._holds("combo", cells):
            one.parts = components_in(self._get("parts", cells))
        elif self._holds("sold_out", cells):
            one.stock = 0
        elif self._holds("always_in_stock", cells):
            one.always_in_stock = True
        else:
            counts = [count_in(cells[at].removeprefix("'"), one.unit) for at in self._at["stock"]]
            known = [count for count in counts if count is not None]
            one.stock = quantity_of(sum(known)) if known else None
            if not known and states_count(self._get("stock", cells)):
                self._notes.uncounted.append(row.number)
            one.always_in_stock = not known and self._holds("in_stock", cells)

    def _likely_currency(self) -> str | None:
        prices = [one.price for one in self._variants[:1000] if one.price]
        texts = [*self._labels, *(one.title for one in self._variants[:1000])]
        return "VND" if prices and median(prices) >= 1000 and is_vietnamese(texts) else None


@lru_cache(maxsize=4096)
def _is_among(cell: str, values: re.Pattern[str]) -> bool:
    return bool(values.match(flag(cell)))


@lru_cache(maxsize=4096)
def _amount(cell: str) -> Decimal | None:
    cell = cell.removeprefix("'")
    return parse_price(cell) or (Decimal(cell) if _LONG_FRACTION.fullmatch(cell) else None) or None
