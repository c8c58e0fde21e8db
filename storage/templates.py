"""Reply templates: a shop's ready answers, for one assistant or for all of them."""

from dataclasses import dataclass, field
from uuid import UUID

from storage.database import Queries


@dataclass(frozen=True, slots=True)
class Template:
    id: UUID
    name: str
    content: str
    keywords: list[str] = field(default_factory=list)
    intent_tags: list[str] = field(default_factory=list)
    variables: dict[str, str] = field(default_factory=dict)  # values for the placeholders in `content`


async def for_assistant(db: Queries, assistant_id: UUID) -> list[Template]:
    """Its own templates, then those for the whole shop."""
    rows = await db.fetch(
        """
        SELECT t.id, t.name, t.content, t.keywords, t.intent_tags, t.variables
        FROM ai_assistants a JOIN templates t ON t.tenant_id = a.tenant_id
        WHERE a.id = $1 AND t.is_shared AND (t.assistant_id = a.id OR t.assistant_id IS NULL)
        ORDER BY t.assistant_id IS NULL, t.created_at, t.id
        """,
        assistant_id,
    )
    return [Template(*row) for row in rows]
