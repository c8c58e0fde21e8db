"""Customers, and the staff among them."""

from typing import Any
from uuid import UUID

from storage.accounts import tokens
from storage.db.database import Queries, Row


async def get(db: Queries, contact_id: UUID) -> Row | None:
    return await db.fetchrow("SELECT * FROM contacts WHERE id = $1", contact_id)


async def save_profile(db: Queries, contact_id: UUID, profile: dict[str, Any]) -> None:
    await db.execute(
        """UPDATE contacts SET name = coalesce($2::jsonb ->> 'name', name), phone = coalesce(phone, $2 ->> 'phone'),
               avatar_url = coalesce($2 ->> 'avatar_url', avatar_url), language = coalesce(language, $2 ->> 'language'),
               metadata = metadata || ($2 -> 'metadata'), updated_at = now()
           WHERE id = $1""",
        *(contact_id, profile),
    )


async def pin(db: Queries, contact_id: UUID, facts: dict[str, str | None]) -> dict[str, str]:
    """None takes a fact away. Gives all that is now pinned."""
    pinned: dict[str, str] = await db.fetchval(
        """WITH pinned AS (
               UPDATE contacts k SET pinned_facts = jsonb_strip_nulls(pinned_facts || $2), updated_at = now()
               WHERE id = $1 RETURNING pinned_facts, contact_words(k) AS words
           ), indexed AS (
               UPDATE conversation_words SET words = pinned.words FROM pinned
               WHERE part = -1 AND conversation_id IN (SELECT id FROM conversations WHERE contact_id = $1))
           SELECT pinned_facts FROM pinned""",
        *(contact_id, facts),
    )
    return pinned


async def renumber(db: Queries, platform_id: UUID, former_id: str, customer_id: str) -> None:
    await db.execute(
        """UPDATE contacts SET external_id = $3, updated_at = now() WHERE platform_id = $1 AND external_id = $2
           AND NOT EXISTS (SELECT FROM contacts WHERE platform_id = $1 AND external_id = $3)""",
        *(platform_id, former_id, customer_id),
    )


async def is_staff(db: Queries, tenant_id: UUID, platform_type: str, customer_id: str) -> bool:
    return bool(
        await db.fetchval(
            """SELECT EXISTS (SELECT FROM users u JOIN contacts k ON k.user_id = u.id
                              JOIN platforms p ON p.id = k.platform_id
                              WHERE u.tenant_id = $1 AND u.status = 'active' AND p.type = $2 AND k.external_id = $3)""",
            *(tenant_id, platform_type, customer_id),
        )
    )


async def link(db: Queries, tenant_id: UUID, contact_id: UUID, code: str) -> UUID | None:
    """Use up a link code of this shop's, and give the user that the contact now is."""
    user_id: UUID | None = await db.fetchval(
        """WITH used AS (
               DELETE FROM tokens WHERE token_hash = $3 AND purpose = 'link' AND expires_at > now()
               AND user_id IN (SELECT id FROM users WHERE tenant_id = $1) RETURNING user_id)
           UPDATE contacts SET user_id = used.user_id, updated_at = now() FROM used WHERE id = $2
           RETURNING used.user_id""",
        *(tenant_id, contact_id, tokens.digest(code)),
    )
    return user_id
