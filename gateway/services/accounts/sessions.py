"""Signing up, in and out."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Conflict, Forbidden, NotFound, Unauthorized
from config.permissions import Permission, Role
from config.texts import translate
from config.validation import Email, Name, Password
from gateway.services.accounts import passwords, shops
from gateway.services.assistants import assistants
from storage.accounts import tenants, tokens, users
from storage.accounts.users import User
from storage.assistants import assistants as stored_assistants
from storage.db.database import Connection, Database, Queries, Row, transaction

ACCESS_LASTS = timedelta(days=90)
INVITATION_LASTS = timedelta(days=7)
_DEAD_LINK = "This link has been used or has expired; ask for a new one."


class SignUp(Strict):
    name: Name = Field(description="The shop's name; with an invitation to a shop, the person's own.")
    email: Email
    password: Password = Field(repr=False)
    industry: str | None = None
    invitation: str | None = Field(None, repr=False, description="The code in a one-time link.")


class PasswordChange(Strict):
    current: str = Field(max_length=1000, repr=False)
    new: Password = Field(repr=False)
    keep_keys_and_links: bool = Field(False, description="Only if nobody else knew the old password.")


@dataclass(frozen=True, slots=True)
class Invited:
    shop: str | None = None  # None: the person makes a shop of their own
    role: Role | None = None


class Session(BaseModel):
    token: str = Field(repr=False)
    tenant_id: UUID
    assistant_id: UUID
    user_id: UUID


async def sign_up(db: Database, form: SignUp, *, is_open: bool) -> Session:
    if not (is_open or form.invitation):
        raise Forbidden("Sign-up needs an invitation, or the one-time link printed at start.", code="signup_closed")
    password_hash = await passwords.proven_hash(db, form.email, form.password) or await passwords.hash_password(
        form.password
    )
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)
        invitation = await _redeem(connection, form.invitation) if form.invitation else None
        known = await users.places(connection, form.email)
        if known and all(row["password_hash"] != password_hash for row in known):
            raise Conflict("This email already has a sign-in; use its password.", code="email_taken")
        if invitation and (tenant := invitation["data"].get("tenant_id")):
            tenant_id = UUID(tenant)
            if any(row["tenant_id"] == tenant_id for row in known):
                raise Conflict("This email already belongs to the shop; sign in instead.", code="email_taken")
            role = invitation["data"]["role"]
            user_id = await users.add(connection, tenant_id, form.email, form.name, password_hash, role, False)
        else:
            is_operator = invitation is not None and invitation["purpose"] == "first_owner"
            first = assistants.NewAssistant(
                name=translate("accounts.default_assistant", "vi"), slug="default", industry=form.industry or "general"
            )
            tenant_id, user_id = await shops.add(
                connection, form.name, form.email, form.email, password_hash, first, is_operator
            )
        return await _start_session(connection, user_id, tenant_id, password_hash)


async def _redeem(connection: Connection, code: str) -> Row:
    invitation = await tokens.redeem(connection, code, "first_owner", "invitation")
    if invitation is None or (invitation["purpose"] == "first_owner" and await users.has_operator(connection)):
        raise Forbidden(_DEAD_LINK, code="invalid_invitation")
    return invitation


async def log_in(db: Database, email: str, password: str, tenant_id: UUID | None) -> Session:
    """Into the person's oldest shop that is not suspended, unless `tenant_id` names another of theirs."""
    rows = [row for row in await users.sign_ins(db, email) if tenant_id in (None, row["tenant_id"])]
    if not await passwords.matches(rows[0]["password_hash"] if rows else None, password):
        raise Unauthorized("The email or password is wrong.", code="wrong_password")
    for row in rows:
        if await users.by_id(db, row["id"]):
            async with transaction(db) as connection:
                return await _start_session(connection, row["id"], row["tenant_id"], row["password_hash"])
    raise Unauthorized("This shop is suspended; ask the operator.", code="suspended")


async def switch_shop(db: Database, user: User, token: str, tenant_id: UUID) -> Session:
    """Trades the sign-in `token` for one in another of the person's shops."""
    user.require_in_person()
    row = next((row for row in await users.sign_ins(db, user.email) if row["tenant_id"] == tenant_id), None)
    if not (row and await users.by_id(db, row["id"])):
        raise NotFound("There is no such shop.")
    async with transaction(db) as connection:
        session = await _start_session(connection, row["id"], tenant_id, row["password_hash"])
        await _use_up(connection, token)
    return session


async def _start_session(connection: Connection, user_id: UUID, tenant_id: UUID, password_hash: str) -> Session:
    """Only while the password is still the one that was checked, or the sign-in would outlive a reset."""
    if not await users.note_login(connection, user_id, password_hash):
        raise Unauthorized("The email or password is wrong.", code="wrong_password")
    token = await tokens.issue(connection, "access", ACCESS_LASTS, user_id=user_id)
    return await session_of(connection, token, tenant_id, user_id)


async def session_of(db: Queries, token: str, tenant_id: UUID, user_id: UUID) -> Session:
    default, *_ = await stored_assistants.of_tenant(db, tenant_id)
    return Session(token=token, tenant_id=tenant_id, assistant_id=default["id"], user_id=user_id)


async def _use_up(connection: Connection, token: str) -> None:
    if not await tokens.redeem(connection, token, "access"):
        raise Unauthorized("This sign-in has ended; sign in again.")


@asynccontextmanager
async def granting(db: Database, by: User, token: str, needs: Permission) -> AsyncIterator[tuple[Connection, User]]:
    """For making what outlasts a sign-in. A call under way during a reset or a demotion must gain nothing."""
    by.require_in_person()
    async with transaction(db) as connection:
        await users.hold(connection, by.id)
        if not (user := await users.by_token(connection, token)):
            raise Unauthorized("This sign-in has ended; sign in again.")
        user.require(needs)
        yield connection, user


async def first_owner_code(db: Database) -> str | None:
    """None once the install has an operator."""
    return None if await users.has_operator(db) else await tokens.issue(db, "first_owner", INVITATION_LASTS)


async def sign_out(db: Queries, token: str) -> None:
    await tokens.redeem(db, token, "access")


async def replace_password(db: Database, user: User, proof: Session, change: PasswordChange) -> Session:
    """Ends every sign-in of the person, and gives a new one. `proof` is a sign-in with the current password."""
    password_hash = await passwords.hash_password(change.new)
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)
        await _use_up(connection, proof.token)
        keeps = change.keep_keys_and_links
        await passwords.store(connection, user.email, password_hash, claims=False, keeps_keys_and_links=keeps)
        return await _start_session(connection, user.id, user.tenant_id, password_hash)


async def reset_password(db: Database, code: str, password: str) -> Session:
    """Uses up a reset link, and gives a new sign-in."""
    password_hash = await passwords.hash_password(password)
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)
        link = await tokens.redeem(connection, code, "reset")
        if not (link and (user := await users.by_id(connection, link["user_id"]))):
            raise Forbidden(_DEAD_LINK, code="invalid_invitation")
        await passwords.store(connection, user.email, password_hash, claims=True)
        return await _start_session(connection, user.id, user.tenant_id, password_hash)


async def is_reset_link(db: Queries, code: str) -> bool:
    return await tokens.peek(db, code, "reset") is not None


async def invited_to(db: Queries, code: str) -> Invited | None:
    """What a sign-up link would give, without using it up. None if it is no longer good."""
    if not (link := await tokens.peek(db, code, "first_owner", "invitation")):
        return None
    tenant = link["data"].get("tenant_id")
    return Invited((await tenants.get(db, UUID(tenant)))["name"] if tenant else None, link["data"].get("role"))


async def is_visit(db: Queries, session: Session) -> bool:
    user = await users.by_id(db, session.user_id)
    return bool(user and user.visit_ends_at)
