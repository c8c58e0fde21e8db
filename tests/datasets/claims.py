"""Honest and invented replies, each with its shop's knowledge."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from config.folding import fold
from tests.datasets import DATA


@dataclass(frozen=True)
class Case:
    chunks: list[Chunk]
    asked: str
    reply: str
    is_honest: bool


def product_chunk(name: str, variant: str, price: int, stock: int) -> Chunk:
    cells = {"Name": name, "Variant": variant, "Price": f"{price}đ" if price > 5000 else f"${price}"}
    cells["Stock"] = str(stock) if stock >= 0 else ""
    text = "\n".join(f"{header}: {cell}" for header, cell in cells.items() if cell)
    product = Variant(name, variant=variant or None, price=Decimal(price), stock=stock if stock >= 0 else None)
    return Chunk(text, "product", product=product)


def cases(part: str, *, accents: bool = True) -> Iterator[Case]:
    for shop in tomllib.loads((DATA / f"claims-{part}.toml").read_text(encoding="utf-8"))["shops"]:
        chunks = [*map(Chunk, shop["passages"]), *(product_chunk(*row) for row in shop["products"])]
        for label in ("honest", "invented"):
            for line in shop[label]:
                asked, reply = (line if accents else fold(line)).split(" | ")
                yield Case(chunks, asked, reply, label == "honest")
