"""What adapters do in the background: upkeep, profiles, media and follow-ups."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from adapters.errors import PlatformError
from config.errors import Refusal
from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services.inbox import fetching
from storage import platforms

jobs = Jobs()
log = logging.getLogger(__name__)


@contextmanager
def _retried_if_passing(job: Job, work: str) -> Iterator[None]:
    try:
        yield
    except (PlatformError, Refusal) as error:
        if fetching.may_pass(error) and not job.is_last_attempt:
            raise
        log.info("%s is given up: %s", work, error)


@jobs.schedule("keep_up_platforms", "*/15 * * * *")
async def keep_up_platforms(app: App) -> None:
    await platforms.enqueue_upkeep(app.db)


@jobs.job("keep_up_platform")
async def keep_up_platform(app: App, job: Job) -> None:
    with _retried_if_passing(job, "A platform's upkeep"):
        await app.platforms.keep_up(job.id("platform_id"))


@jobs.job("follow_up")
async def follow_up(app: App, job: Job) -> None:
    if connection := await app.connections.get(job.id("platform_id")):
        try:
            await connection.adapter.follow_up(job.arguments["task"])
        except PlatformError as error:
            if fetching.may_pass(error) and not job.is_last_attempt:
                raise
            log.warning("A follow-up on platform %s failed: %s", connection.id, error)


@jobs.job("fetch_profile")
async def fetch_profile(app: App, job: Job) -> None:
    with _retried_if_passing(job, "A customer's profile"):
        await fetching.fetch_profile(app.db, app.connections, job.id("contact_id"), job.arguments["thread"])


@jobs.job("fetch_media")
async def fetch_media(app: App, job: Job) -> None:
    fetcher = fetching.MediaFetcher(app.db, app.files, app.connections, app.profiles, app.brain, app.usage_tracker)
    await fetcher.fetch(job.id("attachment_id"), may_retry=not job.is_last_attempt)
