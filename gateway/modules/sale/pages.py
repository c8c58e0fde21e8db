"""Orders."""

from uuid import UUID

from aiohttp import web

from config.validation import validated
from gateway.api import modules
from gateway.console.routing import Pages, View
from gateway.modules.sale import api
from gateway.modules.sale.orders import NEXT
from gateway.web.routing import Paging
from storage.db.encoding import storable

pages = Pages("orders_page")


@pages.get("/orders")
async def book(view: View) -> web.Response:
    filled = {name: value for name, value in view.request.query.items() if value}  # a form sends its empty boxes too
    query, assistant_id = validated(api.OrderQuery, storable(filled)), view.assistant.id
    every = (await modules.list_modules(view, assistant_id, Paging())).items
    return view.render(
        "orders/list.html",
        orders=await api.list_orders(view, assistant_id, query),
        drafts=(await api.list_drafts(view, assistant_id, Paging(limit=5))).items if not filled else [],
        query=query,
        filters=query.model_dump(mode="json", exclude={"limit", "cursor"}, exclude_none=True),
        sale=next(module for module in every if module.id == "sale"),
    )


@pages.get("/orders/{order_id}")
async def one(view: View, order_id: UUID) -> web.Response:
    order = await api.get(view, order_id)
    return view.render("orders/one.html", order=order, endings=NEXT.get(order.status, ()))
