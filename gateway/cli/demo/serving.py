"""The sample shop, with its storefront."""

import secrets
import socket
from ipaddress import ip_address
from pathlib import Path

import ifaddr
from aiohttp import web
from yarl import URL

import config.sample
from config.settings import Settings
from gateway.app import App
from gateway.cli.demo.filling import add_history
from gateway.cli.process import serve_until_stopped
from gateway.console.rendering import templates
from gateway.services.access import shell_user
from gateway.services.accounts.passwords import set_password
from gateway.services.platforms.forms import PlatformChanges
from storage import platforms
from storage.accounts import tenants
from storage.db.database import Row

EMAIL = "demo@example.com"


def demo_settings(settings: Settings) -> Settings:
    """It shares the operator's model, and none of their data."""
    apart = dict.fromkeys(("database_url", "secret_key", "public_url", "files_url", "backup_folder", "valkey_url"))
    return settings.model_copy(update={"home": settings.home / "demo", **apart})


def network_addresses(listener: socket.socket) -> list[str]:
    """Those at which another device, such as a phone, can reach the listener."""
    bound = ip_address(listener.getsockname()[0])
    if not bound.is_unspecified:
        return [] if bound.is_loopback else [str(bound)]
    own = (ip_address(str(ip.ip)) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4)
    return [str(address) for address in own if not (address.is_loopback or address.is_link_local)]


async def _widget(app: App) -> Row | None:
    shop = await tenants.by_email(app.db, EMAIL)
    connected = await platforms.of_tenant(app.db, shop["id"]) if shop else []
    return next((row for row in connected if row["type"] == "website"), None)


async def _prepare(app: App, addresses: list[str]) -> None:
    await app.applier.apply(Path(config.sample.__file__).with_name("shop.toml"), lambda _: None)
    if widget := await _widget(app):
        await add_history(app, widget)
        allowed = app.vault.open(widget["credentials"])["allowed_domains"]
        if missing := [address for address in addresses if address not in allowed]:
            changes = PlatformChanges(credentials={"allowed_domains": allowed + missing})
            await app.platforms.update(shell_user(widget["tenant_id"]), widget["id"], changes)


async def serve_demo(app: App, listener: socket.socket) -> None:
    addresses, port = network_addresses(listener), listener.getsockname()[1]
    await _prepare(app, addresses)
    password = secrets.token_urlsafe(9)
    await set_password(app.db, EMAIL, password)

    async def storefront(_: web.Request) -> web.Response:
        widget = await _widget(app)
        page = templates("config", "sample").get_template("storefront.html")
        return web.Response(
            text=page.render(widget_id=widget["external_id"] if widget else ""), content_type="text/html"
        )

    def greeting() -> str:
        phones = (URL.build(scheme="http", host=address, port=port, path="/demo") for address in addresses)
        return (
            f"\nOpen the sample shop and chat:  {app.address.local_url}/demo\n"
            + "".join(f"From a phone on this network:   {url}\n" for url in phones)
            + "Try:  phi ship bao nhieu\n\n"
            f"Then see it arrive in the console:  {app.address.local_url}/\n"
            f"  email:     {EMAIL}\n  password:  {password}\n"
            "Customers marked (mẫu) are sample history.\n\nCtrl+C stops it."
        )

    await serve_until_stopped(app, listener, more_routes=[web.get("/demo", storefront, name="demo")], greeting=greeting)
