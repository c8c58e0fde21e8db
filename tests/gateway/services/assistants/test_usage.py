from uuid import UUID, uuid4

import pytest

from brain.llm.usage import Usage
from gateway.services.assistants.usage import UsageTracker
from storage.assistants import usage


async def test_counts_outlast_an_outage_and_a_deleted_shop(start_gateway, monkeypatch):
    gateway = await start_gateway()
    tenant_id, usage_tracker = UUID((await gateway.sign_up()).tenant_id), UsageTracker(gateway.db, gateway.app.settings)
    for tenant in (uuid4(), tenant_id):
        usage_tracker.count(tenant, [Usage("small", 100, 20, 0.5)])

    async def away(*_):
        raise ConnectionError

    with monkeypatch.context() as patch, pytest.raises(ConnectionError):
        patch.setattr(usage, "add", away)
        await usage_tracker.flush()
    for _ in range(2):
        await usage_tracker.flush()
    month = await usage_tracker.month(tenant_id)
    assert (month.tokens, month.dollars) == (120, 0.5)
