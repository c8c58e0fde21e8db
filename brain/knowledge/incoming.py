"""A source as the record that waits on its document until it is read."""

import asyncio
import unicodedata
from hashlib import sha256
from typing import Any
from urllib.parse import urldefrag, urlsplit
from uuid import UUID, uuid4

from brain.documents import MAX_FILE_BYTES
from brain.knowledge.sources import Link, Source, Text
from config.errors import Refusal, TooLarge
from storage.db.database import Row
from storage.db.encoding import storable_text
from storage.files import FileStore

Json = dict[str, Any]


async def describe(files: FileStore, tenant_id: UUID, source: Source) -> tuple[str, Json]:
    """What names the document, and all that is needed to read it later. A file is stored meanwhile."""
    title = source.title and tidy_name(source.title)[:500]
    if isinstance(source, Link):
        url = _web_address(source.url)
        limit = source.page_limit if source.site else None
        link = {"source_url": url, "page_limit": limit, "refresh_hours": source.refresh_hours}
        return url, {"title": title, **link_fields(link)}
    if isinstance(source, Text):
        kind, name, file = "text", title, source.as_file()
    else:
        kind, name, file = "file", tidy_name(source.name), source
    if not name:
        raise Refusal("A document needs a file name or a title.")
    if len(file.content) > MAX_FILE_BYTES:
        raise TooLarge(f"The file is larger than {MAX_FILE_BYTES // 2**20} MB.")
    path = f"{tenant_id}/documents/{uuid4()}"
    await files.put(path, file.content)
    return name, {
        "source_type": kind,
        "title": title or name[-500:],
        "filename": tidy_name(file.name),
        "mime_type": file.mime_type,
        "file_path": path,
        "file_bucket": files.bucket[:100],
        "file_size": len(file.content),
        "content_hash": (await asyncio.to_thread(sha256, file.content)).hexdigest(),
    }


def link_fields(link: Row | Json) -> Json:
    return {
        "source_type": "site" if link["page_limit"] else "url",
        "url": link["source_url"],
        "page_limit": link["page_limit"],
        "refresh_hours": link["refresh_hours"],
    }


def _web_address(url: str) -> str:
    try:
        url = urldefrag(storable_text(url).strip()).url
        parts = urlsplit(url)
    except ValueError:
        raise Refusal("That is not a valid URL.") from None
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise Refusal("A document's URL must start with http:// or https://.")
    if parts.username or parts.password:
        raise Refusal("A document's URL is shown to staff, so it cannot hold a user name or password.")
    return url


def tidy_name(name: str) -> str:
    """A file's name in NFC with single spaces. Macs decompose the accents in file names."""
    return " ".join(unicodedata.normalize("NFC", storable_text(name)).split())
