"""The layers that all shops share: the starter patterns, and what is pooled from shops that opt in."""

from config.patterns import DIRECT, StarterFile
from storage.db.database import Connection, Queries, Row
from storage.learning import patterns

LEAST_CONTRIBUTORS = 5  # shops; the table has the same constraint


async def starter_digest(db: Queries) -> str | None:
    digest: str | None = await db.fetchval("SELECT value FROM install_facts WHERE name = 'starter_patterns'")
    return digest


async def store_starters(connection: Connection, digest: str, files: dict[str | None, StarterFile]) -> None:
    """A pattern that has left its file is switched off. Of processes that start together, one does the work."""
    if not await connection.fetchval(
        """INSERT INTO install_facts VALUES ('starter_patterns', $1)
           ON CONFLICT (name) DO UPDATE SET value = $1 WHERE install_facts.value <> $1 RETURNING true""",
        digest,
    ):
        return
    starters = [
        {
            "industry": industry,
            "type": starter.type,
            "key": starter.key,
            "data": starter.model_dump(exclude={"type", "key"})
            | {"position": position, "trade": file.trades.get(starter.trade or "", [])},
        }
        for industry, file in files.items()
        for position, starter in enumerate(file.patterns)
    ]
    await connection.execute(
        """UPDATE global_patterns SET is_active = false WHERE NOT is_pooled;
           UPDATE industry_templates SET is_active = false"""
    )
    await connection.execute(
        """WITH given AS (SELECT * FROM jsonb_to_recordset($1) AS g (industry text, type text, key text, data jsonb)),
           global AS (
               INSERT INTO global_patterns (pattern_type, pattern_key, pattern_data, is_verified)
               SELECT type, key, data, true FROM given WHERE industry IS NULL
               ON CONFLICT (pattern_type, pattern_key)
               DO UPDATE SET pattern_data = excluded.pattern_data, is_active = true, updated_at = now())
           INSERT INTO industry_templates (industry_id, template_type, template_key, template_data)
           SELECT industry, type, key, data FROM given WHERE industry IS NOT NULL
           ON CONFLICT (industry_id, template_type, template_key)
           DO UPDATE SET template_data = excluded.template_data, is_active = true""",
        starters,
    )
    await connection.execute(
        "UPDATE industries SET default_config = given.value FROM jsonb_each($1) given WHERE id = given.key",
        {industry: file.default_config for industry, file in files.items() if industry and file.default_config},
    )
    await patterns.announce(connection, None)


# Each shop's record with each starter strategy and intent. Only keys and numbers are read.
_RECORDS = """
    CREATE TEMPORARY TABLE shop_records ON COMMIT DROP AS
    WITH own AS (
        SELECT a.tenant_id, a.industry_id, p.pattern_key, p.sample_count, p.avg_order_value, e.*, named.*,
               sum(e.reward) OVER same_intent / nullif(sum(e.weight) OVER same_intent, 0) AS usual
        FROM ai_learning_patterns p JOIN ai_assistants a ON a.id = p.assistant_id,
        jsonb_to_record(p.pattern_data -> 'evidence') AS e (weight float, reward float, converted integer),
        LATERAL (SELECT split_part(p.pattern_key, ':', 1) AS intent,
                        split_part(p.pattern_key, ':', 2) AS strategy) named
        WHERE p.pattern_data ? 'evidence' WINDOW same_intent AS (PARTITION BY a.id, intent))
    SELECT own.tenant_id, own.pattern_key AS key, strategy, i.industry_id AS industry,
           coalesce(i.template_type, g.pattern_type, 'response_template') AS type,
           (SELECT settings @> '{"share_learning": true}' FROM tenants WHERE id = own.tenant_id) AS shares,
           sum(own.sample_count) AS samples, sum(converted)::float / sum(own.sample_count) AS success,
           coalesce(sum(reward - usual * weight), 0) / (sum(weight) + $2) AS lift, avg(avg_order_value) AS order_value
    FROM own
    LEFT JOIN industry_templates i ON i.industry_id = own.industry_id AND i.template_key = strategy AND i.is_active
    LEFT JOIN global_patterns g ON g.pattern_key = strategy AND g.is_active AND NOT g.is_pooled
    WHERE coalesce(i.id, g.id) IS NOT NULL OR strategy = $1
    GROUP BY 1, 2, 3, 4, 5"""

# Every shop has one vote, whatever its size.
_POOL = """
    WITH found AS (
        SELECT type, concat_ws('/', industry, key) AS name, key, industry, count(*) AS shops, sum(samples) AS samples,
               avg(success) AS success, avg(lift) AS lift,
               CASE WHEN count(order_value) >= $1 THEN avg(order_value) END AS order_value
        FROM shop_records WHERE shares GROUP BY type, industry, key HAVING count(*) >= $1),
    stored AS (
        INSERT INTO global_patterns (is_pooled, pattern_type, pattern_key, pattern_data, industries, contributor_count,
                                     sample_count, confidence, success_rate, lift, avg_revenue_impact,
                                     last_aggregated_at)
        SELECT true, type, name, jsonb_build_object('key', key), nullif(ARRAY[industry], '{NULL}'), shops, samples,
               samples / (samples + $2::integer * shops), success, lift, order_value, now()
        FROM found
        ON CONFLICT (pattern_type, pattern_key) DO UPDATE
        SET contributor_count = excluded.contributor_count, sample_count = excluded.sample_count,
            confidence = excluded.confidence, success_rate = excluded.success_rate, lift = excluded.lift,
            avg_revenue_impact = excluded.avg_revenue_impact, last_aggregated_at = now(), updated_at = now())
    DELETE FROM global_patterns WHERE is_pooled AND (pattern_type, pattern_key) NOT IN (SELECT type, name FROM found)
    RETURNING is_verified"""

_TRACK = """
    WITH used AS (
        SELECT industry, strategy, sum(samples) AS uses, coalesce(sum(samples) FILTER (WHERE shares), 0) AS samples,
               count(DISTINCT tenant_id) FILTER (WHERE shares) AS shops, avg(success) FILTER (WHERE shares) AS success
        FROM shop_records GROUP BY 1, 2),
    industry AS (
        UPDATE industry_templates SET (usage_count, success_rate) = (
            SELECT coalesce(max(uses), 0), max(success) FILTER (WHERE shops >= $1)
            FROM used WHERE industry = industry_id AND strategy = template_key))
    UPDATE global_patterns
    SET last_aggregated_at = now(), (usage_count, sample_count, contributor_count, success_rate) = (
        SELECT coalesce(max(uses), 0), coalesce(max(samples) FILTER (WHERE shops >= $1), 0), coalesce(max(shops), 0),
               max(success) FILTER (WHERE shops >= $1)
        FROM used WHERE industry IS NULL AND strategy = pattern_key)
    WHERE NOT is_pooled"""


async def aggregate(connection: Connection, prior_weight: int, half_sure_at: int) -> None:
    """Pool afresh from the shops that opt in now, and count the starter patterns' use."""
    await connection.execute("SELECT FROM install_facts WHERE name = 'starter_patterns' FOR UPDATE")  # one at a time
    await connection.execute(_RECORDS, DIRECT, prior_weight)
    withdrawn = await connection.fetch(_POOL, LEAST_CONTRIBUTORS, half_sure_at)
    await connection.execute(_TRACK, LEAST_CONTRIBUTORS)
    if any(row["is_verified"] for row in withdrawn):
        await patterns.announce(connection, None)


async def listed(db: Queries) -> list[Row]:
    """Pooled patterns first, then the starters by their use."""
    return await db.fetch(
        """SELECT id, CASE WHEN is_pooled THEN 'pooled' ELSE 'global' END AS source, pattern_type, pattern_key,
                  industries, usage_count, sample_count, contributor_count, success_rate, confidence,
                  avg_revenue_impact, lift, verified_lift, is_verified
           FROM global_patterns WHERE is_active
           UNION ALL
           SELECT id, 'industry', template_type, template_key, ARRAY[industry_id], usage_count, NULL, NULL,
                  success_rate, NULL, NULL, NULL, NULL, true
           FROM industry_templates WHERE is_active
           ORDER BY source DESC, usage_count DESC, pattern_key, id"""
    )


async def verify(connection: Connection, pattern_id: str, is_verified: bool) -> bool:
    """False if no pooled pattern has this id."""
    found = await connection.fetchval(
        """UPDATE global_patterns SET is_verified = $2, verified_lift = CASE WHEN $2 THEN lift END, updated_at = now()
           WHERE id::text = $1 AND is_pooled RETURNING true""",
        *(pattern_id, is_verified),
    )
    if found:
        await patterns.announce(connection, None)
    return bool(found)
