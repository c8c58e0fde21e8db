"""Pages from templates, in the reader's language."""

from collections.abc import Sequence
from functools import cache, partial
from importlib.resources import files
from typing import TYPE_CHECKING, Any

from aiohttp import web

from adapters.registry import manifests
from config.errors import Refusal
from config.texts import texts_of, translate
from gateway.console import formats
from gateway.console.assets import assets_with
from gateway.services.knowledge.titles import own_titles
from gateway.web.routing import Call, PublicCall, csrf_token

if TYPE_CHECKING:
    from jinja2 import Environment
    from jinja2.environment import TemplateModule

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
    """A module's own template is named with its package, as in `gateway.modules.sale:list.html`."""
    from jinja2 import ChoiceLoader, Environment, FunctionLoader, PackageLoader, StrictUndefined, pass_context

    environment = Environment(
        loader=ChoiceLoader([FunctionLoader(_of_module), PackageLoader(package, folder)]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {function.__name__: pass_context(function) for function in formats.FILTERS}
    environment.filters["zip"] = zip
    return environment


def _of_module(name: str) -> str | None:
    package, _, file = name.rpartition(":")
    return (files(package) / "templates" / file).read_text(encoding="utf-8") if package else None


def language_of(request: web.Request, shop_language: str | None = None) -> str:
    if (chosen := request.cookies.get("language", "")) in LANGUAGES:
        return chosen
    return shop_language or ("vi" if "vi" in request.headers.get("Accept-Language", "vi").lower() else "en")


def render(
    call: PublicCall, template: str, subjects: Sequence[str], language: str, status: int, values: dict[str, Any]
) -> web.Response:
    """The first subject is the page's own; the others only add texts for scripts."""
    values = _common(call, subjects[0], language) | {"script_texts": _script_texts(tuple(subjects), language)} | values
    text = templates("gateway.console", "templates").get_template(template).render(values)
    return web.Response(text=text, status=status, content_type="text/html", headers=HEADERS)


def macros(call: PublicCall, template: str, subject: str, language: str, values: dict[str, Any]) -> "TemplateModule":
    """A template's macros, bound to these values, for another template to call."""
    return (
        templates("gateway.console", "templates")
        .get_template(template)
        .make_module(_common(call, subject, language) | values)
    )


def _common(call: PublicCall, subject: str, language: str) -> dict[str, Any]:
    theme = call.request.cookies.get("theme")
    common = {
        "language": language,
        "theme": theme if theme in ("light", "dark") else "auto",
        "t": partial(_text, subject, language),
        "explain": partial(_explain, language),
        "explain_reading": partial(_explain_reading, language),
        "static": assets_with(tuple(call.app.modules)).url,
        "manifests": manifests(),
        "path": call.request.path,
        "user": call.user if isinstance(call, Call) else None,
        "csrf": csrf_token(call.app, call.request),
    }
    return common | {"ui": templates("gateway.console", "templates").get_template("ui.html").make_module(common)}


def _text(subject: str, language: str, name: str, /, **values: object) -> str:
    return translate(name if "." in name else f"{subject}.{name}", language, **values)


def _by_code(subject: str, language: str, message: str, code: str | None, /, **details: object) -> str:
    """Refusals and readers' notes are written in English; those that staff meet have a Vietnamese text too."""
    return texts_of(subject, language).get(code or "", "{message}").format(message=message, **details)


def _explain(language: str, refusal: Refusal) -> str:
    return _by_code("refusals", language, str(refusal), refusal.code)


def _explain_reading(language: str, message: str, code: str | None, /, **details: object) -> str:
    """In English the message itself names its page or sheet."""
    text = _by_code("reading", language, message, code, **details)
    place = details.get("url") or details.get("sheet")
    return f"{place}: {text}" if place and text != message else text


@cache
def _script_texts(subjects: tuple[str, ...], language: str) -> dict[str, dict[str, str]]:
    """Texts whose names start with `js_` are sent to the browser."""
    texts = {name: text for subject in ("console", *subjects) for name, text in texts_of(subject, language).items()}
    own = {name.removeprefix("js_"): text for name, text in texts.items() if name.startswith("js_")}
    return {"texts": own, "refusals": texts_of("refusals", language), "titles": own_titles(language)}
