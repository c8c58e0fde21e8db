"""The look-ups that a model may ask for, as OpenAI-style tools."""

import asyncio
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import Any

import orjson

from brain.catalogue.budgets import PriceRange
from brain.knowledge.hits import Hit
from brain.knowledge.library import Library
from brain.llm.answers import number_of, schema_of, text_of
from brain.matching.catalogue import Catalogue
from brain.matching.offer import Product
from brain.orders.reading import ITEMS, read_intent
from brain.reply import look_ups
from brain.reply.context_pack import as_data, clip, passage
from brain.reply.order_taker import OrderTaker
from brain.reply.shown_products import MOST_SHOWN, how_many_fit, listed
from brain.reply.turn import Turn
from brain.types import Json

_LONGEST_ARGUMENT = 300  # characters
_LONGEST_RESULT = 1200  # tokens
_NOTHING = "Nothing was found."
_TEXT, _TEXT_OR_NULL, _NUMBER_OR_NULL = {"type": "string"}, {"type": ["string", "null"]}, {"type": ["number", "null"]}
_TOOLS = {
    "find_products": (
        "Finds products that <products> lacks. Words: a kind, brand, model or attribute, in the catalogue's language.",
        schema_of(
            words=_TEXT,
            min_price=_NUMBER_OR_NULL,
            max_price=_NUMBER_OR_NULL,
            order={"type": "string", "enum": ["cheapest", "dearest"]},
        ),
    ),
    "search_knowledge": ("Searches the shop's FAQ and policies for what <knowledge> lacks.", schema_of(words=_TEXT)),
    "quote": (
        "Gives what some goods come to, with promotion and shipping. It orders nothing.",
        schema_of(items=ITEMS, address=_TEXT_OR_NULL, promotion_code=_TEXT_OR_NULL),
    ),
    "customer_records": ("Gives this customer's own orders and other records.", schema_of()),
}


@cache
def _declared(names: tuple[str, ...]) -> orjson.Fragment | None:
    functions = [{"name": name, "description": _TOOLS[name][0], "parameters": _TOOLS[name][1]} for name in names]
    return (
        orjson.Fragment(orjson.dumps([{"type": "function", "function": one} for one in functions])) if names else None
    )


@dataclass(slots=True)
class Tools:
    """Runs them for one turn, and keeps what they gave: a reply may rest on it."""

    library: Library
    turn: Turn
    catalogue: Catalogue
    taker: OrderTaker | None
    passages: list[Hit] = field(default_factory=list)  # numbered from 1, beginning with the prompt's
    products: list[Product] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)  # totals and records, as code has put them
    records: list[str] = field(default_factory=list)  # those of them that modules gave

    def declared(self, *, is_catalogue_whole: bool) -> orjson.Fragment | None:
        """Those that the shop has a use for. They are the same in every turn, so that providers can cache them."""
        products = len(self.catalogue.resolver.items)
        uses = {
            "find_products": not is_catalogue_whole,
            "search_knowledge": len(self.turn.index) > products,
            "quote": bool(self.taker and products),
            "customer_records": bool(self.turn.input.assistant.lookups),
        }
        return _declared(tuple(name for name, is_used in uses.items() if is_used))

    async def run(self, name: str, given: Json) -> str:
        match name:
            case "find_products":
                result = await self._find_products(given)
            case "search_knowledge":
                result = await self._search_knowledge(_text(given.get("words")))
            case "quote" if self.taker:
                lines = read_intent({"step": "change", "items": given.get("items")}).lines
                result = self.taker.quote(lines, _text(given.get("address")), _text(given.get("promotion_code")))
                self.statements.append(result)
            case "customer_records":
                records = await look_ups.customer_records(self.turn, whatever_is_asked=True)
                result = records.text if records else ""
                self.statements.append(result)
                self.records.append(result)
            case _:
                result = "There is no such tool."
        return f"<data>\n{as_data(clip(result or _NOTHING, _LONGEST_RESULT))}\n</data>"

    async def _find_products(self, given: Json) -> str:
        low, high = (_amount(given.get(end)) for end in ("min_price", "max_price"))
        found, missing = await asyncio.to_thread(self.catalogue.find, _text(given.get("words")), PriceRange(low, high))
        if not found:
            return ""
        shown = (found[::-1] if given.get("order") == "dearest" else found)[:MOST_SHOWN]
        self.products += shown
        lacking = f" None has: {' '.join(missing)}." if missing else ""
        return "\n".join([how_many_fit(found) + lacking, *map(listed, shown)])

    async def _search_knowledge(self, words: str) -> str:
        known = {hit.chunk_id for hit in self.passages}
        found = look_ups.merged(await look_ups.search(self.library, self.turn, [words], limit=10))
        new = [hit for hit in found if not hit.chunk.product and hit.chunk_id not in known][:3]
        lines = [passage(number, hit) for number, hit in enumerate(new, len(self.passages) + 1)]
        self.passages += new
        return "\n".join(lines)


def _text(given: Any) -> str:
    return text_of(given)[:_LONGEST_ARGUMENT]


def _amount(given: Any) -> Decimal | None:
    number = number_of(given)
    return Decimal(str(number)) if number and number > 0 else None
