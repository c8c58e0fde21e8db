"""The archive: a gzipped tar, written and read as a stream.

manifest.json         first
tables/NAME/NUMBER    the table in COPY's binary format, in parts, since tar needs each size in advance
files/PATH            the file store, with Studio's projects
end                   last, so that a shortened archive is known
"""

import asyncio
import gzip
import os
import re
import tarfile
import time
import zlib
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

from pydantic import AwareDatetime, BaseModel, Field, ValidationError

from config.errors import Refusal
from storage.files import PIECE

MANIFEST, END = "manifest.json", "end"
_ENTRY = re.compile(r"tables/[^/]+/\d+|files(?:/(?!\.\.?(?:/|$))[^/\x00]+)+")


class BackupManifest(BaseModel):
    format: Literal[1] = 1
    made_at: AwareDatetime
    migrations: list[str]
    tables: dict[str, list[str]]
    sequences: dict[str, int]
    months: list[AwareDatetime]  # the partitions of `messages`
    sealed_signing_key: str | None  # tells the right secret key from a wrong one
    secret_key: str | None = Field(repr=False)


class Writer:
    def __init__(self, file: IO[bytes]) -> None:
        self._gzip = gzip.GzipFile("", "wb", 1, file)  # vectors and photos hardly shrink, so effort is wasted

    async def add(self, name: str, content: bytes) -> None:
        await asyncio.to_thread(self._gzip.write, _header(name, len(content)) + content + _padding(len(content)))

    async def add_pieces(self, name: str, size: int, pieces: AsyncIterator[bytes]) -> None:
        self._gzip.write(_header(name, size))
        left = size
        async for piece in pieces:
            left -= await asyncio.to_thread(self._gzip.write, piece)
        if left:
            raise Refusal(f"{name} changed while it was being read; try again.")
        self._gzip.write(_padding(size))

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        with self._gzip:
            if not failure:
                self._gzip.write(_header(END, 0) + bytes(2 * tarfile.BLOCKSIZE))


def _header(name: str, size: int) -> bytes:
    info = tarfile.TarInfo(name)
    info.size, info.mode, info.mtime = size, 0o600, int(time.time())
    return info.tobuf()


def _padding(size: int) -> bytes:
    return bytes(-size % tarfile.BLOCKSIZE)


@dataclass(frozen=True, slots=True)
class ArchiveEntry:
    """It can be read until the next one is taken."""

    kind: str  # tables or files
    path: str
    content: IO[bytes]

    async def pieces(self) -> AsyncIterator[bytes]:
        while piece := self.content.read(PIECE):
            yield piece


class _Bounded(gzip.GzipFile):
    def read(self, size: int | None = -1) -> bytes:
        if size is None or not 0 <= size <= 4 * PIECE:  # tarfile reads as much as a header claims to have
            raise tarfile.ReadError("it has an oversized header")
        return super().read(size)


@contextmanager
def opened(path: Path) -> Iterator[tuple[BackupManifest, Iterator[ArchiveEntry]]]:
    with _Bounded(path, "rb") as stream, tarfile.open(fileobj=stream, mode="r:") as tar:
        members = _members(tar, stream)
        name, content = next(members, ("", None))
        if name != MANIFEST or content is None:
            raise tarfile.ReadError("it has no manifest")
        yield BackupManifest.model_validate_json(content.read(PIECE)), _entries(members)
        while stream.read(PIECE):  # the checksum comes last
            pass


def _members(tar: tarfile.TarFile, stream: gzip.GzipFile) -> Iterator[tuple[str, IO[bytes]]]:
    info = tar.next()
    while info:
        if info.type != tarfile.REGTYPE or info.issparse() or info.size < 0 or not (content := tar.extractfile(info)):
            raise tarfile.ReadError("it holds something other than plain files")
        yield info.name, content
        stream.seek(info.offset_data + info.size + len(_padding(info.size)))
        try:
            info = tarfile.TarInfo.fromtarfile(tar)  # `tar.next()` would remember every one
        except tarfile.HeaderError:
            return


def _entries(members: Iterator[tuple[str, IO[bytes]]]) -> Iterator[ArchiveEntry]:
    for name, content in members:
        if name == END:
            return
        if not _ENTRY.fullmatch(name):
            raise tarfile.ReadError("it holds a file that has no place in one")
        kind, _, path = name.partition("/")
        yield ArchiveEntry(kind, path, content)
    raise EOFError


def verify(path: Path) -> BackupManifest:
    """Reads all of it, and keeps nothing."""
    try:
        if not path.is_file() and os.path.lexists(path):
            raise Refusal(f"{path} is not a plain file.")
        with opened(path) as (manifest, entries):
            for _ in entries:
                pass
        return manifest
    except ValidationError:
        cause = "its manifest is not one that this version reads"
    except EOFError:
        cause = "it is cut short"
    except (gzip.BadGzipFile, zlib.error, ValueError, RecursionError):
        cause = "it is damaged, or another kind of file"
    except tarfile.TarError as error:
        cause = str(error).partition("\n")[0]
    except OSError as error:
        raise Refusal(f"Cannot read {path} ({error.strerror}).") from None
    raise Refusal(f"{path} is not a sound ScapBot backup: {cause}.")
