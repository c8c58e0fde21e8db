"""Settings: of the assistant, the shop, its team and one's own account."""

from zoneinfo import available_timezones

from aiohttp import web

from brain.text.signals import INTENTS
from config.assistant import DAYS
from config.permissions import RANKS
from gateway.console.routing import PageLink, Pages, View
from gateway.services.accounts import keys, operator, shops, team
from gateway.services.assistants import assistants, modules, templates
from gateway.services.paging import Paging
from gateway.services.webhooks import NewWebhook

pages = Pages("settings_page")
_FIRST_TABS = ("assistant", "hours", "templates")
_LAST_TABS = ("modules", "shop", "team", "connections", "account")


def tabs(of_modules: list[PageLink]) -> list[PageLink]:
    first, last = (
        [pages.link(f"/settings/{tab}", f"tab_{tab}") for tab in names] for names in (_FIRST_TABS, _LAST_TABS)
    )
    return [*first, *of_modules, *last]


def _zones(present: str) -> list[str]:
    return sorted({present, "UTC"} | {zone for zone in available_timezones() if "/" in zone and "Etc/" not in zone})


@pages.get("/settings")
async def first_tab(view: View) -> web.Response:
    raise web.HTTPSeeOther(view.layout.settings_tabs[0].path)


@pages.get("/settings/assistant", needs="settings")
async def assistant(view: View) -> web.Response:
    return view.render("settings/assistant.html", industries=await assistants.industries(view.app.db))


@pages.get("/settings/hours", needs="settings")
async def hours(view: View) -> web.Response:
    return view.render("settings/hours.html", days=DAYS, zones=_zones(view.assistant.config.working_hours.timezone))


@pages.get("/settings/templates", needs="knowledge")
async def reply_templates(view: View, query: Paging) -> web.Response:
    found = query.slice(await templates.listed(view.app.db, view.user, view.assistant.id))
    return view.render("settings/templates.html", templates=found, intents=INTENTS[1:])


@pages.get("/settings/modules", needs="settings")
async def module_list(view: View) -> web.Response:
    return view.render(
        "settings/modules.html",
        modules=await modules.of_assistant(view.app.db, view.user, view.assistant.id),
        summaries={module.id: f"{module.package}.summary" for module in view.app.modules},
    )


@pages.get("/settings/shop", needs="settings")
async def shop(view: View) -> web.Response:
    db, user = view.app.db, view.user
    return view.render(
        "settings/shop.html",
        tenant=await shops.get(db, user),
        usage=await shops.month_usage(db, view.app.usage_tracker, user),
        zones=_zones(user.timezone),
        audit_log=await operator.audit_log(db, user, Paging(limit=20)),
    )


@pages.get("/settings/team", needs="team")
async def members(view: View, query: Paging) -> web.Response:
    return view.render(
        "settings/team.html",
        members=query.slice(await team.members(view.app.db, view.user)),
        invitations=await team.invitations(view.app.db, view.user),
        roles=RANKS[: RANKS.index(view.user.role) + 1],
    )


@pages.get("/settings/connections", needs="settings")
async def connections(view: View) -> web.Response:
    webhooks, user = view.app.webhooks, view.user
    hooks = [
        (hook, (await webhooks.deliveries(user, hook.id, Paging(limit=10))).items)
        for hook in await webhooks.listed(user)
    ]
    events = NewWebhook.model_fields["events"].default
    return view.render(
        "settings/connections.html", keys=await keys.listed(view.app.db, user), hooks=hooks, events=events
    )


@pages.get("/settings/account")
async def account(view: View) -> web.Response:
    return view.render("settings/account.html", me=await team.me(view.app.db, view.user))
