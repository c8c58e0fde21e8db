"""The connection to PostgreSQL, embedded or external."""

import asyncio
import socket
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, TypeAlias

import asyncpg
from asyncpg.pool import PoolConnectionProxy

from config.errors import NotFound, Unavailable
from config.settings import Settings
from storage.db import encoding
from storage.db.embedded import USER, EmbeddedServer
from storage.db.migrate import RUNNING, STARTING, make_partitions_ahead, migrate

Row: TypeAlias = asyncpg.Record
if TYPE_CHECKING:
    Database: TypeAlias = asyncpg.Pool[Row]
    Connection: TypeAlias = asyncpg.Connection[Row] | PoolConnectionProxy[Row]
else:
    Database, Connection = asyncpg.Pool, asyncpg.Connection
Queries: TypeAlias = Database | Connection  # either runs a statement; a connection may be inside a transaction

LOST_CONNECTIONS = (
    ConnectionError,
    asyncpg.InterfaceError,
    asyncpg.InternalClientError,
    asyncpg.PostgresConnectionError,
    asyncpg.OperatorInterventionError,
    asyncpg.InsufficientResourcesError,
    asyncpg.PostgresSystemError,
    asyncpg.ReadOnlySQLTransactionError,  # a former primary, during a failover
)
# The database is away or restarting: the same statement may work later.
OUTAGES = (OSError, Unavailable, *LOST_CONNECTIONS)
# A value in the statement cannot be stored, now or later.
BAD_VALUES = (asyncpg.DataError, asyncpg.ProgramLimitExceededError, asyncpg.NotNullViolationError)
DEADLOCKS = (asyncpg.TransactionRollbackError,)

# Some statements meet a handful of rows or a million, so a plan made for one must not be kept for the other.
FRESH_PLANS = "SET LOCAL plan_cache_mode = force_custom_plan"
POOL_SIZE = 16
_COPIED_AT_ONCE = 100
SILENCE_SECONDS = 30
SESSION = {
    "application_name": RUNNING,
    "timezone": "UTC",
    "jit": "off",
    "idle_in_transaction_session_timeout": "10s",  # a frozen process must not keep rows locked
}

Connect = Callable[..., Coroutine[Any, Any, "asyncpg.Connection[Row]"]]


@asynccontextmanager
async def open_database(settings: Settings) -> AsyncIterator[Database]:
    """Connect and migrate. Takes and gives jsonb as Python values, and halfvec as float16 bytes."""
    async with AsyncExitStack() as stack:
        if settings.database_url:
            connect = _external(settings.database_url.get_secret_value())
        else:
            server = EmbeddedServer(settings.home)
            await asyncio.to_thread(server.join)
            stack.push_async_callback(asyncio.to_thread, server.leave)
            connect = _embedded(server)
        try:
            first = await connect(timeout=10, server_settings=SESSION | {"application_name": STARTING})
        except (OSError, ValueError, asyncpg.PostgresError, asyncpg.InterfaceError) as error:
            cause = str(error) if isinstance(error, asyncpg.PostgresError) else type(error).__name__
            raise Unavailable(f"Cannot connect to the database ({cause}); check SCAPBOT_DATABASE_URL.") from None
        try:
            await migrate(first)
            await make_partitions_ahead(first)
        finally:
            await first.close()
        pool = await asyncpg.create_pool(
            connect=_as_outage(connect),
            min_size=1,
            max_size=POOL_SIZE,
            server_settings=SESSION,
            init=_add_codecs,
            reset=_keep_session,
            timeout=10,
        )
        stack.push_async_callback(_close, pool)
        yield pool


def _as_outage(connect: Connect) -> Connect:
    """Whatever reason a server gives for refusing a connection, it is no fault of the statement that needed one."""

    async def reconnect(*_: Any, **options: Any) -> "asyncpg.Connection[Row]":
        try:
            return await connect(**options)
        except asyncpg.PostgresError as error:
            raise Unavailable(f"The database refuses connections ({type(error).__name__}).") from None

    return reconnect


def _external(url: str) -> Connect:
    async def connect(*_: Any, **options: Any) -> "asyncpg.Connection[Row]":
        connection: asyncpg.Connection[Row] = await asyncpg.connect(url, **options)
        _notice_silence(connection)
        return connection

    return connect


def _notice_silence(connection: "asyncpg.Connection[Row]") -> None:
    """A server that vanishes closes nothing. Left alone, the kernel would wait for it from 15 minutes to for ever."""
    # asyncpg has no keep-alive setting, takes no socket and gives none out.
    link = connection._transport.get_extra_info("socket")  # type: ignore[attr-defined]  # noqa: SLF001
    if link.family != socket.AF_UNIX and sys.platform == "linux":
        link.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE, 10)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPINTVL, 5)
        link.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, SILENCE_SECONDS * 1000)


def _embedded(server: EmbeddedServer) -> Connect:
    reviving = asyncio.Lock()
    address = {"host": str(server.socket_folder), "port": 5432, "user": USER, "database": "postgres", "ssl": False}

    async def connect(*_: Any, **options: Any) -> "asyncpg.Connection[Row]":
        options |= address
        try:
            connection: asyncpg.Connection[Row] = await asyncpg.connect(**options)
        except OUTAGES:
            async with reviving:
                await asyncio.to_thread(server.revive)
            connection = await asyncpg.connect(**options)
        return connection

    return connect


async def _add_codecs(connection: "asyncpg.Connection[Row]") -> None:
    await connection.set_type_codec(
        "jsonb", schema="pg_catalog", encoder=encoding.encode_jsonb, decoder=encoding.decode_jsonb, format="binary"
    )
    schema = await connection.fetchval(
        "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
    )
    await connection.set_type_codec(
        "halfvec", schema=schema, encoder=encoding.encode_halfvec, decoder=encoding.decode_halfvec, format="binary"
    )


async def _keep_session(connection: "asyncpg.Connection[Row]") -> None:
    """Skips the round trip that resets a returned connection: use SET LOCAL, and undo any LISTEN or session lock."""


async def _close(pool: Database) -> None:
    try:
        await asyncio.wait_for(pool.close(), 1)
    except OUTAGES:
        pool.terminate()


@asynccontextmanager
async def transaction(db: Queries) -> AsyncIterator[Connection]:
    """Begins a transaction or, given a connection that is in one, a part of that, which commits with it."""
    if isinstance(db, asyncpg.Pool):
        async with db.acquire() as connection, connection.transaction():
            yield connection
    else:
        async with db.transaction():
            yield db


async def savepoint(connection: Connection) -> Callable[[], Awaitable[object]]:
    """Marks this point of a transaction, and gives the function that undoes all that follows it."""
    await connection.execute("SAVEPOINT marked")
    return lambda: connection.execute("ROLLBACK TO marked")


@asynccontextmanager
async def dedicated(db: Database) -> "AsyncIterator[PoolConnectionProxy[Row]]":
    """A connection to listen on or to change at will: it is closed afterwards, not used again."""
    async with db.acquire() as connection:
        try:
            yield connection
        finally:
            with suppress(asyncpg.InterfaceError):  # the pool has already taken back a broken one
                connection.terminate()


async def fetch_one(db: Queries, query: str, *values: object) -> Row:
    """For a row that was there a moment ago, and that another request may have deleted since."""
    if (row := await db.fetchrow(query, *values)) is None:
        raise NotFound("It has just been deleted.")
    return row


async def ping(db: Database) -> None:
    await db.execute("SELECT", timeout=5)


async def copy_in_slices(
    connection: Connection, table: str, records: Iterable[tuple[Any, ...]], columns: Sequence[str] | None = None
) -> int:
    """Copies rows into a table, lets other tasks run meanwhile, and gives their number.

    Rows that an iterator works out one by one cost little time: PostgreSQL is busy with those before them.
    """

    async def sliced() -> AsyncIterator[tuple[Any, ...]]:
        for place, record in enumerate(records):
            if place % _COPIED_AT_ONCE == 0:
                await asyncio.sleep(0)
            yield record

    status = await connection.copy_records_to_table(table, records=sliced(), columns=columns)
    return int(status.removeprefix("COPY "))
