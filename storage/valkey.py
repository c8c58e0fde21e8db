"""Valkey: Streams of webhooks that wait for PostgreSQL, and the pace of each account's sends.

Every failure is raised as `Unavailable`. Once Valkey is found away, calls fail at once until `probe` finds it back.
"""

import asyncio
import logging
import math
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from config.errors import Refusal, Unavailable

CALL_SECONDS = 1
WAITING, ASIDE = "scapbot:webhooks", "scapbot:webhooks:aside"
log = logging.getLogger(__name__)

# Arguments: pairs of an entry and the size that the Stream may have with it. Gives 1 for each that fitted.
_ADD = """
local size, added = tonumber(redis.call('GET', KEYS[2]) or 0), {}
for i = 1, #ARGV, 2 do
    local fits = size + #ARGV[i] <= tonumber(ARGV[i + 1])
    if fits then
        redis.call('XADD', KEYS[1], '*', 'sealed', ARGV[i])
        size = redis.call('INCRBY', KEYS[2], #ARGV[i])
    end
    added[#added + 1] = fits and 1 or 0
end
return added"""
# Arguments: the id to read after, and the most entries and bytes.
_READ = """
local page, size, after = {}, 0, ARGV[1]
while #page < tonumber(ARGV[2]) and size < tonumber(ARGV[3]) do
    local entry = redis.call('XRANGE', KEYS[1], '(' .. after, '+', 'COUNT', 1)[1]
    if not entry then break end
    after, size = entry[1], size + #entry[2][2]
    page[#page + 1] = {after, entry[2][2]}
end
return page"""
# Arguments: pairs of an id and its entry's size.
_DELETE = """
for i = 1, #ARGV, 2 do
    if redis.call('XDEL', KEYS[1], ARGV[i]) == 1 then redis.call('DECRBY', KEYS[2], ARGV[i + 1]) end
end
if redis.call('XLEN', KEYS[1]) == 0 then redis.call('DEL', KEYS[2]) end"""
_NOW = "local clock = redis.call('TIME') local now = clock[1] * 1e6 + clock[2]"
# Keys: pairs of an account and a conversation. Arguments: each account's gap. Times are in microseconds.
_RESERVE = f"""{_NOW}
local waits = {{}}
for i = 1, #ARGV do
    local account, conversation = KEYS[2 * i - 1], KEYS[2 * i]
    local wait = math.max(0, tonumber(redis.call('GET', account) or 0) - now)
    if wait >= 2000 and not redis.call('SET', conversation, 1, 'NX', 'PX', math.floor(wait / 1000) - 1) then
        waits[i] = -1
    else
        redis.call('SET', account, string.format('%.0f', now + wait + ARGV[i]),
                   'PX', math.ceil((wait + ARGV[i]) / 1000) + 1)
        waits[i] = wait
    end
end
return waits"""
_HOLD_BACK = f"""{_NOW}
if now + ARGV[1] > tonumber(redis.call('GET', KEYS[1]) or 0) then
    redis.call('SET', KEYS[1], string.format('%.0f', now + ARGV[1]), 'PX', math.ceil(ARGV[1] / 1000) + 1)
end"""


class Away(Unavailable):
    """It did not answer, as opposed to refusing."""


@dataclass(frozen=True, slots=True)
class StreamEntry:
    id: str
    content: bytes

    @property
    def age(self) -> float:
        return time.time() - int(self.id.partition("-")[0]) / 1000


class Valkey:
    def __init__(self, url: str) -> None:
        from valkey import asyncio as client
        from valkey import exceptions

        try:
            self._client = client.Valkey.from_url(url, socket_timeout=CALL_SECONDS, socket_connect_timeout=CALL_SECONDS)
        except ValueError:
            raise Refusal("SCAPBOT_VALKEY_URL: must look like valkey://:password@host:6379/0.") from None
        self._refused, self._lost = exceptions.ResponseError, (exceptions.ValkeyError, OSError)
        self._away_since: float | None = None
        self._empty_at = -math.inf  # when `probe` last found no webhook waiting
        self._back = asyncio.Event()

    @property
    def is_away(self) -> bool:
        return self._away_since is not None

    @property
    def left_empty(self) -> bool:
        """Whether it is known to have held no webhook as it went away."""
        return (self._away_since or 0) - self._empty_at < 3 * CALL_SECONDS

    async def close(self) -> None:
        with suppress(*self._lost):
            await self._client.aclose()

    async def probe(self) -> int:
        """Like `length`, but tried even while Valkey is away."""
        length = int(await self._attempt("XLEN", WAITING))
        self._empty_at = -math.inf if length else time.monotonic()
        if self.is_away:
            log.warning("Valkey is back.")
            self._away_since = None
            self._back.set()
        return length

    async def wait_out_restart(self, seconds: float) -> None:
        """Returns once Valkey is back, or has been away for that long."""
        if self._away_since is not None and (left := self._away_since + seconds - time.monotonic()) > 0:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._back.wait(), left)

    async def is_durable(self) -> bool:
        """Whether a write is on disk before it is confirmed. A server that does not tell is believed to be so."""
        try:
            pairs = await self._call("CONFIG", "GET", "append*")
        except Unavailable:
            return True
        config = pairs if isinstance(pairs, dict) else dict(zip(pairs[::2], pairs[1::2], strict=True))
        return (config.get(b"appendonly", b"yes"), config.get(b"appendfsync", b"always")) == (b"yes", b"always")

    async def length(self, stream: str) -> int:
        return int(await self._call("XLEN", stream))

    async def size(self, stream: str) -> int:
        return int(await self._call("GET", f"{stream}:bytes") or 0)

    async def add(self, stream: str, entries: Sequence[tuple[bytes, int]]) -> list[bool]:
        """Each comes with the size in bytes that the Stream may have with it. Gives whether each was added."""
        return list(map(bool, await self._on_stream(_ADD, stream, *(part for entry in entries for part in entry))))

    async def read(
        self, stream: str, after: str = "0", most: int = 500, most_bytes: int = 4 * 2**20
    ) -> list[StreamEntry]:
        page = await self._on_stream(_READ, stream, after, most, most_bytes)
        return [StreamEntry(entry_id.decode(), content) for entry_id, content in page]

    async def delete(self, stream: str, entries: Sequence[StreamEntry]) -> None:
        await self._on_stream(_DELETE, stream, *(part for entry in entries for part in (entry.id, len(entry.content))))

    async def reserve_sends(self, sends: Sequence[tuple[UUID, UUID, float]]) -> list[float | None]:
        """For each platform, conversation and rate: the seconds until its place, or None if it has one already."""
        keys = [f"scapbot:pace:{key}" for send in sends for key in send[:2]]
        waits = await self._call("EVAL", _RESERVE, len(keys), *keys, *(round(1e6 / rate) for *_, rate in sends))
        return [None if wait < 0 else wait / 1e6 for wait in waits]

    async def hold_back_sends(self, platform_id: UUID, seconds: float) -> None:
        await self._call("EVAL", _HOLD_BACK, 1, f"scapbot:pace:{platform_id}", round(seconds * 1e6))

    async def _on_stream(self, script: str, stream: str, *arguments: Any) -> Any:
        return await self._call("EVAL", script, 2, stream, f"{stream}:bytes", *arguments)

    async def _call(self, *command: Any) -> Any:
        if self.is_away:
            raise Away("Valkey is away.")
        return await self._attempt(*command)

    async def _attempt(self, *command: Any) -> Any:
        try:
            return await self._client.execute_command(*command)
        except self._refused as error:  # such as for want of memory: it still answers
            raise Unavailable(f"Valkey refused a command ({type(error).__name__}).") from None
        except self._lost as error:
            if not self.is_away:
                log.warning("Valkey is away (%s); going on without it.", type(error).__name__)
                self._away_since = time.monotonic()
                self._back.clear()
            raise Away(f"Valkey is away ({type(error).__name__}).") from None
