"""The operator's pages: every shop, and the patterns that shops share."""

from aiohttp import web

from gateway.console.routing import Pages, View
from gateway.services.accounts.operator import TenantFilter
from gateway.services.assistants import assistants
from gateway.services.learning import pooling

pages = Pages("operator_page")


def _plans(view: View) -> list[str]:
    return list(view.app.settings.plans) or ["free"]


@pages.get("/operator", operator=True)
async def shops(view: View, query: TenantFilter) -> web.Response:
    return view.render(
        "operator/shops.html",
        shops=await view.app.tenants.listed(view.user, query),
        search=query.search,
        plans=_plans(view),
        industries=await assistants.industries(view.app.db),
    )


@pages.get("/operator/shops/{tenant}", operator=True)
async def shop(view: View, tenant: str) -> web.Response:
    report = await view.app.tenants.get(view.user, tenant)
    return view.render("operator/shop.html", tenant=report, plans=list(dict.fromkeys((*_plans(view), report.plan))))


@pages.get("/operator/patterns", operator=True)
async def shared_patterns(view: View) -> web.Response:
    return view.render("operator/patterns.html", patterns=await pooling.listed(view.app.db, view.user))
