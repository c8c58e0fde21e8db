"""The file store: a folder in the home, or any S3 store."""

import asyncio
import os
import re
import shutil
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from config.errors import Unavailable
from config.settings import Settings

if TYPE_CHECKING:
    from obstore.store import ObjectStore

PIECE = 2**20
_FORM = "SCAPBOT_FILES_URL must look like s3://KEY:SECRET@BUCKET/PREFIX?endpoint=URL&region=NAME."
_URL = re.compile(r"s3://(?:(?P<key>[^:]+):(?P<secret>.+)@)?(?P<place>[\w.-]+(?:[/?][^@]*)?)")


class FileStore:
    """Paths begin with the tenant's id. A missing file raises `FileNotFoundError`, a failing store `Unavailable`."""

    def __init__(self, settings: Settings) -> None:
        self._folder, self._url, self.bucket = settings.home / "files", None, "local"
        if settings.files_url:
            if not (url := _URL.fullmatch(settings.files_url.get_secret_value())):
                raise Unavailable(_FORM)
            self._url, self.bucket = url, f"s3://{url['place'].partition('?')[0]}"[:100]

    @cached_property
    def _store(self) -> "ObjectStore":
        from obstore.store import LocalStore, S3Store

        if not self._url:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            return LocalStore(self._folder)
        place = urlsplit(f"s3://{self._url['place']}")
        options: dict[str, Any] = dict(parse_qsl(place.query))
        if options.keys() - {"endpoint", "region"}:
            raise Unavailable(_FORM)
        if self._url["key"]:
            options |= {"access_key_id": unquote(self._url["key"]), "secret_access_key": unquote(self._url["secret"])}
        endpoint = options.get("endpoint") or os.environ.get("AWS_ENDPOINT_URL") or os.environ.get("AWS_ENDPOINT", "")
        return S3Store(
            place.netloc,
            prefix=place.path.strip("/") or None,
            client_options={"allow_http": endpoint.startswith("http://"), "timeout": timedelta(minutes=2)},
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=10)},  # a webhook may be waiting
            **options,
        )

    @contextmanager
    def _failures(self, *, may_be_missing: bool = False) -> Iterator[None]:
        from obstore.exceptions import BaseError

        try:
            yield
        except (BaseError, OSError) as error:
            if may_be_missing and isinstance(error, FileNotFoundError):
                raise
            # The store's own words may quote the signed request.
            code = re.search(r"<Code>(\w+)</Code>|\(os error \d+\)", str(error))
            cause = getattr(error, "strerror", None) or (code and (code[1] or code[0][1:-1])) or type(error).__name__
            raise Unavailable(f"The file store failed ({cause}).", code="file_store") from None

    async def put(self, path: str, content: bytes | AsyncIterator[bytes]) -> None:
        with self._failures():
            await self._store.put_async(path, content, max_concurrency=2)

    async def get(self, path: str) -> bytes:
        with self._failures(may_be_missing=True):
            return bytes(await (await self._store.get_async(path)).bytes_async())

    async def delete(self, path: str) -> None:
        with suppress(FileNotFoundError), self._failures(may_be_missing=True):
            await self._store.delete_async(path)

    async def paths(self, folder: str | None = None) -> AsyncIterator[str]:
        with self._failures():
            async for batch in self._store.list(folder):
                for found in batch:
                    yield found["path"]

    async def contents(self, folder: str | None = None) -> AsyncIterator[tuple[str, int, AsyncIterator[bytes]]]:
        """Each file's path, size and pieces. One that is deleted meanwhile is left out."""
        async for path in self.paths(folder):
            if not self._url and self._leads_out(path):
                continue
            try:
                with self._failures(may_be_missing=True):
                    found = await self._store.get_async(path)
            except FileNotFoundError:
                continue
            yield path, found.meta["size"], self._pieces(found.stream(PIECE))

    def _leads_out(self, path: str) -> bool:
        """Whether it is a link out of its shop's folder. That folder itself may be one, to another disk."""
        return not (self._folder / path).resolve().is_relative_to((self._folder / path.partition("/")[0]).resolve())

    async def _pieces(self, stream: Any) -> AsyncIterator[bytes]:
        with self._failures():
            async for piece in stream:
                yield bytes(piece)

    async def delete_folder(self, folder: str) -> None:
        if self._url:
            async for path in self.paths(folder):
                await self.delete(path)
        else:
            with suppress(FileNotFoundError):
                await asyncio.to_thread(shutil.rmtree, self._folder / folder)
