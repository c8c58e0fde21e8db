"""What a busy shop gathers besides its messages, added in SQL to the history. `given` says whose, and how much."""

from uuid import UUID

from benchmarks.wide.http.prose import Prose
from storage.db.database import Database, dedicated

_INBOX = """
CREATE TEMP TABLE talks AS
SELECT c.*, row_number() OVER (ORDER BY last_message_at DESC) AS n FROM conversations c JOIN given USING (assistant_id);
ANALYZE talks;

UPDATE messages m SET content = CASE seq WHEN 5 THEN question ELSE answer END
FROM talks t JOIN exchanges USING (n) WHERE m.conversation_id = t.id AND seq IN (5, 6);
UPDATE messages m SET status = 'failed', error_code = 'rejected', error_message = 'The platform refused it.'
FROM talks t, given WHERE m.conversation_id = t.id AND seq = 10 AND n <= 100 * scale AND n % 5 = 0;

INSERT INTO users (tenant_id, email, name)
SELECT tenant_id, 'staff' || n || '@example.com', 'Nhân viên ' || n FROM given, generate_series(1, 10 * scale) n;
INSERT INTO tags (tenant_id, name) SELECT tenant_id, 'Nhãn ' || n FROM given, generate_series(1, 15 * scale) n;
INSERT INTO conversation_tags (conversation_id, tag_id)
SELECT t.id, tags.id FROM talks t, given, tags WHERE tags.name = 'Nhãn ' || 1 + n % (15 * scale);
INSERT INTO conversation_notes (tenant_id, conversation_id, text, created_at)
SELECT tenant_id, conversation_id, content, created_at FROM messages WHERE seq % 20 = 1;

UPDATE conversations c SET handoff_at = c.last_message_at, handoff_reason = 'requested', priority = 2, unread_count = 1
FROM talks t WHERE c.id = t.id AND c.status = 'open' AND n % 20 = 0;
UPDATE conversations c SET assigned_to = user_id FROM talks t, given WHERE c.id = t.id AND n % 15 = 0;
UPDATE ai_suggestions SET auto_sent = false WHERE conversation_id = (SELECT id FROM talks WHERE n = 1);

UPDATE ai_feedback SET pattern_key = keys[1 + abs(hashtext(suggestion_id::text)) % cardinality(keys)]
FROM (SELECT array_agg(intent || ':' || pattern_key) AS keys
      FROM global_patterns, given, unnest(intents[:scale]) intent) every;
"""

_ORDERS = """
CREATE TEMP TABLE listed AS SELECT *, row_number() OVER (ORDER BY id) AS place FROM products;
CREATE TEMP TABLE bought AS
SELECT t.*, gen_random_uuid() AS order_id, p.name, p.sku, p.price,
       CASE WHEN status = 'open' THEN 'created' WHEN n % 15 = 0 THEN 'returned' ELSE 'completed' END AS standing
FROM talks t JOIN listed p ON p.place = 1 + n * 7 % (SELECT count(*) FROM listed);

INSERT INTO orders (id, tenant_id, assistant_id, conversation_id, contact_id, code, status, name, phone, address,
                    tracking_number, currency, subtotal, discount, total, rules, confirmed_by, created_at)
SELECT order_id, tenant_id, assistant_id, id, contact_id,
       'DHAA' || chr(65 + n::int / 10000) || to_char(n % 10000, 'FM0000'), standing, 'Khách ' || n,
       '09' || to_char(n, 'FM00000000'), left(answer, 60), 'VN' || n * 7919, 'VND', price, 0, price, '{}',
       'customer', last_message_at
FROM bought JOIN exchanges USING (n);
INSERT INTO order_lines (order_id, position, assistant_id, name, sku, key, quantity, unit_price)
SELECT order_id, 1, assistant_id, name, sku, product_key(sku, name, NULL), 1, price FROM bought;
INSERT INTO order_draws
SELECT order_id, assistant_id, product_key(sku, name, NULL), 1, standing = 'created' FROM bought;
INSERT INTO stock_ledger
SELECT assistant_id, product_key(sku, name, NULL), 9000, count(*) FILTER (WHERE standing = 'completed')
FROM bought GROUP BY 1, 2;

UPDATE conversations c SET order_draft = jsonb_build_object(
    'id', gen_random_uuid(), 'changed_at', now(),
    'lines', jsonb_build_array(jsonb_build_object('name', name, 'sku', sku, 'quantity', 1, 'unit_price', price)))
FROM bought b, given WHERE c.id = b.id AND n <= 50 * scale;

INSERT INTO webhook_deliveries (tenant_id, webhook_id, contact_id, event, data, status, attempts, created_at)
SELECT o.tenant_id, w.id, contact_id, 'order.created', to_jsonb(o), 'delivered', 1, o.created_at
FROM orders o, webhooks w WHERE o.created_at > now() - interval '30 days';
"""


async def add_past(db: Database, user_id: UUID, assistant_id: UUID, scale: int, intents: list[str]) -> None:
    prose = Prose()
    async with dedicated(db) as connection:
        await connection.execute(
            """CREATE TEMP TABLE given AS
               SELECT tenant_id, id AS assistant_id, $2::uuid AS user_id, $3::int AS scale, $4::text[] AS intents
               FROM ai_assistants WHERE id = $1""",
            *(assistant_id, user_id, scale, intents),
        )
        count = await connection.fetchval("SELECT count(*) FROM conversations")
        await connection.execute(
            """CREATE TEMP TABLE exchanges AS
               SELECT * FROM unnest($1::text[], $2::text[]) WITH ORDINALITY e (question, answer, n)""",
            *([prose.question() for _ in range(count)], [prose.text(2) for _ in range(count)]),
        )
        await connection.execute("SET session_replication_role = replica; ANALYZE given, exchanges")
        await connection.execute(_INBOX + _ORDERS)


async def share_patterns(db: Database, assistant_id: UUID) -> None:
    """Gives every other shop what this assistant has learned, and lets the operator pool it."""
    await db.execute("""UPDATE tenants SET settings = settings || '{"share_learning": true}'""")
    await db.execute(
        """INSERT INTO ai_learning_patterns (assistant_id, pattern_type, pattern_key, pattern_data, sample_count)
           SELECT a.id, pattern_type, pattern_key, pattern_data, sample_count FROM ai_assistants a, (
               SELECT * FROM ai_learning_patterns WHERE assistant_id = $1 ORDER BY sample_count DESC LIMIT 20) learned
           WHERE a.id <> $1""",
        assistant_id,
    )
