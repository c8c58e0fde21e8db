"""Fetching what a message only names: its files, and its sender's profile."""

from dataclasses import asdict, dataclass
from uuid import UUID

from adapters.contract import Profiler
from adapters.errors import PlatformError
from adapters.events import Json, Media
from brain.reply.brain import Brain
from config.errors import NotFound, Refusal, Unavailable
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from gateway.services.messages.files import UNKNOWN_TYPE, describe_file, store_file
from gateway.services.platforms.connections import Connections
from storage.db.database import Database, Queries, Row
from storage.db.encoding import storable_text
from storage.files import FileStore
from storage.inbox import contacts
from storage.pipeline import attachments


async def fetch_profile(db: Queries, connections: Connections, contact_id: UUID, thread: str) -> None:
    contact = await contacts.get(db, contact_id)
    connection = await connections.get(contact["platform_id"]) if contact else None
    if not (contact and connection and isinstance(connection.adapter, Profiler)):
        return
    if person := await connection.adapter.profile(contact["external_id"], thread):
        await contacts.save_profile(db, contact["id"], asdict(person))


def may_pass(error: PlatformError | Refusal) -> bool:
    return error.failure.is_passing if isinstance(error, PlatformError) else isinstance(error, Unavailable)


@dataclass(frozen=True, slots=True)
class MediaFetcher:
    db: Database
    files: FileStore
    connections: Connections
    profiles: AssistantProfiles
    brain: Brain
    usage_tracker: UsageTracker

    async def fetch(self, attachment_id: UUID, *, may_retry: bool) -> None:
        """Stores the file, and has a customer's photo described or voice note transcribed."""
        row = await attachments.get(self.db, attachment_id)
        if row is None or row["status"] != "pending":
            return
        try:
            file, content = await self._stored(row)
        except (PlatformError, Refusal) as error:
            if may_retry and may_pass(error):
                raise
            await attachments.fail(
                self.db, row["id"], error.explain("en") if isinstance(error, PlatformError) else str(error)
            )
            return
        words = None
        if row["needs_answer"] and row["kind"] in ("image", "audio"):
            assistant = await self.profiles.current(row["assistant_id"])
            if described := await self.brain.describe(assistant, content, file["mime_type"]):
                words = storable_text(described[0])
                self.usage_tracker.count(row["tenant_id"], [described[1]])
        if not await attachments.complete(self.db, row["id"], file, words):
            await self.files.delete(file["path"])

    async def _stored(self, row: Row) -> tuple[Json, bytes]:
        if row["path"]:
            return dict(row), await self.files.get(row["path"])
        if not (connection := await self.connections.get(row["platform_id"])):
            raise NotFound("The platform was disconnected before the file was fetched.")
        mime_type = None if row["mime_type"] == UNKNOWN_TYPE else row["mime_type"]
        found = await connection.adapter.download(Media(row["kind"], row["source"], row["filename"], mime_type))
        file = describe_file(row["id"], row["kind"], row["filename"], mime_type or found.mime_type)
        return await store_file(self.files, row["tenant_id"], file, found.content), found.content
