"""The operator's view of what shops share."""

from brain.learning import sharing
from config.errors import Forbidden, NotFound
from gateway.app import App
from storage.accounts.users import User
from storage.db.database import Row, transaction
from storage.learning import global_patterns


def _require_operator(user: User) -> None:
    if not user.is_operator:
        raise Forbidden("Only the operator sees and verifies global patterns.")


async def listed(app: App, by: User) -> list[Row]:
    _require_operator(by)
    return await global_patterns.listed(app.db)


async def aggregate(app: App, by: User) -> None:
    _require_operator(by)
    await sharing.aggregate(app.db)


async def verify(app: App, by: User, pattern: str, is_verified: bool) -> Row:
    """Assistants use a pooled pattern's figure as it stood when it was last verified."""
    _require_operator(by)
    async with transaction(app.db) as connection:
        if not (pattern.isprintable() and await global_patterns.verify(connection, pattern, is_verified)):
            raise NotFound("There is no such pooled pattern.")
        return next(row for row in await global_patterns.listed(connection) if str(row["id"]) == pattern)
