"""The operator's pages: every shop, and the patterns that shops share."""

from aiohttp import web

from gateway.api import assistants
from gateway.api import operator as api
from gateway.console.routing import Pages, View
from gateway.services.learning import pooling
from gateway.web.routing import Paging

pages = Pages("operator_page")


def _plans(view: View) -> list[str]:
    return list(view.app.settings.plans) or ["free"]


@pages.get("/operator", operator=True)
async def shops(view: View, query: api.TenantFilter) -> web.Response:
    return view.render(
        "operator/shops.html",
        shops=await api.list_tenants(view, query),
        search=query.search,
        plans=_plans(view),
        industries=(await assistants.list_industries(view, Paging())).items,
    )


@pages.get("/operator/shops/{tenant}", operator=True)
async def shop(view: View, tenant: str) -> web.Response:
    report = await api.get_tenant(view, tenant)
    return view.render("operator/shop.html", tenant=report, plans=list(dict.fromkeys((*_plans(view), report.plan))))


@pages.get("/operator/patterns", operator=True)
async def shared_patterns(view: View) -> web.Response:
    return view.render("operator/patterns.html", patterns=await pooling.listed(view.app, view.user))
