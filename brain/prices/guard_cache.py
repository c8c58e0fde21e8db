"""An assistant's newest price guard, made again only when its knowledge, its rules or the day have changed."""

import asyncio
from datetime import date, datetime
from itertools import chain
from zoneinfo import ZoneInfo

from brain.catalogue.variant import Variant
from brain.knowledge.hits import IndexEntry, are_same
from brain.knowledge.index import Index
from brain.prices.checker import PriceChecker
from brain.prices.guard import PriceGuard
from brain.prices.names import NamedVariant, ProductNames
from brain.types import AssistantProfile
from config.selling import Selling
from storage.assistants import templates
from storage.catalogue import products
from storage.db.database import Queries, Row


class _GuardCache:
    def __init__(self) -> None:
        self._lock = asyncio.Lock()
        self._guard: PriceGuard | None = None
        self._selling: Selling | None = None
        self._generation = self._version = -1
        self._products: list[IndexEntry] = []
        self._texts: list[IndexEntry] = []
        self._withdrawn: list[Row] = []
        self._names = ProductNames([])

    def _current(self, index: Index, version: int, selling: Selling | None, day: date) -> PriceGuard | None:
        guard = self._guard
        if guard is None or index.generation > self._generation or version > self._version:
            return None
        if selling is not self._selling:  # each order loads the same rules anew
            if selling != guard.checker.selling:
                return None
            self._selling = selling
        return guard if guard.checker.day == day else None

    async def guard(self, db: Queries, index: Index, assistant: AssistantProfile, now: datetime) -> PriceGuard:
        sale, version = assistant.sale, assistant.knowledge_version
        selling = sale.selling if sale and sale.is_active(now) else None
        day = sale.day(now) if sale else now.astimezone(ZoneInfo(assistant.config.working_hours.timezone)).date()
        if guard := self._current(index, version, selling, day):
            return guard
        async with self._lock:
            if guard := self._current(index, version, selling, day):
                return guard
            if index.generation > self._generation:
                await asyncio.to_thread(self._read, index, await products.withdrawn(db, assistant.id))
            stored = await templates.for_assistant(db, assistant.id)
            guard = await asyncio.to_thread(PriceGuard, PriceChecker(self._names, selling, day), self._texts, stored)
            self._generation, self._version = max(self._generation, index.generation), max(self._version, version)
            self._guard, self._selling = guard, selling
            return guard

    def _read(self, index: Index, withdrawn: list[Row]) -> None:
        offered = [entry for entry in index.entries if entry.stored_product]
        if not are_same(offered, self._products) or withdrawn != self._withdrawn:
            variants = chain(
                (NamedVariant(entry.chunk_id, entry.stored_product) for entry in offered if entry.stored_product),
                (NamedVariant(id, Variant(name, sku, label, is_withdrawn=True)) for id, name, sku, label in withdrawn),
            )
            self._names = ProductNames(variants, self._names)
            self._products, self._withdrawn = offered, withdrawn
        self._texts = [entry for entry in index.entries if not entry.stored_product]


async def guard_of(db: Queries, index: Index, assistant: AssistantProfile, now: datetime) -> PriceGuard:
    """The guard for an index, at least as new as it."""
    return await index.shared_instance(_GuardCache).guard(db, index, assistant, now)
