"""Putting a message's file into the file store."""

import mimetypes
import re
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from storage.db.encoding import storable_text
from storage.files import FileStore

UNKNOWN_TYPE = "application/octet-stream"
_IMAGE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
_MIME_TYPE = re.compile(r"[a-z0-9.+-]{1,60}/[a-z0-9.+-]{1,100}")
_NOT_IN_NAMES = re.compile(r"[\x00-\x1f\x7f\u202a-\u202e\u2066-\u2069]")


@dataclass(slots=True)
class FileContent:
    content: bytes
    filename: str
    mime_type: str | None


def describe_file(attachment_id: UUID, kind: str, filename: str | None, mime_type: str | None) -> dict[str, Any]:
    """An attachment's row before its content is known. The sender chose the name and type, so both are tidied."""
    name = _NOT_IN_NAMES.sub("", re.split(r"[/\\]", storable_text(filename or ""))[-1]).strip(". ")[-200:]
    declared = (mime_type or "").partition(";")[0].strip().lower()
    if declared == UNKNOWN_TYPE or not _MIME_TYPE.fullmatch(declared):
        declared = mimetypes.guess_type(name)[0] or UNKNOWN_TYPE
    name = name or kind
    if "." not in name and declared != UNKNOWN_TYPE:
        name += mimetypes.guess_extension(declared) or ""
    return {"id": attachment_id, "kind": kind, "filename": name, "mime_type": declared, "size": 0, "status": "pending"}


async def store_file(files: FileStore, tenant_id: UUID, file: dict[str, Any], content: bytes) -> dict[str, Any]:
    path = f"{tenant_id}/attachments/{file['id']}"
    await files.put(path, content)
    return {**file, "size": len(content), "bucket": files.bucket, "path": path}


async def store_outbound_file(files: FileStore, tenant_id: UUID, given: FileContent) -> dict[str, Any]:
    file = describe_file(uuid4(), "file", given.filename, given.mime_type) | {"status": "ready"}
    if file["mime_type"] in _IMAGE_TYPES:
        file["kind"] = "image"
    return await store_file(files, tenant_id, file, given.content)
