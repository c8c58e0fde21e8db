"""Calls about sign-ins, the team, the shop as a whole, and the operator's."""

from uuid import uuid4

from yarl import URL

from benchmarks.wide.http.visit import ASSISTANT, Visit


async def signing_in(visit: Visit) -> None:
    person = {"email": f"{uuid4().hex}@example.com", "password": uuid4().hex}
    await visit("POST /signup", json={"name": "Tiệm", **person})
    session = await visit("POST /login", json=person)
    await visit("DELETE /session", token=session["token"])
    session = await visit("POST /login", json=person)
    session = await visit("POST /session/shop", token=session["token"], json={"tenant_id": session["tenant_id"]})
    change = {"current": person["password"], "new": uuid4().hex}
    session = await visit("POST /me/password", token=session["token"], json=change)
    await visit("POST /assistants", token=session["token"], json={"name": "Trợ lý bán sỉ"})
    await visit("DELETE /shop", token=session["token"], json={"confirm": person["email"]})
    await visit("POST /me/link-codes")
    for page in ("/", "/settings"):
        await visit(f"GET page {page}", expect=303)


async def team(visit: Visit) -> None:
    await visit("POST /invitations")
    invitation, *_ = (await visit("GET /invitations"))["items"]
    await visit("DELETE /invitations/{invitation_id}", on={"invitation_id": invitation["id"]})
    await visit("PATCH /users/{user_id}", json={"role": "manager"})
    leaver = await visit.value("SELECT id FROM users WHERE role = 'agent' LIMIT 1")
    await visit("DELETE /users/{user_id}", on={"user_id": leaver})
    key = await visit("POST /keys", json={"name": "POS"})
    await visit("DELETE /keys/{key_id}", on={"key_id": key["id"]})


async def shop(visit: Visit) -> None:
    await visit("PATCH /shop", json={"phone": "0901234567"})
    description = visit.prose.text(2 * visit.scale)
    await visit(f"PATCH {ASSISTANT}", grows=True, json={"description": description})
    await visit(f"POST {ASSISTANT}/setup", json={"step": "try"})
    await visit("POST /model/check")
    for days in (30, 365):
        await visit(f"GET {ASSISTANT}/metrics", f"{days} days", grows=True, params={"days": days})
    await visit("GET page /dashboard", grows=True)
    await visit("GET /shop/export", grows=True)


async def operator(visit: Visit) -> None:
    email = f"{uuid4().hex}@example.com"
    new = {"tenant": (await visit("POST /operator/tenants", json={"name": "Tiệm", "email": email}))["id"]}
    await visit("POST /operator/tenants/{tenant}/visits", on=new, json={"reason": "Hỗ trợ"})
    link = await visit("POST /operator/tenants/{tenant}/reset-links", on=new, json={"email": email})
    token = URL(link["url"]).query["token"]
    await visit("GET page /reset", params={"token": token})
    await visit("POST /password-reset", json={"token": token, "password": uuid4().hex})
    await visit("PATCH /operator/tenants/{tenant}", on=new, json={"suspended": True})
    await visit("GET /operator/tenants")
    await visit("GET /operator/tenants", "search", params={"search": "shop7"})
    await visit("POST /global-patterns/aggregate", grows=True)
    pooled, *_ = (await visit("GET /global-patterns"))["items"]
    await visit("PATCH /global-patterns/{pattern}", on={"pattern": pooled["id"]}, json={"is_verified": True})
