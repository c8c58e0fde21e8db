"""What the product calls take and give."""

import unicodedata
from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal, Self
from uuid import UUID

from pydantic import AfterValidator, BaseModel, Field, StrictFloat, StrictInt, StringConstraints

from brain.catalogue.variant import Variant
from brain.documents.descriptions import MAX_ATTRIBUTES
from config.assistant import Strict
from config.folding import fold
from config.selling import Number
from gateway.services.catalogue.entries import MAX_QUANTITY
from gateway.services.paging import Paging
from storage.catalogue.listing import Show, Sort

# In characters.
LONGEST = {
    "name": 300,
    "variant": 100,
    "sku": 100,
    "unit": 30,
    "category": 200,
    "description": MAX_ATTRIBUTES,
    "image_url": 2000,
    "figure": 40,
    "search": 200,
}
MAX_COMPONENTS = 20
_DESCRIPTIONS = ("mo ta", "description", "mo ta san pham", "mo ta ngan", "short description")


def _composed(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip()


def _one_line(text: str) -> str:
    return " ".join(_composed(text).split())


OneLine = Annotated[str, AfterValidator(_one_line)]
Figure = (
    Annotated[StrictInt | StrictFloat, Field(allow_inf_nan=False)]
    | Annotated[str, StringConstraints(max_length=LONGEST["figure"]), AfterValidator(_one_line)]
)
ListEntry = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=500), AfterValidator(_one_line)
]


class ProductComponent(Strict):
    name: ListEntry = Field(description="A SKU, or a name with its option.")
    quantity: Number = Field(Decimal(1), gt=0, le=MAX_QUANTITY, decimal_places=3)


class ProductOffer(Strict):
    buy: int = Field(ge=1, le=99)
    get: int = Field(ge=1, le=99)


Components = Annotated[list[ProductComponent | ListEntry], Field(max_length=MAX_COMPONENTS)]


class ProductChanges(Strict):
    """Only the fields that are given change. Null or an empty text clears one."""

    name: OneLine = Field("", max_length=LONGEST["name"])
    variant: OneLine | None = Field(None, max_length=LONGEST["variant"], description="Its option, such as `Đen / M`.")
    sku: OneLine | None = Field(None, max_length=LONGEST["sku"])
    price: Figure | None = Field(None, description="In the shop's currency: 350000, or text such as `350k`.")
    unit: OneLine | None = Field(None, max_length=LONGEST["unit"])
    terms: list[ListEntry] = Field([], max_length=10)
    stock: Figure | None = Field(None, description="How many are on the shelf now, or `always`. Null: not told.")
    image_url: OneLine | None = Field(None, max_length=LONGEST["image_url"])
    category: OneLine | None = Field(None, max_length=LONGEST["category"])
    weight_grams: Figure | None = Field(None, description="250, or text such as `1,5 kg`.")
    description: Annotated[str, AfterValidator(_composed)] | None = Field(None, max_length=LONGEST["description"])
    parts: Components = Field([], description="What a combo draws on. Each may be a text such as `2 x SRM01`.")
    gifts: Components = Field([], description="As `parts`, but they need not be in the catalogue.")
    buy_get: ProductOffer | Annotated[OneLine, Field(max_length=100)] | None = Field(
        None, description="Or a text such as `mua 5 tặng 1`."
    )


class NewProduct(ProductChanges):
    name: OneLine = Field(max_length=LONGEST["name"], description="Variants of one product share it.")


class NewCount(Strict):
    stock: Figure = Field(description="How many are on the shelf now, with those that open orders reserve.")


class Reversal(Strict):
    fields: list[str] = Field(min_length=1, max_length=30, description="Of the product's `edited`.")


class ProductFilter(Paging):
    document_id: UUID | None = None
    show: Show = "on_sale"
    search: str = Field("", max_length=LONGEST["search"], description="Words of the name, option, SKU or category.")
    category: str | None = Field(None, max_length=2000)
    sort: Sort = "id"


class ProductSale(BaseModel):
    price: Number
    starts_on: date | None
    ends_on: date | None


class NamedQuantity(BaseModel):
    name: str
    quantity: Number


class ProductValues(BaseModel):
    name: str
    sku: str | None
    variant: str | None
    price: Number | None = Field(description="Today's.")
    stock: Number | None = Field(description="The latest count.")
    image_url: str | None
    currency: str | None = Field(description="Null if its file does not tell.")
    unit: str | None
    former_price: Number | None
    sale: ProductSale | None
    terms: list[str]
    always_in_stock: bool
    is_withdrawn: bool
    category: str | None
    weight_grams: int | None
    description: str | None
    attributes: dict[str, str]
    parts: list[NamedQuantity]
    gifts: list[NamedQuantity]
    buy_get: dict[str, int] | None

    @classmethod
    def of(cls, variant: Variant, today: date, **more: Any) -> Self:
        now = variant.on(today)
        values = {name: getattr(now, name) for name in ProductValues.model_fields if name != "description"}
        values |= {name: values[name] and values[name]._asdict() for name in ("sale", "buy_get")}
        values |= {name: [one._asdict() for one in values[name]] for name in ("parts", "gifts")}
        return cls(**values, description=now.attributes.get(description_label(now)), **more)


class UnclearPart(BaseModel):
    name: str
    reason: Literal["unknown", "ambiguous"]


class ListedProduct(ProductValues):
    id: UUID = Field(description="Also that of its chunk.")
    assistant_id: UUID
    document_id: UUID
    is_current: bool = Field(description="False while a newer list has it, or its knowledge base is inactive.")
    on_hand: Number | None = Field(None, description="The count, less what was sold since.")
    reserved: Number | None = Field(None, description="By open orders.")
    available: Number | None = Field(None, description="For a combo, also limited by its parts.")
    unclear_parts: list[UnclearPart] = Field(description="Parts and gifts that name no one variant, so draw no stock.")
    edited: list[str] = Field(description="The fields in which hand edits differ from its file.")
    listed: ProductValues | None = Field(description="What its file says, if any field is edited.")


class ProductSource(BaseModel):
    id: UUID
    title: str
    source_type: str


class ProductFacets(BaseModel):
    """What the list can be filtered by."""

    categories: list[str]
    sources: list[ProductSource]


def description_label(variant: Variant) -> str:
    """Which of its attributes is, or would be, its description."""
    labels = {fold(label): label for label in variant.attributes}
    usual = "Description" if variant.name.isascii() and variant.currency != "VND" else "Mô tả"
    return next((labels[name] for name in _DESCRIPTIONS if name in labels), usual)
