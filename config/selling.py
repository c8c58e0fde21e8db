"""What a shop sets for selling, and the plans that the operator sets for shops."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Self

from pydantic import AfterValidator, Field, PlainSerializer, StringConstraints, model_validator

from config.assistant import Strict
from config.shop import Budget
from config.validation import Name

SELLING_MODULE = "sale"  # the rules are its settings; Studio, `apply` and reports also use them
MAX_MONEY = 10**13


def _number(amount: Decimal) -> int | float:
    return int(amount) if amount == amount.to_integral_value() else float(amount)


Number = Annotated[Decimal, PlainSerializer(_number, when_used="json")]
Money = Annotated[Number, Field(ge=0, lt=MAX_MONEY, decimal_places=2)]
Code = Annotated[str, StringConstraints(strip_whitespace=True, to_upper=True, pattern=r"^[A-Za-z0-9_-]{3,40}$")]


class Zone(Strict):
    name: Name
    places: list[Name] = Field([], max_length=100, description="Looked for in the address. None: the zone's name.")
    fee: Money


class Shipping(Strict):
    fee: Money | None = Field(None, description="Outside every zone. Left out: staff tell the customer later.")
    zones: list[Zone] = Field([], max_length=20, description="The first that fits the address applies.")
    free_from: Money | None = Field(None, description="The subtotal from which shipping is free.")


class Promotion(Strict):
    name: Name
    percent: Annotated[Number, Field(gt=0, le=100, decimal_places=2)] | None = None
    amount: Annotated[Money, Field(gt=0)] | None = None
    free_shipping: bool = False
    max_discount: Annotated[Money, Field(gt=0)] | None = None
    min_subtotal: Money = Decimal(0)
    products: list[Name] = Field([], max_length=50, description="Names or SKUs. None: every product.")
    code: Code | None = Field(None, description="With one, it applies only when the customer gives it.")
    advertised: bool = Field(True, description="False keeps it out of replies, as for a private code.")
    starts_on: date | None = None
    ends_on: date | None = Field(None, description="Its last day, in the shop's time zone.")

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if (self.percent and self.amount) or not (self.percent or self.amount or self.free_shipping):
            raise ValueError("give either percent or amount, or free_shipping")
        if self.starts_on and self.ends_on and self.ends_on < self.starts_on:
            raise ValueError("ends_on is before starts_on")
        return self

    def runs_on(self, day: date) -> bool:
        return (self.starts_on or day) <= day <= (self.ends_on or day)


class Selling(Strict):
    currency: str = Field("VND", pattern="^[A-Z]{3}$")
    shipping: Shipping = Shipping()
    promotions: list[Promotion] = Field([], max_length=30)
    max_quantity: int = Field(20, ge=1, le=100_000, description="Of one product; more is left to staff.")
    vip_orders: int = Field(5, ge=1, description="Completed orders that make a customer a VIP.")
    vip_spent: Money | None = Field(None, description="Or this much spent.")


class Plan(Strict):
    """Left out: no limit."""

    max_assistants: int | None = Field(None, ge=1, le=100_000)
    modules: list[str] | None = None
    monthly_budget: Budget = Budget()


def _with_free(plans: dict[str, Plan]) -> dict[str, Plan]:
    if plans and "free" not in plans:
        raise ValueError('must define "free", the plan of a new shop')
    return plans


Plans = Annotated[dict[str, Plan], AfterValidator(_with_free)]


def budget_of(plans: Plans, name: str) -> Budget:
    """A shop whose plan is not defined has the limits of `free`."""
    return plans.get(name, plans["free"]).monthly_budget if plans else Budget()
