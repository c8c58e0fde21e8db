import asyncio
from uuid import UUID, uuid4

from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.modules.sale import orders as book
from storage.sale import stock
from tests.gateway.modules.sale.store import HAT, SHIRT


async def test_staff_make_and_correct_an_order(store):
    shop, conversation = store.shop, await store.conversation()
    order = await store.order(conversation, 2, id=(once := str(uuid4())), address="5 Lê Lợi, Q1, Sài Gòn")
    assert (order["subtotal"], order["shipping_fee"], order["total"]) == (700_000, 20_000, 720_000)
    assert await store.order(conversation, 2, id=once) == order
    path = f"/orders/{order['id']}"

    wrapping = {"name": "Gói quà", "unit_price": 15_000}
    order = await shop.patch(path, {"lines": [SHIRT | {"unit_price": 300_000}, HAT, wrapping], "discount": 5000})
    assert (order["total"], await store.shirts_left()) == (420_000, 4)
    order = await shop.patch(path, {"lines": [SHIRT | {"quantity": 2}], "address": "Huế", "version": 2})
    assert (order["subtotal"], order["discount"], order["shipping_fee"]) == (600_000, 5000, 30_000)
    await store.sell(shipping={"fee": 1})
    assert (await shop.patch(path, {"address": "Vinh", "lines": order["lines"]}))["total"] == order["total"]

    await shop.patch(path, {"note": "Muộn", "version": 2}, expect=409)
    await shop.patch(path, {"discount": 700_000}, expect=400)
    await shop.patch(path, {"lines": [{"name": "Không có giá"}]}, expect=400)
    await shop.patch(path, {"lines": [SHIRT | {"quantity": 3}, SHIRT | {"quantity": 3}]}, expect=409)
    assert await store.shirts_left() == 3
    assert len(await store.orders()) == 1

    other = await store.gateway.sign_up()
    await other.get(path, expect=404)
    assert (await other.post("/order-statuses", {"orders": [order["code"], order["id"]]}))["completed"] == []


async def test_stock_is_never_oversold_and_follows_uploads(store):
    conversations = [await store.conversation() for _ in range(8)]
    tried = await asyncio.gather(*map(store.order, conversations), return_exceptions=True)
    orders = [order for order in tried if isinstance(order, dict)]
    assert len(orders) == 5
    assert all("out_of_stock" in str(error) for error in tried if error not in orders)

    await store.move(orders[0], "cancelled")
    await store.move(orders[0], "completed", expect=409)
    await store.move(orders[1], "completed")
    await store.move(orders[2], "completed")
    assert await store.shirts_left() == 1
    await store.upload(shirts=5, price="380.000đ")  # the same count is no new count
    assert await store.shirts_left() == 1
    await store.upload(shirts=10)  # two orders are still open
    assert await store.shirts_left() == 8
    await store.move(orders[1], "returned")
    await store.move(orders[3], "completed")
    await store.move(orders[4], "completed")
    assert await store.shirts_left() == 9
    await store.shop.post(f"{store.shop.assistant}/stock/recount")
    await store.order(conversations[0], 11, expect=409)
    await store.order(conversations[0], 10)


async def test_the_profile_follows_completed_orders(store):
    await store.sell(vip_orders=2)
    conversation = await store.conversation()
    orders = [await store.order(conversation, quantity, shipping_fee=0) for quantity in (1, 2, 1)]
    moves = await store.shop.post("/order-statuses", {"orders": [orders[0]["id"], orders[1]["code"].lower(), "x"]})
    assert (len(moves["completed"]), len(moves["skipped"])) == (2, 1)

    async def profile(*names):
        stored = await store.gateway.db.fetchval("SELECT customer_profile FROM contacts")
        return [stored[name] for name in names]

    assert await profile("purchase_count", "avg_order", "sizes", "vip") == [2, 525_000, ["M"], True]
    await store.move(orders[1], "returned")
    assert await profile("purchase_count", "avg_order", "return_count", "vip") == [1, 350_000, 1, False]


async def test_orders_move_in_batches_from_several_callers_and_each_counts_once(store, monkeypatch):
    monkeypatch.setattr(book, "_MOVED_AT_ONCE", 3)
    await store.upload(shirts=20)
    conversations = [await store.conversation() for _ in range(3)]
    cancelled, *orders = [await store.order(conversations[n % 3]) for n in range(8)]
    await store.move(cancelled, "cancelled")
    names = [cancelled["code"], *(order["code"] for order in orders), orders[0]["id"]]
    await store.shop.post("/webhooks", {"url": f"{store.gateway.url}/healthz", "events": ["order.completed"]})

    asked = (store.shop.post("/order-statuses", {"orders": given}) for given in (names, names[::-1]))
    for moves in await asyncio.gather(*asked):
        assert set(moves["completed"]) == {order["code"] for order in orders}
        assert moves["skipped"] == [
            {"order": cancelled["code"], "reason": "It is already cancelled.", "code": "order_closed"}
        ]
    db = store.gateway.db
    assert await store.shirts_left() == 13
    assert await db.fetchval("SELECT count(*) FROM outcomes WHERE type = 'order_completed'") == 7
    assert await db.fetchval("SELECT count(*) FROM webhook_deliveries") == 7
    bought = await db.fetch("SELECT customer_profile -> 'purchase_count' FROM contacts ORDER BY created_at")
    assert [row[0] for row in bought] == [2, 3, 2]


async def test_stock_is_listed_page_by_page(store):
    large = SHIRT | {"variant": "Trắng / L", "sku": "SM-L"}
    await store.order(await store.conversation(), lines=[SHIRT, large])
    first = await store.shop.get(f"{store.shop.assistant}/stock?limit=1")
    second = await store.shop.get(f"{store.shop.assistant}/stock?limit=1&cursor={first['next']}")
    shown = [(level["sku"], level["reserved"], level["available"]) for level in first["items"] + second["items"]]
    assert (shown, second["next"]) == ([("SM-L", 1, 2), ("SM-M", 1, 4)], None)


async def test_an_outcome_with_the_callers_own_id_counts_once(store):
    path = f"{await store.conversation()}/outcomes"
    for kind in ("order_completed", "order_completed", "order_created"):
        outcome = await store.shop.post(path, {"type": kind, "outcome_id": "POS-7", "value": 120_000})
    assert outcome == {"type": "order_completed", "outcome_id": "POS-7", "value": 120_000, "order_id": None}
    assert await store.gateway.db.fetchval("SELECT sum(value) FROM outcomes") == 120_000
    await store.shop.post(path, {"type": "order_completed", "outcome_id": "POS-8", "value": -1}, expect=400)


async def test_an_order_still_counts_once_its_conversation_is_deleted(store):
    order, db = await store.order(await store.conversation()), store.gateway.db
    await store.conversation()
    await db.execute("DELETE FROM conversations WHERE id = $1", order["conversation_id"])
    await store.move(order, "completed")
    assert await db.fetchval("SELECT sum(value) FROM outcomes WHERE type = 'order_completed'") == order["total"]


STEPS = st.tuples(
    st.integers(0, 2), st.sampled_from(["created", "completed", "completed", "cancelled", "returned", 1, 2, 3])
)


async def test_revenue_is_the_sum_of_completed_orders(store):
    """Whatever is reported, in whatever order and however often. A number corrects the order's quantity."""
    await store.upload(shirts=1000)
    shop, conversation, loop = store.shop, await store.conversation(), asyncio.get_running_loop()
    expected = {}  # of every order so far: its status and quantity

    async def play(steps):
        orders = [await store.order(conversation, shipping_fee=0) for _ in range(3)]
        expected.update({order["id"]: ["created", 1] for order in orders})
        for number, (place, step) in enumerate(steps):
            order, state = orders[place], expected[orders[place]["id"]]
            is_open = state[0] in ("created", "completed")
            if isinstance(step, int):
                lines = [SHIRT | {"quantity": step}]
                await shop.patch(f"/orders/{order['id']}", {"lines": lines}, expect=200 if is_open else 409)
                state[1] = step if is_open else state[1]
            else:
                body = {"type": f"order_{step}", "outcome_id": order[("id", "code")[number % 2]], "value": 7}
                await asyncio.gather(*(shop.post(f"{conversation}/outcomes", body) for _ in range(2)))
                state[0] = step if is_open and step != "created" else state[0]
        revenue = 350_000 * sum(quantity for status, quantity in expected.values() if status == "completed")
        counted = await store.gateway.db.fetchrow(
            """SELECT (SELECT coalesce(sum(total), 0) FROM orders WHERE status = 'completed'),
                      (SELECT coalesce(sum(value), 0) FROM outcomes WHERE type = 'order_completed'),
                      (SELECT (customer_profile -> 'total_spent')::numeric FROM contacts)"""
        )
        assert list(counted) == [revenue] * 3
        assert (await shop.get(f"{shop.assistant}/metrics"))["outcomes"]["revenue"] == revenue
        taken = sum(quantity for status, quantity in expected.values() if status in ("created", "completed"))
        assert (await store.shirts_left() or 1000) == 1000 - taken

    @settings(max_examples=12)
    @given(st.lists(STEPS, min_size=4, max_size=12))
    def check(steps):
        asyncio.run_coroutine_threadsafe(play(steps), loop).result()

    await asyncio.to_thread(check)
    assert {status for status, _ in expected.values()} == {"created", "completed", "cancelled", "returned"}


async def test_levels_are_given_for_any_counted_variant(store):
    conversation = await store.conversation()
    await store.move(await store.order(conversation, 1), "completed")
    await store.order(conversation, 2)
    skus = {UUID(one["id"]): one["sku"] for one in await store.shop.items(f"{store.shop.assistant}/products")}
    rows = await stock.levels_of(store.gateway.app.db, UUID(store.shop.assistant_id), list(skus))
    assert {skus[row["id"]]: dict(row, id=None) for row in rows} == {
        "SM-M": {"id": None, "counted": 5, "on_hand": 4, "reserved": 2, "sold": 1, "available": 2},
        "SM-L": {"id": None, "counted": 3, "on_hand": 3, "reserved": 0, "sold": 0, "available": 3},
    }
    assert await stock.levels_of(store.gateway.app.db, uuid4(), list(skus)) == []
