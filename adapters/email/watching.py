"""Following the inbox and the Sent folder, each on a connection of its own."""

import asyncio
import heapq
from collections.abc import AsyncIterator, Iterable, Iterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from adapters.contract import Account, Host, Services
from adapters.email import imap
from adapters.email.account import EmailCredentials, EmailOptions, Position
from adapters.email.parsing import FetchedMail, MailParser
from adapters.errors import Failure, PlatformError
from adapters.events import Event

INBOX, SENT = "inbox", "sent"
MAX_MAIL_BYTES = 36 * 2**20  # 25 MB of files, once encoded
# Some servers never announce mail that came just before IDLE began, and some end an IDLE after five minutes.
SHORTEST_WAIT, LONGEST_WAIT = 0.25, 120.0
_BATCH_MAILS, _BATCH_BYTES = 100, 8 * 2**20
_RECOVERY = timedelta(days=14)  # well within the time for which the gateway remembers what it has stored

_Waiting = tuple[str, imap.ListedMail]


@dataclass(frozen=True, slots=True)
class Folder:
    connection: imap.Imap
    end: Position  # when it was opened


@asynccontextmanager
async def open_folders(
    services: Services, credentials: EmailCredentials, changed: asyncio.Event, *, with_sent: bool = True
) -> AsyncIterator[dict[str, Folder]]:
    async with AsyncExitStack() as stack:
        connection = await stack.enter_async_context(imap.connect(services, credentials, changed))
        if not (end := await connection.select("INBOX")):
            raise PlatformError(Failure.RETRY, "IMAP: the inbox cannot be opened")
        folders = {INBOX: Folder(connection, end)}
        if with_sent and (name := await connection.sent_folder()):
            connection = await stack.enter_async_context(imap.connect(services, credentials, changed))
            if end := await connection.select(name):
                folders[SENT] = Folder(connection, end)
        yield folders


class Watcher:
    """The cursor holds a `Position` for each folder, and moves only with the mail that it passes."""

    def __init__(
        self, account: Account[EmailCredentials, EmailOptions], host: Host, folders: dict[str, Folder]
    ) -> None:
        self._account, self._host, self._folders = account, host, folders
        self._parser = MailParser(account)
        self._cursor: dict[str, Position] = {}

    async def run(self, changed: asyncio.Event) -> None:
        self._cursor = {**(self._account.credentials.baseline or {}), **(await self._host.cursor() or {})}
        seconds = SHORTEST_WAIT
        while True:
            changed.clear()
            if await self._store_new_mail():
                seconds = SHORTEST_WAIT
            elif not changed.is_set():
                await self._wait(changed, seconds)
                seconds = min(2 * seconds, LONGEST_WAIT)

    async def _wait(self, changed: asyncio.Event, seconds: float) -> None:
        async def wait(folder: Folder) -> None:
            try:
                await folder.connection.wait_for_change(seconds)
            finally:
                changed.set()  # wakes the other folder too

        for outcome in await asyncio.gather(*map(wait, self._folders.values()), return_exceptions=True):
            if outcome:
                raise outcome

    async def _store_new_mail(self) -> bool:
        """Whether there was any."""
        queues = [[(role, mail) for mail in await self._waiting_in(role)] for role in self._folders]
        # In order of time, so that a question which staff answered meanwhile is stored with that answer.
        for batch in _batches(heapq.merge(*queues, key=lambda waiting: waiting[1].received_at)):
            events = await self._read(batch)
            passed = {role: (self._folders[role].end[0], mail.uid) for role, mail in batch if self._is_valid(role)}
            await self._advance(events, passed)
        if renumbered := {role: folder.end for role, folder in self._folders.items() if not self._is_valid(role)}:
            await self._advance([], renumbered)
        return any(queues)

    def _is_valid(self, role: str) -> bool:
        return role in self._cursor and self._cursor[role][0] == self._folders[role].end[0]

    async def _waiting_in(self, role: str) -> list[imap.ListedMail]:
        connection = self._folders[role].connection
        if self._is_valid(role):
            return await connection.list_after(self._cursor[role][1])
        # The folder is new, or the server has renumbered it. The gateway drops what it already has.
        connected_at = self._account.connected_at.replace(microsecond=0)
        return await connection.list_since(max(connected_at, datetime.now(UTC) - _RECOVERY))

    async def _read(self, batch: Sequence[_Waiting]) -> list[Event]:
        contents = {}
        for role, folder in self._folders.items():
            mails = [mail for each, mail in batch if each == role]
            whole = await folder.connection.read([mail.uid for mail in mails if mail.size <= MAX_MAIL_BYTES])
            heads = await folder.connection.read([mail.uid for mail in mails if mail.size > MAX_MAIL_BYTES], "HEADER")
            contents[role] = whole | heads
        fetched = [
            FetchedMail(contents[role][mail.uid], mail.received_at, role == SENT, mail.size <= MAX_MAIL_BYTES)
            for role, mail in batch
            if mail.uid in contents[role]
        ]
        return await asyncio.to_thread(lambda: [event for mail in fetched for event in self._parser.parse(mail)])

    async def _advance(self, events: list[Event], positions: dict[str, Position]) -> None:
        cursor = self._cursor | positions
        await self._host.submit(events, {role: list(position) for role, position in cursor.items()})
        self._cursor = cursor


def _batches(waiting: Iterable[_Waiting]) -> Iterator[list[_Waiting]]:
    batch: list[_Waiting] = []
    size = 0
    for role, mail in waiting:
        if batch and (len(batch) == _BATCH_MAILS or size + mail.size > _BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append((role, mail))
        size += mail.size
    if batch:
        yield batch
