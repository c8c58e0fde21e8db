import asyncio
import json

from adapters.website.adapter import RULES
from gateway.services.messages.parts import compose
from storage.pipeline import outbox
from tests.harness import FAQ

SHIPPING = FAQ["Phí ship bao nhiêu?"]


async def sent_to(counter, turn):
    await counter.gateway.settle()
    return await counter.bot.received(turn["customer"])


async def test_a_verdict_sends_once_even_when_staff_click_together(open_counter):
    counter = await open_counter()
    turn, shop = await counter.hear(), counter.shop

    async def click():
        url, headers = f"{shop.url}/api/v1/suggestions/{turn['id']}/feedback", {"Authorization": f"Bearer {shop.token}"}
        async with shop.http.post(url, data=json.dumps({"action": "accepted"}), headers=headers) as answer:
            return answer.status

    assert sorted(await asyncio.gather(*(click() for _ in range(6)))) == [200, *[409] * 5]
    await counter.judge(turn, "edited", text="Khác", expect=409)
    assert await sent_to(counter, turn) == [SHIPPING]

    edited, rejected, unchanged = [await counter.hear() for _ in range(3)]
    await counter.judge(edited, "edited", index=1, text="Bạn ở đâu ạ?")
    await counter.judge(rejected, "rejected")
    await counter.judge(unchanged, "edited", text=f"{SHIPPING} ")
    assert await sent_to(counter, edited) == ["Bạn ở đâu ạ?"]
    assert await sent_to(counter, rejected) == []
    assert [(row["action"], row["pattern_key"], row["edited_text"]) for row in await counter.verdicts()] == [
        ("accepted", "shipping:direct_answer", None),
        ("edited", "shipping:invite", "Bạn ở đâu ạ?"),
        ("rejected", "shipping:direct_answer", None),
        ("accepted", "shipping:direct_answer", None),
    ]


async def test_a_refused_verdict_records_and_sends_nothing(open_counter):
    counter = await open_counter()
    turn = await counter.hear()
    await counter.judge(turn, index=3, expect=400)
    await counter.judge(turn, index=-1, expect=400)
    await counter.judge(turn, "ignored", expect=400)
    await counter.judge(turn, "edited", text=" ", expect=400)
    await counter.judge(turn, "edited", text="a" * 50_001, expect=400)
    await counter.judge(turn, "accepted", text="Something else", expect=400)
    await (await open_counter(teach=False)).judge(turn, expect=404)
    assert await counter.verdicts() == []
    assert await sent_to(counter, turn) == []


async def test_only_the_newest_suggestions_that_staff_saw_are_ignored(open_counter):
    counter = await open_counter()
    app, shop = counter.gateway.app, counter.shop

    async def write(turn, text="Để em xem ạ"):
        await shop.post(f"/conversations/{turn['conversation_id']}/messages", {"text": text})

    async def fetch(*turns):
        for turn in turns:
            await shop.get(f"/conversations/{turn['conversation_id']}/suggestions")

    unseen = await counter.hear()
    await write(unseen)
    await fetch(unseen)  # too late
    await write(unseen)
    older = await counter.hear()
    newer = await counter.hear("Giá sao shop?", older["customer"])
    copied, elsewhere = await counter.hear(), await counter.hear()
    await fetch(newer, copied, elsewhere)
    await write(newer)
    await write(copied, copied["suggestions"][1])
    assert [(row["suggestion_id"], row["action"], row["pattern_key"]) for row in await counter.verdicts()] == [
        (newer["id"], "ignored", newer["patterns_used"][0]),
        (copied["id"], "accepted", "shipping:invite"),
    ]

    # As a reply from a platform's own inbox does, this one bypasses `gateway.services.inbox.replies.reply`.
    await outbox.add(app.db, elsewhere["conversation_id"], shop.user_id, compose(RULES, "Dạ"))
    assert (await counter.learn())["shipping:direct_answer"]["evidence"]["ignored"] == 1
    assert (await counter.judge(newer))["action"] == "accepted"


async def test_an_automatic_reply_counts_as_such_unless_it_never_arrived(open_counter):
    counter = await open_counter(ai_mode=True)
    turn = await counter.hear()
    await counter.judge(turn, expect=409)
    assert await sent_to(counter, turn) == [SHIPPING]
    assert [(row["action"], row["is_auto"]) for row in await counter.verdicts()] == [("accepted", True)]

    lost = await counter.hear()
    await counter.gateway.db.execute(
        "UPDATE messages SET status = 'failed' WHERE conversation_id = $1 AND sender_type = 'ai'",
        lost["conversation_id"],
    )
    await counter.sell(lost)
    await counter.hear("Có bán vé máy bay không?")  # a hand-over is no reply
    record = (await counter.learn())["shipping:direct_answer"]
    assert (record["sample_count"], record["evidence"]["automatic"], record["total_revenue"]) == (1, 1, 0)
