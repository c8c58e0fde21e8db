"""The file store: a folder in the home, or any S3 store."""

from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from config.settings import Settings

if TYPE_CHECKING:
    from obstore.store import ObjectStore


class FileStore:
    """Paths begin with the tenant's id. A missing file raises `FileNotFoundError`."""

    def __init__(self, settings: Settings) -> None:
        self._url, self._folder = settings.files_url, settings.home / "files"
        self.bucket = self._url or "local"

    @cached_property
    def _store(self) -> "ObjectStore":
        from obstore.store import LocalStore, from_url

        if self._url:
            return from_url(self._url)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return LocalStore(self._folder)

    async def put(self, path: str, content: bytes) -> None:
        await self._store.put_async(path, content)

    async def get(self, path: str) -> bytes:
        return bytes(await (await self._store.get_async(path)).bytes_async())

    async def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            await self._store.delete_async(path)
