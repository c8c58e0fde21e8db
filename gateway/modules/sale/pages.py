"""Orders, the selling rules, and the order's part of the inbox."""

from typing import Any

from aiohttp import web

from config.selling import SELLING_MODULE
from config.validation import validated
from gateway.console.routing import Pages, View
from gateway.modules.sale import orders
from gateway.modules.sale.forms import OrderId, OrderQuery
from gateway.services.assistants import modules, selling
from gateway.services.inbox.conversations import Conversation
from storage.db.encoding import storable

pages = Pages(__package__)


@pages.get("/orders")
async def listed(view: View) -> web.Response:
    db, user, assistant_id = view.app.db, view.user, view.assistant.id
    filled = {name: value for name, value in view.request.query.items() if value}  # a form sends its empty boxes too
    query = validated(OrderQuery, storable(filled))
    return view.render(
        f"{__package__}:list.html",
        orders=await orders.listed(db, user, assistant_id, query),
        drafts=[] if filled else (await orders.drafts(db, user, assistant_id))[:5],
        query=query,
        filters=query.model_dump(mode="json", exclude={"limit", "cursor"}, exclude_none=True),
        sale=await modules.get(db, user, assistant_id, SELLING_MODULE),
    )


@pages.get("/orders/{order_id}")
async def one(view: View, order_id: OrderId) -> web.Response:
    order = await orders.get(view.app.db, view.user, order_id)
    return view.render(f"{__package__}:one.html", order=order, endings=orders.NEXT.get(order.status, ()))


@pages.get("/settings/selling", needs="knowledge")
async def rules(view: View) -> web.Response:
    present = (await selling.get(view.app.db, view.user, view.assistant.id)).model_dump(mode="json")
    return view.render(
        f"{__package__}:selling.html", selling=present, is_selling=SELLING_MODULE in view.assistant.modules
    )


@pages.inbox_panel(f"{__package__}:panel.html", script="inbox-order.js")
async def panel(view: View, chat: Conversation) -> dict[str, Any]:
    db, user, theirs = view.app.db, view.user, OrderQuery(contact_id=chat.contact.id, limit=5)
    return {
        "draft": await orders.draft_of(db, user, chat.id),
        "orders": (await orders.listed(db, user, chat.assistant_id, theirs)).items,
        "can_sell": any(one.id == chat.assistant_id and SELLING_MODULE in one.modules for one in view.assistants),
        "currency": (await selling.get(db, user, chat.assistant_id)).currency,
    }


pages.menu.append(pages.link("/orders", "title", icon="orders"))
pages.settings_tabs.append(pages.link("/settings/selling", "tab_selling"))
