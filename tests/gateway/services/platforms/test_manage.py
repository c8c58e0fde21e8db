import asyncio

import asyncpg
import pytest

from tests.harness import FAQ, ask, say

SHIPPING, *_ = FAQ


async def second_assistant(desk):
    return await desk.shop.post("/assistants", {"name": "Thứ hai", "config": {"auto_reply_delay_ms": 0}})


async def test_a_taken_platform_offers_the_move_and_its_conversations_stay_behind(desk):
    await desk.ask(SHIPPING)
    other = f"/assistants/{(await second_assistant(desk))['id']}"
    body = {"type": "telegram", "credentials": desk.bot.credentials}
    refusal = (await desk.shop.post(f"{other}/platforms", body, expect=409))["error"]
    assert (refusal["can_move"], refusal["platform_id"]) == (True, desk.bot.platform["id"])

    assert (await desk.shop.post(f"{other}/platforms", {**body, "move": True}))["id"] == desk.bot.platform["id"]
    assert await desk.ask(SHIPPING) != FAQ[SHIPPING]  # the new assistant knows nothing yet
    assert [(c["status"], c["message_count"]) for c in await desk.shop.conversations()] == [("closed", 2)]
    assert [c["status"] for c in await desk.shop.items(f"{other}/conversations")] == ["open"]


async def test_no_message_lands_with_the_old_assistant_during_a_move(desk):
    other = await second_assistant(desk)
    customers = [await desk.bot.new_customer() for _ in range(40)]
    writes = [say(desk.bot, customer, SHIPPING) for customer in customers]
    await asyncio.gather(*writes[:20], desk.shop.patch(desk.platform, {"assistant_id": other["id"]}), *writes[20:])
    assert await desk.gateway.db.fetchval("SELECT count(*) FROM messages WHERE direction = 'inbound'") == 40
    assert all(conversation["status"] == "closed" for conversation in await desk.shop.conversations())


async def test_the_database_itself_keeps_a_platform_with_one_assistant_of_its_shop(desk):
    rival, db = await desk.gateway.sign_up(), desk.gateway.db
    await desk.shop.patch(desk.platform, {"assistant_id": rival.assistant_id}, expect=404)
    with pytest.raises(asyncpg.ForeignKeyViolationError):
        await db.execute("UPDATE platforms SET assistant_id = $1", rival.assistant_id)
    with pytest.raises(asyncpg.UniqueViolationError):
        await db.execute(
            """INSERT INTO platforms (tenant_id, assistant_id, type, name, external_id, credentials)
               SELECT $1, $2, type, name, external_id, credentials FROM platforms""",
            *(rival.tenant_id, rival.assistant_id),
        )


async def test_disconnecting_frees_the_account_and_reconnecting_finds_its_history(desk):
    await desk.ask(SHIPPING)
    first = desk.bot.platform["id"]
    await desk.shop.delete(desk.platform)
    assert not desk.bot.webhook

    rival = await desk.gateway.sign_up()
    await rival.connect("telegram", desk.bot)
    await ask(desk.bot, desk.customer, "xin chào")
    assert len(await rival.messages(desk.customer)) == 2
    await rival.delete(desk.platform)

    assert (await desk.shop.connect("telegram", desk.bot))["id"] == first
    assert await desk.ask(SHIPPING) == FAQ[SHIPPING]
    assert len({conversation["contact"]["id"] for conversation in await desk.shop.conversations()}) == 1


async def test_credentials_of_another_account_are_refused(desk, telegram):
    refusal = await desk.shop.patch(desk.platform, {"credentials": telegram.new_account().credentials}, expect=400)
    assert refusal["error"]["code"] == "other_account"


@pytest.mark.parametrize(
    ("body", "names"),
    [
        ({"type": "fax", "credentials": {}}, "telegram"),
        ({"type": "telegram", "credentials": {"token": "hunter2"}}, "credentials.bot_token"),
        ({"type": "telegram", "credentials": {"bot_token": "1:hunter2"}, "options": {"x": 1}}, "options.x"),
        ({"type": "telegram", "credentials": {"bot_token": "1:hunter2"}, "send_rate": -1}, "send_rate"),
    ],
)
async def test_a_bad_request_names_its_field_and_repeats_no_secret(desk, body, names):
    message = (await desk.shop.post(f"{desk.shop.assistant}/platforms", body, expect=400))["error"]["message"]
    assert names in message and "hunter2" not in message
