"""A customer asks about their own orders."""

from tests.emulators.model import Answer
from tests.gateway.modules.sale.store import HAT, open_store
from tests.harness import ask

ADDRESS = "12 Lê Lợi, Huế"


async def buyer(store, **fields):
    customer = await store.site.new_customer()
    await ask(store.site, customer, "Xin chào")
    return customer, await store.order(await store.path(customer), address=ADDRESS, **fields)


async def waits_for_staff(store, customer):
    return (await store.shop.conversation(customer))["handoff_reason"] is not None


async def test_the_records_are_told_in_the_customers_language_and_nothing_more(store):
    customer, order = await buyer(store)
    assert await ask(store.site, customer, "don cua minh toi dau roi shop") == (
        f"Dạ, shop gửi mình thông tin đơn ạ:\nĐơn {order['code']}: đã tạo\n1 × Áo sơ mi linen (Trắng / M)\n"
        "Tổng cộng: 380.000đ"
    )
    await store.shop.patch(f"/orders/{order['id']}", {"tracking_number": "GHN123456"})
    told = await ask(store.site, customer, "Hello, what is the tracking number of my order please?")
    assert f"Order {order['code']}: created" in told and told.endswith("Tracking number: GHN123456")
    assert not await waits_for_staff(store, customer)
    profile = await store.gateway.db.fetchval("SELECT customer_profile FROM contacts")
    assert profile["last_order"]["tracking_number"] == "GHN123456"


async def test_a_code_picks_its_order_and_otherwise_the_open_ones_are_told(store):
    customer, done = await buyer(store)
    await store.move(done, "completed")
    hat = await store.order(await store.path(customer), lines=[HAT])
    told = await ask(store.site, customer, "đơn em tới đâu rồi ạ")
    assert hat["code"] in told and done["code"] not in told and "chưa tính phí ship" in told
    told = await ask(store.site, customer, f"{done['code'].lower()} sao rồi")
    assert f"{done['code']}: hoàn thành" in told and hat["code"] not in told
    assert not await waits_for_staff(store, customer)


async def test_anothers_order_is_never_told_and_a_customer_with_none_reaches_staff(store):
    _, order = await buyer(store)
    for question in ("đơn của mình tới đâu rồi", f"kiểm tra đơn {order['code']} giúp mình", order["code"]):
        stranger = await store.site.new_customer()
        told = await ask(store.site, stranger, question)
        assert "linen" not in told and "380" not in told
        assert await waits_for_staff(store, stranger)


async def test_what_the_records_do_not_answer_reaches_staff(store):
    await store.upload(shirts=50)
    for question in (
        "đơn của mình khi nào tới",
        "mình vẫn chưa nhận được hàng",
        "shop gửi hàng chưa",
        "cho xin mã vận đơn",
        "đơn của mình sửa địa chỉ sang Đà Nẵng nhé",
        "đơn của mình thanh toán chưa",
        "hủy đơn {code} giúp mình",
        "when will my order arrive?",
    ):
        customer, order = await buyer(store)
        await ask(store.site, customer, question.format(**order))
        assert await waits_for_staff(store, customer), question


async def test_an_old_open_order_with_no_tracking_number_reaches_staff(store):
    customer, order = await buyer(store)
    await store.gateway.db.execute("UPDATE orders SET created_at = now() - interval '4 days'")
    assert order["code"] in await ask(store.site, customer, "đơn của mình tới đâu rồi")
    assert await waits_for_staff(store, customer)


async def test_a_model_words_the_records_and_cannot_keep_lateness_from_staff(start_gateway, model):
    async with open_store(await start_gateway(**model.settings)) as store:
        customer, order = await buyer(store)
        model.will(Answer(reply := f"Dạ đơn {order['code']} của mình tổng 380.000đ ạ."))
        assert await ask(store.site, customer, "đơn bữa trước của mình, kiểm tra đơn coi ổn hông") == reply
        assert f"Đơn {order['code']}: đã tạo" in model.calls()[-1].prompt
        assert not await waits_for_staff(store, customer)
        model.will(Answer(reply))
        assert (await ask(store.site, customer, "đơn của mình bao giờ tới")).startswith(reply)
        assert await waits_for_staff(store, customer)
