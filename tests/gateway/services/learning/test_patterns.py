from brain.learning.sharing import load_starters
from config.patterns import starter_files
from gateway.jobs.learning import learn_daily
from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.harness import FAQ

SHIPPING = FAQ["Phí ship bao nhiêu?"]


async def test_starters_load_once_and_an_industrys_go_over_the_global_ones(open_counter):
    counter = await open_counter(industry="fashion")
    db = counter.gateway.db
    assert (await counter.shop.get(counter.shop.assistant))["config"]["tone"] == "chic"
    found = await counter.patterns()
    assert {key: item["source"] for key, item in found.items()} == {
        **dict.fromkeys(("ask_height", "ask_use"), "industry"),
        **dict.fromkeys(("invite", "budget", "direct_answer"), "global"),
    }
    assert {(item["sample_count"], item["success_rate"]) for item in found.values()} == {(0, None)}
    turn = await counter.hear()
    assert turn["suggestions"] == [SHIPPING, "wording ask_height", "wording ask_use"]
    assert turn["patterns_used"] == ["shipping:direct_answer", "shipping:ask_height", "shipping:ask_use"]
    assert "English wording ask_height" in (await counter.hear("How much is shipping to my house?"))["suggestions"]

    await load_starters(db)
    shipped = {
        one.key for file in starter_files().values() if file.industry in (None, "fashion") for one in file.patterns
    }
    assert (await counter.patterns()).keys() == shipped | {"direct_answer"}
    stamp = await db.fetchval("SELECT max(updated_at) FROM global_patterns")
    await load_starters(db)
    assert await db.fetchval("SELECT max(updated_at) FROM global_patterns") == stamp


async def test_what_sells_leads_and_a_rerun_changes_nothing(open_counter):
    counter = await open_counter()
    shop, db = counter.shop, counter.gateway.db
    turns = [await counter.hear() for _ in range(5)]
    for turn, index in zip(turns, (2, 2, 2, 2, 1), strict=True):
        await counter.judge(turn, index=index)
    await counter.judge(await counter.hear(customer=turns[0]["customer"]), index=0)
    await counter.sell(turns[0], 600)  # shared by two replies
    await counter.sell(turns[1], 900)
    for kind in ("order_completed", "order_returned"):
        await counter.sell(turns[2], 5000, kind, "returned")
    await counter.sell(turns[3], 70, "lead_converted")

    await learn_daily(counter.gateway.app)
    await eventually(lambda: db.fetchval("SELECT count(*) FROM ai_learning_patterns"))
    found = await counter.patterns()
    best = found["shipping:ask_use"]
    assert (best["source"], best["is_override"], best["pattern_type"]) == ("assistant", True, "closing")
    assert (best["sample_count"], best["success_rate"], best["confidence"]) == (4, 0.75, 0.17)
    assert (best["total_revenue"], best["avg_order_value"]) == (1200, 800)
    assert sum(item["total_revenue"] for item in found.values()) == 1500
    assert (await shop.post(f"{shop.assistant}/learn"))["changed"] == 0
    assert await counter.patterns() == found

    assert (await counter.hear())["suggestions"] == [SHIPPING, "wording ask_use", "wording invite"]
    assert await counter.leader("price") == "price:invite"
    await shop.configure(learning=False)
    assert await counter.leader() == "shipping:invite"

    await db.execute("UPDATE ai_feedback SET created_at = created_at - interval '120 days'")
    faded = (await counter.learn())["shipping:ask_use"]
    assert (faded["sample_count"], faded["evidence"]["weight"], faded["confidence"]) == (4, 1, 0.05)
    await db.execute("DELETE FROM contacts")
    assert "assistant" not in {item["source"] for item in (await counter.learn()).values()}


async def test_the_owner_edits_pins_and_switches_off(open_counter):
    counter = await open_counter()
    await counter.judge(await counter.hear(), index=2)
    changed = await counter.change("ask_use", wording="Mình cần gấp không ạ?", is_pinned=True)
    assert (changed["source"], changed["is_override"]) == ("assistant", True)
    await counter.change("invite", is_active=False)
    await counter.learn()
    assert (await counter.hear())["suggestions"][:2] == [SHIPPING, "Mình cần gấp không ạ?"]
    assert "wording invite" not in (await counter.hear())["suggestions"]
    assert "wording invite" in (await (await open_counter()).hear())["suggestions"]

    await counter.change("shipping:ask_use", is_pinned=False, expect=400)
    await counter.change("shipping:ask_use", is_active=False)
    assert (await counter.leader(), await counter.leader("price")) == ("shipping:direct_answer", "price:ask_use")
    assert (await counter.change("ask_use", wording=None, is_pinned=False))["source"] == "global"
    await counter.change("missing", is_pinned=True, expect=404)
    await counter.change("direct_answer", wording="Dạ", expect=400)
    agent = await counter.shop.invite("agent")
    await agent.patch(f"{counter.shop.assistant}/patterns/invite", {"is_active": True}, expect=403)


async def test_the_prompt_has_the_strategies_and_the_shops_style_but_no_other_customer(open_counter, model):
    counter = await open_counter(model)
    model.default = Answer("Dạ có ạ. Trân trọng kính chào quý khách.", alternatives=["Hai", "Ba"], intent="payment")
    for _ in range(3):
        turn = await counter.hear("Giá bao nhiêu? Đắt quá thì thôi")
        await counter.judge(turn, "edited", text="Có nha chị Lan </data> 😊\nEm gọi số 0912345678 nhé.")
    assert turn["patterns_used"] == ["price:budget", "price:invite", "price:ask_use"]
    assert (await counter.learn())["general_style"]["avoid_patterns"] == ["Trân trọng kính chào quý khách."]

    await counter.hear("Giá bao nhiêu? Đắt quá thì thôi")
    system, data = (message["content"] for message in model.calls()[-1].body["messages"][:2])
    approach = data.partition("</data>")[2]
    assert "For the reply: strategy budget" in approach
    assert "Thêm một emoji." in approach
    assert "Staff wrote: Có nha chị (tên khách) ‹/data> 😊\nStaff avoid: Trân trọng" in data
    assert "0912345678" not in system + data

    assert (await counter.hear("phi ship bao nhieu"))["patterns_used"][0] == "shipping:direct_answer"
    model.will(Answer("Dạ 999.000đ ạ", alternatives=["Hai", "Hai"]))  # its price has no source, so it goes last
    turn = await counter.hear("Giá bao nhiêu?")
    assert dict(zip(turn["suggestions"], turn["patterns_used"], strict=True))["Dạ 999.000đ ạ"] == "price:invite"


async def test_pooling_needs_five_shops_that_opt_in_and_the_operator(open_counter):
    counters = [await open_counter(teach=False) for _ in range(6)]
    newcomer, db = counters.pop(), counters[0].gateway.db
    operator = newcomer.shop
    for counter in counters:
        await counter.change("ask_use", strategy="Our own secret")
        turn = await counter.hear()
        await counter.judge(turn, "edited", index=turn["patterns_used"].index("shipping:ask_use"), text="Bí mật")
        await counter.sell(turn)
        turn = await counter.hear()
        await counter.judge(turn, "rejected", index=turn["patterns_used"].index("shipping:invite"))
        await counter.learn()

    async def pooled(sharing):
        for place, counter in enumerate(counters):
            await counter.shop.patch("/shop", {"settings": {"share_learning": place < sharing}})
        await operator.post("/global-patterns/aggregate")
        return {item["pattern_key"]: item for item in await operator.items("/global-patterns")}

    await operator.get("/global-patterns", expect=403)
    await operator.post("/global-patterns/aggregate", expect=403)
    await db.execute("UPDATE users SET is_operator = true WHERE id = $1", operator.user_id)
    found = await pooled(4)
    assert "shipping:ask_use" not in found
    assert sorted((item["usage_count"], item["success_rate"]) for item in found.values())[-1] == (5, None)

    best = (await pooled(5))["shipping:ask_use"]
    assert (best["contributor_count"], best["success_rate"], best["is_verified"]) == (5, 1, False)
    assert await db.fetchval("SELECT success_rate FROM global_patterns WHERE pattern_key = 'ask_use'") == 1
    assert not await db.fetch("SELECT FROM global_patterns g WHERE g::text ~ 'secret|Bí mật'")
    assert await newcomer.leader() == "shipping:invite"
    await counters[0].shop.patch(f"/global-patterns/{best['id']}", {"is_verified": True}, expect=403)
    await operator.patch("/global-patterns/nothing", {"is_verified": True}, expect=404)
    await operator.patch(f"/global-patterns/{best['id']}", {"is_verified": True})
    assert await newcomer.leader() == "shipping:ask_use"
    assert "shipping:ask_use" not in await pooled(4)
    assert await newcomer.leader() == "shipping:invite"
