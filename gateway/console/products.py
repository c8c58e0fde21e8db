"""The catalogue: finding a product, and adding or editing one."""

from typing import Any, get_args
from uuid import UUID

from aiohttp import web
from pydantic import BaseModel

from config.validation import validated
from gateway.console.routing import Pages, View
from gateway.services.assistants import selling
from gateway.services.catalogue import products
from gateway.services.catalogue.forms import LONGEST, ProductFilter
from storage.db.encoding import storable

pages = Pages("products_page")


class NewVariantQuery(BaseModel):
    like: UUID | None = None  # the variant that the form starts from


@pages.get("/products")
async def listed(view: View) -> web.Response:
    db, user, assistant_id = view.app.db, view.user, view.assistant.id
    filled = {name: value for name, value in view.request.query.items() if value}  # a form sends its empty boxes too
    given = {"show": "all", **filled, "document_id": filled.get("document"), "sort": "name"}
    query = validated(ProductFilter, storable(given))
    return view.render(
        "products/list.html",
        products=await products.listed(db, user, assistant_id, query),
        facets=await products.facets(db, user, assistant_id),
        query=query,
        shows=get_args(ProductFilter.model_fields["show"].annotation),
        **await _common(view, assistant_id),
    )


@pages.get("/products/new", needs="knowledge")
async def new(view: View, query: NewVariantQuery) -> web.Response:
    like = query.like and await products.get(view.app.db, view.user, query.like)
    common = await _common(view, like.assistant_id if like else view.assistant.id)
    return view.render("products/new.html", like=like, **common)


@pages.get("/products/{product_id}", needs="knowledge")
async def one(view: View, product_id: UUID) -> web.Response:
    product = await products.get(view.app.db, view.user, product_id)
    sources = (await products.facets(view.app.db, view.user, product.assistant_id)).sources
    source = next((one for one in sources if one.id == product.document_id), None)
    return view.render("products/one.html", product=product, source=source, **await _common(view, product.assistant_id))


async def _common(view: View, assistant_id: UUID) -> dict[str, Any]:
    currency = (await selling.get(view.app.db, view.user, assistant_id)).currency
    return {"assistant_id": assistant_id, "currency": currency, "longest": LONGEST}
