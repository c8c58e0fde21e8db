"""Owners and staff."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from config.errors import Forbidden
from config.permissions import PERMISSIONS, RANKS, Permission, Role
from storage.accounts import keys, tokens
from storage.db.database import Connection, Queries, Row

_ACTIVE = """
    SELECT u.id, u.tenant_id, u.email, u.name, u.role, u.permissions, u.is_operator, u.visit_ends_at, u.last_login,
           t.settings ->> 'language' AS language, t.settings ->> 'timezone' AS timezone
    FROM users u JOIN tenants t ON t.id = u.tenant_id
    WHERE (u.status = 'active' OR u.visit_ends_at > now()) AND t.status = 'active'"""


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
    visit_ends_at: datetime | None = None  # set for the operator, inside another's shop
    is_key: bool = False  # acting through an API key
    last_login: datetime | None = None
    checked_ids: set[tuple[str, UUID]] = field(default_factory=set, compare=False, repr=False)  # found to be the shop's

    @property
    def today(self) -> date:
        return datetime.now(ZoneInfo(self.timezone)).date()

    def may(self, permission: Permission) -> bool:
        if self.visit_ends_at and permission == "team":  # an invitation would outlast the visit
            return False
        return permission in PERMISSIONS[self.role] or permission in self.permissions

    def require(self, permission: Permission) -> None:
        if not self.may(permission):
            raise Forbidden(f"The role {self.role} does not have the permission '{permission}'.")

    def require_in_person(self) -> None:
        """For whatever would give a key or a visitor more rights, or longer ones, than they have."""
        if self.is_key or self.visit_ends_at:
            raise Forbidden("This needs a member's own sign-in, not an API key or a visit.", code="in_person_only")


def _user(row: Row | None) -> User | None:
    return User(**row) if row else None


async def by_id(db: Queries, user_id: UUID) -> User | None:
    return _user(await db.fetchrow(_ACTIVE + " AND u.id = $1", user_id))


async def by_token(db: Queries, token: str) -> User | None:
    if token.startswith(keys.PREFIX):
        return await _by_key(db, token)
    holder = "(SELECT user_id FROM tokens WHERE token_hash = $1 AND purpose = 'access' AND expires_at > now())"
    return _user(await db.fetchrow(f"{_ACTIVE} AND u.id = {holder}", tokens.digest(token)))


async def _by_key(db: Queries, key: str) -> User | None:
    if not ((row := await keys.use(db, key)) and (maker := await by_id(db, row["user_id"]))):
        return None
    role = min(maker.role, row["role"], key=RANKS.index)
    return replace(maker, role=role, permissions=[], is_operator=False, is_key=True)


async def of_tenant(db: Queries, tenant_id: UUID) -> list[User]:
    rows = await db.fetch(_ACTIVE + " AND t.id = $1 AND u.status = 'active' ORDER BY u.created_at", tenant_id)
    return [User(**row) for row in rows]


async def places(db: Queries, email: str) -> list[Row]:
    """One row for each shop that this email belongs to, oldest first and the suspended last."""
    return await db.fetch(
        """SELECT u.id, u.tenant_id, u.password_hash, t.name AS shop FROM users u JOIN tenants t ON t.id = u.tenant_id
           WHERE u.email = $1 ORDER BY t.status <> 'active', u.created_at""",
        email,
    )


async def sign_ins(db: Queries, email: str) -> list[Row]:
    """The places that the email's password opens. One that the operator made waits for its owner's link."""
    return [row for row in await places(db, email) if row["password_hash"]]


async def shops_of(db: Queries, user: User) -> list[Row]:
    """A key or a visitor knows of no shop but its own."""
    rows = await places(db, user.email)
    return [row for row in rows if row["id"] == user.id or (row["password_hash"] and not user.is_key)]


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


async def add_visitor(db: Queries, tenant_id: UUID, name: str, lasts: timedelta) -> UUID:
    """A user with no password, and an address that receives nothing."""
    user_id: UUID = await db.fetchval(
        """INSERT INTO users (tenant_id, email, name, role, status, visit_ends_at)
           VALUES ($1, gen_random_uuid() || '@visit.invalid', $2, 'admin', 'visitor', now() + $3) RETURNING id""",
        *(tenant_id, name, lasts),
    )
    return user_id


async def set_rights(db: Queries, user: User) -> None:
    await db.execute(
        "UPDATE users SET role = $2, permissions = $3, updated_at = now() WHERE id = $1",
        *(user.id, user.role, user.permissions),
    )


async def invitations(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch(
        """SELECT i.id, i.role, i.created_at, i.expires_at, u.name AS invited_by
           FROM invitations i JOIN users u ON u.id = i.user_id WHERE u.tenant_id = $1 AND i.tenant_id = $1
           ORDER BY i.created_at""",
        tenant_id,
    )


async def withdraw_invitation(db: Queries, invitation_id: UUID) -> None:
    await db.execute("DELETE FROM invitations WHERE id = $1", invitation_id)


async def withdraw_invitations_of(db: Queries, user_id: UUID) -> None:
    await db.execute("DELETE FROM invitations WHERE user_id = $1", user_id)


async def remove(db: Queries, user_id: UUID) -> None:
    await db.execute("DELETE FROM users WHERE id = $1", user_id)


async def set_password(connection: Connection, email: str, password_hash: str, *, claims: bool) -> list[UUID]:
    """Also ends the person's sign-ins. Gives their id in each shop. `claims` takes in the places that wait."""
    changed = await connection.fetch(
        """UPDATE users SET password_hash = $2, updated_at = now()
           WHERE email = $1 AND (password_hash IS NOT NULL OR $3) RETURNING id""",
        *(email, password_hash, claims),
    )
    # A statement of its own, so that it sees a sign-in that the first had to wait for.
    await connection.execute("DELETE FROM tokens WHERE user_id = ANY ($1)", ids := [row["id"] for row in changed])
    return ids


async def end_keys_and_links(connection: Connection, user_ids: list[UUID]) -> None:
    await connection.execute("DELETE FROM api_keys WHERE user_id = ANY ($1)", user_ids)
    await connection.execute(
        """UPDATE contacts SET user_id = NULL, updated_at = now() WHERE id = ANY (ARRAY(
               SELECT id FROM contacts WHERE user_id = ANY ($1)
               ORDER BY platform_id, external_id FOR NO KEY UPDATE))""",
        user_ids,
    )


async def hold(connection: Connection, user_id: UUID) -> None:
    """Their password, role and membership cannot change until the transaction ends."""
    await connection.execute("SELECT FROM users WHERE id = $1 FOR SHARE", user_id)


async def note_login(connection: Connection, user_id: UUID, password_hash: str) -> bool:
    """False if the password has changed. Otherwise it cannot change until the transaction ends."""
    return bool(
        await connection.fetchval(
            "UPDATE users SET last_login = now() WHERE id = $1 AND password_hash = $2 RETURNING true",
            *(user_id, password_hash),
        )
    )


async def has_operator(db: Queries) -> bool:
    return bool(await db.fetchval("SELECT EXISTS (SELECT FROM users WHERE is_operator)"))
