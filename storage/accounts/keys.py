"""Named API keys. Only their hashes are stored."""

from uuid import UUID

from storage.accounts.tokens import digest
from storage.db.database import Queries, Row

PREFIX = "scapbot_key_"


async def add(db: Queries, tenant_id: UUID, user_id: UUID, name: str, role: str, key: str) -> UUID:
    key_id: UUID = await db.fetchval(
        """INSERT INTO api_keys (tenant_id, user_id, name, role, key_hash, ending)
           VALUES ($1, $2, $3, $4, $5, $6) RETURNING id""",
        *(tenant_id, user_id, name, role, digest(key), key[-4:]),
    )
    return key_id


async def of_tenant(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch(
        """SELECT k.id, k.name, k.role, k.ending, k.last_used_at, k.created_at, u.name AS created_by
           FROM api_keys k JOIN users u ON u.id = k.user_id WHERE k.tenant_id = $1 ORDER BY k.created_at""",
        tenant_id,
    )


async def use(db: Queries, key: str) -> Row | None:
    """Its user_id and role. The use is noted at most once a minute, so that a busy script's calls write nothing."""
    return await db.fetchrow(
        """WITH noted AS (
               UPDATE api_keys SET last_used_at = now()
               WHERE key_hash = $1 AND coalesce(last_used_at < now() - interval '1 minute', true))
           SELECT user_id, role FROM api_keys WHERE key_hash = $1""",
        digest(key),
    )


async def remove(db: Queries, key_id: UUID) -> None:
    await db.execute("DELETE FROM api_keys WHERE id = $1", key_id)
