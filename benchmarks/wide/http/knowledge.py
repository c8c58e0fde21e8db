"""Calls about what the assistant knows and learns."""

from uuid import uuid4

from benchmarks.wide.http.visit import ASSISTANT, Visit
from brain.knowledge.sources import File
from tests import chat_exports
from tests.harness import form


async def documents(visit: Visit) -> None:
    prose, scale, adding = visit.prose, visit.scale, f"POST {ASSISTANT}/documents"
    name = uuid4().hex
    base = {"knowledge_base_id": (await visit(f"POST {ASSISTANT}/knowledge-bases", json={"name": name}))["id"]}
    await visit("PATCH /knowledge-bases/{knowledge_base_id}", on=base, json={"description": prose.text(1)})
    await visit(
        adding, "text", grows=True, json={"title": name, "text": prose.text(1000 * scale), "knowledge_base": name}
    )
    await visit(adding, "a file", grows=True, data=form(prose.faq(500 * scale), "faq.csv", knowledge_base=name))
    await visit("DELETE /knowledge-bases/{knowledge_base_id}", on=base)
    ready = {"document_id": await visit.read(File(f"{name}.csv", prose.catalogue(100 * scale)))}
    await visit(f"GET {ASSISTANT}/products", "of one document", params={"document_id": str(ready["document_id"])})
    await visit("POST /documents/{document_id}/refresh", on=ready)
    await visit("DELETE /documents/{document_id}", grows=True, on=ready)
    older = await visit.read(File(f"{name} 1.csv", f"Tên,Giá,{name}\nÁo {name},350,x\n".encode()))
    newer = {"document_id": await visit.read(File(f"{name} 2.csv", f"Tên,Giá,{name}\nÁo {name},390,x\n".encode()))}
    choice = {"older_id": str(older), "action": "replace"}
    (question,) = (await visit("POST /documents/{document_id}/overlaps", on=newer, grows=True, json=choice))[
        "questions"
    ]
    await visit(f"POST {ASSISTANT}/column-answers", json={"key": question["key"], "answer": "1000"})


async def products(visit: Visit) -> None:
    added = await visit(f"POST {ASSISTANT}/products", json={"name": uuid4().hex, "price": "90k"})
    await visit("GET page /products", "a search", grows=True, params={"search": added["name"]})
    product = {"product_id": await visit.value("SELECT id FROM products WHERE listed IS NULL ORDER BY id LIMIT 1")}
    await visit("PATCH /products/{product_id}", on=product, json={"price": "123.456"})
    await visit("POST /products/{product_id}/revert", on=product, json={"fields": ["price"]})
    await visit("POST /products/{product_id}/count", on={"product_id": added["id"]}, json={"stock": 5})
    for name in ("POST /products/{product_id}/withdraw", "POST /products/{product_id}/restore"):
        await visit(name, on=product)
    for name in ("GET /products/{product_id}", "GET page /products/{product_id}", "GET page /products"):
        await visit(name, on=product)


async def answers(visit: Visit) -> None:
    """The first question after a change waits for the index, which is why those calls may grow."""
    prose, scale = visit.prose, visit.scale
    edited, removed = await visit.value("SELECT ARRAY(SELECT id FROM products ORDER BY id DESC LIMIT 2)")
    await visit("PATCH /chunks/{chunk_id}", on={"chunk_id": edited}, json={"stock": prose.random.randint(5000, 9000)})
    await visit("DELETE /chunks/{chunk_id}", on={"chunk_id": removed})
    await visit(f"POST {ASSISTANT}/search", "after a change", grows=True, json={"query": prose.question()})
    await visit(f"POST {ASSISTANT}/search", json={"query": prose.question()})
    await visit(f"POST {ASSISTANT}/search", "a long query", grows=True, json={"query": prose.text(30 * scale)})
    await visit(f"POST {ASSISTANT}/chat", "after a change and a search", grows=True, json={"messages": prose.chat(1)})
    await visit(f"POST {ASSISTANT}/chat", json={"messages": prose.chat(1)})
    await visit(f"POST {ASSISTANT}/chat", "a long history", grows=True, json={"messages": prose.chat(200 * scale)})
    await visit("PATCH /shop", json={"settings": {"monthly_budget": {"tokens": 0}}})
    await visit(f"POST {ASSISTANT}/chat", "keyless, after a change", grows=True, json={"messages": prose.chat(1)})
    await visit(f"POST {ASSISTANT}/chat", "keyless", json={"messages": prose.chat(1)})
    await visit("PATCH /shop", json={"settings": {"monthly_budget": None}})
    for case in ("", "one after another"):
        await visit(f"POST {ASSISTANT}/answers", case, json={"question": prose.question(), "answer": prose.text(2)})


async def gaps(visit: Visit) -> None:
    prose, listing = visit.prose, f"GET {ASSISTANT}/gaps"
    await visit(listing, "after a change", grows=True)
    first, second, *_ = (await visit(listing))["items"]
    await visit("GET page /knowledge/gaps")
    await visit("POST /gaps/{gap_id}/dismiss", on={"gap_id": second["id"]})
    await visit("POST /gaps/{gap_id}/restore", on={"gap_id": second["id"]})
    approval = {"answer": prose.text(2), "wordings": [prose.question() for _ in range(2 * visit.scale)]}
    await visit("POST /gaps/{gap_id}/approve", grows=True, on={"gap_id": first["id"]}, json=approval)


async def learning(visit: Visit) -> None:
    prose = visit.prose
    chats = {prose.words(4): [prose.question(), prose.text(1)] * 2 for _ in range(50 * visit.scale)}
    await visit(f"POST {ASSISTANT}/imports", grows=True, data=form(chat_exports.facebook_zip(chats), "chats.zip"))
    await visit(f"POST {ASSISTANT}/learn", grows=True)
    pattern, *_ = (await visit(f"GET {ASSISTANT}/patterns", params={"limit": 50}))["items"]
    await visit(f"PATCH {ASSISTANT}/patterns/{{key}}", on={"key": pattern["pattern_key"]}, json={"is_pinned": True})
