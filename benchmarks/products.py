"""How fast the Products page is with a large catalogue: python -m benchmarks.products [VARIANTS]"""

import gc
import os
import random
import sys
import time
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import UUID

import uvloop

from benchmarks.console import report, time_page
from brain.knowledge.sources import File
from config.settings import Settings
from gateway.cli.running import GC_THRESHOLDS
from gateway.services.paging import Paging
from tests.harness import Gateway, Shop

KINDS = ("Áo thun", "Áo sơ mi", "Quần jean", "Đầm maxi", "Giày da", "Túi xách", "Nón cói", "Váy lụa")
OPTIONS = [f"{colour} / {size}" for colour in ("Đen", "Trắng") for size in ("S", "M", "L", "XL", "XXL")]
HEADER = "SKU,Tên sản phẩm,Phân loại,Giá,Tồn kho,Danh mục,Mô tả\n"


def price_list(variants: int) -> bytes:
    """One in a thousand has no price, and one in fifty is sold out."""
    chance, rows = random.Random(1), [HEADER]
    for number in range(variants):
        model, option = divmod(number, len(OPTIONS))
        kind, price = KINDS[model % len(KINDS)], "" if number % 1000 == 7 else chance.randrange(90, 900) * 1000
        text = f"{kind} may tại xưởng của shop từ vải dày dặn và giặt máy được. " * 3
        names = f"SP{number:06},{kind} mẫu {model},{OPTIONS[option]}"
        rows.append(f"{names},{price},{chance.randrange(50)},Nhóm {model % 120},{text}\n")
    return "".join(rows).encode()


async def time_call(label: str, call: Callable[[int], Awaitable[object]]) -> None:
    async def attempt(run: int) -> float:
        began = time.perf_counter()
        await call(run)
        return time.perf_counter() - began

    await report(label, attempt)


async def time_changes(shop: Shop, ids: list[str]) -> None:
    products = f"{shop.assistant}/products"
    await time_call("an edit", lambda run: shop.patch(f"/products/{ids[run]}", {"price": f"{1000 + run}k"}))
    await time_call("a new count", lambda run: shop.post(f"/products/{ids[run]}/count", {"stock": run}))
    await time_call("withdrawing", lambda run: shop.post(f"/products/{ids[50 + run]}/withdraw"))
    await time_call("an add", lambda run: shop.post(products, {"name": f"Khăn {run}", "price": "90k"}))
    await time_call("adding a combo", lambda run: shop.post(products, {"name": f"Bộ {run}", "parts": ["2 x Khăn 1"]}))


async def main(variants: int) -> None:
    with TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)  # under root, the database runs as another user
        gateway = await Gateway.start(Settings(_env_file=None, home=Path(folder, "home")), role="web")
        try:
            shop, db, file = await gateway.sign_up(), gateway.db, File("list.csv", price_list(variants))
            await db.execute("ALTER TABLE products SET (autovacuum_enabled = false)")  # both states are timed
            gc.freeze()  # with the next line, as `scapbot serve` does
            gc.set_threshold(*GC_THRESHOLDS)
            began = time.perf_counter()
            added = await gateway.app.library.ingest.add_now(UUID(shop.tenant_id), UUID(shop.assistant_id), file)
            print(f"{added.document['chunk_count']:,} variants read in {time.perf_counter() - began:.1f} s")
            ids = [one["id"] for one in (await shop.get(f"{shop.assistant}/products?limit=100"))["items"]]
            await time_changes(shop, ids)
            late = await db.fetchrow("SELECT words, id FROM products ORDER BY words DESC OFFSET 100 LIMIT 1")
            queries = {
                "the first page": "",
                "a late page": f"cursor={Paging(limit=1).page([late, late], list).next}",
                "a search": "search=quần jean den",
                "a rare search": f"search=sp{variants // 2:06}",
                "a search that finds nothing": "search=ao thun mau den gam",
                **{show: f"show={show}" for show in ("on_sale", "unpriced", "sold_out", "withdrawn", "edited")},
                "combos to mend": "show=unclear_parts",
                "a page of combos": "search=bộ",
                "a category": "category=Nhóm 7",
                "a file": f"document={added.document['id']}",
                "a file's unpriced": f"document={added.document['id']}&show=unpriced",
            }
            for state in ("straight after the upload", "once PostgreSQL has vacuumed"):
                print(f"{state}, with a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
                for label, query in queries.items():
                    await time_page(shop, f"  {label}", [f"/products?{query}"])
                await time_page(shop, "  one product", [f"/products/{one}" for one in ids])
                await db.execute("VACUUM ANALYZE products")
        finally:
            await gateway.stop()


if __name__ == "__main__":
    uvloop.run(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
