"""Reply templates: a shop's ready answers, for one assistant or for all of them."""

from dataclasses import asdict, dataclass, field
from datetime import datetime
from typing import Any
from uuid import UUID

from config.errors import Conflict, NotFound
from storage.db.database import Queries, transaction

MOST_TEMPLATES = 200  # for each assistant: every one is tried on every message
_COLUMNS = "t.id, t.name, t.content, t.keywords, t.intent_tags, t.variables, t.image, t.use_count, t.last_used"


@dataclass(frozen=True, slots=True)
class ReplyTemplate:
    id: UUID
    name: str
    content: str
    keywords: list[str] = field(default_factory=list)
    intent_tags: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # values for the placeholders in `content`
    image: dict[str, Any] | None = None  # a stored file, which goes with it when staff send it
    use_count: int = 0
    last_used: datetime | None = None

    @property
    def settable(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name not in ("use_count", "last_used")}


async def for_assistant(db: Queries, assistant_id: UUID) -> list[ReplyTemplate]:
    """Its own templates, then those for the whole shop."""
    rows = await db.fetch(
        f"""
        SELECT {_COLUMNS}
        FROM ai_assistants a JOIN templates t ON t.tenant_id = a.tenant_id
        WHERE a.id = $1 AND t.is_shared AND (t.assistant_id = a.id OR t.assistant_id IS NULL)
        ORDER BY t.assistant_id IS NULL, t.created_at, t.id
        """,
        assistant_id,
    )
    return [ReplyTemplate(*row) for row in rows]


async def get(db: Queries, template_id: UUID, *, lock: bool = False) -> ReplyTemplate:
    row = await db.fetchrow(f"SELECT {_COLUMNS} FROM templates t WHERE id = $1" + " FOR UPDATE" * lock, template_id)
    if row is None:
        raise NotFound("There is no such template.")
    return ReplyTemplate(*row)


async def add(db: Queries, assistant_id: UUID, user_id: UUID, template: ReplyTemplate) -> None:
    async with transaction(db) as connection:
        # Raising the version first locks the assistant, so that two additions cannot both be the last that fits.
        await connection.execute(
            "UPDATE ai_assistants SET knowledge_version = knowledge_version + 1 WHERE id = $1", assistant_id
        )
        added = await connection.fetchval(
            """INSERT INTO templates (id, name, content, keywords, intent_tags, variables, image, tenant_id,
                                      assistant_id, created_by)
               SELECT $1, $2, $3, $4, $5, $6, $7, tenant_id, id, $9 FROM ai_assistants
               WHERE id = $8 AND (SELECT count(*) FROM templates WHERE assistant_id = $8) < $10
               RETURNING id""",
            *(*template.settable.values(), assistant_id, user_id, MOST_TEMPLATES),
        )
        if added is None:
            raise Conflict(f"An assistant holds at most {MOST_TEMPLATES} templates; put more answers in an FAQ file.")


async def replace(db: Queries, template: ReplyTemplate) -> None:
    change = """UPDATE templates SET (name, content, keywords, intent_tags, variables, image, updated_at)
                    = ($2, $3, $4, $5, $6, $7, now()) WHERE id = $1"""
    await db.execute(_announced(change), *template.settable.values())


async def remove(db: Queries, template_id: UUID) -> None:
    await db.execute(_announced("DELETE FROM templates WHERE id = $1"), template_id)


async def note_sent(db: Queries, template_id: UUID) -> None:
    await db.execute("SELECT note_templates_sent($1)", [template_id])


def _announced(change: str) -> str:
    """The change, with the rise in version that makes every process read the templates again."""
    return f"""
        WITH changed AS ({change} RETURNING tenant_id, assistant_id)
        UPDATE ai_assistants a SET knowledge_version = knowledge_version + 1 FROM changed
        WHERE a.tenant_id = changed.tenant_id AND a.id = coalesce(changed.assistant_id, a.id)"""
