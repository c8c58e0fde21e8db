"""Monthly partitions of `messages`. There is no default one, so they are made well ahead."""

import logging
from typing import TYPE_CHECKING

import asyncpg

if TYPE_CHECKING:
    from storage.db.database import Queries

log = logging.getLogger(__name__)


async def make_partitions_ahead(db: "Queries") -> None:
    try:
        await db.execute("SELECT make_message_partitions(now(), now() + interval '12 months')")
    except asyncpg.LockNotAvailableError:
        log.warning("The messages table was busy; its new partitions will be made at the next daily try.")
