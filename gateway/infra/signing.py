"""Secrets that follow from the install's signing key, and expiring links to stored files."""

import hmac
import time
from datetime import timedelta
from urllib.parse import quote
from uuid import UUID

FOR_READERS = timedelta(days=1)
FOR_PLATFORMS = timedelta(days=30)  # a customer's app may fetch an image long after it was sent


class Signer:
    def __init__(self, signing_key: str) -> None:
        self._key = signing_key.encode()

    def derive_key(self, purpose: str) -> str:
        return hmac.digest(self._key, purpose.encode(errors="replace"), "sha256").hex()

    def sign(self, claim: str) -> str:
        return self.derive_key(claim)[:32]

    def verifies(self, claim: str, signature: str) -> bool:
        return hmac.compare_digest(signature.encode(errors="replace"), self.sign(claim).encode())

    def file_path(self, attachment_id: UUID | str, filename: str, lasts: timedelta = FOR_READERS) -> str:
        expires = int(time.time() + lasts.total_seconds()) // 3600 * 3600  # steady for an hour, so browsers can cache
        signature = self.sign(f"file {attachment_id} until {expires}")
        return f"/files/{attachment_id}/{expires}/{signature}/{quote(filename, safe='')}"

    def opens_file(self, attachment_id: str, expires: str, signature: str) -> bool:
        return self.verifies(f"file {attachment_id} until {expires}", signature) and int(expires) > time.time()
