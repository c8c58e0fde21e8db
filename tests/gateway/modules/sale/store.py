"""A shop with a catalogue and a website, in a running gateway."""

from contextlib import asynccontextmanager
from uuid import UUID

from brain.knowledge.sources import File
from tests.emulators import website
from tests.harness import say

CATALOGUE = """\
SKU,Tên sản phẩm,Phân loại,Giá,Tồn kho
SM-M,Áo sơ mi linen,Trắng / M,350.000đ,{shirts}
SM-L,Áo sơ mi linen,Trắng / L,{price},3
NON-1,Nón cói,,90.000đ,
"""
SHIRT = {"name": "Áo sơ mi linen", "variant": "Trắng / M", "sku": "SM-M"}
HAT = {"name": "Nón cói", "sku": "NON-1"}
SHIPPING = {"fee": 30_000, "zones": [{"name": "TP.HCM", "fee": 20_000}], "free_from": 1_000_000}


class Store:
    def __init__(self, gateway, shop, site):
        self.gateway, self.shop, self.site = gateway, shop, site

    async def upload(self, shirts=5, price="370.000đ"):
        file = File("products.csv", CATALOGUE.format(shirts=shirts, price=price).encode())
        await self.gateway.app.library.ingest.add_now(UUID(self.shop.tenant_id), UUID(self.shop.assistant_id), file)

    async def sell(self, **selling):
        return await self.shop.patch(f"{self.shop.assistant}/selling", selling)

    async def conversation(self):
        """The path of a new one."""
        customer = await self.site.new_customer()
        await say(self.site, customer, "Xin chào")
        return await self.path(customer)

    async def path(self, customer):
        return f"/conversations/{(await self.shop.conversation(customer))['id']}"

    async def order(self, conversation, quantity=1, expect=None, **fields):
        body = {"lines": [SHIRT | {"quantity": quantity}], **fields}
        return await self.shop.post(f"{conversation}/orders", body, expect=expect)

    async def move(self, order, status, **options):
        return await self.shop.post(f"/orders/{order['id']}/status", {"status": status}, **options)

    async def orders(self):
        return await self.shop.items(f"{self.shop.assistant}/orders")

    async def shirts_left(self):
        """None while no order has drawn on them."""
        levels = await self.shop.items(f"{self.shop.assistant}/stock")
        return next((level["available"] for level in levels if level["sku"] == "SM-M"), None)


@asynccontextmanager
async def open_store(gateway):
    emulator = website.Emulator()
    await emulator.start()
    try:
        store = Store(gateway, await gateway.sign_up(), emulator.new_account())
        await store.shop.connect("website", store.site)
        await store.upload()
        await store.sell(shipping=SHIPPING)
        yield store
    finally:
        await emulator.stop()
