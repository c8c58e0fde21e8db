"""Making, correcting and moving orders. Each change commits with its stock, outcome, profile and listeners."""

import re
import secrets
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any, cast
from uuid import UUID, uuid4

from brain.orders.draft import DETAILS, LASTS, OrderDraft, OrderLine
from brain.orders.pricing import work_out
from brain.orders.recipes import Allotment, Draws, PlannedLine
from brain.orders.sale import Sale
from config.errors import Conflict, Forbidden, NotFound, Refusal
from config.selling import MAX_MONEY, Selling
from config.validation import validated
from gateway.modules.registry import installed_modules
from gateway.modules.sale.forms import (
    ConversationDraft,
    Ending,
    GivenLine,
    NewOrder,
    Order,
    OrderChanges,
    OrderFilter,
    OrderId,
    OrderQuery,
)
from gateway.modules.sale.lines import LinePlanner, draw, planned_lines, require_in_catalogue, save
from gateway.modules.sale.profile import refresh_profiles
from gateway.modules.sale.rules import sale_of
from gateway.services.access import requires
from gateway.services.module_hooks import OrderEvent
from gateway.services.paging import Page
from storage import webhooks
from storage.accounts.users import User
from storage.assistants import modules
from storage.db.database import Connection, Database, Queries, Row, transaction
from storage.learning import outcomes
from storage.sale import orders as stored
from storage.sale import stock

Json = dict[str, Any]

_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ"  # none can be mistaken for a digit
CODE = re.compile(r"DH[A-Z]{3}\d{4}")
# A parcel that is refused at the door comes back without ever having been completed.
NEXT = {"created": ("completed", "cancelled", "returned"), "completed": ("cancelled", "returned")}
_MOVED_AT_ONCE = 50  # intake may be waiting for one of their contacts
_ADJUSTABLE = ("discount", "shipping_fee")
_PRICED_BY = {"lines", "address", "promotion_code", *_ADJUSTABLE}


@requires()
async def get(db: Queries, user: User, order_id: OrderId) -> Order:
    return Order(**await stored.get(db, order_id))


@requires()
async def listed(db: Database, user: User, assistant_id: UUID, query: OrderQuery) -> Page[Order]:
    found = await matching(db, assistant_id, query, query.place(tuple[datetime, UUID], None), query.limit + 1)
    return query.page(found, lambda order: (order.created_at, order.id))


async def matching(
    db: Database, assistant_id: UUID, wanted: OrderFilter, before: tuple[datetime, UUID] | None, limit: int
) -> list[Order]:
    """Newest first. `before` is the `created_at` and id of the last one seen."""
    filters = wanted.model_dump(include=set(OrderFilter.model_fields))
    return [Order(**row) for row in await stored.listed(db, assistant_id, before, limit, **filters)]


@requires()
async def draft_of(db: Queries, user: User, conversation_id: UUID) -> ConversationDraft | None:
    draft = OrderDraft.current((await stored.draft(db, conversation_id))["order_draft"], datetime.now(UTC))
    return ConversationDraft(**dict(draft), conversation_id=conversation_id) if draft else None


@requires()
async def drafts(db: Queries, user: User, assistant_id: UUID) -> list[ConversationDraft]:
    rows = await stored.drafts(db, assistant_id, datetime.now(UTC) - LASTS)
    return [ConversationDraft(**row["order_draft"], conversation_id=row["id"]) for row in rows]


@requires()
async def discard_draft(db: Database, user: User, conversation_id: UUID) -> None:
    async with transaction(db) as connection:
        await stored.drop_draft(connection, conversation_id)


@requires()
async def create(db: Database, user: User, conversation_id: UUID, new: NewOrder) -> Order:
    """By staff. It takes the place of the conversation's draft, and sends the customer nothing."""
    async with transaction(db) as connection:
        conversation = await stored.lock_conversation(connection, conversation_id)
        if new.id and (known := await stored.find(connection, new.id)):
            if known["conversation_id"] != conversation_id:
                raise Conflict("id: it is taken.")
            return Order(**known)
        sale = await sale_of(connection, conversation["assistant_id"])
        given, lines = new.model_dump(exclude_unset=True, exclude={"catalogue_only"}), new.lines
        if (draft := OrderDraft.current(conversation["order_draft"], datetime.now(UTC))) and draft.id == new.id:
            given = draft.model_dump(include={*DETAILS, "note", "promotion_code"}) | given
            lines = lines or [validated(GivenLine, dict(line), "lines.") for line in draft.lines]
        if not lines:
            raise Refusal("lines: give at least one.")
        day = sale.day(datetime.now(UTC))
        planner = LinePlanner(connection, conversation["assistant_id"], sale.selling.currency, day)
        planned = await planner.plan(lines, are_customers=not new.lines)
        fields = given | _amounts([line for line, _ in planned], given, sale.selling, day)
        if new.catalogue_only:
            require_in_catalogue(planned)
        fields |= {"id": new.id or uuid4(), "created_by": user.id, "confirmed_by": "staff"}
        allotment = await draw(connection, conversation["assistant_id"], planned, {})
        return await place(connection, conversation, sale, allotment, fields)


async def place(connection: Connection, conversation: Row, sale: Sale, allotment: Allotment, fields: Json) -> Order:
    """The caller holds the locks of the conversation and the stock."""
    if not sale.is_active(datetime.now(UTC)):
        raise Forbidden("This assistant does not have the module 'sale'; activate it first.", code="module_inactive")
    order: Json = {"set_by_staff": [], **fields}
    order |= {name: conversation[name] for name in ("tenant_id", "assistant_id", "contact_id")}
    order |= {"conversation_id": conversation["id"], "currency": sale.selling.currency}
    order["rules"] = sale.selling.model_dump(mode="json", exclude_defaults=True)
    while not await stored.add(connection, order | {"code": _new_code()}):
        if await stored.find(connection, order["id"]):
            raise Conflict("id: it is taken.")
    await save(connection, order["id"], allotment)
    await stored.drop_draft(connection, conversation["id"])
    return (await _announce(connection, [order["id"]], sale, "created"))[0]


@requires()
async def correct(db: Database, user: User, order_id: OrderId, changes: OrderChanges) -> Order:
    """Amounts that staff have not set are worked out again, by the rules that the order was made under."""
    async with transaction(db) as connection:
        await stored.lock(connection, [order_id])
        row = await stored.get(connection, order_id)
        order, sale = Order(**row), await sale_of(connection, row["assistant_id"])
        if order.status not in NEXT:
            raise Conflict(f"The order is {order.status}, and can no longer be changed.", code="order_closed")
        if changes.version not in (None, order.version):
            raise Conflict("The order has changed meanwhile; look at it again.", code="order_changed")
        allotment = await _redrawn(connection, row, changes.lines, sale) if changes.lines else None
        lines = [line for line, _ in allotment.lines] if allotment else order.lines
        before = dict(order) | {name: None for name in _ADJUSTABLE if name not in row["set_by_staff"]}
        given = changes.model_dump(exclude_unset=True, exclude={"version"}) | {"lines": lines}
        if not (given := {name: value for name, value in given.items() if value != before[name]}):
            return order
        if given.keys() & _PRICED_BY:
            given |= _amounts(lines, before | given, Selling(**row["rules"]), sale.day(order.created_at))
        if given.pop("lines", None) and allotment:
            if order.status == "completed":
                await stock.sell(
                    connection, order.assistant_id, _less(allotment.draws, await stock.draws(connection, [order_id]))
                )
            await save(connection, order_id, allotment)
        await stored.rewrite(connection, order_id, given)
        return (await _announce(connection, [order_id], sale, "updated"))[0]


@requires()
async def move(db: Database, user: User, order_id: OrderId, status: Ending) -> Order:
    """Safe to repeat. Cancelled and returned are final."""
    order = await advance(db, order_id, status)
    if order.status != status:
        raise Conflict(f"The order is {order.status}, and cannot become {status}.", code="order_closed")
    return order


async def advance(db: Database, order_id: UUID, status: str) -> Order:
    """Like `move`, for reports that may come late or twice: one that is behind the order changes nothing."""
    if (order := (await advance_all(db, [order_id], status)).get(order_id)) is None:
        raise NotFound("There is no such order.")
    return order


async def advance_all(db: Database, order_ids: Sequence[UUID], status: str) -> dict[UUID, Order]:
    """As `advance` for each. Gives them as they now stand, without any that is gone."""
    standing: dict[UUID, Order] = {}
    for start in range(0, len(order_ids), _MOVED_AT_ONCE):
        batch = order_ids[start : start + _MOVED_AT_ONCE]
        async with transaction(db) as connection:
            await stored.lock(connection, batch)
            orders = [Order(**row) for row in await stored.find_all(connection, batch)]
            moving = [order for order in orders if status in NEXT.get(order.status, ())]
            for assistant_id in sorted({order.assistant_id for order in moving}):
                orders += await _move(connection, [one for one in moving if one.assistant_id == assistant_id], status)
        standing |= {order.id: order for order in orders}
    return standing


async def _move(connection: Connection, orders: list[Order], status: str) -> list[Order]:
    """They are locked, and all one assistant's."""
    assistant_id, order_ids = orders[0].assistant_id, [order.id for order in orders]
    taken = await stock.draws(connection, order_ids)
    was_sold = await stock.draws(connection, [order.id for order in orders if order.status == "completed"])
    await stock.lock(connection, assistant_id, taken)
    await stock.sell(connection, assistant_id, _less(taken if status == "completed" else {}, was_sold))
    await stored.set_status(connection, order_ids, status)
    return await _announce(connection, order_ids, await sale_of(connection, assistant_id), status)


async def find(db: Queries, tenant_id: UUID, names: Sequence[str]) -> dict[str, UUID]:
    """Those of the names that are the id or the code of one of the shop's orders."""
    meant: dict[str, UUID | str] = {name: name.strip().upper() for name in names}
    for name in meant:
        with suppress(ValueError):
            meant[name] = UUID(name)
    ids = [one for one in meant.values() if isinstance(one, UUID)]
    rows = await stored.ids_of(db, tenant_id, ids, [one for one in meant.values() if isinstance(one, str)])
    known = {key: row["id"] for row in rows for key in (row["id"], row["code"])}
    return {name: known[key] for name, key in meant.items() if key in known}


def _new_code() -> str:
    return f"DH{''.join(secrets.choice(_LETTERS) for _ in range(3))}{secrets.randbelow(10_000):04}"


def _less(draws: Draws, others: Draws) -> Draws:
    return {key: draws.get(key, Decimal(0)) - others.get(key, 0) for key in draws | others}


async def _redrawn(connection: Connection, order: Row, given: list[GivenLine], sale: Sale) -> Allotment:
    """A line that the order has keeps its price, parts and offers. A new price alone adds no gift."""

    def earning(lines: list[PlannedLine]) -> list[object]:
        return [(line.key, line.quantity, bool(line.unit_price)) for line, _ in lines]

    before, day = await planned_lines(connection, order), sale.day(datetime.now(UTC))
    planned = await LinePlanner(connection, order["assistant_id"], order["currency"], day, before).plan(given)
    held = await stock.draws(connection, [order["id"]])
    return await draw(connection, order["assistant_id"], planned, held, adds_gifts=earning(planned) != earning(before))


def _amounts(lines: list[OrderLine], given: Json, selling: Selling, day: date) -> Json:
    own: dict[str, Decimal] = {name: given[name] for name in _ADJUSTABLE if given.get(name) is not None}
    amounts = dict(work_out(lines, given.get("address"), given.get("promotion_code"), selling, day))
    if own.get("discount", amounts["discount"]) != amounts["discount"]:
        amounts["promotion"] = None
    amounts |= own
    if amounts["discount"] > amounts["subtotal"]:
        raise Refusal("discount: it is more than the products cost.", reason="discount_too_high")
    total = amounts["subtotal"] - amounts["discount"] + (amounts["shipping_fee"] or 0)
    if max(total, amounts["subtotal"]) >= MAX_MONEY:
        raise Refusal(f"lines: an order must come to less than {MAX_MONEY:,}.", reason="total_too_high")
    return amounts | {"total": total, "set_by_staff": list(own)}


async def _announce(connection: Connection, order_ids: list[UUID], sale: Sale, event: str) -> list[Order]:
    """The orders are all one assistant's."""
    rows = await stored.find_all(connection, order_ids)
    orders, tenant_id, assistant_id = [Order(**row) for row in rows], rows[0]["tenant_id"], rows[0]["assistant_id"]
    await modules.touch(connection, assistant_id)
    # The outcome outlives a deleted conversation, and is then found through any other of the assistant's.
    reports = [
        (conversation_id, cast("outcomes.OutcomeType", f"order_{order.status}"), str(order.id), order.total)
        for order in orders
        if (conversation_id := order.conversation_id or await stored.any_conversation(connection, assistant_id))
    ]
    await outcomes.record_all(connection, reports)
    await refresh_profiles(connection, {order.contact_id for order in orders}, sale.selling)
    told = [(order.contact_id, order.model_dump(mode="json")) for order in orders]
    await webhooks.queue(connection, tenant_id, f"order.{event}", told)
    if hearing := [module for module in installed_modules() if event in module.order_listeners]:
        active = await modules.active(connection, assistant_id)
        for listen in (module.order_listeners[event] for module in hearing if module.id in active):
            for order, (contact_id, shown) in zip(orders, told, strict=True):
                await listen(connection, OrderEvent(event, tenant_id, assistant_id, order.id, contact_id, shown))
    return orders
