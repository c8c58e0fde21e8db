"""Whatever a shop does to its catalogue, the keyless answer, the prompt and the order give the same price."""

import re
from uuid import UUID

import pytest
from hypothesis import HealthCheck, Phase, example, given, settings
from hypothesis import strategies as st

from brain.knowledge.sources import File
from gateway.services.studio.documents import PackDocuments
from tests.emulators import website
from tests.emulators.model import Answer
from tests.harness import Client, ask

SKUS = {"Áo khoác dù": "AK-01", "Quần jean ống rộng": "QJ-02", "Nón cói": "NC-03"}
CUSTOMER = {"name": "Lan", "address": "12 Lê Lợi, Huế", "size": None, "order": None}
PRICE = re.compile(r"\b[1-9]\d0\.000đ")

names = st.sampled_from(list(SKUS))
prices = st.sampled_from([f"{thousands}.000đ" for thousands in (120, 250, 420, 490, 510)])
lists = st.dictionaries(names, prices, min_size=1)
steps = st.one_of(
    st.tuples(st.just("upload"), st.sampled_from(["Bảng giá.csv", "Bảng giá (1).csv"]), lists, st.booleans()),
    st.tuples(st.just("apply_studio"), lists),
    st.tuples(st.just("edit"), names, prices),
    st.tuples(st.just("teach"), names, prices),
)


class Owner:
    def __init__(self, gateway, shop):
        self.app, self.shop, self.ids = gateway.app, shop, (UUID(shop.tenant_id), UUID(shop.assistant_id))

    async def listed(self):
        products = await self.shop.items(f"{self.shop.assistant}/products")
        assert len({one["name"] for one in products}) == len(products)
        return {one["name"]: one for one in products}

    async def upload(self, filename, priced, has_skus):
        rows = "".join(f"{SKUS[name] * has_skus},{name},{price}\n" for name, price in priced.items())
        await self.app.library.ingest.add_now(*self.ids, File(filename, f"SKU,Tên,Giá\n{rows}".encode()))

    async def apply_studio(self, priced):
        rows = "".join(f"{name},,{price},\n" for name, price in priced.items())
        documents = PackDocuments(self.app.db, self.app.files, self.app.library, *self.ids)
        await documents.write(
            "studio-catalogue.csv", {"file": f"Tên sản phẩm,Phân loại,Giá,Mô tả\n{rows}", "edits": []}
        )

    async def edit(self, name, price):
        if product := (await self.listed()).get(name):
            await self.shop.patch(f"/chunks/{product['id']}", {"price": int(re.sub(r"\D", "", price))})
            assert written((await self.listed())[name]) == price

    async def teach(self, name, price):
        lesson = {"question": f"{name} giá bao nhiêu?", "answer": f"Dạ {name.lower()} giá {price} ạ."}
        await self.shop.post(f"{self.shop.assistant}/answers", lesson)


def written(product):
    return f"{product['price']:,}đ".replace(",", ".")


def knowledge_in(prompt):
    """Each product and each passage."""
    return re.split(r"\n(?=\[\d+\] |.* \| |<)", prompt.rpartition("<data>")[2].partition("</data>")[0])


@pytest.fixture
async def gateways(start_gateway, model):
    """One with a model and one without, on the same database."""
    emulator = website.Emulator()
    await emulator.start()
    yield await start_gateway(**model.settings, embedding_model=""), await start_gateway(role="web"), emulator
    await emulator.stop()


@settings(max_examples=15, suppress_health_check=list(HealthCheck), phases=[Phase.explicit, Phase.generate])
@given(st.lists(steps, min_size=3, max_size=8))
@example(
    [
        ("teach", "Áo khoác dù", "420.000đ"),
        ("upload", "Bảng giá.csv", {"Áo khoác dù": "490.000đ"}, True),
        ("edit", "Áo khoác dù", "510.000đ"),
        ("upload", "Bảng giá (1).csv", {"Áo khoác dù": "250.000đ", "Nón cói": "120.000đ"}, False),
    ]
)
async def test_after_any_changes_there_is_one_price(gateways, model, history):
    gateway, keyless, emulator = gateways
    shop, site = await gateway.sign_up(), emulator.new_account()
    owner, without_model = Owner(gateway, shop), Client(keyless.http, keyless.url, shop.token)
    await shop.connect("website", site)
    await shop.patch(f"{shop.assistant}/selling", {"shipping": {"fee": 0}})

    async def keyless_prices(name):
        question = {"messages": [{"role": "user", "content": f"{name} giá bao nhiêu?"}]}
        return set(PRICE.findall((await without_model.post(f"{shop.assistant}/chat", question))["reply"]))

    for action, *arguments in history:
        await getattr(owner, action)(*arguments)
        for name, product in (await owner.listed()).items():
            assert await keyless_prices(name) == {written(product)}

    for name, product in (await owner.listed()).items():
        order = {"step": "change", "items": [{"product": name, "variant": None, "quantity": 1}], "phone": None}
        model.will(Answer("Dạ vâng ạ.", order=order, facts=CUSTOMER))
        customer = await site.new_customer()
        read_back = await ask(site, customer, f"Lấy 1 {name}, giá bao nhiêu? Lan, 0901234567, 12 Lê Lợi, Huế")
        passages = [text for text in knowledge_in(model.calls()[-1].prompt) if name.lower() in text.lower()]
        assert set(PRICE.findall(" ".join(passages))) == set(PRICE.findall(read_back)) == {written(product)}

        conversation = await shop.conversation(customer)
        placed = await shop.post(
            f"/conversations/{conversation['id']}/orders", {"lines": [{"name": name, "product_id": product["id"]}]}
        )
        assert placed["lines"][0]["unit_price"] == product["price"]
