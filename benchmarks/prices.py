"""What holding texts against the catalogue costs, and which right and old prices it tells apart.

python -m benchmarks.prices [--variants 100000] [--answers 2000]
"""

import argparse
import asyncio
import gc
import random
import time
from collections import Counter
from dataclasses import replace
from datetime import date
from decimal import Decimal
from uuid import uuid4

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.knowledge.hits import Hit, IndexEntry
from brain.prices.checker import PriceChecker
from brain.prices.guard import PriceGuard
from brain.prices.names import NamedVariant, ProductNames
from brain.text.money import find_amounts
from config.selling import Selling
from gateway.cli.running import GC_THRESHOLDS
from tests.datasets import DATA
from tests.datasets.claims import cases
from tests.datasets.keyless import ASSISTANT, load_shops

DAY = date(2027, 1, 4)
KINDS = ["Áo khoác", "Áo thun", "Áo sơ mi", "Quần jean", "Váy", "Đầm", "Túi", "Nón"]
TRAITS = ["dù", "linen", "lụa", "kaki", "len", "nỉ", "denim", "hoa", "sọc", "trơn"]


def checker(variants: list[Variant]) -> PriceChecker:
    return PriceChecker(ProductNames(NamedVariant(uuid4(), one) for one in variants), Selling(), DAY)


def quality() -> None:
    shops = [shop for part in ("tuning", "held-out") for shop in load_shops(DATA / f"keyless-{part}.toml")]
    chunks = [entry.chunk for shop in shops for entry in shop.index.entries]
    changed = sum(checker([]).check(one.answer or "", one.questions).text != one.answer for one in chunks)
    print(f"FAQ answers with no catalogue and no rules: {changed} of {len(chunks)} changed")
    seen, counts = set(), Counter[str]()
    for case in (case for part in ("tuning", "held-out") for case in cases(part) if case.is_honest):
        variants = [chunk.product for chunk in case.chunks if chunk.product]
        raised = [replace(one, price=(one.price or Decimal(0)) * Decimal("1.17")) for one in variants]
        for text, asked in [(case.reply, [case.asked]), *((one.text, []) for one in case.chunks if not one.product)]:
            if text in seen:
                continue
            seen.add(text)
            counts["right texts"] += 1
            counts["right texts changed"] += checker(variants).check(text, asked).text != text
            old = {amount.value for amount in find_amounts(text)} & {one.price for one in variants}
            if old and asked:
                told = checker(raised).check(text, asked).text
                counts["replies with an old price"] += 1
                counts["old price still told"] += not old.isdisjoint(amount.value for amount in find_amounts(told))
    print(dict(counts))


async def speed(size: int, answers: int) -> None:
    draw = random.Random(1)
    names = [f"{draw.choice(KINDS)} {draw.choice(TRAITS)} M{number}" for number in range(size // 4)]
    variants = [
        NamedVariant(uuid4(), Variant(name, f"K{number}-{label}", label, Decimal(490_000), currency="VND"))
        for number, name in enumerate(names)
        for label in ("S", "M", "L", "XL")
    ]
    entries = []
    for name in draw.choices(names, k=answers):
        answer = f"Dạ {name} giá 420.000đ ạ. Phí ship toàn quốc 30k, nhận sau 2-4 ngày."
        chunk = Chunk(f"Q: {name} giá sao?\nA: {answer}", "faq", questions=[f"{name} giá sao?"], answer=answer)
        entries.append(IndexEntry(uuid4(), uuid4(), "FAQ", chunk))

    started = time.process_time()
    found = ProductNames(variants)
    print(f"Reading {size:,} variants' names: {time.process_time() - started:.2f} s of CPU")
    guard, pauses = PriceGuard(PriceChecker(found, Selling(), DAY), entries, []), [0.0]
    started, scan = time.process_time(), asyncio.create_task(guard.conflicts(ASSISTANT))
    while not scan.done():
        asleep = time.process_time()
        await asyncio.sleep(0.005)
        pauses.append(time.process_time() - asleep)
    print(f"Checking {answers:,} answers: {time.process_time() - started:.2f} s of CPU")
    print(f"Most CPU spent during a 5 ms sleep of the event loop: {max(pauses) * 1000:.0f} ms")
    print(f"Rewritten: {sum('490.000đ' in one.checked.text for one in scan.result()):,}")
    hits = [[Hit(one.chunk_id, one.document_id, one.title, one.chunk, 1) for one in entries[:6]]]
    started = time.process_time()
    for _ in range(10_000):
        guard.assistant(ASSISTANT)
        await guard.hits(hits)
    print(f"A message with six rewritten hits: {(time.process_time() - started) * 100:.0f} µs of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", type=int, default=100_000)
    parser.add_argument("--answers", type=int, default=2000)
    arguments = parser.parse_args()
    gc.set_threshold(*GC_THRESHOLDS)  # as the server does
    quality()
    asyncio.run(speed(arguments.variants, arguments.answers))
