"""An assistant's project folder, in the file store.

project.json      the plan, the pins, the last good build's name, and how to undo the last apply
builds/NAME/...   a build's files. A draft becomes the good build when project.json names it
"""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

from pydantic import BaseModel

from brain.studio.files import Files
from brain.studio.problems import refusal
from brain.studio.spec import Spec
from config.errors import Conflict
from gateway.infra.tasks import repeat, running
from storage.accounts import ownership
from storage.db import leases
from storage.db.database import OUTAGES, Database
from storage.files import FileStore


class Build(BaseModel):
    name: str
    spec: Spec  # as it was when the build passed its check
    digests: dict[str, str]


class Undo(BaseModel):
    before: dict[str, Any]
    after: dict[str, Any]
    applied_before: dict[str, Any]
    finished: bool = False


class State(BaseModel):
    revision: int = 0
    spec: Spec | None = None
    pins: list[str] = []
    build: Build | None = None
    applied: dict[str, Any] = {}  # the items of the pack that was applied last
    undo: Undo | None = None


def digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


class Project:
    def __init__(self, db: Database, store: FileStore, home: Path, tenant_id: UUID, assistant_id: UUID) -> None:
        self._db, self._store, self._home = db, store, home
        self.tenant_id, self.assistant_id = tenant_id, assistant_id
        self._folder, self._token = f"{tenant_id}/studio/{assistant_id}", uuid4()

    async def load(self) -> State:
        await asyncio.to_thread(self._refuse_links)
        try:
            return State.model_validate_json(await self._store.get(f"{self._folder}/project.json"))
        except FileNotFoundError:
            return State()

    def _refuse_links(self) -> None:
        """The store would follow one out of the folder."""
        folder = self._home / "files" / self._folder
        with suppress(FileNotFoundError):  # an old build went meanwhile
            if link := next((path for path in (folder.parent, folder, *folder.rglob("*")) if path.is_symlink()), None):
                raise refusal("link", link.name, Conflict)

    async def files(self, state: State) -> Files:
        """The last good build, exactly as it was checked."""
        if not (build := state.build):
            raise refusal("no_build", kind=Conflict)
        found = {}
        for path, expected in build.digests.items():
            try:
                content = await self._store.get(f"{self._folder}/builds/{build.name}/{path}")
            except FileNotFoundError:
                content = None
            if content is None or sha256(content).hexdigest() != expected:
                raise refusal("damaged", path, Conflict)
            found[path] = content.decode()
        return found

    @asynccontextmanager
    async def held(self) -> AsyncIterator[State]:
        """For one writer at a time, among all processes."""
        if not await self._hold():
            raise refusal("busy", kind=Conflict)
        try:
            async with running(repeat(self._hold, leases.RENEW_SECONDS)):
                yield await self.load()
        finally:
            with suppress(*OUTAGES):  # the lease runs out by itself
                await leases.release(self._db, self._token)
                await self._remove_if_orphaned()

    async def _hold(self) -> bool:
        return bool(await leases.hold(self._db, [f"studio {self.assistant_id}"], self._token))

    async def _remove_if_orphaned(self) -> None:
        """A shop that is deleted in the middle of a build leaves nothing behind."""
        if not await ownership.owns(self._db, self.tenant_id, "ai_assistants", self.assistant_id):
            await self._store.delete_folder(self._folder)

    async def save(self, state: State) -> None:
        """Refused if this process stalled so long that another took over."""
        if not await self._hold() or (await self.load()).revision != state.revision:
            raise refusal("busy", kind=Conflict)
        state.revision += 1
        await self._store.put(f"{self._folder}/project.json", state.model_dump_json().encode())

    async def write(self, build: str, path: str, text: str | None) -> None:
        place = f"{self._folder}/builds/{build}/{path}"
        await (self._store.delete(place) if text is None else self._store.put(place, text.encode()))

    async def discard(self, build: str) -> None:
        await self._store.delete_folder(f"{self._folder}/builds/{build}")

    async def discard_all_but(self, build: str) -> None:
        """Also the drafts of processes that were killed."""
        prefix = f"{self._folder}/builds/"
        names = {path.removeprefix(prefix).partition("/")[0] async for path in self._store.paths(prefix)}
        for name in names - {build}:
            await self.discard(name)
