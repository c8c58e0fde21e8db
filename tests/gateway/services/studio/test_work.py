import asyncio
import json
from uuid import UUID

from brain.studio.files import CATALOGUE, FAQ, INDEX, SPEC
from tests.brain.studio.script import FILES, INVENTED, OPENING, PLAN, QUESTIONS, changed, planning, saying, writing
from tests.emulators.base import eventually
from tests.emulators.model import Failure, Stream


async def tokens_used(studio):
    await studio.gateway.app.usage_tracker.flush()
    return (await studio.gateway.app.usage_tracker.month(UUID(studio.shop.tenant_id))).tokens


async def test_with_no_model_it_says_what_to_set(start_gateway):
    shop = await (await start_gateway()).sign_up()
    for kind in ("chat", "generate", "edit"):
        refused = await shop.post(f"{shop.assistant}/studio/{kind}", {"messages": []}, expect=503)
        assert "SCAPBOT_LLM_API_KEY" in refused["error"]["message"]


async def test_the_interview_keeps_a_plan_of_what_the_owner_said(studio):
    assert (await studio.refusal("generate", 409))["code"] == "no_plan"
    assert (await studio.refusal("edit", 409))["code"] == "no_build"
    await studio.refusal("chat", 413, {"messages": [{"role": "user", "content": "a" * 20_001}]})
    *deltas, (_, done) = await studio.events("chat", saying(QUESTIONS), text=OPENING)
    assert "".join(data["text"] for _, data in deltas) == done["text"] == QUESTIONS and done["spec"] is None
    assert (await studio.run("chat", saying("```spec\n{oops")))["error"]["code"] == "bad_spec"

    # The client has dropped the first message, and the owner never gave a fee.
    plan = (await studio.run("chat", planning(), text="Vậy thôi."))["spec"]
    assert [product["price"] for product in plan["products"]] == ["150.000đ", "45.000đ", "80.000đ"]
    assert plan["delivery"] == plan["contact"] == [] and "Giao hàng" in plan["open"]
    assert (await studio.overview())["spec"] == plan
    assert await tokens_used(studio) == 3 * 230


async def test_a_failed_check_is_repaired_and_an_edit_changes_only_its_files(planned):
    events = await planned.events("generate", writing(FILES | INVENTED), writing({FAQ: FILES[FAQ]}))
    assert [data["ok"] for name, data in events if name in ("check", "done")] == [False, True, True]
    assert f"{FAQ}: Not in the plan: 35.000đ" in planned.model.calls()[-1].prompt
    before = (await planned.overview())["files"]
    assert before.items() > FILES.items()

    def repriced(price):
        plan = json.dumps(PLAN, ensure_ascii=False).replace("45.000đ", price)
        return writing({SPEC: f"{plan}\n", **changed(CATALOGUE, "45.000đ", price)})

    events = await planned.events("edit", repriced("55.000đ"), repriced("50.000đ"), text="Su kem lên 50k nhé")
    assert next(data for name, data in events if name == "check")["problems"][0]["code"] == "not_said"
    now = await planned.overview()
    assert events[-1][1]["changed"] == [CATALOGUE] and now["files"] == before | changed(CATALOGUE, "45.000đ", "50.000đ")
    assert now["spec"]["products"][1]["price"] == "50.000đ" and now["is_current"]
    assert len(list((planned.folder / "builds").iterdir())) == 1
    assert await planned.shop.items(f"{planned.shop.assistant}/documents") == []


async def test_whatever_goes_wrong_the_last_good_build_stays_whole(built):
    before, first = built.on_disk(), {INDEX: "<p>Mới</p>\n"}
    failures = [
        ("bad_path", writing(first | {"../../outside.html": "x\n"})),
        ("too_many_files", writing({f"site/p{number}.html": "x\n" for number in range(20)})),
        ("file_too_large", Stream("=== FILE site/a.css ===\n", "a" * 70_000)),
        ("build_too_large", Stream(*(f"=== FILE site/{n}.css ===\n{'a' * 60_000}\n=== END ===\n" for n in range(4)))),
        ("unfinished", saying(f"=== FILE {INDEX} ===\n<p>")),
        ("model_failed", writing(first, end=None)),
        ("model_failed", Failure(401)),
        ("cut_short", writing(first, end="length")),
    ]
    for code, step in failures:
        assert (await built.run("edit", step))["error"]["code"] == code
        assert built.on_disk() == before
    result = await built.run("edit", *[writing(INVENTED)] * 3)
    assert (result["ok"], result["rounds"], result["problems"][0]["detail"]) == (False, 3, "35.000đ")
    assert built.on_disk() == before


async def test_one_build_at_a_time_and_a_caller_who_leaves_is_charged_and_frees_it(built, start_gateway):
    before, used, end = built.on_disk(), await tokens_used(built), asyncio.Event()
    other = await start_gateway(**built.model.settings, role="web")
    other.token, body = built.shop.token, {"messages": [{"role": "user", "content": "Sửa đi."}]}
    built.model.will(Stream("=== FILE site/a.html ===\n<p>a</p>\n=== END ===\n", end.wait))
    url, headers = f"{built.shop.url}/api/v1{built.path}/edit", {"Authorization": f"Bearer {built.shop.token}"}
    async with built.shop.http.post(url, json=body, headers=headers) as stream:
        await stream.content.readuntil(b'"written"')
        assert [path.name for path in built.on_disk().keys() - before.keys()] == ["a.html"]
        for kind, given in (("generate", body), ("apply", {"digest": ""})):
            assert (await other.post(f"{built.path}/{kind}", given, expect=409))["error"]["code"] == "busy"
    await eventually(lambda: built.gateway.db.fetchval("SELECT count(*) = 0 FROM leases WHERE name LIKE 'studio%'"))
    end.set()
    assert built.on_disk() == before and await tokens_used(built) > used + 1000


async def test_a_shop_deleted_during_a_build_leaves_no_files(studio):
    project = studio.gateway.app.studio.project(UUID(studio.shop.tenant_id), UUID(studio.shop.assistant_id))
    async with project.held():
        await studio.gateway.db.execute("DELETE FROM tenants")
        await project.write("draft", FAQ, FILES[FAQ])
        assert studio.on_disk()
    assert not studio.folder.exists()


async def test_the_budget_stops_repairs_and_new_calls(studio):
    await studio.shop.patch("/shop", {"settings": {"monthly_budget": {"tokens": 300}}})
    await studio.run("chat", planning(), text=OPENING)
    assert (await studio.run("generate", writing(FILES | INVENTED)))["error"]["code"] == "budget_spent"
    assert (await studio.refusal("chat", 403))["code"] == "budget_spent"
    assert len(studio.model.calls()) == 2


async def test_a_link_or_a_changed_file_in_the_folder_is_never_followed(built, tmp_path):
    (outside := tmp_path / "outside.csv").write_text("private")
    (faq,) = built.folder.rglob("faq.csv")
    faq.write_text("changed")
    assert (await built.refusal("edit", 409))["code"] == "damaged"
    assert FAQ in (await built.overview())["damage"]
    faq.unlink()
    faq.symlink_to(outside)
    assert (await built.refusal("generate", 409))["code"] == "link"
    faq.unlink()
    assert (await built.run("generate", writing(FILES)))["ok"]


async def test_it_is_for_the_shops_own_admins(built):
    stranger, manager = await built.gateway.sign_up(), await built.shop.invite("manager")
    for client, status in ((stranger, 404), (manager, 403)):
        for name in ("", "/difference", "/storefront.zip"):
            await client.get(built.path + name, expect=status)
        for name in ("chat", "generate", "edit", "apply", "undo"):
            await client.post(f"{built.path}/{name}", {}, expect=status)
