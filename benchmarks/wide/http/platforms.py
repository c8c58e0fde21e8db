"""Calls that need something outside: connecting platforms, and Studio. Meta and the model are emulators."""

import re

from yarl import URL

from benchmarks.wide.http.install import WEBSITE
from benchmarks.wide.http.visit import ASSISTANT, Visit
from tests.brain.studio import script


async def connecting(visit: Visit) -> None:
    widget = await visit(f"POST {ASSISTANT}/platforms", json={"type": "website", "credentials": WEBSITE})
    await visit("PATCH /platforms/{platform_id}", json={"ai_mode_enabled": True})
    await visit("DELETE /platforms/{platform_id}", on={"platform_id": widget["id"]})
    meta, kind = visit.meta, {"type": "facebook", "type_name": "facebook"}
    await visit("GET page /platforms/new/{type_name}", on=kind)
    away = await visit(f"POST {ASSISTANT}/oauth/{{type_name}}", on=kind)
    back = URL(meta.approve(away["url"], [meta.new_account(meta.operator_app) for _ in range(5 * visit.scale)]))
    picker = await visit("GET page /oauth/{type}/callback", grows=True, on=kind, params=back.query)
    choice = {"token": re.findall(r'name="token" value="([^"]+)"', picker.decode())[0], "index": "0"}
    await visit("POST page /oauth/{type}/connect", on=kind, data=choice)


async def studio(visit: Visit) -> None:
    path = f"{ASSISTANT}/studio"
    said = [{"role": "user", "content": f"{script.OPENING} {script.DETAILS}"}, *visit.prose.chat(20 * visit.scale)]
    edit = script.changed(script.FAQ, "Tiệm bán tới", "Tiệm mở tới")
    steps = {"chat": script.planning(), "generate": script.writing(script.FILES), "edit": script.writing(edit)}
    for kind, step in steps.items():
        visit.model.will(step)
        events = await visit(f"POST {path}/{kind}", grows=True, json={"messages": said})
        assert b'event: done\ndata: {"ok":true' in events, events[-500:]
    ticket = URL((await visit(f"GET {path}"))["preview_url"]).parts[3]
    await visit("GET page /studio/preview/{ticket}/{name}", on={"ticket": ticket, "name": "index.html"})
    difference = await visit(f"GET {path}/difference")
    await visit(f"POST {path}/apply", json={"digest": difference["digest"]})
    await visit(f"POST {path}/undo")
