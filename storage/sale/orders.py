"""Orders and their drafts.

Locks are taken in this order: the contact, the conversation, the order, stock by its key, the assistant.
"""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Any
from uuid import UUID

from config.errors import NotFound
from storage.db.database import FRESH_PLANS, Connection, Database, Queries, Row, fetch_one, transaction

Json = dict[str, Any]

_ORDERS = """
    SELECT o.*, (
        SELECT jsonb_agg(jsonb_build_object(
            'name', name, 'variant', variant, 'sku', sku, 'key', key, 'quantity', quantity::text, 'unit', unit,
            'unit_price', unit_price::text, 'free_quantity', free_quantity::text, 'gifts', gifts) ORDER BY position)
        FROM order_lines WHERE order_id = o.id) AS lines
    FROM orders o"""
_EDITABLE = """name, phone, address, note, tracking_number, subtotal, discount, shipping_fee, total, promotion,
               promotion_code, set_by_staff"""


async def lock_conversation(connection: Connection, conversation_id: UUID) -> Row:
    await connection.execute(
        "SELECT FROM contacts WHERE id = (SELECT contact_id FROM conversations WHERE id = $1) FOR NO KEY UPDATE",
        conversation_id,
    )
    row = await connection.fetchrow(
        """SELECT id, tenant_id, assistant_id, contact_id, order_draft FROM conversations
           WHERE id = $1 FOR NO KEY UPDATE""",
        conversation_id,
    )
    if row is None:
        raise NotFound("There is no such conversation.")
    return row


async def lock(connection: Connection, order_ids: Sequence[UUID]) -> None:
    """With their contacts, whose profiles follow each change."""
    await connection.execute(
        """SELECT FROM contacts WHERE id = ANY (ARRAY(SELECT contact_id FROM orders WHERE id = ANY ($1)))
           ORDER BY platform_id, external_id FOR NO KEY UPDATE""",
        order_ids,
    )
    await connection.execute("SELECT FROM orders WHERE id = ANY ($1) ORDER BY id FOR NO KEY UPDATE", order_ids)


async def find_all(db: Queries, order_ids: Sequence[UUID]) -> list[Row]:
    return await db.fetch(_ORDERS + " WHERE id = ANY ($1)", order_ids)


async def find(db: Queries, order_id: UUID) -> Row | None:
    return await db.fetchrow(_ORDERS + " WHERE id = $1", order_id)


async def get(db: Queries, order_id: UUID) -> Row:
    if (row := await find(db, order_id)) is None:
        raise NotFound("There is no such order.")
    return row


async def named(db: Queries, tenant_id: UUID, names: Sequence[str]) -> list[Row]:
    """By code or tracking number, in capitals."""
    return await db.fetch(
        """SELECT id, code, upper(tracking_number) AS tracking_number, status FROM orders
           WHERE tenant_id = $1 AND (code = ANY ($2) OR upper(tracking_number) = ANY ($2))""",
        *(tenant_id, names),
    )


async def ids_of(db: Queries, tenant_id: UUID, order_ids: Sequence[UUID], codes: Sequence[str]) -> list[Row]:
    return await db.fetch(
        """SELECT id, code FROM orders WHERE tenant_id = $1 AND id = ANY ($2)
           UNION ALL SELECT id, code FROM orders WHERE tenant_id = $1 AND code = ANY ($3)""",
        *(tenant_id, order_ids, codes),
    )


async def listed(
    db: Database,
    assistant_id: UUID,
    before: tuple[datetime, UUID] | None,
    limit: int,
    *,
    status: str | None,
    conversation_id: UUID | None,
    contact_id: UUID | None,
    search: str | None,
    since: date | None,
    until: date | None,
) -> list[Row]:
    """Newest first. Days are the shop's own, and both count."""
    async with transaction(db) as connection:
        await connection.execute(FRESH_PLANS)  # one plan for every filter would read all the orders for each page
        return await connection.fetch(
            _ORDERS
            + """, (SELECT t.settings ->> 'timezone' AS zone
                    FROM tenants t JOIN ai_assistants a ON a.tenant_id = t.id WHERE a.id = $1) shop
               WHERE assistant_id = $1 AND (created_at, id) < (coalesce($2::timestamptz, 'infinity'), $3)
                 AND ($5::text IS NULL OR status = $5) AND ($6::uuid IS NULL OR conversation_id = $6)
                 AND ($7::uuid IS NULL OR contact_id = $7)
                 AND ($8::text IS NULL
                      OR strpos(lower(concat_ws(' ', code, phone, name, tracking_number)), lower($8)) > 0)
                 AND ($9::date IS NULL OR created_at >= $9::date::timestamp AT TIME ZONE zone)
                 AND ($10::date IS NULL OR created_at < ($10::date + 1)::timestamp AT TIME ZONE zone)
               ORDER BY created_at DESC, id DESC LIMIT $4""",
            *(assistant_id, *(before or (None, None)), limit),
            *(status, conversation_id, contact_id, search, since, until),
        )


async def of_contacts(db: Queries, contact_ids: Sequence[UUID]) -> list[Row]:
    """The latest few of each, newest first."""
    return await db.fetch(
        f"""SELECT own.* FROM unnest($1::uuid[]) contact (id),
            LATERAL ({_ORDERS} WHERE contact_id = contact.id ORDER BY created_at DESC LIMIT 20) own
            ORDER BY created_at DESC""",
        contact_ids,
    )


async def add(connection: Connection, order: Json) -> bool:
    """False if its id or code is taken. `order` has the columns by name."""
    columns = f"""id, tenant_id, assistant_id, conversation_id, contact_id, code, currency, created_by, confirmed_by,
                  rules, {_EDITABLE}"""
    return bool(
        await connection.fetchval(
            f"""INSERT INTO orders ({columns}) SELECT {columns} FROM jsonb_populate_record(NULL::orders, $1)
                ON CONFLICT DO NOTHING RETURNING true""",
            order,
        )
    )


async def rewrite(connection: Connection, order_id: UUID, changes: Json) -> None:
    await connection.execute(
        f"""UPDATE orders o SET ({_EDITABLE}) = (SELECT {_EDITABLE} FROM jsonb_populate_record(o, $2)),
                               version = version + 1, updated_at = now() WHERE id = $1""",
        *(order_id, changes),
    )


async def set_lines(connection: Connection, order_id: UUID, lines: list[Json]) -> None:
    await connection.execute("DELETE FROM order_lines WHERE order_id = $1", order_id)
    await connection.execute(
        """INSERT INTO order_lines (order_id, position, assistant_id, name, variant, sku, key, quantity, unit,
                                    unit_price, free_quantity, gifts, recipe)
           SELECT o.id, l.ordinality, o.assistant_id, l.name, l.variant, l.sku, l.key, trim_scale(l.quantity), l.unit,
                  l.unit_price, trim_scale(l.free_quantity), l.gifts, l.recipe
           FROM orders o, jsonb_populate_recordset(NULL::order_lines, $2) WITH ORDINALITY l WHERE o.id = $1""",
        *(order_id, lines),
    )


async def recipes(db: Queries, order_id: UUID) -> list[Json]:
    rows = await db.fetch("SELECT recipe FROM order_lines WHERE order_id = $1 ORDER BY position", order_id)
    return [row[0] for row in rows]


async def set_status(connection: Connection, order_ids: Sequence[UUID], status: str) -> None:
    await connection.execute(
        """WITH released AS (UPDATE order_draws SET is_reserved = false WHERE order_id = ANY ($1) AND is_reserved)
           UPDATE orders SET status = $2, version = version + 1, updated_at = now(),
                             completed_at = CASE $2 WHEN 'completed' THEN now() ELSE completed_at END
           WHERE id = ANY ($1)""",
        *(order_ids, status),
    )


async def purchases(db: Queries, contact_ids: Sequence[UUID]) -> list[Row]:
    return await db.fetch(
        """SELECT contact_id, count(*) FILTER (WHERE status = 'completed') AS completed,
                  count(*) FILTER (WHERE status = 'returned') AS returned,
                  coalesce(sum(total) FILTER (WHERE status = 'completed'), 0) AS spent
           FROM orders WHERE contact_id = ANY ($1) GROUP BY contact_id""",
        contact_ids,
    )


async def save_profiles(db: Queries, profiles: dict[UUID, Json]) -> None:
    await db.executemany(
        "UPDATE contacts SET customer_profile = customer_profile || $2, updated_at = now() WHERE id = $1",
        profiles.items(),
    )


async def draft(db: Queries, conversation_id: UUID) -> Row:
    return await fetch_one(db, "SELECT id, assistant_id, order_draft FROM conversations WHERE id = $1", conversation_id)


async def drafts(db: Queries, assistant_id: UUID, since: datetime) -> list[Row]:
    return await db.fetch(
        """SELECT id, assistant_id, order_draft FROM conversations
           WHERE assistant_id = $1 AND order_draft IS NOT NULL AND (order_draft ->> 'changed_at')::timestamptz > $2
           ORDER BY last_message_at DESC, id LIMIT 1000""",
        *(assistant_id, since),
    )


async def drop_draft(db: Queries, conversation_id: UUID) -> None:
    """The products that were pinned for the customer go with it."""
    await db.execute(
        """UPDATE contacts SET pinned_facts = pinned_facts - 'order'
           WHERE id = (SELECT contact_id FROM conversations WHERE id = $1)""",
        conversation_id,
    )
    await db.execute("UPDATE conversations SET order_draft = NULL WHERE id = $1", conversation_id)


async def drop_old_drafts(db: Queries, before: datetime) -> None:
    await db.execute(
        """UPDATE conversations SET order_draft = NULL WHERE id IN (
               SELECT id FROM conversations
               WHERE order_draft IS NOT NULL AND (order_draft ->> 'changed_at')::timestamptz < $1
               FOR NO KEY UPDATE SKIP LOCKED)""",
        before,
    )


async def read_back_statuses(db: Queries, conversation_id: UUID, message_ids: list[UUID], answer_seq: int) -> list[str]:
    """The statuses of those messages, counting only such as were stored before the customer's answer."""
    rows = await db.fetch(
        "SELECT status::text FROM messages WHERE conversation_id = $1 AND id = ANY ($2) AND seq < $3",
        *(conversation_id, message_ids, answer_seq),
    )
    return [row[0] for row in rows]


async def has_written_since(db: Queries, conversation_id: UUID, seq: int) -> bool:
    return bool(await db.fetchval("SELECT due_seq > $2 FROM turns WHERE conversation_id = $1", conversation_id, seq))


async def any_conversation(db: Queries, assistant_id: UUID) -> UUID | None:
    found: UUID | None = await db.fetchval("SELECT id FROM conversations WHERE assistant_id = $1 LIMIT 1", assistant_id)
    return found
