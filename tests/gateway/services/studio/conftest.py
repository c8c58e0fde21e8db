import json
import re

import pytest

from tests.brain.studio.script import DETAILS, FILES, OPENING, planning, writing


class Studio:
    """A shop's owner at Studio's API."""

    def __init__(self, gateway, shop, model):
        self.gateway, self.shop, self.model, self.path = gateway, shop, model, f"{shop.assistant}/studio"
        self.folder = gateway.app.settings.home / "files" / shop.tenant_id / "studio" / shop.assistant_id

    async def events(self, kind, *steps, text="Làm đi."):
        self.model.will(*steps)
        stream = await self.shop.post(f"{self.path}/{kind}", {"messages": [{"role": "user", "content": text}]})
        return [(name, json.loads(data)) for name, data in re.findall(r"event: (\w+)\ndata: (.*)\n\n", stream)]

    async def run(self, kind, *steps, **options):
        name, result = (await self.events(kind, *steps, **options))[-1]
        assert name == "done"
        return result

    async def refusal(self, kind, status, body=None):
        body = body or {"messages": [{"role": "user", "content": "Làm đi."}]}
        return (await self.shop.post(f"{self.path}/{kind}", body, expect=status))["error"]

    async def overview(self):
        return await self.shop.get(self.path)

    async def difference(self):
        return await self.shop.get(f"{self.path}/difference")

    async def apply(self):
        return await self.shop.post(f"{self.path}/apply", {"digest": (await self.difference())["digest"]})

    async def undo(self):
        return await self.shop.post(f"{self.path}/undo")

    def on_disk(self):
        return {path: path.read_bytes() for path in self.folder.rglob("*") if path.is_file()}


@pytest.fixture
async def studio(start_gateway, model):
    gateway = await start_gateway(**model.settings, embedding_model="")
    return Studio(gateway, await gateway.sign_up(), model)


@pytest.fixture
async def planned(studio):
    assert (await studio.run("chat", planning(), text=f"{OPENING} {DETAILS}"))["ok"]
    return studio


@pytest.fixture
async def built(planned):
    assert (await planned.run("generate", writing(FILES)))["ok"]
    return planned
