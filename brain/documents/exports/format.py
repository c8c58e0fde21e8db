"""What a TOML file says of an export, and how a table is recognised as one.

A header matches without case, accents or punctuation. In headers and values, `*` stands for any text.
"""

import re
import tomllib
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache
from importlib.resources import files
from typing import Literal

from brain.documents.columns import kind_of
from brain.documents.document import Table
from brain.documents.report import ColumnUse
from config.folding import fold, fold_label

Field = Literal[
    "group",  # rows with the same value are one product. With no such column, a row with no name goes on the one above
    "id", "parent",  # or a variation names its parent's row, by id or SKU
    "name", "sku",
    "product_sku",  # stands for the SKU of a product that has no variations
    "option_name", "option_value",  # pairs, in the order of the columns
    "options",  # all in one cell: "MÀU:Đen|SIZE:M"
    "label",  # the variant's own name
    "price", "former_price", "sale_price", "sale_starts", "sale_ends",
    "stock",  # the sum of its columns
    "image", "product_image", "unit", "category", "weight", "weight_unit",
    "base_sku", "base_count",  # a case holds so many of that SKU
    "parts",
    "attribute",  # each is kept under its header. Any column that no field names is dropped
]  # fmt: skip
Rule = Literal[
    "data",  # other rows are the template's instructions
    "withdrawn",
    "sold_out", "always_in_stock",  # whatever the count
    "in_stock",  # where there is no count
    "container",  # it only holds other rows
    "whole",  # its options describe it, and are no choice
    "combo",  # its count is that of its parts
]  # fmt: skip

FIELD_USES: dict[Field, ColumnUse] = {
    "name": "name", "sku": "sku", "product_sku": "sku", "option_name": "variant", "option_value": "variant",
    "options": "variant", "label": "variant", "price": "price", "former_price": "former_price",
    "sale_price": "sale_price", "sale_starts": "sale_dates", "sale_ends": "sale_dates", "stock": "stock",
    "image": "image", "product_image": "image", "unit": "unit", "category": "category", "weight": "weight",
    "weight_unit": "weight", "base_sku": "parts", "base_count": "parts", "parts": "parts", "attribute": "attribute",
}  # fmt: skip
RULE_USES: dict[Rule, ColumnUse] = {
    "withdrawn": "status", "sold_out": "stock", "always_in_stock": "stock", "in_stock": "stock",
}  # fmt: skip
_LOOK_AHEAD = 10


@dataclass(frozen=True, slots=True)
class ExportFormat:
    program: str
    signs: list[list[str]]  # it has a name, a price, and every header of one of these lists
    columns: dict[Field, list[str]]  # the first that a row fills counts
    rules: dict[Rule, dict[str, list[str]]] = field(default_factory=dict)  # each holds if any header has such a value
    no_option: list[str] = field(default_factory=list)  # what the program writes for a product with no variations
    renamed: dict[str, str] = field(default_factory=dict)  # attributes whose headers would mean nothing to a customer
    types: list[str] = field(default_factory=list)  # in its second column, after ID, whatever its language
    currency: str | None = None
    weight_unit: str = ""  # where no header or cell names one
    line_break: str = "\n"

    def fits(self, folded: list[str]) -> bool:
        has_signs = any(all(places([sign], folded) for sign in signs) for signs in self.signs)
        return has_signs and bool(places(self.columns["name"], folded) and places(self.columns["price"], folded))


def places(headers: list[str], folded: list[str]) -> list[int]:
    found = (at for header in headers for at, label in enumerate(folded) if _header(header).fullmatch(label))
    return list(dict.fromkeys(found))


def any_of(values: list[str]) -> re.Pattern[str]:
    return re.compile("|".join(translate(fold(value)) for value in values))


def recognise(table: Table) -> tuple[ExportFormat, int] | None:
    """The format, and the place of the header among the rows."""
    for at, row in enumerate(table.rows[:_LOOK_AHEAD]):
        if len(row.cells) > 3:
            folded = [fold_label(cell[:100]) for cell in row.cells]
            if found := next((one for one in formats() if one.fits(folded)), None):
                return found, at
    return None


def untranslated(table: Table) -> ExportFormat | None:
    """The program of an export whose headers are in a language that its format does not list."""
    header, *rows = [row.cells for row in table.rows[:_LOOK_AHEAD] if len(row.cells) > 3] or [[]]
    if not rows or header[0] != "ID" or kind_of(header):
        return None
    return next((one for one in formats() if one.types and all(any_of(one.types).match(row[1]) for row in rows)), None)


@cache
def formats() -> list[ExportFormat]:
    described = sorted((one for one in files(__package__).iterdir() if one.name.endswith(".toml")), key=str)
    return [ExportFormat(**tomllib.loads(one.read_text("utf-8"))) for one in described]


@cache
def _header(header: str) -> re.Pattern[str]:
    return re.compile(".*".join(map(fold_label, header.split("*"))))
