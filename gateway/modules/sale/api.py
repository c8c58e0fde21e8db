"""Orders, their drafts, stock and outcomes."""

from typing import Literal
from uuid import UUID

from aiohttp import web
from pydantic import Field

from config.assistant import Strict
from config.errors import NotFound, Refusal
from gateway.modules.sale import carrier_reports, export, orders, results, stock
from gateway.modules.sale.forms import (
    ConversationDraft,
    Ending,
    NewOrder,
    Order,
    OrderChanges,
    OrderFilter,
    OrderId,
    OrderQuery,
)
from gateway.modules.sale.stock import Recount, StockLevel
from gateway.services.paging import Page, Paging
from gateway.web.routing import Call, Routes

routes = Routes("orders")


class ExportQuery(OrderFilter):
    separator: Literal[",", ";"] = Field(",", description="A semicolon suits Excel where the decimal mark is a comma.")


class Move(Strict):
    status: Ending


class BulkMove(Strict):
    orders: list[results.Reference] = Field(min_length=1, max_length=results.MAX_AT_ONCE, description="Ids or codes.")
    status: Ending = "completed"


@routes.get("/assistants/{assistant_id}/orders")
async def list_orders(call: Call, assistant_id: UUID, query: OrderQuery) -> Page[Order]:
    return await orders.listed(call.app.db, call.user, assistant_id, query)


@routes.get("/assistants/{assistant_id}/orders.csv", needs=export.as_csv)
async def export_orders(call: Call, assistant_id: UUID, query: ExportQuery) -> web.Response:
    return web.Response(
        body=await export.as_csv(call.app.db, call.user, assistant_id, query, query.separator),
        headers={"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": 'attachment; filename="orders.csv"'},
    )


@routes.post("/conversations/{conversation_id}/orders", status=201)
async def create(call: Call, conversation_id: UUID, body: NewOrder) -> Order:
    """Staff confirm the draft, with any corrections, or make an order of their own. The customer is sent nothing."""
    return await orders.create(call.app.db, call.user, conversation_id, body)


@routes.get("/orders/{order_id}")
async def get(call: Call, order_id: OrderId) -> Order:
    return await orders.get(call.app.db, call.user, order_id)


@routes.patch("/orders/{order_id}")
async def correct(call: Call, order_id: OrderId, body: OrderChanges) -> Order:
    return await orders.correct(call.app.db, call.user, order_id, body)


@routes.post("/orders/{order_id}/status")
async def move(call: Call, order_id: OrderId, body: Move) -> Order:
    return await orders.move(call.app.db, call.user, order_id, body.status)


@routes.post("/order-statuses")
async def move_many(call: Call, body: BulkMove) -> results.Moves:
    return await results.move_many(call.app.db, call.user, dict.fromkeys(body.orders, body.status))


@routes.post("/carrier-reports", uploads=True)
async def import_carrier_report(call: Call) -> results.Moves:
    """A carrier's CSV or workbook, with a column for the order's code or tracking number and one for its status."""
    if not call.is_multipart:
        raise Refusal("Send the report as `file` in a multipart form.")
    upload = await call.upload(carrier_reports.MAX_BYTES)
    return await carrier_reports.import_report(call.app.db, call.user, upload.content, upload.filename)


@routes.get("/assistants/{assistant_id}/order-drafts")
async def list_drafts(call: Call, assistant_id: UUID, query: Paging) -> Page[ConversationDraft]:
    return query.slice(await orders.drafts(call.app.db, call.user, assistant_id))


@routes.get("/conversations/{conversation_id}/order-draft")
async def get_draft(call: Call, conversation_id: UUID) -> ConversationDraft:
    if draft := await orders.draft_of(call.app.db, call.user, conversation_id):
        return draft
    raise NotFound("This conversation has no draft order.")


@routes.delete("/conversations/{conversation_id}/order-draft")
async def discard_draft(call: Call, conversation_id: UUID) -> None:
    await orders.discard_draft(call.app.db, call.user, conversation_id)


@routes.get("/assistants/{assistant_id}/stock")
async def list_stock(call: Call, assistant_id: UUID, query: Paging) -> Page[StockLevel]:
    """The products that orders have drawn on. Of any other, all that the catalogue counts is available."""
    return await stock.levels(call.app.db, call.user, assistant_id, query)


@routes.post("/assistants/{assistant_id}/stock/recount", needs=stock.recount)
async def recount(call: Call, assistant_id: UUID, body: Recount) -> None:
    """Take the catalogue's counts as true of now. Open orders still reserve theirs."""
    await stock.recount(call.app.db, call.user, assistant_id, body)


@routes.post("/conversations/{conversation_id}/outcomes")
async def report_outcome(call: Call, conversation_id: UUID, body: results.NewOutcome) -> results.Outcome:
    """Safe to repeat, in any order. Where `outcome_id` names one of the shop's orders, that order moves."""
    return await results.report(call.app.db, call.user, conversation_id, body)
