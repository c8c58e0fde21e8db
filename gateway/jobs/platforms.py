"""What adapters do in the background: upkeep, profiles, media and follow-ups."""

import logging
from dataclasses import asdict

from adapters.contract import Profiler
from adapters.errors import PlatformError
from adapters.events import Json, Media
from config.errors import NotFound, Refusal, Unavailable
from gateway.app import App
from gateway.jobs.registry import Job, Jobs
from gateway.services.messages.files import UNKNOWN_TYPE, describe_file, store_file
from gateway.services.platforms import manage
from storage import platforms
from storage.db.database import Row
from storage.db.encoding import storable_text
from storage.inbox import contacts
from storage.pipeline import attachments

jobs = Jobs()
log = logging.getLogger(__name__)


def _may_pass(error: PlatformError | Refusal, job: Job) -> bool:
    is_passing = error.failure.is_passing if isinstance(error, PlatformError) else isinstance(error, Unavailable)
    return is_passing and not job.is_last_attempt


@jobs.schedule("keep_up_platforms", "*/15 * * * *")
async def keep_up_platforms(app: App) -> None:
    await platforms.enqueue_upkeep(app.db)


@jobs.job("keep_up_platform")
async def keep_up_platform(app: App, job: Job) -> None:
    try:
        await manage.keep_up(app, job.id("platform_id"))
    except (PlatformError, Refusal) as error:
        if _may_pass(error, job):
            raise


@jobs.job("follow_up")
async def follow_up(app: App, job: Job) -> None:
    if connection := await app.connections.get(job.id("platform_id")):
        try:
            await connection.adapter.follow_up(job.arguments["task"])
        except PlatformError as error:
            if _may_pass(error, job):
                raise
            log.warning("A follow-up on platform %s failed: %s", connection.id, error)


@jobs.job("fetch_profile")
async def fetch_profile(app: App, job: Job) -> None:
    contact = await contacts.get(app.db, job.id("contact_id"))
    connection = await app.connections.get(contact["platform_id"]) if contact else None
    if contact and connection and isinstance(connection.adapter, Profiler):
        try:
            person = await connection.adapter.profile(contact["external_id"], job.arguments["thread"])
        except PlatformError as error:
            if _may_pass(error, job):
                raise
        else:
            if person:
                await contacts.save_profile(app.db, contact["id"], asdict(person))


@jobs.job("fetch_media")
async def fetch_media(app: App, job: Job) -> None:
    """Stores the file, and has a customer's photo described or voice note transcribed."""
    row = await attachments.get(app.db, job.id("attachment_id"))
    if row is None or row["status"] != "pending":
        return
    try:
        file, content = await _stored(app, row)
    except (PlatformError, Refusal) as error:
        if _may_pass(error, job):
            raise
        await attachments.fail(
            app.db, row["id"], error.explain("en") if isinstance(error, PlatformError) else str(error)
        )
        return
    words = None
    if row["needs_answer"] and row["kind"] in ("image", "audio"):
        assistant = await app.assistants.current(row["assistant_id"])
        if described := await app.brain.describe(assistant, content, file["mime_type"]):
            words = storable_text(described[0])
            app.usage_tracker.count(row["tenant_id"], [described[1]])
    if not await attachments.complete(app.db, row["id"], file, words):
        await app.files.delete(file["path"])


async def _stored(app: App, row: Row) -> tuple[Json, bytes]:
    if row["path"]:
        return dict(row), await app.files.get(row["path"])
    if not (connection := await app.connections.get(row["platform_id"])):
        raise NotFound("The platform was disconnected before the file was fetched.")
    mime_type = None if row["mime_type"] == UNKNOWN_TYPE else row["mime_type"]
    found = await connection.adapter.download(Media(row["kind"], row["source"], row["filename"], mime_type))
    file = describe_file(row["id"], row["kind"], row["filename"], mime_type or found.mime_type)
    return await store_file(app.files, row["tenant_id"], file, found.content), found.content
