"""Keeps the inbox's search up to date."""

from gateway import inbox
from gateway.app import App
from gateway.jobs.registry import Jobs

jobs = Jobs()


@jobs.schedule("index_conversations", "* * * * *")
async def index_conversations(app: App) -> None:
    await inbox.index_quiet_conversations(app.db)
