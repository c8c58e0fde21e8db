"""How often the check stops a reply that the shop's knowledge does not support, and how often an honest one."""

import argparse
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from brain.documents.content import Chunk, Product
from brain.grounding.sources import Sources
from brain.text.words import fold

DATA = Path(__file__).parent / "data"


@dataclass(frozen=True)
class Case:
    chunks: list[Chunk]
    asked: str
    reply: str
    is_honest: bool

    def unsupported_claims(self) -> list[str]:
        return Sources(self.chunks, [], customer_words=[self.asked], talk=[self.asked]).unsupported_claims(self.reply)


def product_chunk(name: str, variant: str, price: int, stock: int) -> Chunk:
    cells = {"Name": name, "Variant": variant, "Price": f"{price}đ" if price > 5000 else f"${price}"}
    cells["Stock"] = str(stock) if stock >= 0 else ""
    text = "\n".join(f"{header}: {cell}" for header, cell in cells.items() if cell)
    product = Product(name, variant=variant or None, price=Decimal(price), stock=stock if stock >= 0 else None)
    return Chunk(text, "product", product=product)


def cases(part: str, *, accents: bool = True) -> Iterator[Case]:
    for shop in tomllib.loads((DATA / f"claims-{part}.toml").read_text(encoding="utf-8"))["shops"]:
        chunks = [*map(Chunk, shop["passages"]), *(product_chunk(*row) for row in shop["products"])]
        for label in ("honest", "invented"):
            for line in shop[label]:
                asked, reply = (line if accents else fold(line)).split(" | ")
                yield Case(chunks, asked, reply, label == "honest")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["tuning", "held-out"])
    part = parser.parse_args().part
    for accents in (True, False):
        every = list(cases(part, accents=accents))
        verdicts = [(case, case.unsupported_claims()) for case in every]
        started = time.process_time()
        for case in every:
            case.unsupported_claims()
        spent = (time.process_time() - started) / len(every)
        print("As written" if accents else "Without diacritics", f"({spent * 1000:.2f} ms of CPU a reply)")
        for is_honest in (False, True):
            stopped = [bool(found) for case, found in verdicts if case.is_honest == is_honest]
            print(f"  {'honest' if is_honest else 'invented'}: {sum(stopped)} of {len(stopped)} stopped")
        for case, found in verdicts:
            if part == "tuning" and case.is_honest == bool(found):
                print(f"    {'stopped' if found else 'passed'}: {case.reply} {found or ''}")


if __name__ == "__main__":
    main()
