"""Changing rights and passwords."""

from dataclasses import replace
from uuid import UUID

from pydantic import Field

from config.assistant import Strict
from config.errors import Forbidden, NotFound, Unauthorized
from config.permissions import RANKS, Grant, Role
from gateway.app import App
from gateway.services.accounts import sessions
from storage.accounts import users
from storage.accounts.users import User
from storage.db.database import Database, transaction


class Rights(Strict):
    role: Role | None = None
    permissions: set[Grant] | None = Field(None, description="Beyond the role's. A new role takes away the old ones.")


async def change_rights(db: Database, by: User, user_id: UUID, rights: Rights) -> User:
    """Nobody changes their own, so a shop always keeps an owner."""
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)  # or two owners could demote each other at once
        team = {user.id: user for user in await users.of_tenant(connection, by.tenant_id)}
        if user_id not in team or by.id not in team:
            raise NotFound("There is no such user.")
        user, rank = team[user_id], min(RANKS.index(by.role), RANKS.index(team[by.id].role))
        team[by.id].require("team")
        role = rights.role or user.role
        if user_id == by.id or user.is_operator or max(RANKS.index(user.role), RANKS.index(role)) > rank:
            raise Forbidden(
                "You cannot change your own role, the operator's, or one above your own, nor give one above your own.",
                code="role_out_of_reach",
            )
        kept = user.permissions if role == user.role else []
        changed = replace(
            user, role=role, permissions=kept if rights.permissions is None else sorted(rights.permissions)
        )
        await users.set_rights(connection, changed)
        if RANKS.index(role) < RANKS.index(user.role):
            await users.withdraw_invitations_of(connection, user_id)
    return changed


async def change_password(
    app: App, user: User, address: str, current: str, new: str, keeps_keys_and_links: bool
) -> sessions.Session:
    """Ends every sign-in of the person, and gives a new one."""
    user.require_in_person()
    try:
        session = await app.auth_limiter.log_in(address, user.email, current, user.tenant_id)
    except Unauthorized:
        raise Forbidden("The current password is wrong.", code="wrong_current_password") from None
    await sessions.set_password(app.db, user.email, new, own_sign_in=session, keeps_keys_and_links=keeps_keys_and_links)
    return await sessions.log_in(app.db, user.email, new, user.tenant_id)
