"""Declaring console pages. A page only reads; every change is the browser's own call to /api/v1.

    pages = Pages("things")  # texts in config/texts/things.toml; name the module in gateway/console/routes.py

    @pages.get("/things/{thing_id}", needs="knowledge")
    async def thing(view: View, thing_id: UUID, query: Paging) -> web.Response:
        parts = await things.parts(view.app.db, view.user, thing_id, query)  # the use case that the API calls
        return view.render("things/one.html", parts=parts.items)

Sign-in, ids in the path and `query` work as in gateway/web/routing.py. `needs` and `operator=True` say who is shown
the page; its use cases still check what each of them needs.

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

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any

from aiohttp import web

from config.errors import Unauthorized
from gateway.app import App
from gateway.console import rendering
from gateway.services.access import Requirement
from gateway.services.accounts import team
from gateway.services.assistants import assistants
from gateway.services.assistants.assistants import Assistant
from gateway.services.inbox.conversations import Conversation
from gateway.web.routing import Call, PublicCall, Routes, signed_in
from storage.accounts.users import User

PanelValues = Callable[["View", Conversation], Awaitable[dict[str, Any]]]


@dataclass(frozen=True, slots=True)
class PageLink:
    """An entry of the menu, or a tab of the settings. It is shown to those who may open its page."""

    path: str
    label: str  # the key of a text
    icon: str  # an id in static/icons.svg, or `own.svg#id`
    needs: Requirement


@dataclass(frozen=True, slots=True)
class InboxPanel:
    """A module's part of the customer's column. Its template may define the macros `top`, `middle` and `dialogs`.

    It may also set `attention` to an icon, which then marks the button that opens the column on a phone.
    """

    subject: str
    template: str
    script: str | None
    values: PanelValues


class Pages(Routes):
    def __init__(self, subject: str) -> None:
        super().__init__(subject)
        self.menu: list[PageLink] = []
        self.settings_tabs: list[PageLink] = []
        self.inbox_panels: list[InboxPanel] = []

    def link(self, path: str, label: str, icon: str = "") -> PageLink:
        """Makes a link to one of these pages."""
        needs = next(page.needs for page in self if page.path == path)
        return PageLink(path, label if "." in label else f"{self.subject}.{label}", icon, needs)

    def inbox_panel(self, template: str, script: str | None = None) -> Callable[[PanelValues], PanelValues]:
        def register(values: PanelValues) -> PanelValues:
            self.inbox_panels.append(InboxPanel(self.subject, template, script, values))
            return values

        return register


@dataclass(frozen=True, slots=True)
class Layout:
    """What surrounds a page."""

    menu: list[PageLink]
    settings_tabs: list[PageLink]
    inbox_panels: list[InboxPanel]


@dataclass(slots=True)
class View(Call):
    subject: str
    shop: str
    assistant: Assistant  # the one chosen in the switcher
    assistants: list[Assistant]
    shops: list[team.Membership]
    layout: Layout

    @property
    def language(self) -> str:
        return rendering.language_of(self.request, self.user.language)

    def render(
        self, template: str, /, status: int = 200, also_texts: Sequence[str] = (), **values: Any
    ) -> web.Response:
        values = {"view": self, "user": self.user, "assistant": self.assistant, **values}
        return rendering.render(self, template, [self.subject, *also_texts], self.language, status, values)


def render_public(call: PublicCall, template: str, /, status: int = 200, **values: Any) -> web.Response:
    """For a handler that takes a `PublicCall`."""
    return rendering.render(call, template, ["pages"], rendering.language_of(call.request), status, values)


async def open_view(
    app: App, request: web.Request, subject: str, layout_for: Callable[[User, Assistant], Layout]
) -> View:
    user = await signed_in(app, request)
    own, memberships = await assistants.listed(app.db, user), await team.memberships(app.db, user)
    shop = next((one.shop for one in memberships if one.tenant_id == user.tenant_id), None)
    if shop is None:  # removed from the team since their session was read
        raise Unauthorized("Sign in again.")
    chosen = next((one for one in own if str(one.id) == request.cookies.get("assistant")), own[0])
    return View(app, request, user, subject, shop, chosen, own, memberships, layout_for(user, chosen))
