"""Making timed calls by the names that the route tables give them."""

import time
from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from aiohttp import ClientSession

from benchmarks.bookcase import Bookcase
from benchmarks.wide.http.prose import Prose
from brain.knowledge.library import Library
from brain.knowledge.sources import Source
from gateway.infra.addresses import API_PREFIX
from tests.emulators import facebook
from tests.emulators.model import ModelEmulator
from tests.routes import PAGES, ROUTES

ASSISTANT, CHAT = "/assistants/{assistant_id}", "/conversations/{conversation_id}"
# A call is named "GET /orders/{order_id}", and a page "GET page /orders/{order_id}".
TABLE = {f"{route.method} {route.path}": (API_PREFIX + route.path, route) for route in ROUTES} | {
    f"{page.method} page {page.path}": (page.path, page) for page in PAGES
}


@dataclass
class Visit:
    """The owner of a furnished shop, who is also the install's operator."""

    http: ClientSession
    url: str
    token: str
    scale: int
    bookcase: Bookcase
    library: Library
    model: ModelEmulator
    meta: facebook.Emulator
    ids: dict[str, Any]  # for the parameters of paths
    prose: Prose = field(default_factory=Prose)
    seconds: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    growing: set[str] = field(default_factory=set)
    called: set[str] = field(default_factory=set)

    async def __call__(
        self,
        name: str,
        case: str = "",
        *,
        grows: bool = False,
        on: dict[str, Any] | None = None,
        token: str | None = None,
        expect: int | None = None,
        **request: Any,
    ) -> Any:
        """`grows`: its body, or what it must read or write, is ten times as large in the large shop."""
        (path, route), label = TABLE[name], f"`{name}` {case}".strip()
        url = self.url + path.format_map(self.ids | (on or {}))
        headers = {"Authorization": f"Bearer {token or self.token}"}
        began = time.perf_counter()
        async with self.http.request(route.method, url, headers=headers, allow_redirects=False, **request) as answer:
            is_endless = route.path.endswith("/stream")
            content = await (answer.content.readuntil(b"\n\n") if is_endless else answer.read())
            self.seconds[label].append(time.perf_counter() - began)
            if answer.status != (expect or (204 if route.hints["return"] is type(None) else route.status)):
                raise RuntimeError(f"{label} answered {answer.status}: {content[:300]!r}")
            self.called.add(name)
            if grows:
                self.growing.add(label)
            return await answer.json() if content and answer.content_type == "application/json" else content

    async def value(self, query: str, *arguments: object) -> Any:
        return await self.bookcase.db.fetchval(query, *arguments)

    async def read(self, source: Source) -> UUID:
        """Adds a document as a worker would."""
        document_id: UUID = (await self.bookcase.add(self.library, self.ids["assistant_id"], source))["id"]
        return document_id
