"""Keeps the inbox's search up to date."""

from gateway.app import App
from gateway.jobs.registry import Jobs
from gateway.services.inbox import conversations

jobs = Jobs()


@jobs.schedule("index_conversations", "* * * * *")
async def index_conversations(app: App) -> None:
    await conversations.index_quiet_conversations(app.db)
