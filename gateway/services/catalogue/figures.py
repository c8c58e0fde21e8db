"""Reads a figure typed into any of the console's forms, as a product's price and count are read."""

import unicodedata
from decimal import Decimal
from typing import Literal

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Refusal
from config.selling import Number
from gateway.services.catalogue import entries
from gateway.services.catalogue.forms import LONGEST


class TypedFigure(Strict):
    text: str = Field(max_length=LONGEST["figure"])
    kind: Literal["money", "count", "decimal"] = Field(description="A count is whole, unless its unit is a measure.")
    currency: str = Field("VND", pattern="^[A-Z]{3}$")
    unit: str | None = Field(None, max_length=1000, description="The text may end in it.")
    is_positive: bool = Field(False, description="Refuses 0.")
    most: int | None = None


class ReadFigure(BaseModel):
    value: Number


def read(typed: TypedFigure) -> ReadFigure:
    text = " ".join(unicodedata.normalize("NFC", typed.text).split())
    if entries.is_negative(text):
        raise Refusal("text: It cannot be negative.", code="figure_negative")
    try:
        value = _value(text, typed)
    except Refusal as refusal:
        raise Refusal(f"text: {str(refusal).partition(': ')[2]}", code=refusal.code, **refusal.details) from None
    if typed.is_positive and not value:
        raise Refusal("text: It must be more than 0.", code="figure_zero")
    if typed.most is not None and value > typed.most:
        raise Refusal(f"text: It can be at most {typed.most}.", code="figure_too_high", most=typed.most)
    return ReadFigure(value=value)


def _value(text: str, typed: TypedFigure) -> Decimal:
    if typed.kind == "money":
        return entries.read_amount(text, typed.currency)
    return Decimal(entries.read_count(text, typed.unit, has_decimals=typed.kind == "decimal"))
