"""A shop with a library on a real database, and no gateway."""

from contextlib import AsyncExitStack
from uuid import uuid4

import pytest

from brain.knowledge.library import Library
from brain.knowledge.sources import File
from gateway.infra.fetching import Fetcher
from storage.files import FileStore
from storage.knowledge import chunks, documents
from storage.knowledge.changes import current_version

CATALOGUE = """SKU,Tên sản phẩm,Màu,Giá,Tồn kho
AT-001,Áo thun basic,Trắng,150.000đ,10
AT-002,Áo thun basic,Đen,150.000đ,3
QJ-001,Quần jean ống rộng,Đen,420.000đ,7
"""
FAQ = """Câu hỏi,Trả lời
Phí giao hàng bao nhiêu?,Phí giao hàng là 30.000đ.
Có được đổi trả không?,Đổi trả trong 7 ngày.
"""


class Shop:
    def __init__(self, db, library, tenant_id, assistant_id):
        self.db, self.library, self.tenant_id, self.id = db, library, tenant_id, assistant_id

    async def add(self, source, text=None, base=None):
        source = source if text is None else File(source, text.encode())
        return await self.library.ingest.add_now(self.tenant_id, self.id, source, base)

    async def find(self, *questions, **options):
        return await self.library.find(self.id, await current_version(self.db, self.id), list(questions), **options)

    async def texts(self, question, **options):
        return [hit.chunk.text for hit in (await self.find(question, **options)).hits[0]]

    async def chunks(self, added):
        return await chunks.of_document(self.db, added.document["id"])

    async def document(self, added):
        return await documents.find(self.db, added.document["id"])


@pytest.fixture
async def open_shop(database, settings):
    """Each call has a library of its own, as another process would. `like` is a shop whose assistant it serves."""
    async with AsyncExitStack() as stack:
        fetcher = Fetcher(allow_private=True)
        stack.push_async_callback(fetcher.close)

        async def start(like=None, **changes):
            own = type(settings)(_env_file=None, **settings.model_dump() | changes)
            library = Library(database, FileStore(own), own, fetcher.fetch)
            stack.push_async_callback(library.close)
            if like:
                return Shop(database, library, like.tenant_id, like.id)
            tenant_id, assistant_id = uuid4(), uuid4()
            await database.execute(
                "INSERT INTO tenants (id, name, email) VALUES ($1, $2, $2)", tenant_id, tenant_id.hex
            )
            await database.execute(
                "INSERT INTO ai_assistants (id, tenant_id, name, slug) VALUES ($1, $2, 'a', 'a')",
                assistant_id,
                tenant_id,
            )
            return Shop(database, library, tenant_id, assistant_id)

        yield start
