"""What the operator sees of every shop, and does to one."""

from uuid import UUID

from storage.db.database import Queries, Row

_SHOPS = """
    SELECT t.id, t.name, t.email, t.plan, t.max_assistants, t.status, t.created_at, used.*,
           EXISTS (SELECT FROM users WHERE tenant_id = t.id AND is_operator) AS has_operator,
           (SELECT count(*) FROM users WHERE tenant_id = t.id AND status = 'active') AS users,
           (SELECT count(*) FROM ai_assistants a JOIN conversations c ON c.assistant_id = a.id
            WHERE a.tenant_id = t.id AND c.last_message_at >= date_trunc('month', now())) AS conversations,
           (SELECT coalesce(jsonb_agg(jsonb_build_object('type', type, 'name', name, 'status', status,
                                                         'error_message', error_message) ORDER BY created_at), '[]')
            FROM platforms WHERE tenant_id = t.id AND status <> 'disconnected') AS platforms
    FROM tenants t, LATERAL (
        SELECT coalesce(sum(input_tokens + output_tokens), 0)::bigint AS tokens, coalesce(sum(cost), 0)::float AS cost
        FROM model_usage WHERE tenant_id = t.id AND day >= date_trunc('month', current_date)) used"""


async def shops(db: Queries, search: str, after_email: str, limit: int) -> list[Row]:
    return await db.fetch(
        _SHOPS
        + """ WHERE t.email > $2 AND strpos(lower(t.name || ' ' || t.email), lower($1)) > 0
              ORDER BY t.email LIMIT $3""",
        *(search, after_email, limit),
    )


async def shop(db: Queries, tenant_id: UUID) -> Row | None:
    return await db.fetchrow(_SHOPS + " WHERE t.id = $1", tenant_id)


async def set_suspended(db: Queries, tenant_id: UUID, is_suspended: bool) -> None:
    """Pages on the web are not read again meanwhile, since what changed would be embedded."""
    await db.execute(
        """WITH shop AS (UPDATE tenants SET status = CASE WHEN $2 THEN 'suspended' ELSE 'active' END, updated_at = now()
                         WHERE id = $1),
                pages AS (UPDATE documents SET refresh_at = CASE WHEN $2 THEN 'infinity' ELSE now() END
                          WHERE tenant_id = $1 AND refresh_at IS NOT NULL)
           UPDATE platforms SET is_suspended = $2 WHERE tenant_id = $1""",
        *(tenant_id, is_suspended),
    )


async def set_max_assistants(db: Queries, tenant_id: UUID, most: int | None) -> None:
    await db.execute("UPDATE tenants SET max_assistants = $2, updated_at = now() WHERE id = $1", tenant_id, most)


async def note(db: Queries, tenant_id: UUID, operator: str, action: str, detail: str = "") -> None:
    await db.execute(
        "INSERT INTO operator_log (tenant_id, operator, action, detail) VALUES ($1, $2, $3, $4)",
        *(tenant_id, operator, action, detail),
    )


async def log(db: Queries, tenant_id: UUID, before: int, limit: int) -> list[Row]:
    """Newest first."""
    return await db.fetch(
        "SELECT * FROM operator_log WHERE tenant_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3",
        *(tenant_id, before, limit),
    )
