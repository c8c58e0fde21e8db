"""Owners and staff."""

from dataclasses import dataclass
from uuid import UUID

from config.errors import Forbidden
from config.permissions import PERMISSIONS, Permission, Role
from storage import tokens
from storage.database import Connection, Queries, Row

_ACTIVE = """
    SELECT u.id, u.tenant_id, u.email, u.name, u.role, u.permissions, u.is_operator,
           t.settings ->> 'language' AS language, t.settings ->> 'timezone' AS timezone
    FROM users u JOIN tenants t ON t.id = u.tenant_id WHERE u.status = 'active' AND t.status = 'active'"""


@dataclass(frozen=True, slots=True)
class User:
    id: UUID
    tenant_id: UUID
    email: str
    name: str
    role: Role
    permissions: list[str]  # granted beyond the role's
    is_operator: bool
    language: str  # with the time zone, the shop's
    timezone: str

    def may(self, permission: Permission) -> bool:
        return permission in PERMISSIONS[self.role] or permission in self.permissions

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(f"The role {self.role} does not have the permission '{permission}'.")


def _user(row: Row | None) -> User | None:
    return User(**row) if row else None


async def by_id(db: Queries, user_id: UUID) -> User | None:
    return _user(await db.fetchrow(_ACTIVE + " AND u.id = $1", user_id))


async def by_token(db: Queries, token: str) -> User | None:
    holder = "(SELECT user_id FROM tokens WHERE token_hash = $1 AND purpose = 'access' AND expires_at > now())"
    return _user(await db.fetchrow(f"{_ACTIVE} AND u.id = {holder}", tokens.digest(token)))


async def of_tenant(db: Queries, tenant_id: UUID) -> list[User]:
    return [User(**row) for row in await db.fetch(_ACTIVE + " AND t.id = $1 ORDER BY u.created_at", tenant_id)]


async def sign_ins(db: Queries, email: str) -> list[Row]:
    """One row for each shop that this email belongs to, oldest first."""
    return await db.fetch(
        """SELECT u.id, u.tenant_id, u.password_hash, t.name AS shop FROM users u JOIN tenants t ON t.id = u.tenant_id
           WHERE u.email = $1 ORDER BY u.created_at""",
        email,
    )


async def lock_sign_ups(connection: Connection) -> None:
    """Held to the end of the transaction, so that one email gets one password and one link makes one operator."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtext('sign-ups'))")


async def add(
    db: Queries, tenant_id: UUID, email: str, name: str, password_hash: str | None, role: Role, is_operator: bool
) -> UUID:
    user_id: UUID = await db.fetchval(
        """INSERT INTO users (tenant_id, email, name, password_hash, role, is_operator)
           VALUES ($1, $2, $3, $4, $5, $6) RETURNING id""",
        *(tenant_id, email, name, password_hash, role, is_operator),
    )
    return user_id


async def remove(db: Queries, user_id: UUID) -> None:
    await db.execute("DELETE FROM users WHERE id = $1", user_id)


async def set_password(db: Queries, email: str, password_hash: str) -> bool:
    """Also ends the person's sign-ins. False if there is no such email."""
    return bool(
        await db.fetchval(
            """WITH changed AS (UPDATE users SET password_hash = $2, updated_at = now() WHERE email = $1 RETURNING id),
                    ended AS (DELETE FROM tokens WHERE user_id IN (SELECT id FROM changed))
               SELECT count(*) FROM changed""",
            *(email, password_hash),
        )
    )


async def note_login(db: Queries, user_id: UUID) -> None:
    await db.execute("UPDATE users SET last_login = now() WHERE id = $1", user_id)


async def has_operator(db: Queries) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM users WHERE is_operator)"))
