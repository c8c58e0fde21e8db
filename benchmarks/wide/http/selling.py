"""Calls about orders, stock and the webhooks that tell of them."""

from uuid import uuid4

from benchmarks.wide.http.prose import table
from benchmarks.wide.http.visit import ASSISTANT, CHAT, Visit
from tests.harness import form


async def _products(visit: Visit, count: int) -> list[str]:
    return list(await visit.value("SELECT ARRAY(SELECT id::text FROM products ORDER BY id LIMIT $1)", count))


async def rules(visit: Visit) -> None:
    sale = {"module": "sale"}
    await visit(f"DELETE {ASSISTANT}/modules/{{module}}", on=sale)
    await visit(f"POST {ASSISTANT}/modules/{{module}}", on=sale)
    await visit(f"PATCH {ASSISTANT}/selling", json={"vip_orders": 3})
    await visit(
        f"POST {ASSISTANT}/stock/recount", grows=True, json={"product_ids": await _products(visit, 20 * visit.scale)}
    )


async def orders(visit: Visit) -> None:
    await visit(f"GET {ASSISTANT}/orders")
    await visit(f"GET {ASSISTANT}/orders", "returned", params={"status": "returned"})
    await visit(f"GET {ASSISTANT}/orders", "search in every order", grows=True, params={"search": "0001234"})
    await visit(f"GET {ASSISTANT}/orders.csv", grows=True)
    await visit(f"POST {ASSISTANT}/chat", "after a change", grows=True, json={"messages": visit.prose.chat(1)})
    drafted = {
        "conversation_id": await visit.value(
            "SELECT id FROM conversations WHERE order_draft IS NOT NULL ORDER BY last_message_at LIMIT 1"
        )
    }
    await visit(f"GET {CHAT}/order-draft", on=drafted)
    await visit(f"DELETE {CHAT}/order-draft", on=drafted)
    lines = [{"product_id": product, "unit_price": 90_000} for product in await _products(visit, 10 * visit.scale)]
    await visit(f"POST {CHAT}/orders", "one line", on=drafted, json={"lines": lines[:1]})
    order = await visit(f"POST {CHAT}/orders", "many lines", grows=True, on=drafted, json={"lines": lines})
    new = {"order_id": order["id"]}
    await visit("PATCH /orders/{order_id}", grows=True, on=new, json={"lines": lines[1:]})
    await visit("POST /orders/{order_id}/status", grows=True, on=new, json={"status": "completed"})
    await visit(f"GET {ASSISTANT}/conversations", "after an order")
    # Stock is worked out for every product that was sold.
    await visit(f"POST {ASSISTANT}/chat", "after an order", grows=True, json={"messages": visit.prose.chat(1)})
    await visit(f"GET {ASSISTANT}/stock", grows=True)
    # The long thread's replies of the past week share the outcome.
    outcome = {"type": "order_completed", "outcome_id": uuid4().hex, "value": 250_000}
    await visit(f"POST {CHAT}/outcomes", grows=True, json=outcome)


async def _open_orders(visit: Visit) -> list[str]:
    """The newest are opened again, so that each round has as many to complete."""
    return list(
        await visit.value(
            """WITH opened AS (
                   UPDATE orders SET status = 'created' WHERE id IN (
                       SELECT id FROM orders WHERE tracking_number IS NOT NULL ORDER BY created_at DESC LIMIT $1)
                   RETURNING code)
               SELECT array_agg(code) FROM opened""",
            100 * visit.scale,
        )
    )


async def deliveries(visit: Visit) -> None:
    codes = await _open_orders(visit)
    moved = await visit("POST /order-statuses", grows=True, json={"orders": codes})
    assert moved["completed"] == codes, moved["skipped"][:3]
    codes = await _open_orders(visit)
    report = table(("Mã đơn hàng", "Trạng thái"), ((code, "Giao thành công") for code in codes))
    moved = await visit("POST /carrier-reports", grows=True, data=form(report, "report.csv"))
    assert moved["completed"] == codes, moved["skipped"][:3]
    await visit.value("UPDATE webhook_deliveries SET status = 'failed' WHERE status = 'pending'")
    await visit("POST /webhooks/{webhook_id}/retry", grows=True)
    await visit.value("UPDATE webhook_deliveries SET status = 'delivered' WHERE status = 'pending'")
    hook = await visit("POST /webhooks", json={"url": f"{visit.url}/healthz"})
    await visit("DELETE /webhooks/{webhook_id}", on={"webhook_id": hook["id"]})
