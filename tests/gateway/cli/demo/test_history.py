"""The demo's sample history, and its address on the network."""

import socket
from pathlib import Path
from uuid import UUID

import ifaddr

import config.sample
from gateway.cli.demo.filling import add_history
from gateway.cli.demo.serving import network_addresses
from gateway.services.access import shell_user
from gateway.services.accounts import sessions
from gateway.services.assistants import selling
from gateway.services.assistants.price_conflicts import ConflictQuery
from storage import platforms
from tests.gateway.console.filling import fill_history


async def test_the_history_is_marked_adds_up_sends_nothing_and_is_made_once(start_gateway):
    gateway = await start_gateway(role="web")
    shop = await gateway.sign_up(invitation=await sessions.first_owner_code(gateway.db))
    widget = await fill_history(gateway, shop)
    conversations, orders = await shop.conversations(), await shop.items(f"{shop.assistant}/orders")
    assert conversations and all(one["contact"]["name"].endswith("(mẫu)") for one in conversations)
    revenue = sum(order["total"] for order in orders if order["status"] == "completed")
    outcomes = (await shop.get(f"{shop.assistant}/metrics?days=40"))["outcomes"]
    assert 0 < outcomes["ai_revenue"] < outcomes["revenue"] == revenue
    assert await gateway.db.fetchval("SELECT (SELECT count(*) FROM outbox) + (SELECT count(*) FROM turns)") == 0
    assert await gateway.db.fetchval("SELECT max(created_at) < now() FROM messages")

    await add_history(gateway.app, await platforms.get(gateway.db, UUID(widget["id"])))
    assert len(await shop.conversations()) == len(conversations)


async def test_the_sample_file_alone_gives_rules_that_its_documents_agree_with(start_gateway):
    gateway = await start_gateway()
    await gateway.app.applier.apply(Path(config.sample.__file__).with_name("shop.toml"), lambda _: None)
    assistant = await gateway.db.fetchrow("SELECT id, tenant_id FROM ai_assistants")
    owner = shell_user(assistant["tenant_id"])

    async def conflicts():
        return (await gateway.app.price_conflicts.listed(owner, assistant["id"], ConflictQuery())).items

    assert await conflicts() == []
    await selling.change(gateway.db, owner, assistant["id"], {"shipping": None, "promotions": None})
    assert {one.status for one in await conflicts()} == {"no_rule"}


def test_only_a_listener_beyond_loopback_has_addresses_for_a_phone(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        assert network_addresses(listener) == []
    ips = [ifaddr.IP(address, 8, "eth") for address in ("127.0.0.1", "169.254.0.9", "192.168.1.7", ("fe80::1", 0, 1))]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: [ifaddr.Adapter("eth", "eth", ips)])
    with socket.socket() as unbound:  # its address is 0.0.0.0
        assert network_addresses(unbound) == ["192.168.1.7"]
