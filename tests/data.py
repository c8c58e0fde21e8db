"""A shop with something in every kind of table, and ways to look through a whole database."""

import asyncio
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from uuid import UUID, uuid4

from storage.db import schema
from tests.emulators.base import eventually
from tests.harness import FAQ, Shop, ask, form, say

QUESTION, ANSWER = next(iter(FAQ.items()))
ROOT = Path(__file__).parent.parent


@dataclass
class Customer:
    chat: str
    mark: str  # in all that they gave, and in all that was written about them
    contact_id: str
    conversation_id: str
    order: dict


async def stocked_shop(gateway, telegram):
    shop, bot = await gateway.sign_up(), telegram.new_account()
    await shop.teach()
    await shop.connect("telegram", bot, send_rate=0)
    await shop.post("/webhooks", {"url": f"{gateway.url}/no-such-hook?token=HOOKTOKEN", "events": ["order.created"]})
    await shop.post(f"{shop.assistant}/modules/sale")
    shop.api_key = (await shop.post("/keys", {"name": "till", "role": "agent"}))["key"]
    shop.staff_chat = await shop.link(bot)
    await gateway.app.files.put(f"{shop.tenant_id}/studio/trang chủ/index.html", f"<h1>{shop.email}</h1>".encode())
    return shop, bot


async def busy_customer(gateway, shop: Shop, bot):
    db, mark = gateway.db, f"zq{uuid4().hex[:8]}"
    chat = await bot.new_customer(f"Lan {mark}")
    await ask(bot, chat, QUESTION)
    photo = bot.new_file(f"photo of {mark}".encode())
    await bot.deliver(bot.message(chat, photo=[{**photo, "width": 9, "height": 9}]))
    await say(bot, chat, f"Cho mình gặp nhân viên, {mark}")
    await gateway.settle()
    conversation = await shop.conversation(chat)
    path, ids = f"/conversations/{conversation['id']}", (UUID(conversation["id"]), mark)

    async def staff_have_heard():
        await db.execute("UPDATE alerts SET sent_at = sent_at - interval '1 hour'")
        await gateway.app.alerts.announce_waiting()
        return any(mark in text for text in await bot.received(shop.staff_chat))

    await eventually(staff_have_heard)
    await say(bot, chat, QUESTION)
    await gateway.settle()
    suggestion = (await shop.suggestions(chat))[0]
    await shop.post(f"/suggestions/{suggestion['id']}/feedback", {"action": "edited", "text": f"Dạ {mark} ạ"})
    await shop.post(f"{path}/messages", data=form(f"invoice of {mark}".encode(), f"{mark}.txt"))
    await shop.post(f"{path}/notes", {"text": f"Khách quen {mark}"})
    await shop.patch(path, {"pinned_facts": {"address": f"5 Hàng Gai {mark}"}})
    await shop.post(f"{path}/outcomes", {"type": "order_completed", "outcome_id": uuid4().hex, "value": 250_000})
    await gateway.settle()
    await eventually(lambda: db.fetchval("SELECT bool_and(status = 'ready') FROM attachments"))
    details = dict.fromkeys(("name", "address", "note", "tracking_number"), mark)
    order = await shop.post(f"{path}/orders", {"lines": [{"name": "Áo", "unit_price": 250_000}], **details})
    for statement in _BACKGROUND:
        await db.execute(
            f"WITH given AS (SELECT *, $2::text AS mark FROM conversations WHERE id = $1) {statement}", *ids
        )
    return Customer(chat, mark, conversation["contact"]["id"], conversation["id"], order)


# What models and nightly jobs would have added in time.
_FIRST = "given g JOIN messages m ON m.conversation_id = g.id AND m.seq = 1"
_BACKGROUND = (
    f"""INSERT INTO message_embeddings (tenant_id, assistant_id, message_id, message_time, conversation_id, contact_id,
                                        embedding, model_used)
        SELECT g.tenant_id, g.assistant_id, m.id, m.created_at, g.id, contact_id, '[0.5,-1,0.25]', 'm' FROM {_FIRST}
        ON CONFLICT DO NOTHING""",
    f"""INSERT INTO conversation_summaries (tenant_id, assistant_id, conversation_id, chunk_index, message_start_id,
            message_start_time, message_end_id, message_end_time, message_count, summary, model_used)
        SELECT g.tenant_id, g.assistant_id, g.id, 0, m.id, m.created_at, m.id, m.created_at, 1, mark, 'm'
        FROM {_FIRST}""",
    "SELECT index_conversations(assistant_id, '0', 100) FROM given",
    """INSERT INTO ai_contexts (id, tenant_id, assistant_id, conversation_id, context, token_count)
       SELECT gen_random_uuid(), tenant_id, assistant_id, id, mark, 1 FROM given""",
    f""", gap AS (INSERT INTO gaps (id, tenant_id, assistant_id, terms)
                  SELECT gen_random_uuid(), tenant_id, assistant_id, ARRAY[mark] FROM given RETURNING id)
        INSERT INTO gap_questions (message_id, message_time, assistant_id, conversation_id, gap_id)
        SELECT m.id, m.created_at, g.assistant_id, g.id, gap.id FROM {_FIRST}, gap
        ON CONFLICT (message_id) DO UPDATE SET gap_id = excluded.gap_id""",
    """INSERT INTO ai_learning_patterns (assistant_id, pattern_type, pattern_key, pattern_data)
       SELECT assistant_id, 'response', 'other:' || left(md5(mark), 6),
              jsonb_build_object('example_responses', jsonb_build_array(mark)) FROM given""",
    """INSERT INTO message_updates (platform_id, kind, customer_id, target, text)
       SELECT g.platform_id, 'edit', k.external_id, 'unseen', mark FROM given g JOIN contacts k ON k.id = contact_id""",
    """SELECT enqueue_job('fetch_profile', tenant_id, jsonb_build_object('contact_id', contact_id, 'thread', mark),
                          NULL, '1 hour') FROM given""",
)


async def tables_naming(db, *words):
    """Every table in which any of the words occurs, in any column."""
    found = set()
    for table in (await schema.tables(db)).values():
        texts = [f"encode({name}, 'escape')" for name, kind in table.columns.items() if kind == "bytea"]
        query = f"SELECT EXISTS (SELECT FROM {table.sql} t WHERE concat(t::text, {', '.join([*texts, 'NULL'])}) ~ $1)"
        if await db.fetchval(query, "|".join(words)):
            found.add(table.name)
    return found


async def all_rows(db):
    return {
        name: await db.fetchval(f'SELECT array_agg(to_jsonb(t)::text ORDER BY t::text COLLATE "C") FROM {table.sql} t')
        for name, table in (await schema.tables(db)).items()
    }


def all_files(home):
    paths = [path for path in (home / "files").rglob("*") if path.is_file()]
    return {str(path.relative_to(home)): path.read_bytes() for path in paths}


def environment(settings=None, **more):
    given = settings.model_dump(exclude_defaults=True) if settings else {}
    plain = {name: getattr(value, "get_secret_value", value.__str__)() for name, value in (given | more).items()}
    return (
        dict(os.environ)
        | {"PYTHONPATH": str(ROOT)}
        | {f"SCAPBOT_{name.upper()}": value for name, value in plain.items()}
    )


async def scapbot(settings, *arguments, **more):
    """The real command's exit status, output and errors."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    program = Path(sys.executable).with_name("scapbot")
    child = await asyncio.create_subprocess_exec(
        program, *map(str, arguments), env=environment(settings, **more), cwd="/", **pipes
    )
    output, errors = await child.communicate(b"")
    return child.returncode, output.decode(), errors.decode()
