"""Keeping the layers that all shops share up to date."""

from brain.learning.evidence import HALF_SURE_AT
from brain.learning.playbook import PRIOR_WEIGHT
from config.patterns import starter_digest, starter_files
from storage.db.database import Database, transaction
from storage.learning import global_patterns


async def load_starters(db: Database) -> None:
    """The files are parsed only when they differ from what the database has."""
    if (digest := starter_digest()) != await global_patterns.starter_digest(db):
        files = starter_files()
        async with transaction(db) as connection:
            await global_patterns.store_starters(connection, digest, files)


async def aggregate(db: Database) -> None:
    async with transaction(db) as connection:
        await global_patterns.aggregate(connection, PRIOR_WEIGHT, HALF_SURE_AT)
