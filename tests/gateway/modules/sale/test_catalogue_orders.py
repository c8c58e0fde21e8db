"""Units, weights, combos and gifts, through a whole gateway."""

import random
from collections import Counter
from decimal import Decimal
from uuid import UUID

import pytest

from brain.knowledge.sources import File
from tests.emulators.base import eventually
from tests.emulators.model import Answer
from tests.gateway.modules.sale.store import SHIRT, open_store
from tests.gateway.modules.sale.test_checkout import DETAILS, order_intent
from tests.harness import ask

GOODS = """\
SKU,Tên sản phẩm,ĐVT,Giá,Tồn kho,Thành phần combo,Quà tặng,Khuyến mãi,Trạng thái
SRM01,Sữa rửa mặt,tuýp,100.000đ,40,,,Mua 5 tặng 1,
KCN02,Kem chống nắng,chai,200.000đ,15,,,,
MN03,Mặt nạ mini,gói,10.000đ,4,,,,Ngừng bán
CB1,Combo sạch da,bộ,350.000đ,,{parts},1 MN03 + 1 Túi vải,,
CB2,Combo gia đình,bộ,800.000đ,,2 x CB1 + 1 KCN02,,,
BO,Thịt bò,kg,285.500đ,"7,5",,,,
"""
ADDRESS = "Lan, 0901 234 567, 12 Lê Lợi, Quận 1, TP.HCM"


@pytest.fixture
async def chat(start_gateway, model):
    async with open_store(await start_gateway(**model.settings, embedding_model="")) as store:
        yield store


async def upload(store, text=GOODS, parts="2 x SRM01 + 1 KCN02"):
    file = File("goods.csv", text.format(parts=parts).encode())
    await store.gateway.app.library.ingest.add_now(UUID(store.shop.tenant_id), UUID(store.shop.assistant_id), file)


async def edit(store, sku, /, **changes):
    product_id = await store.gateway.db.fetchval("SELECT id FROM products WHERE sku = $1", sku)
    await store.gateway.app.library.edit_product(UUID(store.shop.tenant_id), product_id, changes)


async def drawn(store):
    """Reserved and sold, by SKU."""
    return {
        one["sku"]: (one["reserved"], one["sold"]) for one in await store.shop.items(f"{store.shop.assistant}/stock")
    }


async def tell(chat, model, product, quantity, customer=None):
    customer = customer or await chat.site.new_customer()
    model.will(order_intent(product=product, variant=None, quantity=quantity, facts=DETAILS))
    return customer, await ask(chat.site, customer, f"Lấy {quantity} {product}. {ADDRESS}")


async def test_every_counted_unit_is_sold_in_the_chat_and_by_staff(chat, model):
    units = ["chai", "tuýp", "lọ", "hũ", "cây", "hộp", "gói"]
    names = ["Toner", "Gel", "Serum", "Sáp", "Son", "Phấn", "Bông"]
    rows = "".join(f"{name},{unit},50.000đ,9\n" for name, unit in zip(names, units, strict=True))
    await upload(chat, f"Tên sản phẩm,ĐVT,Giá,Tồn kho\n{rows}")
    for name, unit in zip(names, units, strict=True):
        customer, read_back = await tell(chat, model, name, f"2 {unit}")
        assert f"{name}: 2 {unit} × 50.000đ = 100.000đ" in read_back
        assert f"2 {unit} × {name}" in await ask(chat.site, customer, "ok")
    conversation = await chat.conversation()
    order = await chat.order(conversation, lines=[{"name": name, "quantity": 3} for name in names])
    assert [(line["unit"], repr(line["quantity"])) for line in order["lines"]] == [(unit, "3") for unit in units]
    for wrong in ({"quantity": 1.5}, {"unit": "thùng"}):
        assert (await chat.order(conversation, lines=[{"name": "Son"} | wrong], expect=400))["error"][
            "code"
        ] == "wrong_unit"


async def test_a_weight_is_read_back_reserved_and_exported(chat, model):
    await upload(chat)
    customer, question = await tell(chat, model, "Thịt bò", "2")
    assert "bán theo kg" in question
    path = await chat.path(customer)
    await chat.shop.post(f"{path}/orders", {"id": (await chat.shop.get(f"{path}/order-draft"))["id"]}, expect=400)
    assert "1,5 kg × 285.500đ/kg = 428.250đ" in (await tell(chat, model, "Thịt bò", "1kg rưỡi", customer))[1]
    await ask(chat.site, customer, "ok")
    order = await chat.order(path, lines=[{"sku": "BO", "quantity": 333, "unit": "g"}])
    assert (order["lines"][0]["quantity"], order["subtotal"]) == (0.333, 95_072)
    await chat.move(order, "completed")
    assert await drawn(chat) == {"BO": (1.5, 0.333)}
    assert "chỉ còn 5,667 kg" in (await tell(chat, model, "Thịt bò", "6 ký"))[1]
    address, headers = (
        f"{chat.shop.url}/api/v1{chat.shop.assistant}/orders.csv",
        {"Authorization": f"Bearer {chat.shop.token}"},
    )
    async with chat.gateway.http.get(address, headers=headers) as export:
        assert '"1,5 kg × Thịt bò",1.5,428250' in await export.text()


async def test_a_combo_reserves_its_parts_and_its_gifts_are_read_back(chat, model):
    await upload(chat)
    customer, read_back = await tell(chat, model, "Combo sạch da", 2)
    assert read_back.splitlines()[1:4] == [
        "• Combo sạch da: 2 bộ × 350.000đ = 700.000đ",
        "  • Tặng 2 gói × Mặt nạ mini",
        "  • Tặng 2 × Túi vải",
    ]
    await ask(chat.site, customer, "ok")
    assert await drawn(chat) == {"SRM01": (4, 0), "KCN02": (2, 0), "MN03": (2, 0)}

    await upload(chat, parts="1 x SRM01")
    (order,) = await chat.orders()
    await chat.shop.patch(f"/orders/{order['id']}", {"lines": [order["lines"][0] | {"quantity": 5}]})
    await chat.move(order, "completed")
    assert await drawn(chat) == {"SRM01": (0, 10), "KCN02": (0, 5), "MN03": (0, 4)}
    assert "Mặt nạ" not in (await tell(chat, model, "Combo sạch da", 1))[1]
    await chat.move(order, "returned")
    assert await drawn(chat) == {}


async def test_buy_five_get_one_comes_from_the_catalogue_alone(chat, model):
    await upload(chat)
    customer, read_back = await tell(chat, model, "Sữa rửa mặt", 5)
    assert "5 tuýp × 100.000đ = 500.000đ\n  • Tặng 1 tuýp × Sữa rửa mặt" in read_back
    await ask(chat.site, customer, "ok")
    wished = {"free_quantity": 9, "gifts": [{"name": "Son", "quantity": 1}]}
    order = await chat.order(await chat.path(customer), lines=[{"sku": "SRM01", "quantity": 6} | wished])
    assert (order["subtotal"], order["lines"][0]["free_quantity"], order["lines"][0]["gifts"]) == (600_000, 1, [])
    assert await drawn(chat) == {"SRM01": (13, 0)}

    items = [{"product": "Kem chống nắng", "quantity": 1, "unit_price": 1} | wished]
    model.will(Answer("Dạ.", facts=DETAILS, order={"step": "change", "items": items}))
    read_back = await ask(chat.site, await chat.site.new_customer(), f"Lấy kem chống nắng, tặng son. {ADDRESS}")
    assert "1 chai × 200.000đ = 200.000đ\nPhí ship" in read_back


async def test_a_combo_whose_part_has_run_out_is_sold_out(store):
    await upload(store)
    customer = await store.site.new_customer()
    assert "còn hàng" in await ask(store.site, customer, "Combo gia đình còn không?")
    order = await store.order(await store.conversation(), lines=[{"sku": "KCN02", "quantity": 13}])
    assert "hết hàng" in await ask(store.site, customer, "Combo gia đình còn không?")
    await store.order(await store.conversation(), lines=[{"sku": "CB2"}], expect=409)
    await store.move(order, "cancelled")
    assert "còn hàng" in await ask(store.site, customer, "Combo gia đình còn không?")
    assert "tặng kèm Mặt nạ mini" in await ask(store.site, customer, "Combo sạch da giá bao nhiêu?")
    await edit(store, "SRM01", stock=0)
    assert "hết hàng" in await ask(store.site, customer, "Combo sạch da còn không?")


async def test_a_typed_price_never_skips_stock(store):
    await upload(store)
    conversation = await store.conversation()

    async def refusal(expect, **names):
        lines = [{"quantity": 50, "unit_price": 1000, **names}]
        return (await store.order(conversation, lines=lines, expect=expect))["error"]["code"]

    for name in ("Áo sơ mi linen", "ÁO SƠ MI LINEN", "ao so mi  linen", "Áo sơ mi linen trắng"):
        assert await refusal(400, name=name) == "variant_required"
    assert await refusal(400, name="Áo sơ mi linen", variant="XL") == "variant_required"
    for names in [
        *({"sku": "sm-m"}, {"name": "SM-M"}, {"name": "Áo", "sku": "SM-M"}, {"name": "Áo sơ mi linen (Trắng / M)"}),
        *({"name": "ao so mi linen", "variant": "size m"}, SHIRT | {"sku": None}, SHIRT | {"sku": "other"}),
        *({"name": "kem chong nang"}, {"name": "chai kem chống nắng"}, {"name": "Mặt nạ mini"}),
    ]:
        assert await refusal(409, **names) == "out_of_stock", names
    order = await store.order(conversation, lines=[{"name": "Hộp đựng kem", "quantity": 50, "unit_price": 1000}])
    assert (order["lines"][0]["key"], await drawn(store)) == (None, {})


async def test_a_line_follows_its_variant_through_a_rename_and_not_past_its_withdrawal(chat, model):
    await upload(chat)
    other, _ = await tell(chat, model, "Kem chống nắng", 1)
    order = await chat.order(await chat.path(other), lines=[{"sku": "KCN02", "quantity": 10}])
    customer, read_back = await tell(chat, model, "Kem chống nắng", 2)
    assert "xác nhận" in read_back
    await edit(chat, "KCN02", name="Sunscreen", sku="SUN")
    assert "Sunscreen: 2 chai" in await ask(chat.site, customer, "ok")
    await chat.shop.patch(
        f"/orders/{order['id']}", {"lines": [{"name": "Kem chống nắng", "sku": "KCN02", "quantity": 11}]}
    )
    assert await drawn(chat) == {"SUN": (11, 0)}

    await edit(chat, "SUN", is_withdrawn=True)
    model.will(order_intent("confirm", product="Sunscreen", variant=None))
    assert "DH" not in await ask(chat.site, customer, "ok")
    assert len(await chat.orders()) == 1


async def test_two_prices_under_one_name_are_refused(store):
    await upload(store, "Tên sản phẩm,Giá,Tồn kho\nLy sứ,50.000đ,3\nLy sứ,70.000đ,3\n")
    conversation = await store.conversation()
    assert (await store.order(conversation, lines=[{"name": "Ly sứ"}], expect=409))["error"]["code"] == "listed_twice"
    dearer = next(one for one in await store.shop.items(f"{store.shop.assistant}/products") if one["price"] == 70_000)
    assert (await store.order(conversation, lines=[{"product_id": dearer["id"]}]))["subtotal"] == 70_000


async def test_keyless_prefills_weights_and_units(store):
    await upload(store)
    customer = await store.site.new_customer()
    await ask(store.site, customer, "lấy nửa ký thịt bò và 5 tuýp sữa rửa mặt, sdt 0901234567")
    path = await store.path(customer)
    draft = await eventually(lambda: store.shop.get(f"{path}/order-draft"))
    assert (await store.shop.post(f"{path}/orders", {"id": draft["id"]}))["subtotal"] == 642_750
    assert await drawn(store) == {"BO": (0.5, 0), "SRM01": (6, 0)}


@pytest.mark.parametrize("seed", range(3))
async def test_stock_never_drifts(store, seed):
    """The expected stock is worked out from the orders as the API shows them, and each combo as it then was."""
    await upload(store)
    dice, conversation, shop = random.Random(seed), await store.conversation(), store.shop
    counts, orders, cleansers, done = {"SRM01": 40, "KCN02": 15, "MN03": 4, "BO": 7.5}, {}, 2, Counter()
    recipes = {}  # by order and SKU: cleansers in the small combo when the line was added

    def some_lines():
        skus = dice.choices(["SRM01", "KCN02", "CB1", "CB2", "BO"], k=dice.randint(1, 3))
        return [
            {
                "sku": sku,
                "quantity": dice.randint(1, 2500) / 1000 if sku == "BO" else dice.randint(1, 7 - 4 * ("CB" in sku)),
            }
            for sku in skus
        ]

    def taken(status):
        total = Counter()
        for order in (one for one in orders.values() if one["status"] == status):
            for line in order["lines"]:
                each = recipes[order["id"]][line["sku"]]
                parts = {"CB1": {"SRM01": each, "KCN02": 1}, "CB2": {"SRM01": 2 * each, "KCN02": 3}}
                for sku, count in parts.get(line["sku"], {line["sku"]: 1}).items():
                    total[sku] += count * (Decimal(str(line["quantity"])) + line["free_quantity"])
                total["MN03"] += sum(gift["quantity"] for gift in line["gifts"] if gift["name"] == "Mặt nạ mini")
        return total

    for _ in range(60):
        live = [one for one in orders.values() if one["status"] in ("created", "completed")]
        step = dice.choice(["new", "new", "correct", "completed", "cancelled", "returned", "upload"]) if live else "new"
        try:
            if step == "upload":
                await upload(store, parts=f"{(cleansers := dice.randint(1, 3))} x SRM01 + 1 KCN02")
                continue
            if step == "new":
                order = await store.order(conversation, lines=some_lines())
            elif step == "correct":
                order = await shop.patch(f"/orders/{dice.choice(live)['id']}", {"lines": some_lines()})
            else:
                order = await store.move(dice.choice(live), step)
            orders[order["id"]], before = order, recipes.get(order["id"], {})
            recipes[order["id"]] = {line["sku"]: before.get(line["sku"], cleansers) for line in order["lines"]}
            done[step] += 1
        except AssertionError as refused:
            assert "out_of_stock" in str(refused)
        reserved, sold = taken("created"), taken("completed")
        assert await drawn(store) == {sku: (float(reserved[sku]), float(sold[sku])) for sku in reserved + sold}
        assert all(reserved[sku] + sold[sku] <= count for sku, count in counts.items())
    assert len(done) == 5
