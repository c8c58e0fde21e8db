from dataclasses import dataclass
from uuid import UUID, uuid4

import pytest

from config.patterns import StarterFile
from storage.db.database import transaction
from storage.learning import global_patterns, outcomes
from tests.harness import Gateway, Shop, say


def starter(key, **fields):
    texts = {name: {"vi": f"{name} {key}", "en": f"English {name} {key}"} for name in ("strategy", "wording")}
    return {"type": "closing", "key": key, "intents": ["price", "shipping"], **texts, **fields}


STARTERS = {
    None: StarterFile(patterns=[starter("invite"), starter("ask_use"), starter("budget", keywords=["đắt quá"])]),
    "fashion": StarterFile(
        industry="fashion", default_config={"tone": "chic"}, patterns=[starter("ask_height"), starter("ask_use")]
    ),
}


@dataclass
class Counter:
    """A shop with a Telegram bot, on a gateway that has only the starter patterns above."""

    gateway: Gateway
    shop: Shop
    bot: object

    async def hear(self, text="Phí ship bao nhiêu?", customer=None):
        """A customer writes. Gives the turn's row of `ai_suggestions`, with the `customer`."""
        customer = customer or await self.bot.new_customer()
        await say(self.bot, customer, text)
        await self.gateway.settle()
        query = "SELECT * FROM ai_suggestions WHERE assistant_id = $1 ORDER BY created_at DESC LIMIT 1"
        return {**await self.gateway.db.fetchrow(query, self.shop.assistant_id), "customer": customer}

    async def judge(self, turn, action="accepted", expect=None, **fields):
        return await self.shop.post(f"/suggestions/{turn['id']}/feedback", {"action": action, **fields}, expect=expect)

    async def sell(self, turn, value=100, kind="order_completed", order=None):
        await outcomes.record(self.gateway.db, turn["conversation_id"], kind, order or uuid4().hex, value)

    async def verdicts(self):
        query = "SELECT * FROM ai_feedback WHERE assistant_id = $1 ORDER BY created_at"
        return await self.gateway.db.fetch(query, self.shop.assistant_id)

    async def patterns(self):
        return {item["pattern_key"]: item for item in await self.shop.items(f"{self.shop.assistant}/patterns")}

    async def learn(self):
        await self.shop.post(f"{self.shop.assistant}/learn")
        return await self.patterns()

    async def change(self, key, expect=None, **changes):
        return await self.shop.patch(f"{self.shop.assistant}/patterns/{key}", changes, expect=expect)

    async def leader(self, intent="shipping"):
        """On a turn that does not explore."""
        assistant = await self.gateway.app.profiles.current(UUID(self.shop.assistant_id))
        return assistant.playbook.line_up(intent, "", None).plays[0].key


@pytest.fixture
async def open_counter(telegram, start_gateway, monkeypatch):
    """Turns never explore here, since the emulator's customers have random ids. Several shops share one gateway."""
    monkeypatch.setattr("brain.learning.playbook.EXPLORING", 0)
    gateways = []

    async def open_one(model=None, ai_mode=False, teach=True, **signup):
        if not gateways:
            gateways.append(await start_gateway(**telegram.settings, **(model.settings if model else {})))
            async with transaction(gateways[0].db) as connection:
                await global_patterns.store_starters(connection, "test", STARTERS)
        shop, bot = await gateways[0].sign_up(**signup), telegram.new_account()
        if teach:
            await shop.teach()
        await shop.connect("telegram", bot, ai_mode_enabled=ai_mode, send_rate=0)
        return Counter(gateways[0], shop, bot)

    return open_one
