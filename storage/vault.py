"""Encrypts platform credentials with the install's secret key."""

import base64
import hmac
import secrets
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import orjson
from cryptography.fernet import Fernet, InvalidToken

from config.errors import Refusal
from storage.db.database import Queries

SEALED = r"gAAAAA[A-Za-z0-9_-]{90,}=*"  # what `seal` gives, as Python and PostgreSQL both match it
WRONG_KEY = (
    "The secret key is not the one that this database was set up with; "
    "set SCAPBOT_SECRET_KEY to that one, or restore secret.key in the home."
)


def new_key() -> str:
    return secrets.token_urlsafe(48)


@dataclass(frozen=True, slots=True, repr=False)
class InnerKeys:
    """Random, and kept sealed in the database, so that they can outlive a change of the secret key."""

    signing: str = field(default_factory=new_key)  # for links and tokens
    fingerprints: str = field(default_factory=new_key)  # grants nothing, so it is never renewed


async def sealed_signing_key(db: Queries) -> str | None:
    sealed: str | None = await db.fetchval("SELECT value FROM install_facts WHERE name = 'signing key'")
    return sealed


class Vault:
    def __init__(self, secret_key: str) -> None:
        self._fernet = Fernet(base64.urlsafe_b64encode(hmac.digest(secret_key.encode(), b"credentials", "sha256")))

    def seal(self, value: Any) -> str:
        return self._fernet.encrypt(orjson.dumps(value)).decode()

    def open(self, sealed: str) -> Any:
        return orjson.loads(self._fernet.decrypt(sealed))

    def opens(self, sealed: str) -> bool:
        try:
            self._fernet.decrypt(sealed)
        except (InvalidToken, ValueError):
            return False
        return True

    async def inner_keys(self, db: Queries) -> InnerKeys:
        """The first secret key that a database sees is the only one that it accepts."""
        fresh = self.seal(asdict(InnerKeys()))
        await db.execute("INSERT INTO install_facts VALUES ('signing key', $1) ON CONFLICT DO NOTHING", fresh)
        if not self.opens(sealed := await sealed_signing_key(db) or ""):
            raise Refusal(WRONG_KEY)
        return InnerKeys(**self.open(sealed))

    async def renew_signing_key(self, db: Queries) -> None:
        renewed = replace(await self.inner_keys(db), signing=new_key())
        await db.execute("UPDATE install_facts SET value = $1 WHERE name = 'signing key'", self.seal(asdict(renewed)))
