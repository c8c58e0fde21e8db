"""Time for the learning job over 100,000 feedback rows (the aim is under 10 s), and what patterns add to a turn.

Run with `python -m benchmarks.learning [ROWS]`.
"""

import sys
import tempfile
import time
from pathlib import Path
from uuid import UUID

import uvloop

from brain.learning import steering
from brain.learning.playbook import Playbook
from config.settings import Settings
from tests.emulators import website
from tests.harness import Gateway

SECONDS_A_ROW = 10 / 100_000
TURNS = 20_000
# Five replies to a conversation, over a day. Half are automatic, and one conversation in four ends in an order.
FILL = """
WITH people AS (
    INSERT INTO contacts (tenant_id, platform_id, external_id, name, pinned_facts)
    SELECT tenant_id, id, n::text, 'Nguyễn Thị Lan', '{"address": "12 Lê Lợi, Huế"}'
    FROM platforms, generate_series(1, $1::integer / 5) n RETURNING *),
talks AS (
    INSERT INTO conversations (tenant_id, assistant_id, platform_id, contact_id)
    SELECT tenant_id, $2, platform_id, id FROM people RETURNING *),
replies AS (
    SELECT *, gen_random_uuid() AS reply_id, now() - random() * interval '1 day' AS at, row_number() OVER () AS n
    FROM talks, generate_series(1, 5) seq),
sent AS (
    INSERT INTO messages (id, tenant_id, assistant_id, conversation_id, platform_id, seq, direction, content_type,
                          content, sender_type, status, created_at)
    SELECT reply_id, tenant_id, assistant_id, id, platform_id, seq, 'outbound', 'text', $3, 'ai', 'sent', at
    FROM replies),
offered AS (
    INSERT INTO ai_suggestions (id, tenant_id, assistant_id, conversation_id, trigger_message_id, trigger_message_time,
                                suggestions, auto_sent, created_at, seen_at)
    SELECT reply_id, tenant_id, assistant_id, id, reply_id, at, jsonb_build_array($3::text), n % 2 = 0, at,
           CASE WHEN n % 2 = 1 THEN at END FROM replies)
INSERT INTO ai_feedback (tenant_id, assistant_id, suggestion_id, conversation_id, message_id, action, is_auto,
                         suggestion_text, edited_text, pattern_key, created_at)
SELECT tenant_id, assistant_id, reply_id, id, reply_id,
       CASE n % 10 WHEN 1 THEN 'edited' WHEN 3 THEN 'rejected' WHEN 5 THEN 'ignored' ELSE 'accepted' END, n % 2 = 0, $3,
       CASE WHEN n % 10 = 1 THEN 'Còn nha chị Lan 😊 Chị thích màu nào để em gửi ảnh?' END,
       ($4::text[])[1 + floor(random() * cardinality($4))], at
FROM replies"""
SELL = """SELECT count(record_outcome(id, 'order_completed', id::text, 300000, '7 days'))
          FROM (SELECT id FROM conversations LIMIT $1::integer / 20) buyers"""
REPLY = "Dạ mẫu này còn hàng ạ. Cảm ơn bạn đã quan tâm đến sản phẩm của shop. Bạn cần shop tư vấn thêm gì không ạ?"


def steering_seconds(playbook: Playbook) -> float:
    """The CPU time that choosing and wording the strategies takes in one turn."""
    text, began = "Shop ơi cái áo này giá bao nhiêu vậy, có size M không?", time.process_time()
    for number in range(TURNS):
        lineup = playbook.line_up("price", text, f"{number}/1")
        plays = steering.plays_for_model(lineup, text, [], staff_will_choose=False)
        steering.instructions(lineup, plays), steering.shop_wording(lineup, plays), steering.label([REPLY], plays)
    return (time.process_time() - began) / TURNS


async def measure(rows: int, home: Path) -> float:
    gateway = await Gateway.start(Settings(_env_file=None, home=home), role="web")
    try:
        shop = await gateway.sign_up(industry="fashion")
        await shop.connect("website", website.Account(None))
        starters = await shop.items(f"{shop.assistant}/patterns")
        keys = [f"{intent}:{pattern['pattern_key']}" for pattern in starters for intent in pattern["intents"]]
        await gateway.db.execute("SELECT make_message_partitions(now() - interval '1 day', now())")
        await gateway.db.execute(FILL, rows, shop.assistant_id, REPLY, keys)
        await gateway.db.execute("ANALYZE")
        await gateway.db.execute(SELL, rows)
        began = time.perf_counter()
        learned = await shop.post(f"{shop.assistant}/learn")
        seconds = time.perf_counter() - began
        if learned["samples"] != rows:
            raise RuntimeError(f"It learned from {learned['samples']} of {rows} rows.")
        print(f"{rows:,} feedback rows gave {learned['patterns']} patterns in {seconds:.2f} s.")
        assistant = await gateway.app.profiles.current(UUID(shop.assistant_id))
        print(f"Choosing a turn's strategies takes {steering_seconds(assistant.playbook) * 1000:.3f} ms of CPU.")
        return seconds
    finally:
        await gateway.stop()


def main() -> int:
    rows = int(sys.argv[1]) // 20 * 20 if len(sys.argv) > 1 else 100_000
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o755)
        return int(uvloop.run(measure(rows, Path(folder) / "home")) > max(1, rows * SECONDS_A_ROW))


if __name__ == "__main__":
    sys.exit(main())
