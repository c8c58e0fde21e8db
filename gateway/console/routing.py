"""Declaring console pages. A page only reads; every change is the browser's own call to /api/v1.

    pages = Pages("things")  # texts in config/texts/things.toml; name the module in gateway/console/routes.py

    @pages.get("/things/{thing_id}", needs="knowledge")
    async def thing(view: View, thing_id: UUID, query: Paging) -> web.Response:
        parts = await api.list_parts(view, view.assistant.id, query)  # a View is a Call, so API handlers take it
        return view.render("things/one.html", parts=parts.items)

Sign-in, `needs`, `operator=True`, ids in the path and `query` work as in gateway/web/routing.py. An API handler that
is called directly checks none of these, so ask `user.may(...)` before showing what needs more than the page does.

    {% extends "shell.html" %}
    {% block title %}{{ t("title") }}{% endblock %}
    {% block head %}{{ ui.script("things.js") }}{{ ui.style("things.css") }}{% endblock %}
    {% block actions %}<button class="primary" data-open="new">{{ t("add") }}</button>{% endblock %}
    {% block content %}
      {% call ui.dialog("new", t("add")) %}
        <form data-api="POST /assistants/{{ assistant.id }}/things">
          {{ ui.field(t("name"), "name", required=true) }}{{ ui.submit(t("console.save")) }}
        </form>
      {% endcall %}
    {% endblock %}

Templates have `view`, `user`, `assistant`, `language`, `t`, `ui` (the macros of templates/ui.html) and the filters of
`formats`. static/forms.js lists the `data-` attributes, static/api.js what a page's own module may import, and
static/components.css the classes. The policy allows no inline script or style: draw bars with <progress> or SVG.
In tests, see tests/gateway/console/browsing.py.
"""

from dataclasses import dataclass
from typing import Any

from aiohttp import web

from gateway.api.assistants import Assistant
from gateway.app import App
from gateway.console import rendering
from gateway.web.routing import Call, PublicCall, Route, Routes, signed_in
from storage.accounts import users
from storage.assistants import assistants
from storage.db.database import Row


@dataclass(frozen=True, slots=True)
class Section:
    """An entry of the navigation."""

    name: str  # of its icon, and of its text in console.toml
    path: str
    page: Route


@dataclass(slots=True)
class View(Call):
    subject: str
    shop: str
    assistant: Assistant  # the one chosen in the switcher
    assistants: list[Assistant]
    shops: list[Row]
    sections: list[Section]

    @property
    def language(self) -> str:
        return rendering.language_of(self.request, self.user.language)

    def render(self, template: str, /, status: int = 200, **values: Any) -> web.Response:
        values = {"view": self, "user": self.user, "assistant": self.assistant, **values}
        return rendering.render(self, template, self.subject, self.language, status, values)


class Pages(Routes):
    def __init__(self, subject: str) -> None:
        super().__init__()
        self.subject = subject


def render_public(call: PublicCall, template: str, /, status: int = 200, **values: Any) -> web.Response:
    """For a handler that takes a `PublicCall`."""
    return rendering.render(call, template, "pages", rendering.language_of(call.request), status, values)


async def open_view(app: App, request: web.Request, subject: str, sections: list[Section]) -> View:
    user = await signed_in(app, request)
    rows = await assistants.of_tenant(app.db, user.tenant_id)
    own = [Assistant(**row) for row in rows]
    shop = rows[0]["shop_name"]
    chosen = next((one for one in own if str(one.id) == request.cookies.get("assistant")), own[0])
    shops = await users.shops_of(app.db, user)
    allowed = [section for section in sections if section.page.allows(user)]
    return View(app, request, user, subject, shop, chosen, own, shops, allowed)
