"""Placing the order that a customer confirms in a conversation."""

from datetime import UTC, datetime
from decimal import Decimal
from uuid import UUID

from adapters.events import Json
from brain.orders.draft import DETAILS, OrderDraft
from brain.orders.pricing import work_out
from brain.orders.recipes import Allotment
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from config.errors import Conflict, Refusal
from config.validation import validated
from gateway.modules.sale import orders
from gateway.modules.sale.forms import GivenLine
from gateway.modules.sale.lines import LinePlanner, draw
from gateway.modules.sale.rules import sale_of
from gateway.services.module_hooks import CheckoutResult, ConfirmedOrder
from storage.db.database import Connection, transaction
from storage.sale import orders as stored

_SENT = {"sent", "delivered", "read"}


async def check_out(connection: Connection, confirmed: ConfirmedOrder) -> CheckoutResult:
    """Places the order, if the customer's last word is a yes to a read-back that was sent and still holds."""
    if not await _was_sent(connection, confirmed):
        return CheckoutResult("unconfirmed")
    draft, sale = confirmed.draft, await sale_of(connection, confirmed.assistant_id)
    wording = OrderWording(sale.selling, confirmed.language)
    try:
        async with transaction(connection):  # a refusal undoes this part alone
            conversation = await stored.lock_conversation(connection, confirmed.conversation_id)
            if not _is_as_read_back(draft, conversation["order_draft"]):
                return CheckoutResult("superseded")
            if await stored.has_written_since(connection, confirmed.conversation_id, confirmed.through_seq):
                return CheckoutResult("unconfirmed")
            allotment, fields = await _priced(connection, draft, sale, confirmed.assistant_id)
            order = await orders.place(connection, conversation, sale, allotment, fields)
    except Refusal as refusal:
        if refusal.code == "out_of_stock":
            product, left, unit = (refusal.details[name] for name in ("product", "available", "unit"))
            return CheckoutResult("refused", wording.shortage(product, Decimal(str(left)), unit))
        return CheckoutResult("refused", wording.translate("not_placed"), for_staff=str(refusal))
    return CheckoutResult("placed", wording.placed(order.code, order.total, order.lines))


async def _was_sent(connection: Connection, confirmed: ConfirmedOrder) -> bool:
    read_back = confirmed.draft.read_back
    statuses = await stored.read_back_statuses(connection, confirmed.conversation_id, read_back, confirmed.first_seq)
    return len(statuses) == len(read_back) > 0 and set(statuses) <= _SENT


def _is_as_read_back(draft: OrderDraft, kept: Json | None) -> bool:
    now = OrderDraft.current(kept, datetime.now(UTC))
    return now is not None and (now.id, now.read_back, now.terms) == (draft.id, draft.read_back, draft.terms)


async def _priced(connection: Connection, draft: OrderDraft, sale: Sale, assistant_id: UUID) -> tuple[Allotment, Json]:
    """The order's lines and fields, if the catalogue and the rules still give what was read back."""
    day = sale.day(datetime.now(UTC))
    given = [
        validated(GivenLine, line.model_dump(include={"key", "quantity", "unit"}), "lines.") for line in draft.lines
    ]
    planned = await LinePlanner(connection, assistant_id, sale.selling.currency, day).plan(given)
    allotment = await draw(connection, assistant_id, planned, {})
    lines = [line for line, _ in allotment.lines]
    totals = work_out(lines, draft.address, draft.promotion_code, sale.selling, day)
    if totals != draft.totals or [line.terms for line in lines] != [line.terms for line in draft.lines]:
        raise Conflict("A price or a gift changed as the customer confirmed the order.")
    fields = draft.model_dump(include={"id", "note", "promotion_code", *DETAILS})
    return allotment, fields | dict(totals, confirmed_by="customer")
