"""Walks every route that the server has. A new kind of id needs one of its objects made in `furnish`."""

import json
import re
import tomllib
from pathlib import Path
from uuid import UUID, uuid4

import pytest
from aiohttp import web
from yarl import URL

from brain.knowledge.sources import File
from gateway.infra.addresses import API_PREFIX
from gateway.web.routing import COOKIE, CSRF_HEADER
from storage.accounts import ownership
from storage.db import schema
from tests.emulators import website
from tests.harness import Client, form, say
from tests.routes import PAGES, ROUTES

OPEN = {
    *("/healthz", "/readyz", "/widget.js", "/static/{version}/{name}", "/login", "/signup"),
    *(API_PREFIX + path for path in ("/openapi.json", "/industries", "/signup", "/login", "/password-reset")),
}
# These take no sign-in, but a signature or a token of their own. Adapters' are tried in tests/adapters.
OWN_PROOF = ("/files/", "/oauth/", "/reset", "/metrics", "/studio/preview/")
ADAPTERS = ("/hooks/", "/widget/", "/zalo_verifier")
SECRET = "tuyetmat"
PARAMETER = re.compile(r"\{(\w+)\}")
SIGNED_IN = [
    (prefix + route.path, route)
    for prefix, routes in ((API_PREFIX, ROUTES), ("", PAGES))
    for route in routes
    if not route.is_public
]
OWNED = {name: table for _, route in SIGNED_IN for name, table in route.id_tables.items()} | ownership.OWNED
ROLES = tomllib.loads(Path(__file__).with_name("roles.toml").read_text())


async def furnish(gateway, site, word):
    """A shop with one of everything, each bearing the word. `ids` names them by kind."""
    shop = await gateway.sign_up(word)
    await shop.connect("website", site, name=word)
    price_list = File(f"{word}.csv", f"Tên sản phẩm,Giá\n{word},90000\n".encode())
    await gateway.app.library.ingest.add_now(UUID(shop.tenant_id), UUID(shop.assistant_id), price_list)
    await say(site, customer := await site.new_customer(), f"{word} có giao lên sao Hỏa không")
    chat = f"/conversations/{(await shop.conversation(customer))['id']}"
    await gateway.settle()
    shop.message = await shop.post(f"{chat}/messages", data=form(word.encode(), f"{word}.txt"))
    await shop.post(f"{chat}/tags", {"name": word})
    await shop.post(f"{chat}/notes", {"text": word})
    await shop.post(f"{shop.assistant}/templates", {"name": word, "content": word})
    await shop.post(f"{shop.assistant}/modules/sale")
    await shop.post(f"{chat}/orders", {"name": word, "lines": [{"name": word}]})
    await shop.post("/invitations", {})
    await shop.post("/keys", {"name": word})
    await shop.post("/webhooks", {"url": f"{gateway.url}/healthz"})
    await gateway.db.execute(
        "INSERT INTO gaps (id, tenant_id, assistant_id, terms) VALUES (gen_random_uuid(), $1, $2, $3)",
        *(shop.tenant_id, shop.assistant_id, [word]),
    )
    await shop.evaluate(text=word)
    await gateway.settle()
    shop.ids = {"tenant_id": shop.tenant_id, "message_id": shop.message["id"]}
    for kind, table in OWNED.items():
        shop.ids[kind] = await gateway.db.fetchval(f"SELECT id::text FROM {table} WHERE tenant_id = $1", shop.tenant_id)
        assert shop.ids[kind], f"furnish makes nothing for {kind}"
    return shop


@pytest.fixture
async def gateway(start_gateway, monkeypatch):
    """With `table`, the routes as the server itself has them."""
    sites, runner = [], web.AppRunner
    monkeypatch.setattr(web, "AppRunner", lambda site, **options: sites.append(site) or runner(site, **options))
    started = await start_gateway()
    started.table = [(route.method, route.resource.canonical) for route in sites[0].router.routes()]
    return started


@pytest.fixture
async def shops(gateway):
    emulator = website.Emulator()
    await emulator.start()
    yield [await furnish(gateway, emulator.new_account(), word) for word in ("thuong", SECRET)]
    await emulator.stop()


def filled(path, ids):
    return PARAMETER.sub(lambda name: ids.get(name[1], "website"), path)


async def visit(gateway, method, path, **options):
    async with gateway.http.request(method, gateway.url + path, allow_redirects=False, **options) as answer:
        is_endless = answer.content_type == "text/event-stream"
        text = "" if is_endless else (await answer.read()).decode(errors="replace")
        return answer.status, answer.headers.get("Location", text)


def samples(node, root, value):
    """The least value that fits a JSON schema, then one more for each place where an id can go, named by its field."""
    if "$ref" in node:
        node = root["$defs"][node["$ref"].rpartition("/")[2]]
    if "anyOf" in node:
        return samples(node["anyOf"][0], root, value)
    if "properties" in node:
        fields = {name: samples(field, root, value) for name, field in node["properties"].items()}
        least = {name: fields[name][0] for name in node.get("required", ())}
        return least, [(inner or name, {**least, name: one}) for name in fields for inner, one in fields[name][1]]
    if node.get("type") == "array":
        least, placed = samples(node.get("items", {}), root, value)
        return [least], [(name, [one]) for name, one in placed]
    if node.get("format") == "uuid":
        return value, [(None, value)]
    plain = {"string": "x", "integer": 1, "number": 1, "boolean": True}.get(node.get("type"), {})
    return node.get("const", node.get("enum", [plain])[0]), []


async def rows_of(db, shop):
    tables = [table for table in (await schema.tables(db)).values() if table.name in {*OWNED.values(), "messages"}]
    query = "SELECT array_agg(r::text ORDER BY r::text) FROM {} r WHERE {}"
    return {one.name: await db.fetchval(query.format(one.sql, one.shop_rows), shop.tenant_id) for one in tables}


async def test_every_route_refuses_strangers_and_finds_nothing_of_another_shop(gateway, shops):
    own, other = shops
    before, faults = await rows_of(gateway.db, other), []
    declared = {(route.method, path) for path, route in SIGNED_IN}

    for method, path in gateway.table:
        if method == "HEAD" or path in OPEN or path.startswith(ADAPTERS):
            continue
        status, text = await visit(gateway, method, filled(path, own.ids))
        if path.startswith(OWN_PROOF):
            assert 400 <= status < 500, (method, path, status)
            continue
        assert (method, path) in declared, f"{method} {path} is declared with neither Routes nor Pages"
        assert status == 401 or (status == 303 and text.startswith("/login?")), (method, path, status)
        for headers in ({}, {CSRF_HEADER: "0" * 32}) * (method != "GET"):
            headers = {"Cookie": f"{COOKIE}={own.token}", **headers}
            status, text = await visit(gateway, method, filled(path, own.ids), headers=headers)
            assert (status, "stale_page" in text) == (403, True), (method, path)

    async def attempt(route, path, allowed, **options):
        status, text = await visit(
            gateway, route.method, path, headers={"Authorization": f"Bearer {own.token}"}, **options
        )
        if status not in allowed or SECRET in text:
            faults.append((route.method, route.path, options, status, text[:200]))
        return status

    for path, route in SIGNED_IN:
        if route.method == "GET":
            await attempt(route, filled(path, own.ids), range(200, 500))
        for name in PARAMETER.findall(path):
            if name in OWNED:
                await attempt(route, filled(path, own.ids | {name: other.ids[name]}), [404])
                continue
            for foreign in other.ids.values():  # nothing says what it names
                await attempt(route, filled(path, own.ids | {name: foreign}), range(400, 500))

        for option, model in (("json", route.reads or route.hints.get("body")), ("params", route.hints.get("query"))):
            root, blank = model.model_json_schema() if model else {}, str(uuid4())
            for field, sample in samples(root, root, blank)[1]:
                model.model_validate(sample)  # or a refusal would prove nothing
                # Another shop's id must fare just as one that does not exist.
                unknown = await attempt(route, filled(path, own.ids), range(200, 500), **{option: sample})
                kind = field.removesuffix("s")
                if option == "json" and field != "id":  # an `id` is the caller's name for something new
                    assert unknown == 404, (route.path, field)
                for foreign in [other.ids[kind]] if kind in other.ids else other.ids.values():
                    given = json.loads(json.dumps(sample).replace(blank, foreign))
                    allowed = [unknown, 409] if field == "id" else [unknown]
                    await attempt(route, filled(path, own.ids), allowed, **{option: given})

    assert faults == []
    assert await rows_of(gateway.db, other) == before

    link = URL(other.message["attachments"][0]["url"]).path
    assert await visit(gateway, "GET", link) == (200, SECRET)
    own_link = URL(own.message["attachments"][0]["url"]).path.split("/")
    for place in (2, 3, 4):  # the file, the expiry and the signature
        parts = link.split("/")
        parts[place] = own_link[place] if place != 3 else str(int(parts[3]) + 3600)
        assert (await visit(gateway, "GET", "/".join(parts)))[0] == 404


@pytest.mark.parametrize("role", ROLES)
async def test_a_role_opens_only_what_the_table_of_permissions_gives_it(gateway, shops, role):
    shop = shops[0]
    headers = {"Authorization": f"Bearer {(await shop.invite(role)).token}"}
    before = await rows_of(gateway.db, shop)
    for path, route in SIGNED_IN:
        is_allowed = any(route.method in ROLES[held].get(path, "") for held in ("agent", role))
        if route.method == "GET" or not is_allowed:
            model = route.hints.get("body")
            body = samples(root := model.model_json_schema(), root, str(uuid4()))[0] if model else None
            status, _ = await visit(gateway, route.method, filled(path, shop.ids), headers=headers, json=body)
            hides_shops = "operator" in path or "global-patterns" in path  # 400 for a sample that is no email
            assert (status in ((400, 403, 404) if hides_shops else (403,))) != is_allowed, (route.method, path, status)
    changed_by_reading = {"ai_suggestions", "gaps"}  # which note what staff have seen
    assert {
        name for name, rows in (await rows_of(gateway.db, shop)).items() if rows != before[name]
    } <= changed_by_reading


async def test_a_key_cannot_be_traded_for_a_sign_in(gateway):
    shop = await gateway.sign_up()
    script = Client(gateway.http, gateway.url, (await shop.post("/keys", {"name": "script"}))["key"])
    await script.post("/session/shop", {"tenant_id": shop.tenant_id}, expect=403)


async def test_signing_in_never_leads_to_another_site(gateway):
    for address in ("//shop.example", "/\\shop.example", "https://shop.example", "/\t/shop.example"):
        assert 'data-then="/"' in (await visit(gateway, "GET", "/login", params={"next": address}))[1]
