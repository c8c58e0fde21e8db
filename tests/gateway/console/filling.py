"""The demo's history, for a test's own shop."""

import tomllib
from importlib.resources import files
from uuid import UUID

from gateway.cli.demo.filling import add_history
from storage import platforms


async def fill_history(gateway, shop):
    """The shop's owner must be the operator. Gives the platform that the history is on."""
    body = {"type": "website", "name": "Website", "credentials": {"allowed_domains": ["tiemmay.example"]}}
    widget = await shop.post(f"{shop.assistant}/platforms", body | {"options": {"questions": ["Phí ship?"]}})
    sample = tomllib.loads(files("config.sample").joinpath("shop.toml").read_text("utf-8"))
    await shop.patch(f"{shop.assistant}/selling", sample["shops"][0]["assistants"][0]["selling"])
    await add_history(gateway.app, await platforms.get(gateway.db, UUID(widget["id"])))
    return widget
