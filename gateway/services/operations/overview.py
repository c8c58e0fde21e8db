"""Every assistant of the install, with its platforms."""

from gateway.services.access import shell_user
from gateway.services.platforms.forms import Platform
from gateway.services.platforms.manage import Platforms
from storage.assistants import assistants
from storage.db.database import Queries, Row


async def assistants_with_platforms(db: Queries, platforms: Platforms) -> list[tuple[Row, list[Platform]]]:
    return [
        (row, await platforms.listed(shell_user(row["tenant_id"]), row["id"])) for row in await assistants.everyone(db)
    ]
