"""Settings: of the assistant, the shop, its team and one's own account."""

from typing import Any
from zoneinfo import available_timezones

from aiohttp import web

from brain.text.signals import INTENTS
from config.assistant import DAYS
from config.permissions import RANKS, Permission
from gateway.api import accounts, assistants, keys, modules, operator, templates, webhooks
from gateway.console.routing import Pages, View
from gateway.services.webhooks import NewWebhook
from gateway.web.routing import Paging

pages = Pages("settings_page")
_ALL = Paging(limit=200)
_TABS: dict[str, Permission] = {
    "assistant": "settings",
    "hours": "settings",
    "templates": "knowledge",
    "selling": "knowledge",
    "modules": "settings",
    "shop": "settings",
    "team": "team",
    "connections": "settings",
    "account": "chat",
}


def _tabs(view: View) -> list[str]:
    return [name for name, needs in _TABS.items() if view.user.may(needs)]


def _render(view: View, tab: str, **values: Any) -> web.Response:
    return view.render(f"settings/{tab}.html", tabs=_tabs(view), tab=tab, **values)


def _zones(present: str) -> list[str]:
    return sorted({present, "UTC"} | {zone for zone in available_timezones() if "/" in zone and "Etc/" not in zone})


@pages.get("/settings")
async def first_tab(view: View) -> web.Response:
    raise web.HTTPSeeOther(f"/settings/{_tabs(view)[0]}")


@pages.get("/settings/assistant", needs=_TABS["assistant"])
async def assistant(view: View) -> web.Response:
    return _render(view, "assistant", industries=(await assistants.list_industries(view, _ALL)).items)


@pages.get("/settings/hours", needs=_TABS["hours"])
async def hours(view: View) -> web.Response:
    return _render(view, "hours", days=DAYS, zones=_zones(view.assistant.config.working_hours.timezone))


@pages.get("/settings/templates", needs=_TABS["templates"])
async def reply_templates(view: View, query: Paging) -> web.Response:
    found = await templates.list_templates(view, view.assistant.id, query)
    return _render(view, "templates", templates=found, intents=INTENTS[1:])


@pages.get("/settings/selling", needs=_TABS["selling"])
async def selling(view: View) -> web.Response:
    rules = await modules.get_selling(view, view.assistant.id)
    every = (await modules.list_modules(view, view.assistant.id, _ALL)).items
    is_selling = any(module.id == "sale" and module.active for module in every)
    return _render(view, "selling", selling=rules.model_dump(mode="json"), is_selling=is_selling)


@pages.get("/settings/modules", needs=_TABS["modules"])
async def module_list(view: View) -> web.Response:
    return _render(view, "modules", modules=(await modules.list_modules(view, view.assistant.id, _ALL)).items)


@pages.get("/settings/shop", needs=_TABS["shop"])
async def shop(view: View) -> web.Response:
    return _render(
        view,
        "shop",
        tenant=await accounts.get_shop(view),
        usage=await accounts.month_usage(view),
        zones=_zones(view.user.timezone),
        deeds=await operator.shop_log(view, Paging(limit=20)),
    )


@pages.get("/settings/team", needs=_TABS["team"])
async def team(view: View, query: Paging) -> web.Response:
    return _render(
        view,
        "team",
        members=await accounts.list_users(view, query),
        invitations=(await accounts.list_invitations(view, _ALL)).items,
        roles=RANKS[: RANKS.index(view.user.role) + 1],
    )


@pages.get("/settings/connections", needs=_TABS["connections"])
async def connections(view: View) -> web.Response:
    hooks = [
        (hook, (await webhooks.list_deliveries(view, hook.id, Paging(limit=10))).items)
        for hook in (await webhooks.list_webhooks(view, _ALL)).items
    ]
    events = NewWebhook.model_fields["events"].default
    return _render(view, "connections", keys=(await keys.list_keys(view, _ALL)).items, hooks=hooks, events=events)


@pages.get("/settings/account", needs=_TABS["account"])
async def account(view: View) -> web.Response:
    return _render(view, "account", me=await accounts.me(view))
