"""The static check of a build. It reads the files, and runs and fetches nothing."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from urllib.parse import unquote

from brain.grounding.clauses import passage_of
from brain.grounding.figures import read_figures
from brain.studio.files import CATALOGUE, CONFIG, FAQ, INDEX, REQUIRED, TEMPLATES, Files
from brain.studio.pack import AssistantPack, read_pack, rows_of
from brain.studio.plan_sources import PlanSources
from brain.studio.problems import Problem
from brain.studio.site import PageSanitiser, css_fetches, css_strings
from brain.studio.spec import Spec
from brain.text.money import parse_price
from brain.text.words import words

MAX_PROBLEMS = 30
_PLACEHOLDER = re.compile(r"\[\[[^\[\]\n]{0,80}\]\]|\$\{\w{0,80}\}")


def check(build: Files, spec: Spec) -> list[Problem]:
    pack = read_pack(build)
    pages = {path: PageSanitiser(text) for path, text in build.items() if path.endswith(".html")}
    sheets = {path: text for path, text in build.items() if path.endswith(".css")}
    problems = [Problem(path, "missing") for path in REQUIRED if path not in build]
    problems += [Problem(path, "unreadable", fault) for path, fault in pack.faults.items() if path in build]
    problems += [
        Problem(FAQ, "one_phrasing", chunk.questions[0])
        for chunk in pack.chunks.get(FAQ, [])
        if len(set(chunk.questions)) < 2
    ]
    if CATALOGUE in pack.chunks:
        problems += _products(rows_of(build[CATALOGUE])[1:], spec)
    if INDEX in pages and spec.products and not any(page.has_catalogue for page in pages.values()):
        problems.append(Problem(INDEX, "no_catalogue"))
    given = {(str(figure.kind), figure.key) for fact in spec.facts() for figure in read_figures(fact)}
    for path, page in pages.items():
        problems += [Problem(path, "not_allowed", found) for found in dict.fromkeys(page.forbidden)]
        problems += [Problem(path, "unbalanced", found) for found in page.unbalanced[:1]]
        problems += [Problem(path, "bad_link", link) for link in page.stylesheets if f"site/{link}" not in sheets]
        problems += [Problem(path, "bad_link", link) for link in page.links if not _leads(link, page, pages, given)]
    for path, text in sheets.items():
        problems += [Problem(path, "not_allowed", found) for found in dict.fromkeys(css_fetches(text))]
        problems += [Problem(path, "unbalanced", "{ }")] * (text.count("{") != text.count("}"))
    wording = _wording(pack) | {path: page.lines for path, page in pages.items()}
    wording |= {path: css_strings(text) for path, text in sheets.items()}
    sources = PlanSources(spec.facts())
    for path, texts in wording.items():
        texts = list(dict.fromkeys(texts))
        if figures := list(islice(chain.from_iterable(map(sources.unsupported_claims, texts)), MAX_PROBLEMS)):
            problems.append(Problem(path, "invented", ", ".join(dict.fromkeys(figures))))
        if left := [found for text in texts for found in _PLACEHOLDER.findall(text)]:
            problems.append(Problem(path, "placeholder", ", ".join(dict.fromkeys(left))))
    return problems[:MAX_PROBLEMS]


def _wording(pack: AssistantPack) -> dict[str, list[str]]:
    """All of the pack that a customer could be told."""
    shifts = pack.config.get("working_hours", {}).get("schedule", {}).values()
    config = [text for value in pack.config.values() for text in (value if isinstance(value, list) else [value])]
    return {
        CONFIG: [text for text in config if isinstance(text, str)] + [at[:5] for one in shifts for at in one.values()],
        TEMPLATES: [one.content for one in pack.templates],
        **{path: list(map(passage_of, chunks)) for path, chunks in pack.chunks.items()},
    }


def _products(rows: list[list[str]], spec: Spec) -> Iterator[Problem]:
    """A price from the plan is still wrong on another product."""
    planned = {(*words(one.label),): one for one in spec.products}
    listed = set()
    for name, variant, price, _ in rows:
        listed.add(key := (*words(f"{name} {variant}"),))
        if key not in planned:
            yield Problem(CATALOGUE, "unknown_product", f"{name} {variant}".strip())
        elif not _amounts(price) & _amounts(planned[key].price):
            yield Problem(
                CATALOGUE, "wrong_price", f"{planned[key].label}: {price or '-'} ≠ {planned[key].price or '-'}"
            )
    yield from (Problem(CATALOGUE, "missing_product", one.label) for key, one in planned.items() if key not in listed)


def _amounts(price: str) -> set[Decimal | None]:
    """A range or "from 50k" is no single price: its cell stays empty, and the description tells it."""
    amount = parse_price(price)
    return {amount, amount * 1000} if amount and price.isdigit() and amount < 1000 else {amount}


def _leads(link: str, page: PageSanitiser, pages: dict[str, PageSanitiser], given: set[tuple[str, str]]) -> bool:
    """To a place in the site, or to an address or number that the owner gave."""
    scheme, colon, rest = link.partition(":")
    if not colon:
        name, _, anchor = link.removeprefix("./").partition("#")
        target = pages.get(f"site/{name}") if name else page
        return target is not None and (not anchor or unquote(anchor) in target.ids)
    if scheme not in ("https", "http", "mailto", "tel"):
        return False
    written = link if scheme.startswith("http") else rest
    kind = "number" if scheme == "tel" else "link"
    whole = [one.key for one in read_figures(written) if one.kind == kind and one.text in (written, written[:-1])]
    return any((kind, key) in given for key in whole)
