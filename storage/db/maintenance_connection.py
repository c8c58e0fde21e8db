"""A connection for work on the whole database. It migrates nothing, and may stay in one transaction for hours."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

import asyncpg

from config.errors import Conflict, Unavailable
from config.settings import Settings
from storage.db.database import Row
from storage.db.embedded import EmbeddedServer
from storage.db.migrate import LOCK, PlainConnection, is_in_use

_SESSION = {
    "application_name": "scapbot maintenance",
    "timezone": "UTC",
    "jit": "off",
    "statement_timeout": "0",
    "idle_in_transaction_session_timeout": "0",
}


@asynccontextmanager
async def plain_connection(settings: Settings) -> "AsyncIterator[asyncpg.Connection[Row]]":
    async with AsyncExitStack() as stack:
        if settings.database_url:
            url = settings.database_url.get_secret_value()
        else:
            server = EmbeddedServer(settings.home)
            await asyncio.to_thread(server.join)
            stack.push_async_callback(asyncio.to_thread, server.leave)
            url = server.url()
        try:
            connection = await asyncpg.connect(url, server_settings=_SESSION, timeout=10)
        except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            raise Unavailable(f"No database answers ({type(error).__name__}); `scapbot doctor` says more.") from None
        stack.callback(connection.terminate)
        yield connection


async def require_alone(connection: PlainConnection) -> None:
    """A running process would go on with the former keys. One that starts now waits for this transaction."""
    await connection.execute("SELECT pg_advisory_xact_lock($1)", LOCK)
    if await is_in_use(connection):
        raise Conflict("Another ScapBot process is using this database; stop it first.")
