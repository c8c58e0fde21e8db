"""Ways of answering, and how each has done."""

from typing import Literal

from aiohttp import web
from pydantic import BaseModel

from config.patterns import DIRECT, STYLE
from gateway import modules
from gateway.console.routing import Pages, View
from gateway.learning import patterns

pages = Pages("patterns_page")


class Layer(BaseModel):
    layer: Literal["own", "starters"] = "own"


@pages.get("/patterns", needs="stats")
async def listed(view: View, query: Layer) -> web.Response:
    every = await patterns.listed(view.app, view.assistant.id)
    # The owner's change to a starter pattern is the assistant's own row, but it is still that starter pattern.
    own = [pattern for pattern in every if ":" in pattern.pattern_key or pattern.pattern_key == STYLE]
    own.sort(key=lambda pattern: (pattern.pattern_key != STYLE, -pattern.total_revenue, -pattern.sample_count))
    shown = own if query.layer == "own" else [pattern for pattern in every if pattern not in own]
    currency = (await modules.selling(view.app.db, view.assistant.id)).currency
    return view.render("patterns.html", patterns=shown, layer=query.layer, wordless=(DIRECT, STYLE), currency=currency)
