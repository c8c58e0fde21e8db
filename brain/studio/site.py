"""The storefront. A page is never served as written: it is put together anew from the tags that are allowed."""

import re
from collections.abc import Mapping
from html import escape
from html.parser import HTMLParser

from brain.catalogue.describing import written_price
from brain.catalogue.variant import Variant
from brain.studio.files import CATALOGUE, Files
from brain.studio.pack import rows_of
from config.texts import translate

_VOID = frozenset({"meta", "link", "br", "hr"})
_INLINE = frozenset({"span", "a", "b", "strong", "i", "em", "small", "s", "mark", "time", "sup"})
_TAGS = (_VOID | _INLINE).union(
    ("html", "head", "title", "body", "header", "nav", "main", "section", "article", "aside", "footer", "div", "p"),
    ("h1", "h2", "h3", "h4", "ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td"),
    ("button", "details", "summary", "address", "blockquote", "figure", "figcaption", "caption"),
)
_ATTRIBUTE = re.compile(
    r"id|class|lang|title|role|href|rel|type|name|content|charset|open|colspan|rowspan|scope|datetime"
    r"|aria-[a-z]+|data-catalogue|data-scapbot-ask"
)
_WORDED = ("title", "content", "aria-label", "data-scapbot-ask")
# An escape could spell any of the others.
_FETCHES = re.compile(r"@import|(?:url|src|image|image-set)\(|\\", re.IGNORECASE)
_CSS_STRING = re.compile(r"""/\*.*?(?:\*/|\Z)|"([^"\n]*)"|'([^'\n]*)'""", re.DOTALL)


class PageSanitiser(HTMLParser):
    def __init__(self, text: str, catalogue: str = "", widget: str = "") -> None:
        super().__init__()
        self._catalogue, self._widget = catalogue, widget
        self._parts, self._words, self._open = ["<!doctype html>"], list[str](), list[str]()
        self.ids: set[str] = set()
        self.links: list[str] = []
        self.stylesheets: list[str] = []
        self.forbidden: list[str] = []
        self.unbalanced: list[str] = []
        self.has_catalogue = False
        self.feed(text.replace("<![", "&lt;!["))  # which the parser would raise on
        if "<" in self.rawdata:  # a tag with no end, which `close` would take quadratic time over
            self.unbalanced.append("<")
        else:
            self.close()
        self.unbalanced += [f"<{tag}>" for tag in self._open]
        self.html = "".join(self._parts) + self._widget
        self.lines = [" ".join(line.split()) for line in "".join(self._words).split("\0") if line.strip()]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag not in _VOID:
            self._open.append(tag)
        if tag not in _TAGS or (tag == "link" and given.get("rel") != "stylesheet"):
            self.forbidden.append(f"<{tag}>")
            return
        self.forbidden += [f"{name}=" for name in given if not _ATTRIBUTE.fullmatch(name)]
        given = {name: value for name, value in given.items() if _ATTRIBUTE.fullmatch(name)}
        self.ids.add(given.get("id", ""))
        if "href" in given:
            (self.stylesheets if tag == "link" else self.links).append(given["href"])
        self._words += [f"\0{given[name]}\0" for name in _WORDED if name in given and given.get("name") != "viewport"]
        self._words += ["\0"] * (tag not in _INLINE)
        self._parts.append(f"<{tag}" + "".join(f' {name}="{escape(value)}"' for name, value in given.items()) + ">")
        if "data-catalogue" in given and not self.has_catalogue:
            self.has_catalogue = True
            self._parts.append(self._catalogue)

    def handle_endtag(self, tag: str) -> None:
        if tag in _VOID:
            return
        if self._open[-1:] == [tag]:
            self._open.pop()
        else:
            self.unbalanced.append(f"</{tag}>")
        if tag == "body":
            self._parts.append(self._widget)
            self._widget = ""
        self._words += ["\0"] * (tag not in _INLINE)
        self._parts += [f"</{tag}>"] * (tag in _TAGS)

    def handle_data(self, data: str) -> None:
        self._words.append(data)
        self._parts.append(escape(data, quote=False))


def css_fetches(text: str) -> list[str]:
    return _FETCHES.findall(text)


def css_strings(text: str) -> list[str]:
    """What a stylesheet could put on the page."""
    return [double or single for double, single in _CSS_STRING.findall(text) if double or single]


def storefront(build: Files, language: str, widget: str = "", changed: Mapping[int, Variant] | None = None) -> Files:
    """The site's files by name. `changed` has, by row, the products that the catalogue has otherwise than the pack."""
    cards = ""
    for number, (*cells, description) in enumerate(rows_of(build[CATALOGUE])[1:], 2):
        if now := (changed or {}).get(number):
            cells = [now.name, now.variant or "", written_price(now) or ""]
        if not (now and now.is_withdrawn):
            cards += _card(language, cells[0], cells[1], cells[2], description)
    return {
        path.removeprefix("site/"): PageSanitiser(text, cards, widget).html if path.endswith(".html") else text
        for path, text in build.items()
        if path.startswith("site/")
    }


def _card(language: str, name: str, variant: str, price: str, description: str) -> str:
    question = translate("studio.card_question", language, product=f"{name} {variant}".strip())
    details = "".join(
        f'<p class="{kind}">{escape(text)}</p>'
        for kind, text in (("variant", variant), ("description", description))
        if text
    )
    return (
        f'\n<article class="product"><h3>{escape(name)}</h3>{details}'
        f'<p class="price">{escape(price or translate("studio.card_no_price", language))}</p>'
        f'<button type="button" data-scapbot-ask="{escape(question)}">{translate("studio.card_ask", language)}</button>'
        "</article>"
    )
