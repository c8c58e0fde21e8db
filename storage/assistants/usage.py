"""Tokens and cost, by shop, day and model."""

from uuid import UUID

from storage.db.database import Queries, Row

_THIS_MONTH = "day >= date_trunc('month', current_date)"


async def add(db: Queries, totals: list[tuple[UUID, str, int, int, int, float]]) -> None:
    """Each is a tenant, a model, and the calls, input tokens, output tokens and cost to add."""
    await db.executemany(
        """INSERT INTO model_usage AS u SELECT id, current_date, $2, $3, $4, $5, $6::float FROM tenants WHERE id = $1
           ON CONFLICT (tenant_id, day, model) DO UPDATE SET
               calls = u.calls + $3, input_tokens = u.input_tokens + $4, output_tokens = u.output_tokens + $5,
               cost = u.cost + excluded.cost""",
        sorted(totals),
    )


async def months(db: Queries, tenant_ids: list[UUID]) -> list[Row]:
    """This month's totals, with the plan and settings, of each of these shops that still exists."""
    return await db.fetch(
        f"""SELECT id, plan, settings, used.* FROM tenants t, LATERAL (
                SELECT coalesce(sum(input_tokens + output_tokens), 0)::bigint AS tokens,
                       coalesce(sum(cost), 0)::float AS dollars
                FROM model_usage WHERE tenant_id = t.id AND {_THIS_MONTH}) used
            WHERE id = ANY ($1)""",
        tenant_ids,
    )


async def month_by_model(db: Queries, tenant_id: UUID) -> list[Row]:
    return await db.fetch(
        f"""SELECT model, sum(calls)::bigint AS calls, sum(input_tokens)::bigint AS input_tokens,
                   sum(output_tokens)::bigint AS output_tokens, sum(cost)::float AS cost
            FROM model_usage WHERE tenant_id = $1 AND {_THIS_MONTH} GROUP BY model ORDER BY model""",
        tenant_id,
    )
