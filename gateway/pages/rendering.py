"""Pages from templates, in the reader's language."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

from aiohttp import web

from config.errors import Refusal
from config.texts import say

if TYPE_CHECKING:
    from jinja2 import Environment

_TRANSLATED = (
    "signup_closed", "invalid_invitation", "email_taken", "rate_limited", "oauth_expired", "oauth_cancelled",
    "platform_taken",
)  # fmt: skip
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:; form-action 'self'; "
    "frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


@cache
def templates(package: str, folder: str) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined

    return Environment(loader=PackageLoader(package, folder), autoescape=True, undefined=StrictUndefined)


def render(request: web.Request, name: str, status: int = 200, /, **values: Any) -> web.Response:
    accepted = request.headers.get("Accept-Language", "vi").lower()
    language = "vi" if "vi" in accepted else "en"
    page = templates("gateway.pages", "templates").get_template(f"{name}.html")
    text = page.render(values, language=language, t=partial(_text, language), explain=partial(_explain, language))
    return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)


def _text(language: str, name: str, /, **values: object) -> str:
    return say(f"pages.{name}", language, **values)


def _explain(language: str, refusal: Refusal) -> str:
    """Refusals are written in English; those that people meet on these pages have a Vietnamese text too."""
    return _text(language, refusal.code) if language == "vi" and refusal.code in _TRANSLATED else str(refusal)
