"""Changing the secret key."""

import re
import secrets

from config.errors import Conflict, Refusal
from config.settings import Settings
from storage.db import schema
from storage.db.database import Connection
from storage.db.maintenance_connection import plain_connection, require_alone
from storage.home import KEY_FILE, existing_key, save_key
from storage.valkey import ASIDE, WAITING, Valkey
from storage.vault import SEALED, WRONG_KEY, Vault, sealed_signing_key

_MAY_HOLD_SEALS = ("text", "character varying", "jsonb")


async def rotate(settings: Settings, new_key: str | None = None, *, keeps_links: bool = False) -> int:
    """Gives the number of values sealed anew. If it is cut short, running it again mends that."""
    if settings.secret_key and not new_key:
        raise Refusal("The key comes from SCAPBOT_SECRET_KEY, so give its successor in SCAPBOT_NEW_SECRET_KEY.")
    if new_key is not None and (len(new_key) < 32 or new_key != new_key.strip()):
        raise Refusal("The new key needs 32 characters or more, with no space at either end.")
    # The new key is on the disk before the database needs it, and the old one until it no longer does.
    waiting = settings.home / "secret.next"
    async with plain_connection(settings) as connection, connection.transaction():
        await require_alone(connection)
        await _require_empty_stream(settings)
        if "install_facts" not in await schema.tables(connection) or not (
            sealed := await sealed_signing_key(connection)
        ):
            raise Refusal("This database has not been used yet, so it has no key to change.")
        if not settings.secret_key and waiting.exists() and Vault(waiting.read_text()).opens(sealed):
            waiting.replace(settings.home / KEY_FILE)
        if not (old := Vault(existing_key(settings) or "")).opens(sealed):
            raise Refusal(WRONG_KEY)
        key = new_key if settings.secret_key and new_key else save_key(waiting, new_key)
        count = await seal_anew(connection, old, Vault(key))
        if not keeps_links:
            await _renew_own_secrets(connection, Vault(key))
    if not settings.secret_key:
        waiting.replace(settings.home / KEY_FILE)
    return count


async def _renew_own_secrets(connection: Connection, vault: Vault) -> None:
    """Whoever has the old key and a backup knows these. Adapters register their webhooks again at the next start."""
    await vault.renew_signing_key(connection)
    hooked = await connection.fetch("SELECT id FROM platforms WHERE webhook_secret IS NOT NULL")
    await connection.executemany(
        "UPDATE platforms SET webhook_secret = $2 WHERE id = $1",
        [(row["id"], vault.seal(secrets.token_urlsafe(32))) for row in hooked],
    )


async def _require_empty_stream(settings: Settings) -> None:
    if settings.valkey_url:
        valkey = Valkey(settings.valkey_url.get_secret_value())
        try:
            waiting = await valkey.length(WAITING) + await valkey.length(ASIDE)
        finally:
            await valkey.close()
        if waiting:
            raise Conflict(f"Valkey holds {waiting} webhooks under the present key; serve until they are stored.")


async def seal_anew(connection: Connection, old: Vault, new: Vault) -> int:
    """Finds sealed values by their look, so that no new column can be forgotten. Conversations hold none."""
    count = 0

    def resealed(found: re.Match[str]) -> str:
        nonlocal count
        if not old.opens(found[0]):
            return found[0]
        count += 1
        return new.seal(old.open(found[0]))

    for table in (await schema.tables(connection)).values():
        if "conversation_id" in table.required:
            continue
        for name, kind in table.columns.items():
            if kind in _MAY_HOLD_SEALS:
                column = schema.quoted(name)
                rows = await connection.fetch(
                    f"SELECT tableoid, ctid, {column}::text FROM {table.sql} WHERE {column}::text ~ $1", SEALED
                )
                await connection.executemany(
                    f"UPDATE {table.sql} SET {column} = $3::text::{kind} WHERE tableoid = $1 AND ctid = $2",
                    [(part, place, re.sub(SEALED, resealed, value)) for part, place, value in rows],
                )
    return count


async def forget_sealed(connection: Connection) -> None:
    """For a database whose key is lost. The next key that it sees becomes its own."""
    await connection.execute(
        """DELETE FROM install_facts WHERE name = 'signing key';
           DELETE FROM tokens WHERE purpose = 'oauth';
           DELETE FROM webhooks;
           DELETE FROM applied_values WHERE path LIKE 'platform %';
           UPDATE messages m SET status = 'failed', error_code = 'disconnected' FROM outbox o
           WHERE m.id = o.message_id AND m.created_at = o.message_time AND m.status = 'pending';
           DELETE FROM outbox;
           UPDATE conversations SET status = 'closed', closed_at = now(), handoff_at = NULL WHERE status = 'open';
           UPDATE platforms SET status = 'disconnected', credentials = NULL, webhook_secret = NULL, webhook_url = NULL,
               cursor = NULL, error_message = NULL, ai_mode_enabled = false, ai_mode_until = NULL"""
    )
