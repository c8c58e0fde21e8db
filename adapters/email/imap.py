"""One IMAP connection. The only file that imports aioimaplib, whose licence is GPL-3.0.

The library waits for ever on a closed connection, so every command here also ends on a drop or a deadline.
"""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import aioimaplib

from adapters.contract import Services
from adapters.email.account import EmailCredentials, Position
from adapters.email.network import connection_error, open_socket, tls_context
from adapters.errors import Failure, PlatformError

COMMAND_SECONDS = 30.0
FETCH_SECONDS = 300.0
POLL_SECONDS = 20.0
_ANSWER_BYTES = 64 * 2**20
_SLICE_BYTES = 4096
_NEW_MAIL = b" EXISTS\r\n"
_PASSING = re.compile(rb"\[(UNAVAILABLE|LIMIT|INUSE|SERVERBUG|THROTTLED)\]|too many simultaneous", re.I)
_LISTED = re.compile(rb'\(([^)]*)\) (?:"\\?."|NIL) (".*"|[^\s{]+)')
# The last two are "Đã gửi" and "Thư đã gửi", in IMAP's modified UTF-7.
_SENT_NAME = re.compile(
    rb'"?(INBOX[./])?(Sent( Items| Messages| Mail)?|&ARAA4w- g&Hu0-i|Th&AbA- &AREA4w- g&Hu0-i)"?', re.I
)


@dataclass(frozen=True, slots=True)
class ListedMail:
    uid: int
    size: int
    received_at: datetime


class _Protocol(aioimaplib.IMAP4ClientProtocol):  # type: ignore[misc]
    def __init__(self, changed: asyncio.Event) -> None:
        loop = asyncio.get_running_loop()
        self.lost: asyncio.Future[None] = loop.create_future()
        self.changed, self.answer_bytes = changed, 0
        self._is_offering_token = False
        self._tail = b""  # of what came before, since a read may end anywhere in a line
        super().__init__(loop)

    def connection_lost(self, error: Exception | None) -> None:
        self.lost.set_result(None)

    def data_received(self, data: bytes) -> None:
        self.answer_bytes += len(data)
        if self.answer_bytes > _ANSWER_BYTES:
            self.transport.abort()
            return
        # News of mail may come during any command, where the library drops it. A mail's own line that ends the same
        # costs one needless look.
        if _NEW_MAIL in self._tail + data:
            self.changed.set()
        if self._is_offering_token and b"\n+" in self._tail[-1:] + data:
            self.send("")  # a server that refuses a token waits for this before it says no
        self._tail = (self._tail + data)[1 - len(_NEW_MAIL) :]
        # The library recurses once for each line that it is given.
        for start in range(0, len(data), _SLICE_BYTES):
            super().data_received(data[start : start + _SLICE_BYTES])

    async def xoauth2(self, *login: Any) -> Any:
        self._is_offering_token = True
        try:
            return await super().xoauth2(*login)
        finally:
            self._is_offering_token = False


@asynccontextmanager
async def connect(
    services: Services, credentials: EmailCredentials, changed: asyncio.Event | None = None
) -> AsyncIterator["Imap"]:
    """Signed in. `changed` is set whenever the selected folder may have new mail."""
    logging.getLogger("aioimaplib").setLevel(logging.WARNING)  # below this it logs tokens and whole mails
    host, is_secure = credentials.imap_host, credentials.security == "tls"
    protocol = _Protocol(changed or asyncio.Event())
    try:
        port = credentials.imap_port or (993 if is_secure else 143)
        connection = await open_socket(services, host, port, credentials.security)
        tls: dict[str, Any] = {"ssl": tls_context(), "server_hostname": host} if is_secure else {}
        async with asyncio.timeout(COMMAND_SECONDS):
            await asyncio.get_running_loop().create_connection(lambda: protocol, sock=connection, **tls)
    except OSError as error:
        raise connection_error("IMAP", error) from None
    try:
        imap = Imap(protocol)
        await imap.sign_in(credentials)
        yield imap
    finally:
        for task in list(protocol.tasks):
            task.cancel()
        protocol.transport.abort()


class Imap:
    def __init__(self, protocol: _Protocol) -> None:
        self._protocol = protocol

    async def sign_in(self, credentials: EmailCredentials) -> None:
        await self._run(self._protocol.wait("AUTH|NONAUTH"))
        if credentials.password:
            command = self._protocol.login(aioimaplib.quoted(credentials.username), credentials.password)
        else:
            command = self._protocol.xoauth2(credentials.username, credentials.access_token)
        answer = await self._run(command)
        if answer.result != "OK":
            if _PASSING.search(b" ".join(answer.lines)):
                raise PlatformError(Failure.RETRY, "IMAP: the server is busy")
            raise PlatformError(Failure.CREDENTIALS, "IMAP", advice="adapters.email.sign_in")
        await self._run(self._protocol.capability())

    async def sent_folder(self) -> str | None:
        return find_sent_folder(await self._lines(self._protocol.simple_command("LIST", '""', '"*"')))

    async def select(self, folder: str) -> Position | None:
        """Where the folder ends now, or None if it cannot be opened."""
        answer = await self._run(self._protocol.select(folder))
        status = b" ".join(answer.lines)
        if answer.result != "OK":
            return None
        next_uid = _number(b"UIDNEXT", status)
        return _number(b"UIDVALIDITY", status), next_uid - 1 if next_uid else max(await self._search("ALL"), default=0)

    async def list_after(self, last_uid: int) -> list[ListedMail]:
        # The range always matches the newest mail, however old.
        return await self._list([uid for uid in await self._search("UID", f"{last_uid + 1}:*") if uid > last_uid])

    async def list_since(self, time: datetime) -> list[ListedMail]:
        # The server compares whole days, in a zone of its own.
        day = aioimaplib.time2internaldate(time.timestamp() - 86400).strip('" ').split()[0]
        return [mail for mail in await self._list(await self._search("SINCE", day)) if mail.received_at >= time]

    async def read(self, uids: Sequence[int], section: str = "") -> dict[int, bytes]:
        """Leaves the mail unread. Mail that was deleted meanwhile is left out."""
        fetched = await self._fetch(uids, f"(UID BODY.PEEK[{section}])")
        return {_number(b"UID", about): content for about, content in fetched if content is not None}

    async def wait_for_change(self, seconds: float) -> None:
        """Returns on `changed`, or after `seconds` at most."""
        protocol = self._protocol
        if "IDLE" not in protocol.capabilities:
            await self._pause(min(seconds, POLL_SECONDS))
            await self._lines(protocol.simple_command("NOOP"))
            return
        idle = asyncio.ensure_future(protocol.idle())
        try:
            await asyncio.sleep(0)  # lets it send the command
            await self._run(protocol.wait_for_idle_response())
            await self._pause(seconds)
            protocol.idle_done()
            await self._run(idle)
        finally:
            idle.cancel()
        while not protocol.idle_queue.empty():
            protocol.idle_queue.get_nowait()

    async def _pause(self, seconds: float) -> None:
        change: asyncio.Future[Any] = asyncio.ensure_future(self._protocol.changed.wait())
        try:
            await asyncio.wait([change, self._protocol.lost], timeout=seconds, return_when=asyncio.FIRST_COMPLETED)
        finally:
            change.cancel()
        if self._protocol.lost.done():
            raise connection_error("IMAP", ConnectionResetError())

    async def _search(self, *criteria: str) -> list[int]:
        found = await self._lines(self._protocol.search(*criteria, charset=None, by_uid=True))
        return sorted({int(word) for line in found for word in line.split() if word.isdigit() and len(word) <= 10})

    async def _list(self, uids: Sequence[int]) -> list[ListedMail]:
        listed, wanted = {}, set(uids)
        # The library's time grows with the square of an answer's lines.
        for start in range(0, len(uids), 100):
            for about, _ in await self._fetch(uids[start : start + 100], "(UID RFC822.SIZE INTERNALDATE)"):
                if b"RFC822.SIZE" in about and (uid := _number(b"UID", about)) in wanted:
                    listed[uid] = ListedMail(uid, _number(b"RFC822.SIZE", about), _received_at(about))
        return [listed[uid] for uid in uids if uid in listed]

    async def _fetch(self, uids: Sequence[int], parts: str) -> list[tuple[bytes, bytes | None]]:
        if not uids:
            return []
        command = self._protocol.fetch(",".join(map(str, uids)), parts, by_uid=True)
        return list(_by_mail(await self._lines(command, FETCH_SECONDS)))

    async def _lines(self, command: Awaitable[Any], seconds: float | None = None) -> list[bytes]:
        answer = await self._run(command, seconds)
        if answer.result != "OK":
            raise PlatformError(Failure.RETRY, "IMAP: the server refused a command")
        return list(answer.lines[:-1])

    async def _run(self, command: Awaitable[Any], seconds: float | None = None) -> Any:
        self._protocol.answer_bytes = 0
        task, lost = asyncio.ensure_future(command), self._protocol.lost
        try:
            await asyncio.wait([task, lost], timeout=seconds or COMMAND_SECONDS, return_when=asyncio.FIRST_COMPLETED)
            if not task.done():
                raise ConnectionResetError if lost.done() else TimeoutError
            return task.result()
        except (OSError, UnicodeError, aioimaplib.AioImapException) as error:
            raise connection_error("IMAP", error) from None
        finally:
            task.cancel()


def find_sent_folder(listing: Sequence[bytes]) -> str | None:
    """By the flag that marks it, or else by its name. Quoted as the server wrote it."""
    folders = [(found[1].lower().split(), found[2]) for line in listing if (found := _LISTED.fullmatch(line))]
    names = [name for flags, name in folders if rb"\sent" in flags]
    names += [name for _, name in folders if _SENT_NAME.fullmatch(name)]
    return next((name.decode("ascii") for name in names if name.isascii()), None)


def _by_mail(lines: Sequence[bytes | bytearray]) -> Iterator[tuple[bytes, bytes | None]]:
    """What was said about each mail, and its content. The UID may come before or after that."""
    about, content = b"", None
    for line in lines:
        if isinstance(line, bytearray):
            content = bytes(line)
        elif about and re.match(rb"\d+ FETCH ", line):
            yield about, content
            about, content = line, None
        else:
            about += line
    if about:
        yield about, content


def _number(name: bytes, text: bytes) -> int:
    found = re.search(rb"\b%s (\d{1,18})" % re.escape(name), text)
    return int(found[1]) if found else 0


def _received_at(about: bytes) -> datetime:
    if found := re.search(rb'INTERNALDATE " ?(\d+)-(\w+)-([\d :+-]+)"', about):
        with suppress(ValueError, OverflowError):
            time = parsedate_to_datetime(b" ".join(found.groups()).decode("ascii"))
            return time if time.tzinfo else time.replace(tzinfo=UTC)
    return datetime.now(UTC)
