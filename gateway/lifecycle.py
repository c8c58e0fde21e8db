"""Opening the app, and closing it."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from adapters.registry import check_platform_settings
from brain.knowledge.upgrade import type_products
from brain.learning.sharing import load_starters
from config.settings import Settings
from gateway.app import App
from gateway.modules.registry import installed_modules
from gateway.services.assistants.modules import list_in_catalogue
from storage.db.database import open_database
from storage.home import secret_key
from storage.vault import Vault


@asynccontextmanager
async def open_app(settings: Settings) -> AsyncIterator[App]:
    check_platform_settings(settings)
    vault = Vault(await asyncio.to_thread(secret_key, settings))
    async with open_database(settings) as db:
        app = App(settings, db, vault, await vault.inner_keys(db), installed_modules())
        try:
            await load_starters(db)
            await list_in_catalogue(db, app.modules)
            await type_products(db, app.library.ingest)
            yield app
        finally:
            await app.close()
