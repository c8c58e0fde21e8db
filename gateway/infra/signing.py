"""Expiring signed links to stored files."""

import hmac
import time
from datetime import timedelta
from urllib.parse import quote
from uuid import UUID

from gateway.infra.http_client import Outside

FOR_READERS = timedelta(days=1)
FOR_PLATFORMS = timedelta(days=30)  # a customer's app may fetch an image long after it was sent


def _signature(outside: Outside, attachment_id: UUID | str, expires: int | str) -> str:
    return outside.derive_key(f"file {attachment_id} until {expires}")[:32]


def file_path(outside: Outside, attachment_id: UUID | str, filename: str, lasts: timedelta = FOR_READERS) -> str:
    expires = int(time.time() + lasts.total_seconds()) // 3600 * 3600  # steady for an hour, so that browsers can cache
    return f"/files/{attachment_id}/{expires}/{_signature(outside, attachment_id, expires)}/{quote(filename, safe='')}"


def is_valid(outside: Outside, attachment_id: str, expires: str, signature: str) -> bool:
    expected = _signature(outside, attachment_id, expires)
    return hmac.compare_digest(signature.encode(errors="replace"), expected.encode()) and int(expires) > time.time()
