"""Committing a turn in which the customer confirms an order."""

import asyncio
from collections.abc import Callable
from datetime import UTC, datetime

from adapters.events import Json
from brain.orders.draft import DETAILS, OrderDraft
from brain.orders.matching import doubts_about
from brain.orders.pricing import work_out
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from config.errors import Conflict, Refusal
from gateway.modules.sale import orders
from gateway.modules.sale.rules import sale_of
from storage.db.database import Connection, Database, transaction
from storage.pipeline import turns
from storage.sale import orders as stored
from storage.sale import stock

SETTLING = (0.05, 0.2, 0.5, 1)  # seconds: a quick yes can overtake the record that the read-back was sent
_SENT = {"sent", "delivered", "read"}


class _NotNow(Exception):
    """The order is undone, and the turn goes the ordinary way."""


async def check_out(
    db: Database, draft: OrderDraft, outcome: Json, first_seq: int, language: str, compose: Callable[[str], list[Json]]
) -> Json:
    """Places the order and finishes the turn in one commit, so that there is never one without the other.

    `outcome` would read the order back once more. Gives the one to hand to `finish_turns` in its place.
    """
    if not await _was_sent(db, draft, outcome, first_seq):
        return outcome
    sale = await sale_of(db, outcome["assistant_id"])
    wording = OrderWording(sale.selling, language)

    def saying(text: str) -> Json:
        return outcome | {"parts": compose(text), "suggestions": [text]}

    try:
        async with transaction(db) as connection:
            conversation = await stored.lock_conversation(connection, outcome["conversation_id"])
            if not _is_as_read_back(draft, conversation["order_draft"]):  # staff have dealt with it meanwhile
                return outcome | {"plan": "suggest", "suggestions": [], "order_draft": None}
            if await stored.has_written_since(connection, conversation["id"], outcome["through_seq"]):
                return outcome
            fields = await _priced(connection, draft, sale, outcome)
            order = await orders.place(connection, conversation, sale, draft.lines, fields)
            placed = saying(wording.translate("placed", code=order.code, amount=wording.money(order.total)))
            placed |= {"order_draft": None, "contact_changes": None}
            if await turns.finish(connection, [(placed, None)]) != ["reply"]:
                raise _NotNow
    except _NotNow:
        return outcome
    except Refusal as refusal:
        if refusal.code == "out_of_stock":
            product, left = refusal.details["product"], refusal.details["available"]
            return saying(wording.translate("only_left" if left else "sold_out", product=product, count=left))
        return saying(wording.translate("not_placed")) | {
            "handoff": "unknown",
            "question": str(refusal),
            "is_notice": True,
        }
    return outcome | {"plan": "finished"}


async def _was_sent(db: Database, draft: OrderDraft, outcome: Json, first_seq: int) -> bool:
    for pause in (0, *SETTLING):
        await asyncio.sleep(pause)
        statuses = await stored.read_back_statuses(db, outcome["conversation_id"], draft.read_back, first_seq)
        if "sending" not in statuses:
            break
    return len(statuses) == len(draft.read_back) > 0 and set(statuses) <= _SENT


def _is_as_read_back(draft: OrderDraft, kept: Json | None) -> bool:
    now = OrderDraft.current(kept, datetime.now(UTC))
    return now is not None and (now.id, now.read_back, now.terms) == (draft.id, draft.read_back, draft.terms)


async def _priced(connection: Connection, draft: OrderDraft, sale: Sale, outcome: Json) -> Json:
    """The order's fields, if the catalogue and the rules still give what was read back."""
    changed = Conflict("A price changed as the customer confirmed the order.")
    for line in draft.lines:
        listed = await stock.product(connection, outcome["assistant_id"], dict(line, product_id=None))
        if listed is None or listed["price"] != line.unit_price:
            raise changed
        if doubts_about(listed["price"], listed["text"], sale.selling.currency):
            raise changed
    totals = work_out(draft.lines, draft.address, draft.promotion_code, sale.selling, sale.day(datetime.now(UTC)))
    if totals != draft.totals:
        raise changed
    return draft.model_dump(include={"id", "note", "promotion_code", *DETAILS}) | dict(totals, confirmed_by="customer")
