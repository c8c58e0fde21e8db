"""The website as a platform. The gateway is its server, so there is nobody to call."""

import secrets
from collections.abc import Iterable
from html import escape

from aiohttp import web

from adapters.contract import Adapter, Directory, Identity, Services
from adapters.outgoing import CardRules, Outgoing, Rules
from adapters.website.account import WebsiteCredentials, WebsiteOptions
from adapters.website.browser import serve_script
from adapters.website.limits import TEXT_LIMIT
from adapters.website.manifest import MANIFEST
from adapters.website.routes import WidgetRoutes

RULES = Rules(
    text_limit=TEXT_LIMIT,
    measure=len,
    caption_limit=TEXT_LIMIT,
    media=frozenset({"image", "file"}),
    choices=12,
    choice_limit=200,
    cards=CardRules(10, buttons="with_text", pictures="with_text"),
    idempotent=True,
)


class Website(Adapter[WebsiteCredentials, WebsiteOptions]):
    manifest = MANIFEST
    credentials_type = WebsiteCredentials
    options_type = WebsiteOptions
    is_followed = True

    @classmethod
    async def identify(cls, credentials: WebsiteCredentials, services: Services) -> Identity:
        widget_id = credentials.widget_id or secrets.token_hex(12)
        complete = credentials.model_copy(update={"widget_id": widget_id})
        return Identity(widget_id, next(iter(credentials.allowed_domains), "Website"), credentials=complete)

    def rules(self, thread: str) -> Rules:
        return RULES

    async def send(self, message: Outgoing) -> str | None:
        """The visitor reads the stored message through `Host.follow`."""
        return str(message.id)

    @classmethod
    def setup(cls, services: Services, base_url: str, external_id: str | None) -> dict[str, str]:
        if external_id is None:
            return {}
        tag = f'<script src="{escape(base_url)}/widget.js" data-widget-id="{external_id}" async></script>'
        return {"widget_id": external_id, "script_tag": tag}

    @classmethod
    def routes(cls, services: Services, directory: Directory) -> Iterable[web.RouteDef]:
        return [web.get("/widget.js", serve_script), *WidgetRoutes(services, directory).table()]
