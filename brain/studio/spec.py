"""The plan: what the owner has said about the shop, and what is still open."""

import json
import re
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from brain.studio.plan_sources import PlanSources
from config.errors import Refusal
from config.texts import translate
from config.validation import validated
from storage.db.encoding import storable

TOPICS = ("delivery", "payment", "returns", "hours", "contact", "other")
MAX_PRODUCTS = 100
BLOCK = re.compile(r"```spec\b(.*?)(?:```|\Z)", re.DOTALL)

Text = Annotated[
    str, BeforeValidator(lambda given: given or ""), StringConstraints(strip_whitespace=True, max_length=600)
]


def _as_list(given: Any) -> Any:
    return [one for one in (given if isinstance(given, list) else [given]) if one]


Facts = Annotated[list[Text], BeforeValidator(_as_list), Field(max_length=30)]


class _Lenient(BaseModel):
    """A base that accepts loose JSON.

    Models write null for "nothing", a number for a price and one sentence for a list."""

    model_config = ConfigDict(coerce_numbers_to_str=True, extra="forbid")


class PlannedProduct(_Lenient):
    name: Annotated[Text, Field(min_length=1)]
    variant: Text = ""
    price: Text = Field("", description="Empty until the owner has given it.")
    description: Text = ""

    @property
    def label(self) -> str:
        return f"{self.name} ({self.variant})" if self.variant else self.name


class ZoneFee(_Lenient):
    name: Text = ""
    places: Facts = []
    fee: Text = ""


class Fees(_Lenient):
    """The fees of `delivery`, in the form that prices an order."""

    zones: list[ZoneFee] = Field([], max_length=20)
    elsewhere: Text = ""
    free_from: Text = ""


class Spec(_Lenient):
    shop_name: Text = ""
    about: Text = ""
    language: str = Field("vi", pattern="^(vi|en)$")
    tone: Text = ""
    products: list[PlannedProduct] = Field([], max_length=MAX_PRODUCTS)
    delivery: Facts = []
    fees: Annotated[Fees, BeforeValidator(lambda given: given or {})] = Fees()
    payment: Facts = []
    returns: Facts = []
    hours: Facts = []
    contact: Facts = []
    other: Facts = []
    open: Annotated[list[Text], BeforeValidator(_as_list)] = Field([], description="What the owner has not said.")

    def facts(self) -> list[str]:
        products = [f"{one.label}\n{priced(one.price)}\n{one.description}" for one in self.products]
        policies = [f"{topic}\n{fact}" for topic in TOPICS for fact in getattr(self, topic)]
        return [self.shop_name, self.about, self.tone, *products, *policies]


def priced(price: str) -> str:
    """With the word before it, a bare number reads as a price."""
    return f"giá {price}" if price else ""


def read_spec(text: str) -> Spec:
    try:
        return validated(Spec, storable(json.loads(text, strict=False)))
    except (ValueError, RecursionError) as error:
        raise Refusal(f"It is not JSON: {error}.") from None


def grounded(spec: Spec, sources: PlanSources) -> tuple[Spec, list[str]]:
    """The plan with each statement whose figure the owner never gave left open, and those figures."""
    invented: list[str] = []
    still_open = list(spec.open)

    def kept(text: str, subject: str, as_read: str = "") -> str:
        # The owner may have granted a promise with a bare yes, so only figures can be traced to their words.
        if not (figures := sources.unsupported_claims(as_read or text, promises=False)):
            return text
        invented.extend(figures)
        still_open.append(subject)
        return ""

    def topic(name: str) -> str:
        return translate(f"studio.{name}", spec.language)

    changes: dict[str, Any] = {name: kept(getattr(spec, name), topic(name)) for name in ("about", "tone")}
    changes["products"] = [
        PlannedProduct(
            name=one.name,
            variant=one.variant,
            price=kept(one.price, f"{topic('price')}: {one.label}", priced(one.price)),
            description=kept(one.description, one.label),
        )
        for one in spec.products
        if kept(one.label, topic("products"))
    ]
    changes |= {name: [fact for fact in getattr(spec, name) if kept(fact, topic(name))] for name in TOPICS}
    return spec.model_copy(update={**changes, "open": list(dict.fromkeys(still_open))}), invented
