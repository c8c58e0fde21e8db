"""Which thread a mail belongs to, from its headers alone."""

import hashlib
import re
from collections.abc import Sequence
from uuid import UUID

OWN_ID = re.compile(r"<scapbot\.(?P<outbox>[0-9a-f]{32})\.(?P<thread>[0-9a-f]{0,16})@")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,900}>")


def message_ids(header: str) -> list[str]:
    return _MESSAGE_ID.findall(header)


def own_message_id(outbox_id: UUID, thread: str, address: str) -> str:
    """Carries the thread, for mail programs that name only the mail they answer."""
    domain = address.rpartition("@")[2]
    return f"<scapbot.{outbox_id.hex}.{thread}@{domain if domain.isascii() else 'scapbot.invalid'}>"


def thread_of(lineage: Sequence[str]) -> str:
    """`lineage` is the ids from the thread's first mail to this one."""
    for message_id in reversed(lineage):
        if own := OWN_ID.match(message_id):
            return own["thread"]
    return hashlib.sha256(lineage[0].encode()).hexdigest()[:16]
