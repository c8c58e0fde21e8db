"""The invented shops of replies.toml, as sources for a reply."""

import tomllib
from datetime import date
from decimal import Decimal
from functools import cache
from pathlib import Path
from uuid import uuid4

from brain.catalogue.describing import describe
from brain.catalogue.variant import BuyGet, Variant
from brain.documents.content import Chunk
from brain.grounding.facts import OrderRecord
from brain.grounding.sources import Sources
from brain.knowledge.hits import IndexEntry
from brain.matching.catalogue import Catalogue
from brain.types import Message
from config.selling import Selling

SHOPS = tomllib.loads(Path(__file__).with_name("replies.toml").read_text(encoding="utf-8"))
DAY = date(2027, 1, 4)
ORDERS = {
    "new": OrderRecord("DHKTR4821", "created", Decimal(745_000)),
    "sent": OrderRecord("DHKTR4821", "created", Decimal(745_000), "GHN8842157730"),
    "done": OrderRecord("DHKTR4821", "completed", Decimal(745_000)),
    "void": OrderRecord("DHKTR4821", "cancelled", Decimal(745_000)),
}


def catalogue_of(variants):
    chunks = (Chunk(describe(one), "product", product=one) for one in variants)
    return Catalogue([IndexEntry(uuid4(), uuid4(), "Products", chunk) for chunk in chunks])


def _variant(row):
    name, option, price, former, stock, unit, note = (cell.strip() or None for cell in row.split("|"))
    return Variant(
        name,
        variant=option,
        price=Decimal(price) * 1000,
        former_price=former and Decimal(former) * 1000,
        stock=stock and int(stock),
        unit=unit,
        currency="VND",
        attributes={"Ghi chú": note} if note else {},
        buy_get=BuyGet(5, 1) if note == "Mua 5 tặng 1" else None,
    )


@cache
def _catalogue(shop):
    return catalogue_of(map(_variant, SHOPS[shop].get("products", "").splitlines()))


def sources(shop, *talk, **more):
    """`talk` is the customer's and the assistant's messages in turn, and ends with the question."""
    given = SHOPS[shop]
    return Sources(
        chunks=list(map(Chunk, given["passages"])),
        question=talk[-1],
        history=[Message(("customer", "assistant")[at % 2], text) for at, text in enumerate(talk[:-1])],
        catalogue=_catalogue(shop),
        selling=Selling(**given["selling"]) if "selling" in given else None,
        day=DAY,
        **more,
    )


def claims(shop, line):
    *talk, reply = line.replace(" // ", "\n").split(" | ")
    order = ORDERS.get(talk[0])
    return sources(shop, *talk[bool(order) :], last_order=order).unsupported_claims(reply)
