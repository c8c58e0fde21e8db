"""Orders, their drafts, stock and outcomes."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import NotFound, Refusal
from gateway.modules.sale import carrier_reports, export, results
from gateway.modules.sale import orders as book
from gateway.modules.sale.forms import ConversationDraft, Ending, NewOrder, Order, OrderChanges, OrderFilter
from gateway.web.routing import Call, Page, Paging, Routes
from storage.accounts import tenants
from storage.sale import stock

routes = Routes()


class OrderQuery(OrderFilter, Paging):
    pass


class ExportQuery(OrderFilter):
    separator: Literal[",", ";"] = Field(",", description="A semicolon suits Excel where the decimal mark is a comma.")


class Move(Strict):
    status: Ending


class BulkMove(Strict):
    orders: list[results.Reference] = Field(min_length=1, max_length=results.MAX_AT_ONCE, description="Ids or codes.")
    status: Ending = "completed"


class StockLevel(BaseModel):
    id: UUID
    name: str
    variant: str | None
    sku: str | None
    counted: int = Field(description="What the catalogue says.")
    reserved: int
    sold: int = Field(description="Since that count, less what came back.")
    available: int


class Recount(Strict):
    product_ids: list[UUID] | None = Field(None, max_length=200, description="Left out: every product.")


@routes.get("/assistants/{assistant_id}/orders")
async def list_orders(call: Call, assistant_id: UUID, query: OrderQuery) -> Page[Order]:
    before = query.place(tuple[datetime, UUID], None)
    orders = await book.listed(call.app.db, assistant_id, query, before, query.limit + 1)
    return query.page(orders, lambda order: (order.created_at, order.id))


@routes.get("/assistants/{assistant_id}/orders.csv", needs="stats")
async def export_orders(call: Call, assistant_id: UUID, query: ExportQuery) -> web.Response:
    return web.Response(
        body=export.as_csv(call.app.db, call.user.tenant_id, assistant_id, query, query.separator),
        headers={"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": 'attachment; filename="orders.csv"'},
    )


@routes.post("/conversations/{conversation_id}/orders", status=201)
async def create(call: Call, conversation_id: UUID, body: NewOrder) -> Order:
    """Staff confirm the draft, with any corrections, or make an order of their own. The customer is sent nothing."""
    return await book.create(call.app.db, conversation_id, call.user.id, body)


@routes.get("/orders/{order_id}")
async def get(call: Call, order_id: UUID) -> Order:
    return await book.get(call.app.db, order_id)


@routes.patch("/orders/{order_id}")
async def correct(call: Call, order_id: UUID, body: OrderChanges) -> Order:
    return await book.correct(call.app.db, order_id, body)


@routes.post("/orders/{order_id}/status")
async def move(call: Call, order_id: UUID, body: Move) -> Order:
    return await book.move(call.app.db, order_id, body.status)


@routes.post("/order-statuses")
async def move_many(call: Call, body: BulkMove) -> results.Moves:
    return await results.move_many(call.app.db, call.user.tenant_id, dict.fromkeys(body.orders, body.status))


@routes.post("/carrier-reports", uploads=True)
async def import_carrier_report(call: Call) -> results.Moves:
    """A carrier's CSV or workbook, with a column for the order's code or tracking number and one for its status."""
    if not call.is_multipart:
        raise Refusal("Send the report as `file` in a multipart form.")
    upload = await call.upload(carrier_reports.MAX_BYTES)
    return await carrier_reports.import_report(call.app.db, call.user.tenant_id, upload.content, upload.filename)


@routes.get("/assistants/{assistant_id}/order-drafts")
async def list_drafts(call: Call, assistant_id: UUID, query: Paging) -> Page[ConversationDraft]:
    return query.slice(await book.drafts(call.app.db, assistant_id))


@routes.get("/conversations/{conversation_id}/order-draft")
async def get_draft(call: Call, conversation_id: UUID) -> ConversationDraft:
    if draft := await book.draft_of(call.app.db, conversation_id):
        return draft
    raise NotFound("This conversation has no draft order.")


@routes.delete("/conversations/{conversation_id}/order-draft")
async def discard_draft(call: Call, conversation_id: UUID) -> None:
    await book.discard_draft(call.app.db, conversation_id)


@routes.get("/assistants/{assistant_id}/stock")
async def list_stock(call: Call, assistant_id: UUID, query: Paging) -> Page[StockLevel]:
    """The products that orders have drawn on. Of any other, all that the catalogue counts is available."""
    start = max(0, query.place(int, 0))
    rows = await stock.levels(call.app.db, assistant_id, start, query.limit + 1)
    return query.page([StockLevel(**row) for row in rows], lambda _: start + query.limit)


@routes.post("/assistants/{assistant_id}/stock/recount", needs="knowledge")
async def recount(call: Call, assistant_id: UUID, body: Recount) -> None:
    """Take the catalogue's counts as true of now. Open orders still reserve theirs."""
    for product_id in body.product_ids or ():
        await tenants.require_owned(call.app.db, call.user.tenant_id, "product_id", product_id)
    await book.recount(call.app.db, assistant_id, body.product_ids)


@routes.post("/conversations/{conversation_id}/outcomes")
async def report_outcome(call: Call, conversation_id: UUID, body: results.NewOutcome) -> results.Outcome:
    """Safe to repeat, in any order. Where `outcome_id` names one of the shop's orders, that order moves."""
    return await results.report(call.app.db, call.user.tenant_id, conversation_id, body)
