"""Calls of the inbox. The conversation is the long thread."""

from yarl import URL

from benchmarks.wide.http.visit import ASSISTANT, CHAT, Visit
from tests.harness import form

_SEARCHES = {"a common word": "shop", "a rare phrase": "mau a123 gia", "a phone's end": "0417", "nothing": "gam lua"}
_PNG = b"\x89PNG\r\n\x1a\n"


async def lists(visit: Visit) -> None:
    listing = f"GET {ASSISTANT}/inbox"
    for view in ("open", "waiting", "mine", "unread", "closed"):
        await visit(listing, view, params={"view": view})
    for kind in ("tag_id", "platform_id"):
        await visit(listing, f"by {kind}", params={kind: str(visit.ids[kind])})
    for case, text in _SEARCHES.items():
        await visit(listing, f"search, {case}", params={"search": text})
    await visit(f"GET {CHAT}/messages", "the first page")
    await visit(f"GET {CHAT}/messages", "a late page", params={"after_seq": 400 * visit.scale})


async def thread(visit: Visit) -> None:
    prose, scale = visit.prose, visit.scale
    await visit(f"POST {CHAT}/read", json={"through_seq": 10})
    await visit(f"POST {CHAT}/typing")
    await visit(f"PATCH {CHAT}", json={"assigned_to": str(visit.ids["user_id"]), "pinned_facts": {"size": "M"}})
    note = await visit(f"POST {CHAT}/notes", grows=True, json={"text": prose.text(8 * scale)})
    await visit("DELETE /notes/{note_id}", on={"note_id": note["id"]})
    tag = {"tag_id": (await visit(f"POST {CHAT}/tags", json={"name": prose.words(3)}))["id"]}
    await visit(f"DELETE {CHAT}/tags/{{tag_id}}", on=tag)
    await visit("DELETE /tags/{tag_id}", on=tag)
    undecided = await visit.value(
        """DELETE FROM ai_feedback WHERE suggestion_id = (
               SELECT suggestion_id FROM ai_feedback WHERE conversation_id = $1 AND is_auto
               ORDER BY created_at DESC LIMIT 1) RETURNING suggestion_id""",
        visit.ids["conversation_id"],
    )
    await visit(
        "POST /suggestions/{suggestion_id}/feedback", on={"suggestion_id": undecided}, json={"action": "accepted"}
    )
    await visit(f"POST {CHAT}/messages", "a line", json={"text": prose.text(1)})
    await visit(f"POST {CHAT}/messages", "a long text", grows=True, json={"text": prose.text(80 * scale)})
    upload = form(prose.random.randbytes(2**20 * scale), "bang-gia.pdf")
    sent = await visit(f"POST {CHAT}/messages", "a file", grows=True, data=upload)
    link = dict(zip(("id", "expires", "signature", "name"), URL(sent["attachments"][0]["url"]).parts[2:], strict=True))
    await visit("GET page /files/{id}/{expires}/{signature}/{name}", grows=True, on=link)


async def mishaps(visit: Visit) -> None:
    failed, *_ = (await visit("GET /failed-sends", "among the past week's messages", grows=True))["items"]
    await visit("POST /failed-sends/{message}/retry", on={"message": failed["id"]})
    customer = await visit.value("SELECT contact_id FROM orders WHERE name IS NOT NULL ORDER BY created_at LIMIT 1")
    await visit("DELETE /contacts/{contact_id}", on={"contact_id": customer})


async def templates(visit: Visit) -> None:
    prose, scale, one = visit.prose, visit.scale, "/templates/{template_id}"
    body = {"name": prose.words(2), "content": prose.text(3 * scale)}
    new = {"template_id": (await visit(f"POST {ASSISTANT}/templates", grows=True, json=body))["id"]}
    await visit(f"PATCH {one}", grows=True, on=new, json={"keywords": [prose.words(2) for _ in range(2 * scale)]})
    image = form(_PNG + prose.random.randbytes(400_000 * scale), "size.png", "image/png")
    await visit(f"POST {one}/image", grows=True, on=new, data=image)
    await visit(f"GET {one}/image", grows=True, on=new)
    await visit(f"DELETE {one}/image", on=new)
    await visit(f"DELETE {one}", on=new)
    await visit("GET page /settings/templates", grows=True)  # the small shop's do not fill a page
