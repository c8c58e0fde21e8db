"""A shop's people: who they are, what they may do, and inviting more."""

import re
import secrets
from dataclasses import asdict, replace
from datetime import datetime, timedelta
from uuid import UUID

from pydantic import BaseModel, Field

from config.assistant import Strict
from config.errors import Forbidden, NotFound
from config.permissions import RANKS, Grant, Role
from gateway.infra.addresses import OwnAddress
from gateway.services.access import requires
from gateway.services.accounts import sessions
from storage.accounts import tokens, users
from storage.accounts.attempts import LINK_CODES_FROM_CHAT
from storage.accounts.users import User
from storage.db.database import Database, Queries, transaction
from storage.inbox import alerts, contacts

LINK_CODE_LASTS = timedelta(minutes=10)
# Ten of these make 49 bits, and none can be mistaken for another.
_CODE_LETTERS = "ABCDEFGHJKMNPQRSTVWXYZ23456789"


class Member(BaseModel):
    id: UUID
    tenant_id: UUID
    email: str
    name: str
    role: Role
    permissions: list[str] = Field(description="Granted beyond the role's.")
    is_operator: bool
    last_login: datetime | None


class Membership(BaseModel):
    tenant_id: UUID
    shop: str


class Me(Member):
    shops: list[Membership]
    has_linked_chat: bool


class LinkCode(BaseModel):
    code: str
    expires_in: int = Field(description="Seconds.")


class NewInvitation(Strict):
    role: Role = "agent"
    new_shop: bool = Field(False, description="For the operator: the person signs up a shop of their own.")


class Invitation(BaseModel):
    invitation: str
    url: str


class OpenInvitation(BaseModel):
    id: UUID
    role: Role
    invited_by: str
    created_at: datetime
    expires_at: datetime


class Rights(Strict):
    role: Role | None = None
    permissions: set[Grant] | None = Field(None, description="Beyond the role's. A new role takes away the old ones.")


@requires()
async def me(db: Queries, user: User) -> Me:
    return Me(
        **asdict(user), shops=await memberships(db, user), has_linked_chat=await alerts.has_linked_chat(db, user.id)
    )


@requires()
async def memberships(db: Queries, user: User) -> list[Membership]:
    return [Membership(**row) for row in await users.shops_of(db, user)]


@requires()
async def members(db: Queries, user: User) -> list[Member]:
    return [Member(**asdict(one)) for one in await users.of_tenant(db, user.tenant_id)]


@requires("team")
async def change_rights(db: Database, user: User, user_id: UUID, rights: Rights) -> Member:
    """Nobody changes their own, so a shop always keeps an owner."""
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)  # or two owners could demote each other at once
        team = {one.id: one for one in await users.of_tenant(connection, user.tenant_id)}
        if user_id not in team or user.id not in team:
            raise NotFound("There is no such user.")
        member, rank = team[user_id], min(RANKS.index(user.role), RANKS.index(team[user.id].role))
        team[user.id].require("team")
        role = rights.role or member.role
        if user_id == user.id or member.is_operator or max(RANKS.index(member.role), RANKS.index(role)) > rank:
            raise Forbidden(
                "You cannot change your own role, the operator's, or one above your own, nor give one above your own.",
                code="role_out_of_reach",
            )
        kept = member.permissions if role == member.role else []
        changed = replace(
            member, role=role, permissions=kept if rights.permissions is None else sorted(rights.permissions)
        )
        await users.set_rights(connection, changed)
        if RANKS.index(role) < RANKS.index(member.role):
            await users.withdraw_invitations_of(connection, user_id)
    return Member(**asdict(changed))


@requires("team")
async def remove(db: Database, user: User, user_id: UUID) -> None:
    """Their sign-ins, API keys, invitations and chat links end with them."""
    member = await users.by_id(db, user_id)
    if user_id == user.id or (member and (RANKS.index(member.role) > RANKS.index(user.role) or member.is_operator)):
        raise Forbidden("You cannot remove yourself, the operator, or someone with a role above your own.")
    await users.remove(db, user_id)


@requires("team")
async def invite(db: Database, address: OwnAddress, user: User, token: str, new: NewInvitation) -> Invitation:
    async with sessions.granting(db, user, token, "team") as (connection, user):
        if new.new_shop and not user.is_operator:
            raise Forbidden("Only the operator can invite a new shop.")
        if not new.new_shop and RANKS.index(new.role) > RANKS.index(user.role):
            raise Forbidden("You cannot invite someone to a role above your own.")
        data = {} if new.new_shop else {"tenant_id": user.tenant_id, "role": new.role}
        code = await tokens.issue(connection, "invitation", sessions.INVITATION_LASTS, user_id=user.id, data=data)
    return Invitation(invitation=code, url=f"{address.base_url}/signup?invitation={code}")


@requires("team")
async def invitations(db: Queries, user: User) -> list[OpenInvitation]:
    return [OpenInvitation(**row) for row in await users.invitations(db, user.tenant_id)]


@requires("team")
async def withdraw_invitation(db: Queries, user: User, invitation_id: UUID) -> None:
    await users.withdraw_invitation(db, invitation_id)


@requires()
async def link_code(db: Database, user: User, token: str) -> LinkCode:
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(10))
    async with sessions.granting(db, user, token, "chat") as (connection, _):
        await tokens.issue(connection, "link", LINK_CODE_LASTS, user_id=user.id, token=code)
    return LinkCode(code=code, expires_in=int(LINK_CODE_LASTS.total_seconds()))


async def link_chat(db: Database, tenant_id: UUID, contact_id: UUID, code: str) -> User | None:
    """Uses up a link code, and gives the user whose chat this now is. Raises `TooFast` after too many wrong ones."""
    await LINK_CODES_FROM_CHAT.take(db, contact_id)
    user_id = await contacts.link(db, tenant_id, contact_id, re.sub(r"[\s-]", "", code).upper())
    if user := await users.by_id(db, user_id) if user_id else None:
        await LINK_CODES_FROM_CHAT.give_back(db, contact_id)
    return user
