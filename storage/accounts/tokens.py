"""Sign-ins, one-time links and link codes. Only their hashes are stored."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any, Literal
from uuid import UUID

from storage.db.database import Queries, Row

Purpose = Literal["access", "first_owner", "invitation", "link", "oauth", "reset"]


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


async def issue(
    db: Queries,
    purpose: Purpose,
    lifetime: timedelta,
    *,
    user_id: UUID | None = None,
    data: dict[str, Any] | None = None,
    token: str | None = None,
) -> str:
    token = token or secrets.token_urlsafe(32)
    await db.execute(
        "INSERT INTO tokens (token_hash, purpose, user_id, data, expires_at) VALUES ($1, $2, $3, $4, now() + $5)",
        *(digest(token), purpose, user_id, data or {}, lifetime),
    )
    return token


async def redeem(db: Queries, token: str, *purposes: Purpose) -> Row | None:
    """Use up a token; gives its purpose, user_id and data."""
    return await db.fetchrow(
        """DELETE FROM tokens WHERE token_hash = $1 AND purpose = ANY ($2) AND expires_at > now()
           RETURNING purpose, user_id, data""",
        *(digest(token), purposes),
    )


async def peek(db: Queries, token: str, *purposes: Purpose) -> Row | None:
    """As `redeem`, but the token stays good."""
    return await db.fetchrow(
        "SELECT purpose, user_id, data FROM tokens WHERE token_hash = $1 AND purpose = ANY ($2) AND expires_at > now()",
        *(digest(token), purposes),
    )
