"""Ways of answering, and how each has done."""

from typing import Literal

from aiohttp import web

from config.patterns import DIRECT, STYLE
from gateway.console.routing import Pages, View
from gateway.services.assistants import selling
from gateway.services.learning import patterns
from gateway.services.paging import Paging

pages = Pages("patterns_page")


class Layer(Paging):
    layer: Literal["own", "starters"] = "own"


@pages.get("/patterns", needs="stats")
async def listed(view: View, query: Layer) -> web.Response:
    every = await patterns.listed(view.app.db, view.user, view.assistant.id)
    # The owner's change to a starter pattern is the assistant's own row, but it is still that starter pattern.
    is_own = query.layer == "own"
    shown = [pattern for pattern in every if (":" in pattern.pattern_key or pattern.pattern_key == STYLE) == is_own]
    if is_own:
        shown.sort(key=lambda pattern: (pattern.pattern_key != STYLE, -pattern.total_revenue, -pattern.sample_count))
    currency = (await selling.get(view.app.db, view.user, view.assistant.id)).currency
    return view.render(
        "patterns.html", patterns=query.slice(shown), layer=query.layer, wordless=(DIRECT, STYLE), currency=currency
    )
