"""Signing up, signing in, inviting, and linking a chat account."""

import asyncio
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any
from uuid import UUID

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError
from pydantic import Field

from config.assistant import Strict
from config.errors import Conflict, Forbidden, NotFound, Unauthorized
from config.permissions import RANKS, Permission, Role
from config.settings import Settings
from config.shop import ShopSettings
from config.texts import translate
from config.validation import Email, Name, Password, merged
from gateway.services.assistants import assistants
from storage.accounts import attempts, tenants, tokens, users
from storage.accounts.users import User
from storage.assistants import assistants as stored_assistants
from storage.db.database import Connection, Database, Queries, Row, transaction

ACCESS_LASTS = timedelta(days=90)
INVITATION_LASTS = timedelta(days=7)
LINK_CODE_LASTS = timedelta(minutes=10)
# Ten of these make 49 bits, and none can be mistaken for another.
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"
_hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)


class SignUp(Strict):
    name: Name = Field(description="The shop's name; with an invitation to a shop, the person's own.")
    email: Email
    password: Password = Field(repr=False)
    industry: str | None = None
    invitation: str | None = Field(None, repr=False, description="The code in a one-time link.")


@dataclass(frozen=True, slots=True)
class Session:
    token: str
    tenant_id: UUID
    assistant_id: UUID
    user_id: UUID


async def hash_password(password: str) -> str:
    return await asyncio.to_thread(_hasher.hash, password)


@cache
def _decoy_hash() -> str:
    return _hasher.hash(secrets.token_hex())


def _matches(password_hash: str | None, password: str) -> bool:
    """Takes as long for an unknown email as for a known one."""
    with suppress(VerifyMismatchError):
        return _hasher.verify(password_hash or _decoy_hash(), password)
    return False


async def proven_hash(db: Database, email: str, password: str) -> str | None:
    """The hash of the email's password, if this is that password."""
    stored = next((row["password_hash"] for row in await users.sign_ins(db, email)), None)
    return stored if await asyncio.to_thread(_matches, stored, password) else None


async def sign_up(db: Database, form: SignUp, *, is_open: bool) -> Session:
    if not (is_open or form.invitation):
        raise Forbidden("Sign-up needs an invitation, or the one-time link printed at start.", code="signup_closed")
    password_hash = await proven_hash(db, form.email, form.password) or await hash_password(form.password)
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
            tenant_id, user_id = await add_shop(
                connection, form.name, form.email, form.email, password_hash, first, is_operator
            )
        return await _start_session(connection, user_id, tenant_id, password_hash)


async def _redeem(connection: Connection, code: str) -> Row:
    invitation = await tokens.redeem(connection, code, "first_owner", "invitation")
    if invitation is None or (invitation["purpose"] == "first_owner" and await users.has_operator(connection)):
        raise Forbidden("This link has been used or has expired; ask for a new one.", code="invalid_invitation")
    return invitation


async def add_shop(
    connection: Connection,
    name: str,
    email: str,
    owner_email: str,
    password_hash: str | None,
    first_assistant: assistants.NewAssistant,
    is_operator: bool = False,
) -> tuple[UUID, UUID]:
    """The tenant, its owner, and its default assistant with its modules. Gives the tenant's id and the owner's."""
    tenant_id = await tenants.add(connection, name, email, ShopSettings().model_dump(mode="json"))
    if tenant_id is None:
        raise Conflict("A shop with this email already exists; sign in instead.", code="email_taken")
    user_id = await users.add(connection, tenant_id, owner_email, name, password_hash, "owner", is_operator)
    await assistants.create(connection, tenant_id, first_assistant)
    return tenant_id, user_id


async def log_in(db: Database, email: str, password: str, tenant_id: UUID | None) -> Session:
    """Into the person's oldest shop that is not suspended, unless `tenant_id` names another of theirs."""
    rows = [row for row in await users.sign_ins(db, email) if tenant_id in (None, row["tenant_id"])]
    if not await asyncio.to_thread(_matches, rows[0]["password_hash"] if rows else None, password):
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
    default, *_ = await stored_assistants.of_tenant(connection, tenant_id)
    return Session(token, tenant_id, default["id"], user_id)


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


async def set_password(
    db: Database, email: str, password: str, *, own_sign_in: Session | None = None, keeps_keys_and_links: bool = False
) -> bool:
    """Ends all that the old password could have got: sign-ins, API keys and linked chats. False for an unknown email.

    Anyone may sign up with any email, so a change by `own_sign_in`, unlike the operator's, claims no waiting shop.
    """
    password_hash = await hash_password(password)
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)
        if own_sign_in:
            await _use_up(connection, own_sign_in.token)
        user_ids = await users.set_password(connection, email, password_hash, claims=not own_sign_in)
        if not keeps_keys_and_links:
            await users.end_keys_and_links(connection, user_ids)
        await attempts.PASSWORDS_OF_EMAIL.forget(connection, email)
        return bool(user_ids)


async def first_owner_code(db: Database) -> str | None:
    """None once the install has an operator."""
    return None if await users.has_operator(db) else await tokens.issue(db, "first_owner", INVITATION_LASTS)


async def invite(db: Queries, by: User, role: Role, *, new_shop: bool) -> str:
    if new_shop and not by.is_operator:
        raise Forbidden("Only the operator can invite a new shop.")
    if not new_shop and RANKS.index(role) > RANKS.index(by.role):
        raise Forbidden("You cannot invite someone to a role above your own.")
    data = {} if new_shop else {"tenant_id": by.tenant_id, "role": role}
    return await tokens.issue(db, "invitation", INVITATION_LASTS, user_id=by.id, data=data)


async def remove_user(db: Database, by: User, user_id: UUID) -> None:
    """Their sign-ins, API keys, invitations and chat links end with them."""
    user = await users.by_id(db, user_id)
    if user_id == by.id or (user and (RANKS.index(user.role) > RANKS.index(by.role) or user.is_operator)):
        raise Forbidden("You cannot remove yourself, the operator, or someone with a role above your own.")
    await users.remove(db, user_id)


async def link_code(db: Queries, user_id: UUID) -> str:
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(10))
    return await tokens.issue(db, "link", LINK_CODE_LASTS, user_id=user_id, token=code)


async def update_shop(
    db: Database, install: Settings, tenant_id: UUID, name: str | None, phone: str | None, settings: dict[str, Any]
) -> None:
    async with transaction(db) as connection:
        shop = await tenants.get(connection, tenant_id, lock=True)
        settings = merged(ShopSettings, shop["settings"], settings, "settings.")
        if settings["monthly_budget"] != shop["settings"].get("monthly_budget"):
            install.require_prices_for(settings["monthly_budget"].get("dollars"))
        await tenants.update(connection, tenant_id, name or shop["name"], phone or shop["phone"], settings)
