"""Pages from templates, in the reader's language."""

from functools import cache, partial
from typing import TYPE_CHECKING, Any

from aiohttp import web

from adapters.registry import manifests
from config.errors import Refusal
from config.texts import texts_of, translate
from gateway.console import assets, formats
from gateway.web.routing import Call, PublicCall, csrf_token

if TYPE_CHECKING:
    from jinja2 import Environment

LANGUAGES = ("vi", "en")
HEADERS = {
    # Images may be a platform's avatars or a shop's product photos.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data: blob: https:; object-src 'none'; "
    "form-action 'self'; frame-ancestors 'none'; base-uri 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@cache
def templates(package: str, folder: str) -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context

    environment = Environment(
        loader=PackageLoader(package, folder),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {function.__name__: pass_context(function) for function in formats.FILTERS}
    environment.filters["zip"] = zip
    return environment


def language_of(request: web.Request, shop_language: str | None = None) -> str:
    if (chosen := request.cookies.get("language", "")) in LANGUAGES:
        return chosen
    return shop_language or ("vi" if "vi" in request.headers.get("Accept-Language", "vi").lower() else "en")


def render(
    call: PublicCall, template: str, subject: str, language: str, status: int, values: dict[str, Any]
) -> web.Response:
    environment, theme = templates("gateway.console", "templates"), call.request.cookies.get("theme")
    common = {
        "language": language,
        "theme": theme if theme in ("light", "dark") else "auto",
        "t": partial(_text, subject, language),
        "explain": partial(_explain, language),
        "static": assets.url,
        "manifests": manifests(),
        "path": call.request.path,
        "user": call.user if isinstance(call, Call) else None,
        "csrf": csrf_token(call.app, call.request),
        "script_texts": _script_texts(subject, language),
    }
    common["ui"] = environment.get_template("ui.html").make_module(common)
    text = environment.get_template(template).render(common | values)
    return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)


def _text(subject: str, language: str, name: str, /, **values: object) -> str:
    return translate(name if "." in name else f"{subject}.{name}", language, **values)


def _explain(language: str, refusal: Refusal) -> str:
    """Refusals are written in English; those that staff meet have a Vietnamese text too."""
    return texts_of("refusals", language).get(refusal.code, "{message}").replace("{message}", str(refusal))


@cache
def _script_texts(subject: str, language: str) -> dict[str, dict[str, str]]:
    """Texts whose names start with `js_` are sent to the browser."""
    texts = texts_of("console", language) | texts_of(subject, language)
    own = {name.removeprefix("js_"): text for name, text in texts.items() if name.startswith("js_")}
    return {"texts": own, "refusals": texts_of("refusals", language)}
