"""How a table of products was understood, for its owner to check. It holds no sentence, so any language can show it."""

from dataclasses import dataclass, field
from typing import Any, Literal

from brain.catalogue.variant import Variant

ColumnUse = Literal[
    "name", "sku", "variant", "price", "sale_price", "former_price", "sale_dates", "stock", "unit", "status", "image",
    "category", "weight", "parts", "gift", "attribute",
    "withheld",  # a cost or a wholesale price
    "ignored",  # of use only to the program that made the file, or a sum that is not the price
    "undecided",  # left out until its question is answered
]  # fmt: skip
QuestionKind = Literal["price_unit", "which_price", "which_name"]


@dataclass(slots=True)
class ColumnQuestion:
    """What only the owner can settle. Nothing that depends on it is quoted until they have."""

    key: str  # the same for the next upload of a table with these headers
    # Its choices: `price_unit` has "1" and "1000", to multiply by. The others have headers, and "" for none of them.
    kind: QuestionKind
    choices: list[str]
    samples: dict[str, list[str]]  # a few cells of each column that it is about, by header
    answer: str | None = None  # the remembered one, if it was used


@dataclass(slots=True)
class TableReport:
    sheet: str | None
    program: str | None  # whose export it is, such as "Shopify"
    columns: list[tuple[str, ColumnUse]]
    products: int = 0
    variants: int = 0  # with the withdrawn ones
    withdrawn: int = 0
    unpriced: int = 0  # with the next, of those that are not withdrawn
    sold_out: int = 0
    questions: list[ColumnQuestion] = field(default_factory=list)

    @classmethod
    def of(
        cls, sheet: str | None, program: str | None, columns: list[tuple[str, ColumnUse]], variants: list[Variant]
    ) -> "TableReport":
        offered = [one for one in variants if not one.is_withdrawn]
        return cls(
            sheet,
            program,
            columns,
            products=len({one.name for one in variants}),
            variants=len(variants),
            withdrawn=len(variants) - len(offered),
            unpriced=sum(one.price is None for one in offered),
            sold_out=sum(one.in_stock is False for one in offered),
        )

    @classmethod
    def from_json(cls, given: dict[str, Any]) -> "TableReport":
        questions = [ColumnQuestion(**question) for question in given["questions"]]
        read: dict[str, Any] = {"columns": list(map(tuple, given["columns"])), "questions": questions}
        return cls(**given | read)
