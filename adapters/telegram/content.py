"""What a Telegram message holds."""

from adapters.common.fields import coordinates_in, id_in, lines, object_in, objects_in, text_in
from adapters.events import ContentType, Json, Media, MediaKind

Content = tuple[ContentType, str, list[Media]]

# An animation also comes as a document, so it is looked for first.
_FILES: dict[str, tuple[MediaKind, str | None]] = {
    "animation": ("video", "video/mp4"),
    "document": ("file", None),
    "voice": ("audio", "audio/ogg"),
    "audio": ("audio", None),
    "video": ("video", "video/mp4"),
    "video_note": ("video", "video/mp4"),
    "sticker": ("sticker", None),
}
# These tell of a change to the chat; nobody said anything.
_HOUSEKEEPING = frozenset(
    {
        "chat_background_set",
        "connected_website",
        "delete_chat_photo",
        "forum_topic_closed",
        "forum_topic_created",
        "forum_topic_edited",
        "forum_topic_reopened",
        "group_chat_created",
        "left_chat_member",
        "message_auto_delete_timer_changed",
        "migrate_from_chat_id",
        "migrate_to_chat_id",
        "new_chat_members",
        "new_chat_photo",
        "new_chat_title",
        "pinned_message",
        "write_access_allowed",
    }
)


def full_name(person: Json) -> str:
    return f"{text_in(person, 'first_name')} {text_in(person, 'last_name')}".strip() or text_in(person, "title")


def content_of(message: Json) -> Content | None:
    if text := text_in(message, "text"):
        return "text", _with_hidden_links(text, message, "entities"), []
    caption = _with_hidden_links(text_in(message, "caption"), message, "caption_entities")
    if sizes := objects_in(message, "photo"):
        largest = max(reversed(sizes), key=_width)
        return "image", caption, _media("image", largest, "image/jpeg")
    for name, (kind, mime_type) in _FILES.items():
        if file := object_in(message, name):
            return kind, caption or text_in(file, "emoji"), _media(kind, file, mime_type)
    if contact := object_in(message, "contact"):
        return "contact", lines(full_name(contact), id_in(contact, "phone_number")), []
    venue = object_in(message, "venue")
    if location := object_in(venue or message, "location"):
        point = coordinates_in(location, "latitude", "longitude")
        return "location", lines(text_in(venue, "title"), text_in(venue, "address"), point), []
    if poll := object_in(message, "poll"):
        options = (text_in(option, "text") for option in objects_in(poll, "options"))
        return "unsupported", lines(text_in(poll, "question"), *options), []
    if dice := object_in(message, "dice"):
        return "sticker", text_in(dice, "emoji"), []
    return ("unsupported", caption, []) if _HOUSEKEEPING.isdisjoint(message) else None


def _with_hidden_links(text: str, message: Json, entities: str) -> str:
    if entities not in message:
        return text
    return lines(text, *dict.fromkeys(text_in(entity, "url") for entity in objects_in(message, entities)))


def _width(size: Json) -> int:
    width = size.get("width")
    return width if isinstance(width, int) else 0


def _media(kind: MediaKind, file: Json, mime_type: str | None) -> list[Media]:
    if not (file_id := text_in(file, "file_id")):
        return []
    return [Media(kind, file_id, text_in(file, "file_name") or None, text_in(file, "mime_type") or mime_type)]
