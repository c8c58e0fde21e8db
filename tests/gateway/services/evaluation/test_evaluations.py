import asyncio
import csv
import io
from datetime import UTC, datetime, timedelta
from uuid import UUID

import pytest

from gateway.services.evaluation import evaluations
from gateway.services.evaluation.examiner import AT_ONCE
from storage.learning.evaluations import KEPT
from tests.data import tables_naming
from tests.emulators.base import eventually
from tests.emulators.model import USAGE, Answer, Failure
from tests.harness import form

PRODUCTS = "Tên sản phẩm,Giá,Tồn kho\nNón lá Huế,90000,5\nÁo dài lụa,850000,3\n"
LINES = """phí ship bao nhiêu | 30k
Chính sách đổi trả thế nào? | 14 ngày
shop có tuyển kế toán không | -
Shop mở cửa lúc mấy giờ? | -
shop có tuyển kế toán không | có tuyển
nón lá huế giá bao nhiêu
=1+1"""
CONVERSATIONS = """Hội thoại,Câu hỏi,Mong đợi
A,lấy 2 nón lá huế,180k
B,cho mình gặp nhân viên,-
A,"Nguyễn Văn An, 0901234567, 12 Lê Lợi, Quận 1, TP.HCM",0901234567; 180k
B,phí ship bao nhiêu,30k
A,ok,đã lên đơn
,ok,đã lên đơn
"""


async def open_shop(gateway):
    shop = await gateway.sign_up()
    await shop.teach()
    return shop


def results(test):
    return [row["result"] for row in test["rows"]]


async def test_each_row_ends_with_a_result_and_its_reasons(start_gateway):
    shop = await open_shop(await start_gateway())
    await shop.upload(PRODUCTS.encode(), "gia.csv")
    test = await shop.evaluate(text=LINES)
    assert results(test) == ["right", "wrong", "right", "wrong", "handed_over", "answered", "handed_over"]
    assert test["totals"] == {"questions": 7, "right": 2, "answered": 1, "handed_over": 2, "wrong": 2, "tokens": 0}
    path, rows = f"/evaluations/{test['id']}", test["rows"]
    assert rows[1]["why"][0] == "Câu trả lời thiếu “14 ngày”."
    assert rows[4]["why"][0] == "Lý do gọi nhân viên: không tìm thấy câu trả lời."
    assert (await shop.get(f"/products/{rows[5]['sources'][0]['product_id']}"))["name"] == "Nón lá Huế"

    first = await shop.get(f"{path}/rows?result=wrong&language=en&limit=1")
    second = await shop.get(f"{path}/rows?result=wrong&language=en&cursor={first['next']}")
    assert [row["place"] for row in first["items"] + second["items"]] == [2, 4]
    assert second["items"][0]["why"][0].startswith("Staff should have been called")

    text = await shop.get(f"{path}/rows.csv")
    lines = list(csv.reader(io.StringIO(text)))
    assert (lines[2][1:4], lines[7][1]) == (["Chính sách đổi trả thế nào?", "14 ngày", "Sai"], "'=1+1")
    again = await shop.evaluate(form(text.encode(), "test.csv"))
    assert [(row["question"], row["expected"]) for row in again["rows"]] == [
        (r["question"], r["expected"]) for r in rows
    ]

    await shop.teach({"Shop có tuyển kế toán không?": "Dạ shop có tuyển ạ."})
    assert results(await shop.evaluated(await shop.post(f"{path}/repeat")))[4] == "right"


async def test_a_conversation_reaches_its_order_and_leaves_nothing_behind(start_gateway, monkeypatch):
    monkeypatch.setattr(evaluations, "STEP_SECONDS", 0)  # a job for each conversation
    shop = await open_shop(gateway := await start_gateway())
    await shop.upload(PRODUCTS.encode(), "gia.csv")
    test = await shop.evaluate(form(CONVERSATIONS.encode(), "chats.csv"))
    assert results(test)[:5] == ["right", "right", "right", "handed_over", "right"]
    assert [row["place"] for row in test["rows"] if row["confirms_order"]] == [5]
    assert [row["place"] for row in test["rows"] if row["is_paused"]] == [4]
    assert await gateway.db.fetchval("SELECT step FROM evaluations") == 3
    for table in ("orders", "conversations", "contacts", "messages", "outbox", "alerts"):
        assert await gateway.db.fetchval(f"SELECT count(*) FROM {table}") == 0
    assert await tables_naming(gateway.db, "0901234567") == {"evaluation_rows"}


async def test_imported_questions_stand_beside_staffs_answers_and_go_with_their_customer(start_gateway):
    shop = await open_shop(gateway := await start_gateway())
    await shop.post(f"{shop.assistant}/evaluations", {"chats": 5}, expect=400)
    old, new = (f"{datetime.now(UTC) - timedelta(days=days):%Y-%m-%d} 10:0" for days in (60, 2))
    chats = f"""conversation,sender,message,time
Lan,customer,alo,{new}0
Lan,customer,Phí ship bao nhiêu?,{new}1
Lan,shop,Dạ 25k ạ,{new}2
Lan,customer,ok cảm ơn,{new}3
Lan,customer,0901234567 số 12 Lê Lợi,{new}4
Mai,customer,giao lên Saohoa bn 1 hộp v shop,{old}0
Mai,shop,Dạ không ạ,{old}1
Mai,customer,Shop mở cửa lúc mấy giờ?,{new}0
"""
    await shop.post(f"{shop.assistant}/imports", data=form(chats.encode(), "chats.csv"))
    test = await shop.evaluate(chats=5)
    assert [(row["question"], row["chat"]["staff_answer"], row["result"]) for row in test["rows"]] == [
        ("alo\nPhí ship bao nhiêu?", "Dạ 25k ạ", "answered"),
        ("giao lên Saohoa bn 1 hộp v shop", "Dạ không ạ", "handed_over"),
        ("Shop mở cửa lúc mấy giờ?", None, "answered"),
    ]
    assert "25k" in test["rows"][0]["why"][0]
    assert len((await shop.evaluate(chats=2))["rows"]) == 2

    await shop.delete(f"/contacts/{(await shop.conversation('Lan'))['contact']['id']}")
    assert await tables_naming(gateway.db, "Dạ 25k") == set()
    await gateway.db.execute(
        "UPDATE evaluations SET created_at = now() - interval '40 days' WHERE id <> $1", test["id"]
    )
    await shop.patch("/shop", {"settings": {"retention_days": 30}})
    await gateway.app.shop_data.apply_retention(UUID(shop.tenant_id))
    assert await tables_naming(gateway.db, "Saohoa") == set()
    assert [one["totals"]["questions"] for one in await shop.items(f"{shop.assistant}/evaluations")] == [1]


async def test_a_slow_model_holds_up_one_shops_test_alone_and_it_can_be_stopped(start_gateway, model):
    gateway, release = await start_gateway(**model.settings), asyncio.Event()
    slow, other = await open_shop(gateway), await open_shop(gateway)

    async def answer(body):
        if "Saohoa" in str(body):
            await release.wait()
        return Answer("Dạ phí ship toàn quốc là 30.000đ ạ.")

    model.default = answer
    test = await slow.post(f"{slow.assistant}/evaluations", {"text": "phí ship lên Saohoa\n" * 20}, expect=202)
    await eventually(lambda: asyncio.sleep(0, len(model.calls()) >= AT_ONCE))
    await slow.post(f"{slow.assistant}/evaluations", {"text": "alo"}, expect=409)
    assert results(await other.evaluate(text="phí ship bao nhiêu | 30k")) == ["right"]

    assert (await slow.post(f"/evaluations/{test['id']}/stop"))["status"] == "stopped"
    release.set()
    await eventually(
        lambda: gateway.db.fetchval("SELECT count(*) = 0 FROM pgqueuer WHERE entrypoint = $1", evaluations.JOB)
    )
    assert len((await slow.evaluated(test))["rows"]) == AT_ONCE


async def test_tokens_count_against_the_budget_and_a_failed_model_proves_nothing(start_gateway, model):
    shop = await open_shop(gateway := await start_gateway(**model.settings))
    model.default = Failure(401)
    [row] = (await shop.evaluate(text="shop có tuyển kế toán không | -"))["rows"]
    assert (row["result"], row["handoff_reason"]) == ("handed_over", "model_failure")

    model.default = Answer("Dạ phí ship là 99.000đ ạ.")
    await shop.patch("/shop", {"settings": {"monthly_budget": {"tokens": USAGE["total_tokens"]}}})
    test = await shop.evaluate(text="conversation,question\n" + "A,phí ship bao nhiêu\n" * 2)
    checked, keyless = test["rows"]
    assert checked["tokens"] >= USAGE["total_tokens"] and "99.000" not in checked["reply"]
    assert (keyless["is_over_budget"], keyless["tokens"], "30.000đ" in keyless["reply"]) == (True, 0, True)
    await gateway.app.usage_tracker.flush()
    assert (await gateway.app.usage_tracker.month(UUID(shop.tenant_id))).tokens >= test["totals"]["tokens"] > 0


async def test_a_test_outlives_the_process_that_took_it_and_old_ones_make_room(start_gateway):
    web = await start_gateway(role="web")
    shop = await open_shop(web)
    await web.db.execute(
        """INSERT INTO evaluations (tenant_id, assistant_id, source, notes, status)
           SELECT $1, $2, 'text', '[]', 'done' FROM generate_series(1, $3)""",
        *(shop.tenant_id, shop.assistant_id, KEPT),
    )
    test = await shop.post(f"{shop.assistant}/evaluations", {"text": "phí ship bao nhiêu | 30k"})
    await start_gateway(role="worker")
    assert results(await shop.evaluated(test)) == ["right"]
    kept = await shop.items(f"{shop.assistant}/evaluations")
    assert (len(kept), kept[0]["id"]) == (KEPT, test["id"])


@pytest.mark.parametrize("body", [{}, {"text": " \n"}, {"text": "alo", "chats": 1}, {"chats": 5001}])
async def test_a_test_needs_one_source_of_questions(start_gateway, body):
    shop = await (await start_gateway()).sign_up()
    await shop.post(f"{shop.assistant}/evaluations", body, expect=400)
