"""A real `scapbot serve` with one busy shop among many, at a scale of 1 or 10."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from datetime import timedelta
from uuid import UUID

from aiohttp import ClientSession
from pydantic import SecretStr

from benchmarks.bookcase import Bookcase
from benchmarks.wide.http.past import add_past, share_patterns
from benchmarks.wide.http.visit import Visit
from brain.knowledge.sources import File, Text
from brain.text.signals import INTENTS
from config.settings import Settings
from gateway.services.accounts import shops
from gateway.services.assistants.assistants import NewAssistant
from gateway.services.inbox.lists import index_quiet_conversations
from storage.db.database import open_database, transaction
from tests import history
from tests.adapters.meta.support import running
from tests.emulators import facebook
from tests.emulators.model import ModelEmulator
from tests.processes import Shop, serving

# At a scale of 1. past.py adds an order for each conversation, and tags, notes, drafts, failed sends and staff.
CONVERSATIONS = 2000
DAYS = 90
TURNS_IN_THREAD = 250
PRODUCTS, FAQ_ROWS, PAGES = 1000, 200, 20
TEMPLATES, KEYS, OTHER_SHOPS = 19, 5, 50
WEBSITE = {"allowed_domains": ["shop.example"]}


@asynccontextmanager
async def furnished(scale: int, model: ModelEmulator) -> AsyncIterator[Visit]:
    async with AsyncExitStack() as stack:
        meta = await stack.enter_async_context(running(facebook.Emulator()))
        # No worker: the jobs that one call queues would run in the midst of the next one's timing.
        outside = model.settings | meta.settings | meta.operator_settings
        serve = await stack.enter_async_context(serving(role="web", allow_private_hosts=True, **outside))
        # Built from defaults alone, so that the environment cannot point a benchmark at a real database.
        settings = Settings.model_construct(home=serve.home, llm_base_url=model.url, llm_api_key=SecretStr(model.key))
        db = await stack.enter_async_context(open_database(settings))
        shop = await Shop.sign_up(await stack.enter_async_context(ClientSession()), serve.url)
        user_id, tenant_id = await db.fetchrow("UPDATE users SET is_operator = true RETURNING id, tenant_id")
        bookcase = Bookcase(db, settings, tenant_id)
        ids = {"assistant_id": await db.fetchval("SELECT id FROM ai_assistants"), "tenant": tenant_id}
        library = await stack.enter_async_context(bookcase.library())
        visit = Visit(shop.http, serve.url, shop.token, scale, bookcase, library, model, meta, ids)
        await _set_up(visit, shop)
        await _live(visit, shop, user_id)
        await _catch_up(visit, shop)
        yield visit


async def _set_up(visit: Visit, shop: Shop) -> None:
    prose, scale, ids = visit.prose, visit.scale, visit.ids
    await shop.call("POST", f"{shop.assistant}/modules/sale")
    ids["document_id"] = await visit.read(File("catalogue.csv", prose.catalogue(PRODUCTS * scale)))
    await visit.read(File("faq.csv", prose.faq(FAQ_ROWS * scale)))
    for number in range(PAGES * scale):
        await visit.read(Text(f"Trang {number}", prose.text(40)))
    for _ in range(TEMPLATES * scale):
        template = {"name": prose.words(3), "content": prose.text(2), "keywords": [prose.words(2)]}
        ids["template_id"] = (await shop.call("POST", f"{shop.assistant}/templates", json=template))["id"]
    for _ in range(KEYS * scale):
        await shop.call("POST", "/keys", json={"name": prose.words(2)})
        await shop.call("POST", "/invitations")
    ids["webhook_id"] = (await shop.call("POST", "/webhooks", json={"url": f"{visit.url}/healthz"}))["id"]
    async with transaction(visit.bookcase.db) as connection:
        for number in range(OTHER_SHOPS * scale):
            email = f"shop{number}@example.com"
            await shops.add(connection, prose.words(3), email, email, None, NewAssistant(name="Trợ lý"))


async def _live(visit: Visit, shop: Shop, user_id: UUID) -> None:
    """The newest conversation is one long thread, alone on its platform."""
    db, scale, ids = visit.bookcase.db, visit.scale, visit.ids
    for conversations, turns in ((1, TURNS_IN_THREAD * scale), (CONVERSATIONS * scale, history.TURNS)):
        ids["platform_id"] = UUID((await shop.connect("website", WEBSITE))["id"])
        await history.fill(
            db, ids["assistant_id"], platform_id=ids["platform_id"], conversations=conversations, days=DAYS, turns=turns
        )
    ids["conversation_id"] = await db.fetchval(
        "UPDATE conversations SET last_message_at = now() WHERE message_count > 10 RETURNING id"
    )
    await add_past(db, user_id, ids["assistant_id"], scale, list(INTENTS))
    for kind, query in {
        "order_id": "SELECT id FROM orders WHERE status = 'completed'",
        "knowledge_base_id": "SELECT id FROM knowledge_bases",
        "chunk_id": "SELECT id FROM products",
        "suggestion_id": "SELECT id FROM ai_suggestions ORDER BY created_at DESC",
        "tag_id": "SELECT id FROM tags",
        "user_id": "SELECT id FROM users WHERE role = 'agent'",
    }.items():
        ids[kind] = await db.fetchval(f"{query} LIMIT 1")


async def _catch_up(visit: Visit, shop: Shop) -> None:
    """What the schedules would have done as the past went by."""
    db = visit.bookcase.db
    await db.execute("ANALYZE")
    await index_quiet_conversations(db, timedelta(0))
    for method, path in (("GET", "metrics"), ("GET", "gaps"), ("POST", "learn")):
        await shop.call(method, f"{shop.assistant}/{path}")
    await share_patterns(db, visit.ids["assistant_id"])
    await db.execute("VACUUM ANALYZE")
    await db.execute("CHECKPOINT")
