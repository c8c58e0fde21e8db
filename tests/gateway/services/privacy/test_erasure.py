import io
import json
import zipfile
from datetime import UTC, datetime
from uuid import UUID

import pytest

from storage.db import schema
from storage.privacy import export, retention
from tests.data import ANSWER, QUESTION, all_files, busy_customer, scapbot, stocked_shop, tables_naming
from tests.emulators.base import eventually
from tests.harness import PASSWORD, ask

# Tables that hold no shop's rows in columns that can be joined. Jobs and tokens are found by what they carry.
SHARED = {"industries", "modules", "plans", "global_patterns", "industry_templates", "schema_migrations"}
SHARED |= {"attempts"}
SHARED |= {"install_facts", "leases", "pgqueuer", "pgqueuer_log", "pgqueuer_schedules", "pgqueuer_statistics"}
# No foreign key takes these with their shop: `delete_shop` does.
BY_PLATFORM = {"event_keys", "message_updates"}
# Tables about customers that outlive one of them, without their details.
OUTLIVE = {"outcomes"}


@pytest.fixture
async def gateway(start_gateway, telegram):
    return await start_gateway(**telegram.settings)


async def cascade_from(db, root):
    rows = await db.fetch(
        """WITH RECURSIVE taken (id) AS (
               SELECT $1::text::regclass::oid
               UNION SELECT conrelid FROM pg_constraint JOIN taken ON confrelid = id WHERE confdeltype = 'c')
           SELECT id::regclass::text FROM taken""",
        root,
    )
    return {row[0] for row in rows}


async def test_no_table_of_the_schema_is_missed(database):
    tables = await schema.tables(database)
    assert {name for name, table in tables.items() if not table.shop_rows} == SHARED
    assert tables.keys() - SHARED - await cascade_from(database, "tenants") == BY_PLATFORM
    personal = {name for name, t in tables.items() if t.columns.keys() & {"contact_id", "conversation_id", "order_id"}}
    assert personal - await cascade_from(database, "contacts") == OUTLIVE


async def test_erasing_a_contact_leaves_no_trace_of_them_and_all_of_another(gateway, telegram):
    shop, bot = await stocked_shop(gateway, telegram)
    gone, kept = await busy_customer(gateway, shop, bot), await busy_customer(gateway, shop, bot)
    home, names = gateway.app.settings.home, (gone.mark, gone.contact_id, gone.conversation_id[:8])
    assert await tables_naming(gateway.db, gone.mark) >= {
        *("contacts", "messages", "attachments", "alerts", "ai_feedback", "ai_contexts", "conversation_summaries"),
        *("orders", "webhook_deliveries", "gaps", "ai_learning_patterns", "message_updates", "pgqueuer"),
        *("conversation_notes", "conversation_words"),
    }
    others = await tables_naming(gateway.db, kept.mark)

    await (await shop.invite("manager")).delete(f"/contacts/{gone.contact_id}", expect=403)
    await (await gateway.sign_up()).delete(f"/contacts/{gone.contact_id}", expect=404)
    await shop.delete(f"/contacts/{gone.contact_id}", expect=204)

    assert await tables_naming(gateway.db, *names) == set()
    contents = b" ".join(all_files(home).values())
    assert (contents.count(gone.mark.encode()), contents.count(kept.mark.encode())) == (0, 2)
    assert others - await tables_naming(gateway.db, kept.mark) == {"ai_learning_patterns"}  # until it learns again
    order = await shop.get(f"/orders/{gone.order['id']}")
    assert (float(order["total"]), order["address"]) == (250_000, None)
    await shop.post(f"/orders/{gone.order['id']}/status", {"status": "cancelled"})
    await shop.delete(f"/contacts/{order['contact_id']}")
    assert await gateway.db.fetchval("SELECT count(*) FROM orders") == 2
    assert await ask(bot, gone.chat, QUESTION) == ANSWER  # as a stranger, with no pause


@pytest.mark.parametrize("way", ["erasure", "retention", "deletion"])
async def test_a_files_link_dies_with_the_file(gateway, telegram, way):
    shop, bot = await stocked_shop(gateway, telegram)
    customer = await busy_customer(gateway, shop, bot)
    links = [file["url"] for message in await shop.messages(customer.chat) for file in message["attachments"]]

    async def statuses():
        return [(await gateway.http.head(link)).status for link in links]

    assert await statuses() == [200, 200]
    if way == "erasure":
        await shop.delete(f"/contacts/{customer.contact_id}")
    elif way == "retention":
        await retention.trim_conversations(gateway.db, UUID(shop.tenant_id), datetime.now(UTC))
    else:
        await gateway.app.shop_data.delete_shop(UUID(shop.tenant_id))
    assert await statuses() == [404, 404]


async def test_deleting_a_shop_takes_everything_and_frees_its_platforms(gateway, telegram):
    (shop, bot), (other, other_bot) = await stocked_shop(gateway, telegram), await stocked_shop(gateway, telegram)
    gone, kept = await busy_customer(gateway, shop, bot), await busy_customer(gateway, other, other_bot)
    others, admin = await tables_naming(gateway.db, kept.mark), await shop.invite("admin")
    await shop.post("/invitations", {"role": "agent"})

    await admin.call("DELETE", "/shop", {"confirm": shop.email}, expect=403)
    await shop.call("DELETE", "/shop", {"confirm": other.email}, expect=400)
    await shop.call("DELETE", "/shop", {"confirm": shop.email}, expect=202)
    await shop.get("/shop", expect=401)

    await eventually(lambda: gateway.db.fetchval("SELECT count(*) = 0 FROM pgqueuer WHERE entrypoint = 'delete_shop'"))
    names = (shop.tenant_id, shop.assistant_id, shop.user_id, shop.email, bot.platform["id"], gone.mark)
    assert await tables_naming(gateway.db, *names) == set()
    assert await tables_naming(gateway.db, kept.mark) >= others - {"pgqueuer"}
    assert {path.split("/")[1] for path in all_files(gateway.app.settings.home)} == {other.tenant_id}
    assert not bot.webhook
    await other.connect("telegram", bot)


async def test_an_export_has_all_of_one_shop_and_no_secret(gateway, telegram):
    (shop, bot), (other, other_bot) = await stocked_shop(gateway, telegram), await stocked_shop(gateway, telegram)
    ours, theirs = await busy_customer(gateway, shop, bot), await busy_customer(gateway, other, other_bot)
    tricky = 'Dạ "vâng" \\n \\ ạ\n\x01\x02,\r\\.'
    await shop.reply(ours.chat, tricky)
    await (await shop.invite("manager")).get("/shop/export", expect=403)

    headers = {"Authorization": f"Bearer {shop.token}"}
    async with gateway.http.get(f"{gateway.url}/api/v1/shop/export", headers=headers, raise_for_status=True) as answer:
        archive = zipfile.ZipFile(io.BytesIO(await answer.read()))
    contents = {name: archive.read(name) for name in archive.namelist()}
    rows = {n[:-6]: list(map(json.loads, text.splitlines())) for n, text in contents.items() if n.endswith(".jsonl")}

    assert rows.keys() == (await schema.tables(gateway.db)).keys() - SHARED - export.LEFT_OUT
    holding = await tables_naming(gateway.db, ours.mark) - SHARED - export.LEFT_OUT
    assert {name for name in rows if ours.mark in str(rows[name])} == holding
    count = await gateway.db.fetchval("SELECT count(*) FROM messages WHERE tenant_id = $1", UUID(shop.tenant_id))
    assert len(rows["messages"]) == count
    assert tricky in [row["content"] for row in rows["messages"]]
    files = all_files(gateway.app.settings.home)
    assert {n: c for n, c in contents.items() if "/" in n} == {n: c for n, c in files.items() if shop.tenant_id in n}
    everything = b"".join(contents.values()).decode()
    secrets = (bot.credentials["bot_token"], shop.token, shop.api_key, PASSWORD, "HOOKTOKEN", "argon2", "gAAAAA")
    assert [word for word in (*secrets, theirs.mark, other.tenant_id) if word in everything] == []


async def test_retention_takes_what_is_old_and_only_where_it_is_set(gateway, telegram):
    shop, bot = await stocked_shop(gateway, telegram)
    silent, returning = await busy_customer(gateway, shop, bot), await busy_customer(gateway, shop, bot)
    db, tenant_id = gateway.db, UUID(shop.tenant_id)
    async with db.acquire() as connection, connection.transaction():
        await connection.execute("SELECT make_message_partitions(now() - interval '40 days', now())")
        await connection.execute("SET LOCAL session_replication_role = replica")
        for table in (await schema.tables(connection)).values():
            times = [name for name, kind in table.columns.items() if kind == "timestamp with time zone"]
            if times and table.shop_rows and table.name != "tokens":
                earlier = ", ".join(f"{name} = {name} - interval '40 days'" for name in times)
                await connection.execute(f"UPDATE {table.sql} SET {earlier}")
    await shop.patch(f"/conversations/{returning.conversation_id}", {"paused": False})
    assert await ask(bot, returning.chat, QUESTION) == ANSWER
    before = await tables_naming(db, silent.mark)

    await gateway.app.shop_data.apply_retention(tenant_id)
    await shop.patch("/shop", {"settings": {"retention_days": 0}}, expect=400)
    await shop.patch("/shop", {"settings": {"retention_days": 45}})
    await gateway.app.shop_data.apply_retention(tenant_id)
    assert await tables_naming(db, silent.mark) >= before - {"pgqueuer", "message_updates"}

    await shop.patch("/shop", {"settings": {"retention_days": 30}})
    await gateway.app.shop_data.apply_retention(tenant_id)
    assert await tables_naming(db, silent.mark, silent.contact_id) == set()
    assert [message["content"] for message in await shop.messages(returning.chat)] == [QUESTION, ANSWER]
    # Who they are stays while they are a customer: the name is also in each new payload and prompt.
    remaining = await tables_naming(db, returning.mark) - {"pgqueuer", "message_updates"}
    assert remaining <= {"contacts", "orders", "messages", "ai_contexts", "conversation_words"}
    assert not await db.fetchval(
        "SELECT count(*) FROM conversation_words WHERE part >= 0 AND words @@ $1::text::tsquery", returning.mark
    )
    assert await db.fetchval("SELECT count(*) FROM contacts WHERE user_id IS NOT NULL") == 1

    async def no_attachment_is_left():
        return not any("attachments" in path for path in all_files(gateway.app.settings.home))

    await eventually(no_attachment_is_left)
    assert await ask(bot, returning.chat, QUESTION) == ANSWER


async def test_the_commands(desk, tmp_path):
    settings, email = desk.gateway.app.settings, desk.shop.email
    await desk.ask(QUESTION)
    assert (await scapbot(settings, "retention", email, "90"))[0] == 0
    assert (await desk.shop.get("/shop"))["settings"]["retention_days"] == 90
    assert (await scapbot(settings, "export", email, tmp_path / "shop.zip"))[0] == 0
    assert QUESTION in zipfile.ZipFile(tmp_path / "shop.zip").read("messages.jsonl").decode()
    assert (await scapbot(settings, "erase", email, desk.customer))[0] == 1  # nobody said yes
    assert await desk.shop.conversations()
    assert (await scapbot(settings, "erase", email, desk.customer, "--yes"))[0] == 0
    assert not await desk.shop.conversations()
    assert (await scapbot(settings, "delete-shop", email, "--yes"))[0] == 0
    assert not await desk.gateway.db.fetchval("SELECT count(*) FROM tenants")
