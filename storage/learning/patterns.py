"""An assistant's own patterns, and those that it inherits."""

from typing import Any
from uuid import UUID

from storage.db.database import Connection, Queries, Row

Json = dict[str, Any]


async def inherited(db: Queries, assistant_id: UUID) -> list[Row]:
    """Its industry's, then the global ones, each in the order of its file."""
    return await db.fetch(
        """SELECT * FROM (
               SELECT 'industry' AS source, template_type AS pattern_type, template_key AS pattern_key,
                      template_data AS pattern_data
               FROM industry_templates
               WHERE is_active AND industry_id = (SELECT industry_id FROM ai_assistants WHERE id = $1)
               UNION ALL
               SELECT 'global', pattern_type, pattern_key, pattern_data FROM global_patterns
               WHERE is_active AND NOT is_pooled) layers
           ORDER BY source DESC, pattern_data -> 'position'""",
        assistant_id,
    )


async def language(db: Queries, assistant_id: UUID) -> str | None:
    """None if there is no such assistant."""
    code: str | None = await db.fetchval(
        "SELECT coalesce(config ->> 'language', 'vi') FROM ai_assistants WHERE id = $1", assistant_id
    )
    return code


async def own(db: Queries, assistant_id: UUID) -> list[Row]:
    return await db.fetch("SELECT * FROM ai_learning_patterns WHERE assistant_id = $1", assistant_id)


async def verified_lifts(db: Queries, assistant_id: UUID) -> dict[str, float]:
    """By `intent:strategy`. What an industry's shops found about its own strategy goes over the global figure."""
    rows = await db.fetch(
        """SELECT pattern_data ->> 'key' AS key, verified_lift FROM global_patterns
           WHERE is_pooled AND is_verified AND is_active
             AND coalesce((SELECT industry_id FROM ai_assistants WHERE id = $1) = ANY (industries), true)
           ORDER BY industries NULLS FIRST""",
        assistant_id,
    )
    return {row["key"]: row["verified_lift"] for row in rows}


async def take_turn(connection: Connection, assistant_id: UUID) -> None:
    """Wait until no other transaction is changing this assistant's patterns."""
    await connection.execute("SELECT pg_advisory_xact_lock(hashtextextended('patterns' || $1::uuid, 0))", assistant_id)


async def announce(db: Queries, assistant_id: UUID | None) -> None:
    """Have every process load an assistant's patterns again; with None, all assistants'."""
    await db.execute(
        "UPDATE ai_assistants SET updated_at = clock_timestamp() WHERE $1::uuid IS NULL OR id = $1", assistant_id
    )


_ORIGIN = """
    LEFT JOIN global_patterns g ON g.is_active AND NOT g.is_pooled
         AND g.pattern_key = split_part(p.pattern_key, ':', -1)
    LEFT JOIN industry_templates i ON i.is_active AND i.template_key = split_part(p.pattern_key, ':', -1)
         AND i.industry_id = (SELECT industry_id FROM ai_assistants WHERE id = $1)"""


async def store_learned(connection: Connection, assistant_id: UUID, learned: list[Json]) -> int:
    """Replace all that was learned, and keep what the owner set. Gives the number of patterns that changed."""
    stored = await connection.fetch(
        f"""INSERT INTO ai_learning_patterns AS old (
                assistant_id, pattern_type, pattern_key, pattern_data, confidence, sample_count, success_rate,
                total_revenue, avg_order_value, global_pattern_id, is_override)
            SELECT $1, coalesce(i.template_type, g.pattern_type, p.pattern_type), p.pattern_key, p.pattern_data,
                   p.confidence, p.sample_count, p.success_rate, p.total_revenue, p.avg_order_value,
                   CASE WHEN i.id IS NULL THEN g.id END, coalesce(i.id, g.id) IS NOT NULL
            FROM jsonb_populate_recordset(NULL::ai_learning_patterns, $2) p {_ORIGIN}
            ON CONFLICT (assistant_id, pattern_key) DO UPDATE
            SET pattern_data = excluded.pattern_data, confidence = excluded.confidence,
                sample_count = excluded.sample_count, success_rate = excluded.success_rate,
                total_revenue = excluded.total_revenue, avg_order_value = excluded.avg_order_value, updated_at = now()
            WHERE (old.pattern_data, old.confidence, old.sample_count, old.total_revenue, old.avg_order_value)
                  IS DISTINCT FROM (excluded.pattern_data, excluded.confidence, excluded.sample_count,
                                    excluded.total_revenue, excluded.avg_order_value)
            RETURNING id""",
        *(assistant_id, learned),
    )
    emptied = await connection.fetch(
        """UPDATE ai_learning_patterns
           SET pattern_data = '{}', confidence = 0, sample_count = 0, success_rate = NULL, total_revenue = 0,
               avg_order_value = NULL, updated_at = now()
           WHERE assistant_id = $1 AND pattern_data <> '{}' AND pattern_key <> ALL ($2) RETURNING id""",
        *(assistant_id, [pattern["pattern_key"] for pattern in learned]),
    )
    await _drop_blank(connection, assistant_id)
    return len(stored) + len(emptied)


async def change(
    connection: Connection,
    assistant_id: UUID,
    pattern_type: str,
    pattern_key: str,
    edits: Json,
    *,
    is_pinned: bool | None,
    is_active: bool | None,
) -> None:
    """An edit of None takes the owner's earlier one back; a switch of None stays as it is."""
    await connection.execute(
        f"""INSERT INTO ai_learning_patterns AS old (
                assistant_id, pattern_type, pattern_key, edits, is_pinned, is_active, global_pattern_id, is_override)
            SELECT $1, $2, p.pattern_key, jsonb_strip_nulls($4), coalesce($5, false), coalesce($6, true),
                   CASE WHEN i.id IS NULL THEN g.id END, coalesce(i.id, g.id) IS NOT NULL
            FROM (SELECT $3::text AS pattern_key) p {_ORIGIN}
            ON CONFLICT (assistant_id, pattern_key) DO UPDATE
            SET edits = jsonb_strip_nulls(old.edits || $4), is_pinned = coalesce($5, old.is_pinned),
                is_active = coalesce($6, old.is_active), updated_at = now()""",
        *(assistant_id, pattern_type, pattern_key, edits, is_pinned, is_active),
    )
    await _drop_blank(connection, assistant_id)


async def _drop_blank(connection: Connection, assistant_id: UUID) -> None:
    await connection.execute(
        """DELETE FROM ai_learning_patterns
           WHERE assistant_id = $1 AND pattern_data = '{}' AND edits = '{}' AND is_active AND NOT is_pinned""",
        assistant_id,
    )
