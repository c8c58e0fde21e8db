"""Passwords."""

import asyncio
import secrets
from contextlib import suppress
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError

from storage.accounts import attempts, users
from storage.db.database import Connection, Database, transaction

_hasher = PasswordHasher(time_cost=2, memory_cost=19_456, parallelism=1)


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


async def matches(password_hash: str | None, password: str) -> bool:
    return await asyncio.to_thread(_matches, password_hash, password)


async def proven_hash(db: Database, email: str, password: str) -> str | None:
    """The hash of the email's password, if this is that password."""
    stored = next((row["password_hash"] for row in await users.sign_ins(db, email)), None)
    return stored if await matches(stored, password) else None


async def store(
    connection: Connection, email: str, password_hash: str, *, claims: bool, keeps_keys_and_links: bool = False
) -> bool:
    """Ends all that the old password could have got: sign-ins, API keys and linked chats. False for an unknown email.

    `claims` also opens the shops that wait for this email. Anyone may sign up with any email, so a person's own
    change must not. The caller has locked sign-ups.
    """
    user_ids = await users.set_password(connection, email, password_hash, claims=claims)
    if not keeps_keys_and_links:
        await users.end_keys_and_links(connection, user_ids)
    await attempts.PASSWORDS_OF_EMAIL.forget(connection, email)
    return bool(user_ids)


async def set_password(db: Database, email: str, password: str) -> bool:
    """Sets it on the operator's word. False for an unknown email."""
    password_hash = await hash_password(password)
    async with transaction(db) as connection:
        await users.lock_sign_ups(connection)
        return await store(connection, email, password_hash, claims=True)
