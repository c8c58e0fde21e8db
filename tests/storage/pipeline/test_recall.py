from datetime import UTC, datetime, timedelta
from uuid import uuid4

import numpy as np
import pytest

from storage.pipeline.recall import WINDOW, Recall
from tests.brain.reply.shop import open_shop
from tests.emulators.model import bag_of_words

MODEL = "text-embedding-3-small"
LATER = datetime.now(UTC) + timedelta(days=1)


def vector(text, dimensions=64):
    return np.array(bag_of_words(text, dimensions), "<f2").tobytes()


class Customer:
    def __init__(self, db, shop):
        self.db, self.ids, self.seq = db, (shop.row["tenant_id"], shop.row["id"]), 0

    async def arrive(self):
        self.platform = await self.db.fetchval(
            "INSERT INTO platforms (tenant_id, assistant_id, type, name, external_id, credentials)"
            " VALUES ($1, $2, 'website', 'Web', $3, '') RETURNING id",
            *(*self.ids, str(uuid4())),
        )
        self.id = await self.db.fetchval(
            "INSERT INTO contacts (tenant_id, platform_id, external_id) VALUES ($1, $2, 'c') RETURNING id",
            *(self.ids[0], self.platform),
        )
        self.conversation = await self.db.fetchval(
            "INSERT INTO conversations (tenant_id, assistant_id, platform_id, contact_id)"
            " VALUES ($1, $2, $3, $4) RETURNING id",
            *(*self.ids, self.platform, self.id),
        )
        return self

    async def add(self, text, direction="outbound", sender="agent", status="sent"):
        self.seq += 1
        return await self.db.fetchrow(
            "INSERT INTO messages (tenant_id, assistant_id, conversation_id, platform_id, seq, direction, content_type,"
            " content, sender_type, status, created_at) VALUES ($1, $2, $3, $4, $5, $6, 'text', $7, $8, $9, $10)"
            " RETURNING id, created_at",
            *(*self.ids, self.conversation, self.platform, self.seq, direction, text, sender, status),
            datetime.now(UTC) + timedelta(seconds=self.seq),
        )

    async def ask(self, text, model=MODEL, dimensions=64):
        message = await self.add(text, "inbound", "contact", "received")
        await self.db.execute(
            "INSERT INTO message_embeddings (tenant_id, assistant_id, message_id, message_time, conversation_id,"
            " contact_id, embedding, model_used) VALUES ($1, $2, $3, $4, $5, $6, $7, $8)",
            *(*self.ids, *message, self.conversation, self.id, vector(text, dimensions), model),
        )
        return message

    async def recall(self, text, before=LATER):
        found = await Recall(self.db).similar_exchanges(self.ids[1], self.id, before, MODEL, vector(text))
        return [(exchange.question, exchange.answer) for exchange in found]


@pytest.fixture
async def shop(database, settings, model):
    async with open_shop(database, settings, None, **model.settings) as shop:
        yield shop


async def test_finds_near_questions_of_the_same_model_with_the_answer_that_was_sent(database, shop):
    lan = await Customer(database, shop).arrive()
    asked = await lan.ask("váy xanh còn không")
    await lan.add("Never arrived", status="failed")
    await lan.add("Còn ạ")
    await lan.ask("thanh toán thế nào")
    await lan.ask("váy xanh còn không", model="another")
    await lan.ask("váy xanh còn không", dimensions=32)
    assert await lan.recall("váy xanh còn chứ") == [("váy xanh còn không", "Còn ạ")]
    assert await lan.recall("váy xanh còn chứ", before=asked["created_at"]) == []
    for _ in range(WINDOW):
        await lan.ask("alo")
    assert await lan.recall("váy xanh còn chứ") == []


async def test_a_prompt_holds_only_this_contacts_past_and_only_beyond_the_history(database, shop, model):
    lan, minh = [await Customer(database, shop).arrive() for _ in range(2)]
    asked = await lan.ask("váy xanh còn không Lan")
    await minh.ask("váy xanh còn không Minh")
    decision = await shop.ask("váy xanh còn không", contact_id=lan.id, more_before=LATER)
    await shop.ask("váy xanh còn không", contact_id=lan.id)
    recalled, short = (call.body["messages"][1]["content"] for call in model.calls())
    assert ("Lan" in recalled, "Minh" in recalled, "Lan" in short) == (True, False, False)
    assert decision.context.message_ids == [asked["id"]]
