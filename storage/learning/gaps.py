"""Unanswered questions, and the groups that they fall into."""

from uuid import UUID

from storage.analytics.marks import GAP_REASONS, changed_conversations, take_turn
from storage.db.database import Connection, Queries, Row

_LONGEST_MESSAGE = 2000  # characters that are read of one
_CUSTOMER = """
    ARRAY[k.name, k.pinned_facts ->> 'name'] AS names,
    ARRAY[k.phone, k.email, k.pinned_facts ->> 'phone', k.pinned_facts ->> 'email', k.pinned_facts ->> 'address']
        AS details"""
_ASKED = """
    JOIN messages m ON m.id = q.message_id AND m.created_at = q.message_time
    JOIN conversations c ON c.id = q.conversation_id JOIN contacts k ON k.id = c.contact_id"""


async def collect(connection: Connection, assistant_id: UUID) -> None:
    """Takes in the bursts that turns gave up on. Until the transaction ends, no other groups this assistant's."""
    since = (await take_turn(connection, assistant_id, "gaps"))["questions_until"]
    # A flag on an unknown question marks a forbidden topic or a photo, which no FAQ entry would help.
    await connection.execute(
        f"""INSERT INTO gap_questions (message_id, message_time, assistant_id, conversation_id, is_trigger)
            SELECT m.id, m.created_at, $1, m.conversation_id, bool_or(m.id = s.trigger_message_id)
            FROM (SELECT *, lag(trigger_message_time) OVER (PARTITION BY conversation_id ORDER BY created_at) AS after
                  FROM ai_suggestions WHERE conversation_id = ANY ($2)) s,
            LATERAL (SELECT id, created_at, conversation_id FROM messages
                     WHERE conversation_id = s.conversation_id AND sender_type = 'contact' AND content_type = 'text'
                       AND created_at BETWEEN s.trigger_message_time - interval '10 minutes' AND s.trigger_message_time
                       AND (id = s.trigger_message_id OR created_at > coalesce(s.after, '-infinity'))
                       AND handled_by IS DISTINCT FROM 'command'
                     ORDER BY seq DESC LIMIT 5) m
            WHERE s.handoff_reason IN {GAP_REASONS} AND (s.flag IS NULL OR s.handoff_reason = 'failed_check')
              AND s.created_at >= coalesce($3::timestamptz, '-infinity')
            GROUP BY m.id, m.created_at, m.conversation_id ON CONFLICT DO NOTHING""",
        *(assistant_id, await changed_conversations(connection, assistant_id, since), since),
    )


async def mark_collected(connection: Connection, assistant_id: UUID) -> None:
    """The margin covers turns whose transactions were under way."""
    await connection.execute(
        "UPDATE insight_marks SET questions_until = now() - interval '2 minutes' WHERE assistant_id = $1", assistant_id
    )


async def unread(db: Queries, assistant_id: UUID, limit: int) -> list[Row]:
    return await db.fetch(
        f"""SELECT q.message_id, q.is_trigger, left(m.content, {_LONGEST_MESSAGE}) AS question, {_CUSTOMER}
            FROM (SELECT * FROM gap_questions WHERE assistant_id = $1 AND gap_id IS NULL
                  ORDER BY message_time LIMIT $2) q {_ASKED}
            ORDER BY q.message_time""",
        *(assistant_id, limit),
    )


async def growing(db: Queries, assistant_id: UUID) -> list[Row]:
    """A question that goes unanswered despite the knowledge that closed its gap starts a new one."""
    return await db.fetch(
        "SELECT id, terms FROM gaps WHERE assistant_id = $1 AND status IN ('open', 'dismissed') ORDER BY created_at",
        assistant_id,
    )


async def file(
    db: Queries, assistant_id: UUID, new_gaps: dict[UUID, list[str]], gap_of: dict[UUID, UUID | None]
) -> None:
    """`gap_of` is by message, with None for one that asks nothing."""
    await db.execute(
        """INSERT INTO gaps (id, tenant_id, assistant_id, terms)
           SELECT new.id, a.tenant_id, a.id, new.terms
           FROM ai_assistants a, jsonb_to_recordset($2) new (id uuid, terms text[]) WHERE a.id = $1""",
        *(assistant_id, [{"id": gap_id, "terms": terms} for gap_id, terms in new_gaps.items()]),
    )
    await db.execute(
        """MERGE INTO gap_questions q USING unnest($1::uuid[], $2::uuid[]) read (message_id, gap_id)
           ON q.message_id = read.message_id
           WHEN MATCHED AND read.gap_id IS NULL THEN DELETE WHEN MATCHED THEN UPDATE SET gap_id = read.gap_id""",
        *(list(gap_of), list(gap_of.values())),
    )


async def ranking(db: Queries, assistant_id: UUID, statuses: list[str]) -> list[Row]:
    return await db.fetch(
        """SELECT g.id, g.status, g.checked_version, g.passages, g.is_answered_by_model, g.taught_question, q.*
           FROM gaps g, LATERAL (SELECT count(*) AS count, count(DISTINCT conversation_id) AS conversations,
                                        max(message_time) AS last_asked_at
                                 FROM gap_questions WHERE gap_id = g.id) q
           WHERE g.assistant_id = $1 AND g.status = ANY ($2) AND q.count > 0
           ORDER BY q.count DESC, q.last_asked_at DESC, g.id""",
        *(assistant_id, statuses),
    )


async def exchanges(db: Queries, gap_ids: list[UUID], each: int) -> list[Row]:
    """The newest questions of each gap, with the messages around them as [distance, sender, text]."""
    return await db.fetch(
        f"""SELECT q.gap_id, left(m.content, {_LONGEST_MESSAGE}) AS question, {_CUSTOMER}, (
                SELECT jsonb_agg(jsonb_build_array(seq - m.seq, sender_type, left(content, {_LONGEST_MESSAGE}))
                                 ORDER BY seq)
                FROM messages
                WHERE conversation_id = q.conversation_id AND seq BETWEEN m.seq - 10 AND m.seq + 10
                  AND created_at BETWEEN q.message_time - interval '3 days' AND q.message_time + interval '3 days'
                  AND content_type = 'text' AND handled_by IS DISTINCT FROM 'command') AS around
            FROM unnest($1::uuid[]) gap (id),
            LATERAL (SELECT * FROM gap_questions WHERE gap_id = gap.id ORDER BY message_time DESC LIMIT $2) q {_ASKED}
            WHERE m.content_type = 'text' ORDER BY q.message_time DESC, m.id""",
        *(gap_ids, each),
    )


async def get(db: Queries, gap_id: UUID) -> Row | None:
    return await db.fetchrow("SELECT * FROM gaps WHERE id = $1", gap_id)


async def note_checked(db: Queries, version: int, answered: dict[UUID, bool]) -> None:
    await db.executemany(
        """UPDATE gaps SET checked_version = $2, taught_question = CASE WHEN $3 THEN taught_question END,
               status = CASE WHEN NOT $3 THEN 'open' WHEN status = 'approved' THEN status ELSE 'answered' END
           WHERE id = $1 AND status <> 'dismissed'""",
        [(gap_id, version, is_answered) for gap_id, is_answered in sorted(answered.items())],
    )


async def note_models_verdict(db: Queries, gap_id: UUID, passages: str, is_answered: bool) -> None:
    await db.execute(
        """UPDATE gaps SET passages = $2, is_answered_by_model = $3,
                           status = CASE WHEN $3 THEN 'answered' ELSE 'open' END
           WHERE id = $1 AND status = 'open'""",
        *(gap_id, passages, is_answered),
    )


async def note_shown(db: Queries, digests: dict[UUID, str]) -> None:
    await db.executemany(
        "UPDATE gaps SET shown = $2 WHERE id = $1 AND shown IS DISTINCT FROM $2", sorted(digests.items())
    )


async def set_status(db: Queries, gap_id: UUID, status: str, taught_question: str | None = None) -> None:
    await db.execute(
        "UPDATE gaps SET status = $2, checked_version = NULL, taught_question = $3 WHERE id = $1",
        *(gap_id, status, taught_question),
    )


async def prune(db: Queries) -> None:
    """Those whose every question was erased."""
    await db.execute(
        """DELETE FROM gaps g WHERE NOT EXISTS (SELECT FROM gap_questions WHERE gap_id = g.id)
           AND pg_try_advisory_xact_lock(hashtext('gaps'), hashtext(assistant_id::text))"""
    )
