"""Giving the sample shop its history, colleague and templates, and the operator two more shops."""

import tomllib
from datetime import UTC, datetime
from importlib.resources import files
from uuid import uuid4

from config.selling import SELLING_MODULE
from gateway.app import App
from gateway.cli.demo.history import SampleHistory
from gateway.modules.sale.profile import refresh_profiles
from gateway.services.accounts import operator
from gateway.services.assistants import modules, selling
from gateway.services.learning import patterns
from storage.accounts import tenants, users
from storage.assistants import templates
from storage.db.database import Row, transaction
from storage.operations import sample


async def add_history(app: App, platform: Row) -> None:
    """On that platform of the sample shop. Only once in a home, so what is deleted stays deleted."""
    tenant_id, assistant_id = platform["tenant_id"], platform["assistant_id"]
    script = tomllib.loads(files("config.sample").joinpath("history.toml").read_text(encoding="utf-8"))
    async with transaction(app.db) as connection:
        if not await sample.claim(connection):
            return
        owner, *_ = await users.of_tenant(connection, tenant_id)
        colleague = f"{script['colleague']} {script['mark']}"
        staff_id = await users.add(connection, tenant_id, "lan@example.com", colleague, None, "agent", False)
        rules = await selling.get(connection, owner, assistant_id)
        rows = SampleHistory(script, rules, dict(platform), staff_id, datetime.now(UTC)).tell()
        await sample.store(connection, assistant_id, rows)
    for template in script["templates"]:
        await templates.add(app.db, assistant_id, owner.id, templates.ReplyTemplate(uuid4(), **template))
    await modules.activate(app.db, owner, assistant_id, SELLING_MODULE)
    await refresh_profiles(app.db, {order["contact_id"] for order in rows["orders"]}, rules)
    await patterns.learn(app.db, assistant_id)
    for shop in script["shops"]:
        if not await tenants.by_email(app.db, shop["email"]):
            await app.tenants.create(owner, operator.NewShop(**shop | {"name": f"{shop['name']} {script['mark']}"}))
