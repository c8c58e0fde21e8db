"""One adapter without a gateway, for tests of its parsing and sending."""

from contextlib import asynccontextmanager
from datetime import UTC, datetime
from uuid import uuid4

from adapters.contract import Account
from config.settings import Settings
from gateway.infra.http_client import HttpClient
from gateway.infra.signing import Signer
from gateway.services.platforms.adapter_services import AdapterServices


class RecordingHost:
    def __init__(self):
        self.events, self.saved_cursor, self.staff, self.rotated = [], None, set(), None

    async def submit(self, events, cursor=None):
        self.events += events
        self.saved_cursor = cursor or self.saved_cursor

    async def cursor(self):
        return self.saved_cursor

    async def rotate(self, stale, refresh):
        if self.rotated in (None, stale):
            self.rotated = await refresh(stale)
        return self.rotated

    async def is_staff(self, customer_id):
        return customer_id in self.staff


@asynccontextmanager
async def open_services(**settings):
    install = Settings(_env_file=None, **{"allow_private_hosts": True, **settings})
    http = HttpClient(install)
    try:
        yield AdapterServices(install, http, Signer("k" * 32))
    finally:
        await http.close()


def build(adapter_type, services, credentials, external_id, *, options=None, **account):
    """The adapter for one account; its `host` is a `RecordingHost`."""
    fields = {"name": "Shop", "connected_at": datetime.now(UTC), "webhook_secret": "hook-secret", **account}
    account = Account(
        id=uuid4(),
        external_id=external_id,
        credentials=adapter_type.credentials_type.model_validate(credentials),
        options=adapter_type.options_type.model_validate(options or {}),
        **fields,
    )
    return adapter_type(account, services, RecordingHost())
