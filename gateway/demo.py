"""The sample shop, with its storefront."""

import secrets
import socket
from pathlib import Path

from aiohttp import web

import config.sample
from config.settings import Settings
from gateway import accounts
from gateway.app import App
from gateway.apply import apply_file
from gateway.lifecycle import serve_until_stopped
from gateway.pages.rendering import templates
from storage import platforms, tenants, users

EMAIL = "demo@example.com"


def demo_settings(settings: Settings) -> Settings:
    """It shares the operator's model, and none of their data."""
    apart = dict.fromkeys(("database_url", "secret_key", "public_url", "files_url", "backup_folder", "valkey_url"))
    return settings.model_copy(update={"home": settings.home / "demo", **apart})


async def serve_demo(app: App, listener: socket.socket) -> None:
    await apply_file(app, Path(config.sample.__file__).with_name("shop.toml"), lambda _: None)
    password = secrets.token_urlsafe(9)
    await users.set_password(app.db, EMAIL, await accounts.hash_password(password))

    async def storefront(_: web.Request) -> web.Response:
        shop = await tenants.by_email(app.db, EMAIL)
        connected = await platforms.of_tenant(app.db, shop["id"]) if shop else []
        widget_id = next((row["external_id"] for row in connected if row["type"] == "website"), "")
        page = templates("config", "sample").get_template("storefront.html")
        return web.Response(text=page.render(widget_id=widget_id), content_type="text/html")

    def greeting() -> str:
        return (
            f"\nOpen the sample shop and chat:  {app.local_url}/demo\n"
            "Try:  phi ship bao nhieu\n\n"
            f"Sign in to the API ({app.local_url}/api/v1/login)\n"
            f"  email:     {EMAIL}\n  password:  {password}\n\nCtrl+C stops it."
        )

    await serve_until_stopped(app, listener, more_routes=[web.get("/demo", storefront, name="demo")], greeting=greeting)
