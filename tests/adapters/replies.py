"""Messages for an adapter to send."""

from uuid import uuid4

import pytest

from adapters.errors import PlatformError
from adapters.outgoing import Chat, Outgoing, OutgoingFile


def outgoing(to, text="Dạ còn ạ", **fields):
    return Outgoing(uuid4(), to if isinstance(to, Chat) else Chat(to), text, **fields)


def attachment(kind, content=b"x", filename="mẫu áo.jpg", mime_type="image/jpeg", size=None, url=None):
    async def read():
        return content

    return OutgoingFile(kind, filename, mime_type, size or len(content), url, read)


async def failure_of(call):
    with pytest.raises(PlatformError) as raised:
        await call
    return raised.value
