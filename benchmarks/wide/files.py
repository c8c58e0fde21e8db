"""Uploads to a real `scapbot serve`, and changes to what it knows: `python -m benchmarks.wide.files [WORD]`.

A file's time runs from its upload until a search finds its last row. A change's runs until the assistant has answered
a question after it. Each measurement has a new shop. WORD picks the cases whose name has it.
"""

import random
import sys
import time
from collections.abc import Awaitable, Callable
from functools import partial
from statistics import median
from typing import Any

import uvloop
from aiohttp import ClientSession, FormData

from benchmarks.reading import SENTENCE, prose_pdf, table, table_pdf
from benchmarks.search import embeddings_api
from benchmarks.wide.report import GROWTH, Timing, report
from tests import chat_exports
from tests.brain.documents import samples
from tests.processes import Shop, serving

Case = Callable[[Shop, int], Awaitable[float]]
SYLLABLES = [
    start + middle + end
    for start in ("b", "ch", "d", "h", "kh", "l", "m", "ng", "ph", "t", "tr", "v")
    for middle in "aáạêếiíoóôốơuư"
    for end in ("", "c", "m", "n", "ng", "t")
]


def words(chooser: random.Random, count: int) -> str:
    """A few of them common, and most rare."""
    return " ".join(SYLLABLES[int(len(SYLLABLES) ** chooser.random()) * 37 % len(SYLLABLES)] for _ in range(count))


def faq(count: int) -> bytes:
    chooser = random.Random(count)
    rows = [[f"Có {words(chooser, 7)} không?", f"Dạ {words(chooser, 30)}, mục {n}."] for n in range(count)]
    return bytes(samples.as_csv([["Câu hỏi", "Trả lời"], *rows]))


def passages(count: int) -> bytes:
    chooser = random.Random(count)
    return "".join(f"# Mục {n}\n\n{words(chooser, 130)}.\n\n" for n in range(count)).encode()


def prose(extension: str, count: int) -> bytes:
    lines = [SENTENCE.format(n) for n in range(count)]
    if extension == "docx":
        parts = samples.unzipped(table("docx", 0))
        body = "".join(f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>" for line in lines)
        parts["word/document.xml"] = parts["word/document.xml"].replace(b"<w:body>", f"<w:body>{body}".encode())
        return bytes(samples.zipped(parts))
    return ("".join(f"<p>{line}</p>" for line in lines) if extension == "html" else "\n\n".join(lines)).encode()


def chats(messages: int, length: int = 10) -> dict[str, list[str]]:
    chooser = random.Random(messages)
    return {f"Khách {n}": [f"{words(chooser, 9)}?" for _ in range(length)] for n in range(messages // length)}


def facebook_zip(messages: int) -> bytes:
    threads = (
        chat_exports.facebook(*chat, thread_path=f"inbox/khach_{10**8 + n}")
        for n, chat in enumerate(chats(messages).items())
    )
    return bytes(chat_exports.zipped({f"messages/inbox/{n}/message_1.json": each for n, each in enumerate(threads)}))


def form(name: str, content: bytes) -> FormData:
    data = FormData()
    data.add_field("file", content, filename=name)
    return data


async def search(shop: Shop, query: str) -> list[Any]:
    return list((await shop.call("POST", f"{shop.assistant}/search", json={"query": query}))["items"])


async def upload(name: str, make: Callable[[int], bytes], shop: Shop, size: int) -> float:
    data, last = form(name, make(size)), str(size - 1)
    began = time.perf_counter()
    await shop.add_document(data=data)
    if not any(last in hit["text"] for hit in await search(shop, last)):
        raise RuntimeError(f"The end of {name} is not found.")
    return time.perf_counter() - began


async def import_chats(name: str, make: Callable[[int], bytes], shop: Shop, size: int) -> float:
    data = form(name, make(size))
    began = time.perf_counter()
    imported = await shop.call("POST", f"{shop.assistant}/imports", data=data)
    if imported["messages"] != size:
        raise RuntimeError(f"{name} has {size} messages: {imported}")
    return time.perf_counter() - began


async def teach(shop: Shop, _: Any, number: int) -> None:
    lesson = {"question": f"Shop có chi nhánh số {number} không?", "answer": f"Dạ có, ở quận {number} ạ."}
    await shop.call("POST", f"{shop.assistant}/answers", json=lesson)


async def edit(shop: Shop, chunk: Any, number: int) -> None:
    changes = {"product": {"price": 123_000 + number}, "faq": {"answer": f"Dạ còn {number} ạ."}}
    await shop.call("PATCH", f"/chunks/{chunk['id']}", json=changes.get(chunk["kind"], {"text": f"Mục {number}."}))


async def remove(shop: Shop, chunk: Any, _: int) -> None:
    await shop.call("DELETE", f"/chunks/{chunk['id']}")


async def changes(shop: Shop, name: str, content: bytes) -> dict[str, float]:
    document = await shop.add_document(data=form(name, content))
    chunks = iter((await shop.call("GET", f"/documents/{document['id']}/chunks"))["items"])
    question = {"messages": [{"role": "user", "content": "ao thun mau 7 gia bao nhieu"}]}

    async def answered_after(change: Callable[[Shop, Any, int], Awaitable[None]], number: int) -> float:
        began = time.perf_counter()
        await change(shop, next(chunks), number)
        await shop.call("POST", f"{shop.assistant}/chat", json=question)
        return time.perf_counter() - began

    await shop.call("POST", f"{shop.assistant}/chat", json=question)
    return {
        change.__name__: median([await answered_after(change, number) for number in range(3)])
        for change in (teach, edit, remove)
    }


def _uploads(label: str, size: int, name: str, make: Callable[[int], bytes]) -> tuple[str, int, Case]:
    return f"Upload {name}, {size:,} {label}", size, partial(upload, name, make)


def _imports(name: str, make: Callable[[int], bytes]) -> tuple[str, int, Case]:
    return f"Import {name}, 1,000 messages", 1000, partial(import_chats, name, make)


_TABLES: dict[str, Callable[[int], bytes]] = {kind: partial(table, kind) for kind in samples.WRITERS} | {
    "pdf": table_pdf
}
_PROSE: dict[str, Callable[[int], bytes]] = {kind: partial(prose, kind) for kind in ("txt", "md", "html", "docx")} | {
    "pdf": prose_pdf
}
CASES = [
    *(_uploads("products", 200 if kind == "docx" else 1000, f"prices.{kind}", make) for kind, make in _TABLES.items()),
    *(_uploads("sentences", 1000, f"policy.{kind}", make) for kind, make in _PROSE.items()),
    _uploads("answers", 1000, "faq.csv", faq),
    _imports("facebook.zip", facebook_zip),
    _imports("message_1.json", lambda size: chat_exports.facebook(*chats(size, size).popitem())),
    _imports("result.json", lambda size: chat_exports.telegram(chats(size))),
    _imports("chats.csv", lambda size: chat_exports.csv(chats(size))),
]
# What is changed: its name, its small size, its file, and whether it is embedded.
KNOWLEDGE: list[tuple[str, int, str, Callable[[int], bytes], bool]] = [
    ("products", 5000, "prices.csv", partial(table, "csv"), False),
    ("passages", 2000, "policy.md", passages, False),
    ("answers", 1000, "faq.csv", faq, False),
    ("embedded products", 1000, "prices.csv", partial(table, "csv"), True),
]


async def main(word: str) -> int:
    timings = []
    async with ClientSession() as http:
        async with serving() as serve:
            for name, size, case in CASES:
                if word in name:
                    times = [await case(await Shop.sign_up(http, serve.url), n) for n in (size, GROWTH * size)]
                    timings.append(Timing(name, *times))
        for label, size, file, make, is_embedded in KNOWLEDGE:
            if word in (name := f"Change {size:,} {label}"):
                async with embeddings_api(1536) as api, serving(**api if is_embedded else {}) as serve:
                    small, large = [
                        await changes(await Shop.sign_up(http, serve.url), file, make(n)) for n in (size, GROWTH * size)
                    ]
                timings += [Timing(f"{name}: {change} one", small[change], large[change]) for change in small]
    return report(timings, "File")


if __name__ == "__main__":
    sys.exit(uvloop.run(main("".join(sys.argv[1:2]))))
