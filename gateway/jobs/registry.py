"""Declaring jobs and schedules.

    @jobs.job("fetch_media")
    async def fetch_media(app: App, job: Job) -> None:

A job that raises is tried again with back-off. `storage.jobs.enqueue` adds one.
"""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any
from uuid import UUID

from gateway.app import App

RETRIES = 7  # over about two minutes


@dataclass(frozen=True, slots=True)
class Job:
    arguments: dict[str, Any]
    attempts: int = 0  # before this one

    @property
    def is_last_attempt(self) -> bool:
        return self.attempts >= RETRIES

    def id(self, name: str) -> UUID:
        return UUID(self.arguments[name])


JobHandler = Callable[[App, Job], Awaitable[None]]
ScheduleHandler = Callable[[App], Awaitable[None]]


@dataclass(slots=True)
class Jobs:
    handlers: dict[str, JobHandler] = field(default_factory=dict)
    schedules: dict[str, tuple[str, ScheduleHandler]] = field(default_factory=dict)

    def job(self, name: str) -> Callable[[JobHandler], JobHandler]:
        return lambda handler: self.handlers.setdefault(name, handler)

    def schedule(self, name: str, cron: str) -> Callable[[ScheduleHandler], ScheduleHandler]:
        """One process runs it each time. The clock is UTC."""
        return lambda handler: self.schedules.setdefault(name, (cron, handler))[1]
