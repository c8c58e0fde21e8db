"""The dashboard's figures. Messages are summed by conversation and day; what can still change is counted when asked."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from uuid import UUID
from zoneinfo import ZoneInfo

from storage.analytics.marks import GAP_REASONS, changed_conversations, take_turn
from storage.db.database import FRESH_PLANS, Database, Queries, Row, transaction

VOICED = 0.3  # a sentiment nearer to zero says nothing
_BATCH = 2000  # conversations
_STANDING = "type IN ('order_created', 'order_completed')"

_COUNT = f"""
    WITH said AS (
        SELECT conversation_id, seq, sender_type, created_at, handled_by FROM messages
        WHERE conversation_id = ANY ($2) AND status <> 'failed' AND handled_by IS DISTINCT FROM 'command'
          AND content_type <> 'cards'
    ), runs AS ( -- a run is what a customer wrote, and the reply that ends their wait
        SELECT *, count(*) FILTER (WHERE sender_type <> 'contact') OVER (
                      PARTITION BY conversation_id ORDER BY seq ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS run
        FROM said WHERE sender_type <> 'system'
    ), events AS (
        SELECT conversation_id, created_at, sender_type::text AS kind, NULL AS reason, NULL::numeric AS sentiment,
               CASE WHEN sender_type <> 'contact' THEN date_part('epoch', created_at - min(created_at)
                   FILTER (WHERE sender_type = 'contact') OVER (PARTITION BY conversation_id, run)) END AS waited
        FROM runs
        UNION ALL -- a hand-over told the customer so in the same transaction; a mere suggestion sent nothing
        SELECT conversation_id, created_at,
               CASE WHEN auto_sent THEN 'auto' WHEN was_told AND handoff_reason IS NOT NULL THEN 'handoff'
                    ELSE 'suggested' END, handoff_reason, NULL, NULL
        FROM ai_suggestions LEFT JOIN (
            SELECT DISTINCT conversation_id, created_at, true AS was_told FROM said WHERE handled_by = 'ai'
        ) told USING (conversation_id, created_at)
        WHERE conversation_id = ANY ($2)
        UNION ALL
        SELECT conversation_id, coalesce(entity_time, created_at), 'feeling', NULL, sentiment, NULL
        FROM sentiment_scores WHERE conversation_id = ANY ($2) AND abs(sentiment) >= {VOICED}
    ), counted AS (
        SELECT conversation_id, $1::uuid, (created_at AT TIME ZONE $3)::date AS day,
               count(*) FILTER (WHERE kind = 'contact'), count(*) FILTER (WHERE kind = 'ai'),
               count(*) FILTER (WHERE kind = 'agent'), count(*) FILTER (WHERE kind IN ('auto', 'handoff', 'suggested')),
               count(*) FILTER (WHERE reason IN {GAP_REASONS}), count(*) FILTER (WHERE kind = 'auto'),
               count(*) FILTER (WHERE kind = 'handoff'),
               (array_agg(greatest(waited, 0) ORDER BY created_at) FILTER (WHERE waited IS NOT NULL))[1],
               (array_agg(kind = 'agent' ORDER BY created_at) FILTER (WHERE waited IS NOT NULL))[1],
               (array_agg(sentiment > 0 ORDER BY created_at DESC) FILTER (WHERE kind = 'feeling'))[1]
        FROM events GROUP BY conversation_id, day
    )
    INSERT INTO conversation_days SELECT * FROM counted
    WHERE conversation_id IN (SELECT id FROM conversations WHERE id = ANY ($2) FOR KEY SHARE)"""


async def catch_up(db: Database, assistant_id: UUID, timezone: str) -> None:
    """Counts again each conversation that changed since the last time; all of them if the time zone did."""
    async with transaction(db) as connection:
        marks = await take_turn(connection, assistant_id, "metrics")
        await connection.execute("SET LOCAL synchronous_commit = off")  # if it is lost, it is only done again
        since = marks["counted_until"] if marks["timezone"] == timezone else None
        # The margin covers transactions under way, and replies that may yet fail.
        until = await connection.fetchval(
            """SELECT least(now() - interval '2 minutes', min(o.message_time))
               FROM outbox o JOIN platforms p ON p.id = o.platform_id
               WHERE p.assistant_id = $1 AND o.message_time > now() - interval '1 day'""",
            assistant_id,
        )
        changed = await changed_conversations(connection, assistant_id, since)
        for start in range(0, len(changed), _BATCH):
            batch = changed[start : start + _BATCH]
            await connection.execute("DELETE FROM conversation_days WHERE conversation_id = ANY ($1)", batch)
            await connection.execute(_COUNT, assistant_id, batch, timezone)
        await connection.execute(
            "UPDATE insight_marks SET timezone = $2, counted_until = $3 WHERE assistant_id = $1",
            *(assistant_id, timezone, until),
        )
    if len(changed) > _BATCH:
        await db.execute("ANALYZE (SKIP_LOCKED) conversation_days")


@dataclass(frozen=True, slots=True)
class Span:
    """Whole days in a time zone, both ends included."""

    first: date
    last: date
    timezone: str

    @property
    def days(self) -> list[date]:
        return [self.first + timedelta(offset) for offset in range((self.last - self.first).days + 1)]

    @property
    def midnights(self) -> list[datetime]:
        """The start of each day, and the end of the last."""
        zone = ZoneInfo(self.timezone)
        return [datetime.combine(day, time(), zone) for day in (*self.days, self.last + timedelta(1))]


async def _fetch(db: Database, query: str, *arguments: object) -> list[Row]:
    async with transaction(db) as connection:
        await connection.execute(FRESH_PLANS + "; SET LOCAL work_mem = '32MB'")
        return await connection.fetch(query, *arguments)


async def _by_day(db: Database, owner: UUID, span: Span, figures: str, rows: str, moment: str) -> list[Row]:
    """A search among the midnights costs far less than turning every row's time into a date."""
    midnights = span.midnights
    return await _fetch(
        db,
        f"""SELECT $2::date + width_bucket({moment}, $3::timestamptz[]) - 1 AS day, {figures} FROM {rows}
            AND {moment} >= $4 AND {moment} < $5 GROUP BY 1""",
        *(owner, span.first, midnights, midnights[0], midnights[-1]),
    )


async def activity_by_day(db: Database, assistant_id: UUID, span: Span) -> list[Row]:
    return await _fetch(
        db,
        """SELECT day, count(*) FILTER (WHERE received > 0) AS conversations, sum(received) AS received,
                  sum(by_assistant) AS by_assistant, sum(by_staff) AS by_staff, sum(turns) AS turns,
                  sum(unanswered) AS unanswered, sum(auto_replies) AS auto_replies, sum(handoffs) AS handoffs,
                  array_agg(first_response) FILTER (WHERE first_by_staff) AS staff_waits,
                  array_agg(first_response) FILTER (WHERE NOT first_by_staff) AS assistant_waits
           FROM conversation_days WHERE assistant_id = $1 AND day BETWEEN $2 AND $3 GROUP BY day""",
        *(assistant_id, span.first, span.last),
    )


async def customers(db: Database, assistant_id: UUID, span: Span) -> Row:
    """Each conversation once, however many days it lasted. Its last voiced feeling stands."""
    midnights = span.midnights
    (row,) = await _fetch(
        db,
        f"""SELECT count(*) AS conversations, count(*) FILTER (WHERE feeling % 2 = 1) AS pleased,
                   count(*) FILTER (WHERE feeling % 2 = 0) AS displeased, count(ordered.conversation_id) AS ordered
            FROM (SELECT conversation_id, max(2 * (day - $2) + is_pleased::integer) AS feeling FROM conversation_days
                  WHERE assistant_id = $1 AND day BETWEEN $2 AND $3 AND received > 0 GROUP BY conversation_id) talked
            LEFT JOIN (SELECT DISTINCT conversation_id FROM outcomes
                       WHERE assistant_id = $1 AND created_at >= $4 AND created_at < $5 AND {_STANDING}) ordered
            USING (conversation_id)""",
        *(assistant_id, span.first, span.last, midnights[0], midnights[-1]),
    )
    return row


async def verdicts_by_day(db: Database, assistant_id: UUID, span: Span) -> list[Row]:
    actions = ("accepted", "edited", "rejected", "ignored")
    figures = ", ".join(f"count(*) FILTER (WHERE action = '{action}') AS {action}" for action in actions)
    rows = "ai_feedback WHERE assistant_id = $1 AND NOT is_auto"
    return await _by_day(db, assistant_id, span, figures, rows, "created_at")


async def outcomes_by_day(db: Database, assistant_id: UUID, span: Span) -> list[Row]:
    figures = f"""
        count(*) FILTER (WHERE {_STANDING}) AS orders, count(*) FILTER (WHERE type = 'order_completed') AS completed,
        count(value) FILTER (WHERE type = 'order_completed') AS valued,
        count(*) FILTER (WHERE type = 'order_cancelled') AS cancelled,
        count(*) FILTER (WHERE type = 'order_returned') AS returned,
        count(*) FILTER (WHERE type = 'lead_converted') AS leads,
        count(*) FILTER (WHERE type = 'issue_resolved') AS resolved,
        sum(value) FILTER (WHERE type = 'order_completed') AS revenue,
        sum(value) FILTER (WHERE type = 'order_completed' AND replies <> '{{}}') AS ai_revenue"""
    return await _by_day(db, assistant_id, span, figures, "outcomes WHERE assistant_id = $1", "created_at")


async def cost_by_day(db: Database, tenant_id: UUID, span: Span) -> list[Row]:
    figures = "sum(tokens)::bigint AS tokens, sum(cost) AS cost"
    return await _by_day(db, tenant_id, span, figures, "usage_quarters WHERE tenant_id = $1", "quarter")


async def ai_revenue_by_month(db: Database, assistant_id: UUID, timezone: str) -> list[Row]:
    """For all time, of the outcomes that the assistant's words led to."""
    return await _fetch(
        db,
        """SELECT month, count(conversation_id) AS conversations, sum(orders)::bigint AS orders,
                  coalesce(sum(revenue), 0) AS total_revenue,
                  round(sum(revenue) / nullif(sum(valued), 0), 2) AS avg_order_value
           FROM (SELECT date_trunc('month', created_at AT TIME ZONE $2)::date AS month, conversation_id,
                        count(*) FILTER (WHERE type = 'order_completed') AS orders,
                        count(value) FILTER (WHERE type = 'order_completed') AS valued,
                        sum(value) FILTER (WHERE type = 'order_completed') AS revenue
                 FROM outcomes WHERE assistant_id = $1 AND replies <> '{}' GROUP BY 1, 2) each
           GROUP BY month ORDER BY month""",
        *(assistant_id, timezone),
    )


async def knowledge(db: Queries, assistant_id: UUID) -> Row:
    (row,) = await db.fetch(
        """SELECT count(*) AS documents, coalesce(sum(d.chunk_count), 0) AS chunks,
                  coalesce(sum(d.token_count), 0) AS tokens, max(d.updated_at) AS updated_at
           FROM documents d JOIN knowledge_bases b ON b.id = d.knowledge_base_id AND b.status = 'active'
           WHERE d.assistant_id = $1 AND d.chunk_count > 0""",
        assistant_id,
    )
    return row


async def patterns(db: Queries, assistant_id: UUID) -> list[Row]:
    return await db.fetch(
        """SELECT pattern_key, pattern_type, confidence::float, success_rate::float, total_revenue::float, sample_count,
                  avg_order_value::float
           FROM ai_learning_patterns WHERE assistant_id = $1 ORDER BY total_revenue DESC, pattern_key""",
        assistant_id,
    )


async def since(db: Queries, tenant_id: UUID, start: datetime) -> dict[str, int]:
    """Staff's own chats with the gateway are left out."""
    (row,) = await db.fetch(
        """WITH active AS (
               SELECT id FROM conversations
               WHERE assistant_id IN (SELECT id FROM ai_assistants WHERE tenant_id = $1) AND last_message_at >= $2
                 AND (SELECT user_id FROM contacts WHERE id = contact_id) IS NULL)
           SELECT count(DISTINCT conversation_id) FILTER (WHERE sender_type = 'contact') AS conversations,
                  count(*) FILTER (WHERE sender_type = 'contact') AS received,
                  count(*) FILTER (WHERE sender_type = 'ai' AND status <> 'failed') AS by_assistant,
                  count(*) FILTER (WHERE sender_type = 'agent' AND status <> 'failed') AS by_staff,
                  count(*) FILTER (WHERE status = 'failed' AND error_code <> 'withdrawn') AS failed,
                  (SELECT count(*) FROM alerts WHERE tenant_id = $1 AND kind = 'handoff' AND created_at >= $2)
                      AS handed_over,
                  (SELECT count(*) FROM conversations WHERE tenant_id = $1 AND handoff_at IS NOT NULL) AS waiting
           FROM messages WHERE conversation_id IN (SELECT id FROM active) AND created_at >= $2
             AND handled_by IS DISTINCT FROM 'command' AND content_type <> 'cards'""",
        *(tenant_id, start),
    )
    return dict(row)
