"""Reading a conversation's messages, and their files."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field

from config.errors import NotFound
from gateway.infra.addresses import OwnAddress
from gateway.infra.signing import Signer
from gateway.services.access import requires
from gateway.services.messages.files import FileContent
from gateway.services.paging import Page, Paging
from storage.accounts.users import User
from storage.db.database import Database, Row
from storage.files import FileStore
from storage.inbox import conversations
from storage.pipeline import attachments


class Attachment(BaseModel):
    id: UUID
    kind: str
    filename: str
    mime_type: str
    size: int
    status: Literal["pending", "ready", "failed"]
    error_message: str | None
    url: str | None = Field(description="Signed, and good for about a day.")
    ai_description: str | None
    ai_transcript: str | None


class ConversationMessage(BaseModel):
    id: UUID
    seq: int
    direction: Literal["inbound", "outbound"]
    sender_type: Literal["contact", "ai", "agent", "system"]
    sender_id: UUID | None
    decision_id: UUID | None = Field(description="For the assistant's: see GET /suggestions/{id}.")
    content_type: str
    content: str
    status: Literal["received", "pending", "sending", "sent", "delivered", "read", "failed"]
    error_code: str | None
    error_message: str | None
    external_id: str | None
    reply_to_external_id: str | None
    metadata: dict[str, Any]
    attachments: list[Attachment]
    created_at: datetime


class MessagePaging(Paging):
    after_seq: int = Field(0, ge=0, lt=2**31, description="Where the first page starts.")


@dataclass(frozen=True, slots=True)
class MessageReader:
    db: Database
    files: FileStore
    signer: Signer
    address: OwnAddress

    @requires()
    async def listed(self, user: User, conversation_id: UUID, paging: MessagePaging) -> Page[ConversationMessage]:
        rows = await conversations.messages(
            self.db, conversation_id, paging.place(int, paging.after_seq), paging.limit + 1
        )
        return paging.page(list(map(self.shown, rows)), lambda item: item.seq)

    async def linked_file(self, attachment: str, expires: str, signature: str) -> FileContent:
        """The link's signature is the caller's permission."""
        if self.signer.opens_file(attachment, expires, signature):
            row = await attachments.get(self.db, UUID(attachment))
            with suppress(FileNotFoundError):
                if row and row["path"]:
                    return FileContent(await self.files.get(row["path"]), row["filename"], row["mime_type"])
        raise NotFound("This link has expired, or its file is gone.")

    def shown(self, row: Row) -> ConversationMessage:
        files = [
            {
                **file,
                "url": file["path"] and self.address.base_url + self.signer.file_path(file["id"], file["filename"]),
            }
            for file in row["attachments"]
        ]
        return ConversationMessage(**{**row, "attachments": files})
