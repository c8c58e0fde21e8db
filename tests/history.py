"""Fills one assistant with a busy shop's past, in SQL: by default 100,000 conversations and a million messages."""

from uuid import UUID

from storage.db.database import Database, dedicated

TURNS = 5  # in each conversation; a turn is a question and its reply

# Every choice follows from a conversation's number, so two runs give the same figures.
_FILL = """
CREATE TEMP TABLE past AS
SELECT n, gen_random_uuid() AS id, gen_random_uuid() AS contact_id, s.*,
       now() - interval '35 minutes' - s.turns * interval '5 minutes'
           - (s.days - 0.1) * interval '1 day' * (1 - n::float / s.size) AS began
FROM shop s, generate_series(1, s.size) n;

CREATE TEMP TABLE past_turns AS
SELECT p.*, turn, gen_random_uuid() AS question_id, gen_random_uuid() AS suggestion_id, n % 4 = 0 AS by_staff,
       n % 20 = 0 AND turn = 2 AS is_unknown, began + turn * interval '5 minutes' AS asked_at,
       began + turn * interval '5 minutes' + CASE WHEN n % 4 = 0 THEN 20 + n % 240 ELSE 2 END * interval '1s'
           AS answered_at
FROM past p, generate_series(0, p.turns - 1) turn;

INSERT INTO contacts (id, tenant_id, platform_id, external_id, name, phone, first_contact, last_contact, message_count)
SELECT contact_id, tenant_id, platform_id, 'past-' || n, 'Khách ' || n, '09' || lpad(n::text, 8, '0'), began, began,
       turns
FROM past;

INSERT INTO conversations (id, tenant_id, assistant_id, platform_id, contact_id, status, message_count, answered_seq,
                           last_message_preview, customer_wrote_at, created_at, updated_at, last_message_at)
SELECT id, tenant_id, assistant_id, platform_id, contact_id, CASE WHEN n > size * 0.9 THEN 'open' ELSE 'closed' END,
       2 * turns, 2 * turns, 'Dạ shop cảm ơn mình ạ.', ended, began, ended, ended
FROM past, LATERAL (SELECT began + turns * interval '5 minutes' AS ended) span;

INSERT INTO messages (id, tenant_id, assistant_id, conversation_id, platform_id, seq, direction, content_type, content,
                      sender_type, status, handled_by, created_at)
SELECT m.id, tenant_id, assistant_id, t.id, platform_id, 2 * turn + m.place, m.direction::direction, 'text', m.content,
       m.sender::sender_type, m.status::message_status, m.handled_by, m.at
FROM past_turns t, LATERAL (VALUES
    (question_id, 1, 'inbound', 'contact', 'received', NULL, asked_at,
     (ARRAY['Mẫu A' || n % 900 || ' giá bao nhiêu vậy shop?', 'Còn size M không ạ?', 'Mẫu B' || n % 700
            || ' có gói quà được không?', 'Phí ship về tỉnh bao nhiêu?', 'Cảm ơn shop nhé'])[turn % 5 + 1]),
    (gen_random_uuid(), 2, 'outbound', CASE WHEN by_staff THEN 'agent' ELSE 'ai' END, 'sent',
     CASE WHEN by_staff THEN 'human' ELSE 'ai' END, answered_at, 'Dạ shop gửi mình thông tin mẫu số ' || n % 900)
) m (id, place, direction, sender, status, handled_by, at, content);

INSERT INTO ai_suggestions (id, tenant_id, assistant_id, conversation_id, trigger_message_id, trigger_message_time,
                            suggestions, auto_sent, handoff_reason, intent, confidence, created_at)
SELECT suggestion_id, tenant_id, assistant_id, id, question_id, asked_at, '["Dạ shop gửi mình thông tin ạ."]',
       NOT by_staff, CASE WHEN is_unknown THEN 'unknown' END, 'price', 0.9, asked_at + interval '2s'
FROM past_turns;

INSERT INTO ai_feedback (tenant_id, assistant_id, suggestion_id, action, is_auto, conversation_id, created_at)
SELECT tenant_id, assistant_id, suggestion_id,
       coalesce(CASE WHEN by_staff THEN (ARRAY['edited', 'rejected', 'ignored'])[(n / 4 + turn) % 10] END, 'accepted'),
       NOT by_staff, id, answered_at
FROM past_turns;

INSERT INTO sentiment_scores (tenant_id, assistant_id, conversation_id, entity_type, entity_id, entity_time, sentiment,
                              confidence, created_at)
SELECT tenant_id, assistant_id, id, 'message', question_id, asked_at,
       CASE WHEN turn < turns - 1 THEN 0 WHEN n % 25 = 0 THEN -0.7 WHEN n % 3 = 0 THEN 0.6 ELSE 0 END, 0.9, asked_at
FROM past_turns;

INSERT INTO outcomes (assistant_id, outcome_id, tenant_id, conversation_id, type, value, replies, created_at)
SELECT assistant_id, 'past-' || n, tenant_id, id,
       CASE n % 30 WHEN 0 THEN 'order_cancelled' WHEN 3 THEN 'order_created' ELSE 'order_completed' END::outcome_type,
       100000 + n % 50 * 10000, CASE WHEN by_staff THEN '{}' ELSE ARRAY[suggestion_id] END, answered_at
FROM past_turns WHERE turn = turns - 1 AND n % 3 = 0;
"""


async def fill(
    db: Database,
    assistant_id: UUID,
    *,
    platform_id: UUID | None = None,
    conversations: int = 100_000,
    days: int = 365,
    turns: int = TURNS,
) -> None:
    """Needs a superuser, as in the embedded server. With no platform given, the history gets a disconnected one."""
    async with dedicated(db) as connection:
        await connection.execute("SELECT make_message_partitions(now() - $1 * interval '1 day', now())", days)
        platform_id = platform_id or await connection.fetchval(
            """INSERT INTO platforms (tenant_id, assistant_id, type, name, external_id, status)
               SELECT tenant_id, id, 'website', 'Website', id, 'disconnected' FROM ai_assistants WHERE id = $1
               RETURNING id""",
            assistant_id,
        )
        await connection.execute(
            """CREATE TEMP TABLE shop AS
               SELECT tenant_id, id AS assistant_id, $2::uuid AS platform_id, $3::int AS size, $4::int AS days,
                      $5::int AS turns
               FROM ai_assistants WHERE id = $1""",
            *(assistant_id, platform_id, conversations, days, turns),
        )
        # The rows agree by construction, and checking their foreign keys would take most of the time.
        await connection.execute("SET session_replication_role = replica; SET synchronous_commit = off; ANALYZE shop")
        await connection.execute(_FILL)
        await connection.execute("DELETE FROM insight_marks WHERE assistant_id = $1", assistant_id)  # count afresh
        await connection.execute("VACUUM ANALYZE")
