"""Search latency, many assistants in one cache, and the time until an upload is searchable.

    python -m benchmarks.search FOLDER [--only latency|assistants|ingest] [--sizes 100 2000 50000]

Chunks are made of the sentences of a collection, and searched with its questions. Vectors come from a loopback API
that adds up a random vector for each word; the time spent waiting for it is left out.
"""

import argparse
import asyncio
import base64
import gc
import random
import re
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from pathlib import Path
from typing import Any
from uuid import UUID
from zlib import crc32

import numpy as np
from aiohttp import web

from benchmarks.bookcase import Bookcase, bookcase, collection
from benchmarks.reading import prose_pdf, table, table_pdf
from brain.knowledge.index import Match
from brain.knowledge.library import Library
from brain.knowledge.sources import File
from gateway.cli.running import GC_THRESHOLDS
from storage.knowledge import vectors
from storage.knowledge.changes import current_version
from tests.emulators.base import listen

SEARCHES = 300
CHUNKS_IN_FILE = 10_000


@asynccontextmanager
async def embeddings_api(dimensions: int) -> AsyncIterator[dict[str, Any]]:
    @cache
    def of_word(word: str) -> Any:
        return np.random.default_rng(crc32(word.encode())).standard_normal(dimensions, np.float32)

    async def embed(request: web.Request) -> web.Response:
        texts = (await request.json())["input"]
        sums = (np.sum([of_word(word) for word in set(text.lower().split())], axis=0) for text in texts)
        return web.json_response({"data": [{"embedding": base64.b64encode(v.tobytes()).decode()} for v in sums]})

    app = web.Application()
    app.router.add_post("/embeddings", embed)
    runner, url = await listen(app)
    try:
        yield {"embedding_base_url": url, "embedding_deadline": 60}
    finally:
        await runner.cleanup()


class Bench:
    def __init__(self, case: Bookcase, api: dict[str, Any], options: argparse.Namespace) -> None:
        self.case, self.api, self.options, self.random = case, api, options, random.Random(1)
        passages, questions = collection(options.folder, options.collection)
        sentences = (each for passage in passages for each in re.split(r"(?<=\.) ", passage["text"]))
        self.sentences = [" ".join(each.split()) for each in sentences if 80 < len(each) < 250 and each.endswith(".")]
        self.questions = self.random.sample([question["question"] for question in questions], SEARCHES)

    async def filled(self, library: Library, size: int) -> tuple[UUID, int]:
        """An assistant with so many chunks of four sentences, and its knowledge version."""
        assistant = await self.case.assistant()
        for start in range(0, size, CHUNKS_IN_FILE):
            numbers = range(start, min(size, start + CHUNKS_IN_FILE))
            text = "".join(f"# Mục {n}\n\n{' '.join(self.random.sample(self.sentences, 4))}\n\n" for n in numbers)
            await self.case.add(library, assistant, File(f"{start}.md", text.encode()))
        return assistant, await current_version(self.case.db, assistant)

    async def timed(self, library: Library, assistant: UUID, version: int, questions: list[str]) -> list[float]:
        """Milliseconds for each search, with its vector ready."""
        if embedder := library.embedder:
            ready = iter([await type(embedder).questions(embedder, [question]) for question in questions])

            async def at_once(_: list[str]) -> Any:
                return next(ready)

            vars(embedder)["questions"] = at_once
        times = []
        for question in questions:
            started = time.perf_counter()
            await library.find(assistant, version, [question])
            times.append(1000 * (time.perf_counter() - started))
        return times

    async def dense_recall(self, library: Library, assistant: UUID, version: int, questions: list[str]) -> float:
        """The share of PostgreSQL's exact five nearest that are also ours."""
        cached, shares = await library.indexes.get(assistant, version), []
        assert library.embedder and cached.vectors
        for vector in (await library.embedder.embed(questions)).vectors.astype("<f2"):
            near = await cached.vectors.nearness(vector.astype(np.float32), Match(np.zeros(len(cached.index)), 0, []))
            exact = await self.case.db.fetch(
                """
                SELECT chunk_id FROM document_embeddings WHERE assistant_id = $1
                GROUP BY chunk_id ORDER BY min(embedding <#> $2::halfvec) LIMIT 5
                """,
                *(assistant, vector.tobytes()),
            )
            shares.append(len({hit.chunk_id for hit in cached.index.best(near, [], 5)} & {row[0] for row in exact}) / 5)
        return float(np.mean(shares))

    async def latency(self) -> None:
        print("| Chunks | Search | First (ms) | p50 (ms) | p95 (ms) | Cached (MB) | Recall@5 of vectors |")
        for size in self.options.sizes:
            async with self.case.library(**self.api) as library:
                assistant, version = await self.filled(library, size)
            await vectors.keep_indexes(
                self.case.db, self.case.settings.embedding_model, self.case.settings.knowledge_hnsw_from
            )
            await self.case.db.execute("ANALYZE")
            for name, settings in (("keyless", {}), ("hybrid", self.api)):
                firsts = []
                for _ in range(2):
                    async with self.case.library(**settings) as library:
                        firsts += await self.timed(library, assistant, version, self.questions[:1])
                async with self.case.library(**settings) as library:
                    first, *warm = await self.timed(library, assistant, version, self.questions)
                    recall = (
                        await self.dense_recall(library, assistant, version, self.questions[:30]) if settings else 0
                    )
                figures = f"{np.median([first, *firsts]):.0f} | {np.median(warm):.2f} | {np.percentile(warm, 95):.2f}"
                cached = library.indexes.nbytes / 2**20
                print(
                    f"| {len(await library.index(assistant, version)):,} | {name} | {figures} | {cached:.1f} | "
                    f"{f'{recall:.3f}' if settings else ''} |",
                    flush=True,
                )

    async def assistants(self) -> None:
        count, size, budget = 300, 100, 64
        async with self.case.library(**self.api, knowledge_cache_mb=budget) as library:
            shops = [await self.filled(library, size) for _ in range(count)]
            recalls, peak, before = [], 0, resident_mb()
            for shop in shops:
                recalls.append(await self.dense_recall(library, *shop, self.random.sample(self.questions, 5)))
                peak = max(peak, library.indexes.nbytes)
            print(
                f"{count} assistants of {size} chunks: recall@5 against exact search {np.mean(recalls):.4f}; the cache "
                f"peaked at {peak / 2**20:.1f} of {budget} MB, and the process grew by {resident_mb() - before:.0f} MB"
            )

    async def ingest(self) -> None:
        print("| File | Chunks | Searchable after (s) | Longest pause of the event loop (ms) |")
        files = {f"{rows:,} rows.csv": table("csv", rows) for rows in (1000, 10_000, 100_000)}
        files |= {
            "10,000 rows.xlsx": table("xlsx", 10_000),
            "300 pages.pdf": prose_pdf(),
            "price list.pdf": table_pdf(),
        }
        for name, content in files.items():
            async with self.case.library() as library:
                started, longest = time.perf_counter(), 0.0
                task = asyncio.create_task(self.searchable(library, File(name, content)))
                while not task.done():
                    tick = time.perf_counter()
                    await asyncio.sleep(0.001)
                    longest = max(longest, time.perf_counter() - tick)
                seconds = time.perf_counter() - started
                print(f"| {name} | {task.result():,} | {seconds:.2f} | {1000 * longest:.0f} |", flush=True)

    async def searchable(self, library: Library, file: File) -> int:
        assistant = await self.case.assistant()
        document = await self.case.add(library, assistant, file)
        found = await library.find(assistant, await current_version(self.case.db, assistant), ["ao thun hay san pham"])
        assert found.hits[0]
        return int(document["chunk_count"])


def resident_mb() -> float:
    gc.collect()
    return int(re.findall(r"VmRSS:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


async def measure(options: argparse.Namespace) -> None:
    async with bookcase() as case, embeddings_api(options.dimensions) as api:
        bench = Bench(case, api, options)
        # As `scapbot serve` does.
        gc.freeze()
        gc.set_threshold(*GC_THRESHOLDS)
        for part in [options.only] if options.only else ["assistants", "latency", "ingest"]:
            await getattr(bench, part)()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--collection", default="xquad-vi")
    parser.add_argument("--only", choices=["latency", "assistants", "ingest"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 2000, 50_000])
    parser.add_argument("--dimensions", type=int, default=1536)
    asyncio.run(measure(parser.parse_args()))
