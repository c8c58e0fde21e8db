"""Past chats."""

from uuid import UUID

from config.errors import Refusal
from config.validation import validated
from gateway.services.learning.imports import MAX_FILE_BYTES, Imported, ImportOptions, import_chats
from gateway.web.routing import Call, Routes

routes = Routes("imports")


@routes.post("/assistants/{assistant_id}/imports", needs=import_chats, uploads=True)
async def import_past_chats(call: Call, assistant_id: UUID) -> Imported:
    """Facebook's or Telegram's JSON export, its zip, or CSV. Answers when it is done, and sends nothing.

    The form may also have `shop`, the names that the shop wrote under, one on each line, and `date_order`, dmy or mdy.
    """
    if not call.is_multipart:
        raise Refusal("Send the export as the `file` of a multipart form.")
    upload = await call.upload(MAX_FILE_BYTES)
    options = validated(ImportOptions, {name: value for name, value in upload.fields.items() if value})
    return await import_chats(call.app.db, call.user, assistant_id, upload.content, options)
