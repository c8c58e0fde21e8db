"""Placing the order that a customer confirms in a conversation."""

from datetime import UTC, datetime
from uuid import UUID

from adapters.events import Json
from brain.knowledge.records import variant_of
from brain.orders.draft import DETAILS, OrderDraft
from brain.orders.matching import doubts_about
from brain.orders.pricing import work_out
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from config.errors import Conflict, Refusal
from gateway.modules.sale import orders
from gateway.modules.sale.rules import sale_of
from gateway.services.module_hooks import CheckoutResult, ConfirmedOrder
from storage.db.database import Connection, transaction
from storage.sale import orders as stored
from storage.sale import stock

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
            fields = await _priced(connection, draft, sale, confirmed.assistant_id)
            order = await orders.place(connection, conversation, sale, draft.lines, fields)
    except Refusal as refusal:
        if refusal.code == "out_of_stock":
            product, left = refusal.details["product"], refusal.details["available"]
            reply = wording.translate("only_left" if left else "sold_out", product=product, count=left)
            return CheckoutResult("refused", reply)
        return CheckoutResult("refused", wording.translate("not_placed"), for_staff=str(refusal))
    return CheckoutResult("placed", wording.translate("placed", code=order.code, amount=wording.money(order.total)))


async def _was_sent(connection: Connection, confirmed: ConfirmedOrder) -> bool:
    read_back = confirmed.draft.read_back
    statuses = await stored.read_back_statuses(connection, confirmed.conversation_id, read_back, confirmed.first_seq)
    return len(statuses) == len(read_back) > 0 and set(statuses) <= _SENT


def _is_as_read_back(draft: OrderDraft, kept: Json | None) -> bool:
    now = OrderDraft.current(kept, datetime.now(UTC))
    return now is not None and (now.id, now.read_back, now.terms) == (draft.id, draft.read_back, draft.terms)


async def _priced(connection: Connection, draft: OrderDraft, sale: Sale, assistant_id: UUID) -> Json:
    """The order's fields, if the catalogue and the rules still give what was read back."""
    changed = Conflict("A price changed as the customer confirmed the order.")
    for line in draft.lines:
        listed = await stock.product(connection, assistant_id, dict(line, product_id=None))
        variant = listed and variant_of(listed).on(sale.day(datetime.now(UTC)))
        if not variant or variant.price != line.unit_price or doubts_about(variant, sale.selling.currency):
            raise changed
    totals = work_out(draft.lines, draft.address, draft.promotion_code, sale.selling, sale.day(datetime.now(UTC)))
    if totals != draft.totals:
        raise changed
    return draft.model_dump(include={"id", "note", "promotion_code", *DETAILS}) | dict(totals, confirmed_by="customer")
