"""Encrypts platform credentials with the install's secret key."""

import base64
import hmac
from typing import Any

import orjson
from cryptography.fernet import Fernet, InvalidToken

from config.errors import Refusal
from storage.database import Queries


class Vault:
    def __init__(self, secret_key: str) -> None:
        self._fernet = Fernet(base64.urlsafe_b64encode(hmac.digest(secret_key.encode(), b"credentials", "sha256")))

    def seal(self, value: Any) -> str:
        return self._fernet.encrypt(orjson.dumps(value)).decode()

    def open(self, sealed: str) -> Any:
        return orjson.loads(self._fernet.decrypt(sealed))

    async def check_key(self, db: Queries) -> None:
        """The first key that a database sees is the only one that it accepts."""
        await db.execute("INSERT INTO install_facts VALUES ('key check', $1) ON CONFLICT DO NOTHING", self.seal(True))
        try:
            self.open(await db.fetchval("SELECT value FROM install_facts WHERE name = 'key check'"))
        except InvalidToken:
            raise Refusal(
                "The secret key is not the one that this database was set up with; "
                "set SCAPBOT_SECRET_KEY to that one, or restore secret.key in the home."
            ) from None
