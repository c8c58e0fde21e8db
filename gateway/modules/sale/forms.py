"""An order as it is shown, and what staff give to make or correct one."""

from datetime import date, datetime
from decimal import Decimal
from typing import Annotated, Literal
from uuid import UUID

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

from brain.orders.draft import Gift, OrderDraft, OrderLine, Totals
from config.assistant import Strict
from config.errors import Refusal
from config.phones import typed_phone
from config.selling import Code, Money, Number
from config.validation import Name
from gateway.services.paging import Paging
from storage.sale.tables import ORDERS

Status = Literal["created", "completed", "cancelled", "returned"]
Ending = Literal["completed", "cancelled", "returned"]


def _none_if_blank(given: object) -> object:
    return (given.strip() or None) if isinstance(given, str) else given


def _phone(typed: str) -> str:
    try:
        return typed_phone(typed)
    except ValueError as error:
        raise Refusal(f"phone: {error}.", reason="phone") from None


_Blank = BeforeValidator(_none_if_blank)
Text = Annotated[Annotated[str, StringConstraints(max_length=1000)] | None, _Blank]
Phone = Annotated[Annotated[str, StringConstraints(max_length=40), AfterValidator(_phone)] | None, _Blank]


class Order(Totals):
    id: UUID
    code: str = Field(description="What customers, staff and carriers call it.")
    status: Status
    version: int = Field(description="Rises with each change.")
    assistant_id: UUID
    conversation_id: UUID | None
    contact_id: UUID
    lines: list[OrderLine]
    name: str | None
    phone: str | None
    address: str | None
    note: str | None
    tracking_number: str | None
    promotion_code: str | None
    currency: str
    confirmed_by: Literal["customer", "staff"]
    created_at: datetime
    updated_at: datetime
    completed_at: datetime | None


class ConversationDraft(OrderDraft):
    conversation_id: UUID


class GivenLine(Strict):
    """A product of the catalogue, by its id, its key or its name, variant and SKU; or anything else, with a price."""

    product_id: UUID | None = None
    name: Text = None
    variant: Text = None
    sku: Text = None
    key: Text = None
    quantity: Number = Field(Decimal(1), gt=0, le=1_000_000, decimal_places=3, description="What is paid for.")
    unit: Text = Field(None, description="Left out: the variant's. Another weight, volume or length is converted.")
    unit_price: Money | None = Field(None, description="Left out: the price that it had, or else the catalogue's.")
    free_quantity: Number | None = Field(None, description="Ignored, so that an order's lines can be sent back.")
    gifts: list[Gift] | None = Field(None, max_length=500, description="Ignored too: both come from the catalogue.")
    choices: list[str] | None = Field(None, max_length=500, description="Ignored: a draft's line may have them.")


class OrderFields(Strict):
    lines: list[GivenLine] | None = Field(None, min_length=1, max_length=100, description="All of them.")
    name: Text = None
    phone: Phone = None
    address: Text = None
    note: Text = None
    tracking_number: Annotated[Name | None, _Blank] = None
    promotion_code: Annotated[Code | None, _Blank] = None
    discount: Money | None = Field(None, description="Null: by the promotions.")
    shipping_fee: Money | None = Field(None, description="Null: by the shipping rules.")


class NewOrder(OrderFields):
    id: UUID | None = Field(
        None,
        description="A draft's id takes what is left out from that draft. Any id makes the call safe to repeat.",
    )
    catalogue_only: bool = Field(False, description="Refuses lines outside the catalogue, which would draw no stock.")


class OrderChanges(OrderFields):
    version: int | None = Field(None, description="If given, the change is refused once the order has moved on.")


class OrderFilter(Strict):
    status: Status | None = None
    conversation_id: UUID | None = None
    contact_id: UUID | None = None
    search: str | None = Field(None, max_length=200, description="Part of a code, phone, name or tracking number.")
    since: date | None = None
    until: date | None = None


class OrderQuery(OrderFilter, Paging):
    pass


OrderId = Annotated[UUID, ORDERS]
