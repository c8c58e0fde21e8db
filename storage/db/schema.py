"""The tables as the database itself describes them, for work that must miss none."""

from dataclasses import dataclass

from storage.db.database import Queries


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@dataclass(frozen=True, slots=True)
class TableSchema:
    name: str
    columns: dict[str, str]  # each one's type; generated columns are left out
    required: frozenset[str]  # the NOT NULL ones

    @property
    def sql(self) -> str:
        return quoted(self.name)

    @property
    def shop_rows(self) -> str | None:
        """The condition for the rows of shop $1, by an indexed way where there is one. None: it holds no shop's."""
        assistants = "assistant_id IN (SELECT id FROM ai_assistants WHERE tenant_id = $1)"
        if self.name == "tenants":
            return "id = $1"
        if "conversation_id" in self.required:
            return f"conversation_id IN (SELECT id FROM conversations WHERE {assistants})"
        ways = {
            "tenant_id": "tenant_id = $1",
            "assistant_id": assistants,
            "platform_id": "platform_id IN (SELECT id FROM platforms WHERE tenant_id = $1)",
            "contact_id": "contact_id IN (SELECT id FROM contacts WHERE tenant_id = $1)",
            "user_id": "user_id IN (SELECT id FROM users WHERE tenant_id = $1)",
        }
        return next((condition for column, condition in ways.items() if column in self.columns), None)


async def tables(db: Queries) -> dict[str, TableSchema]:
    """A partitioned table counts once."""
    rows = await db.fetch(
        """SELECT c.relname, array_agg(attname ORDER BY attnum) AS names,
                  array_agg(format_type(atttypid, NULL) ORDER BY attnum) AS types,
                  array_agg(attname) FILTER (WHERE attnotnull) AS required
           FROM pg_class c JOIN pg_attribute ON attrelid = c.oid AND attnum > 0 AND NOT attisdropped
           WHERE relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
             AND relkind IN ('r', 'p') AND NOT relispartition AND attgenerated = ''
             AND NOT EXISTS (SELECT FROM pg_depend WHERE objid = c.oid AND deptype = 'e')
           GROUP BY c.relname ORDER BY c.relname"""
    )
    return {
        name: TableSchema(name, dict(zip(names, types, strict=True)), frozenset(required or ()))
        for name, names, types, required in rows
    }
