"""Where webhooks wait while PostgreSQL cannot take them, and while earlier ones still wait."""

import base64
import time
from collections.abc import Awaitable, Callable
from uuid import UUID

from multidict import CIMultiDict

from adapters.contract import Webhook
from config.errors import Unavailable
from gateway.pipeline.inbound.verify import InboundWebhook
from storage.db.batching import Batcher
from storage.db.encoding import storable_text
from storage.valkey import WAITING, Away, Valkey
from storage.vault import Vault

UNVERIFIED_SHARE = 10  # anyone can send those, so they may fill only a tenth of the room
# New webhooks wait for a Valkey that is away, so as not to overtake those that it holds: briefly, if it held none.
RESTART_SECONDS, HOLDING_SECONDS = 1.5, 30


class Spool:
    """Entries are sealed with the secret key: they hold customers' words, and headers that are secrets."""

    def __init__(self, valkey: Valkey, vault: Vault, room: int) -> None:
        self.valkey, self.room, self._vault = valkey, room, vault
        self._looks = Batcher(self._look)
        self._additions: Batcher[tuple[bytes, int], bool] = Batcher(lambda entries: valkey.add(WAITING, entries))

    async def is_empty(self) -> bool:
        """As of a moment after this call began, whichever process added to it. Counts as empty if it is away."""
        try:
            return await self._patiently(lambda: self._looks.add(None))
        except Unavailable:
            return True

    async def has_room(self) -> bool:
        try:
            return await self.valkey.size(WAITING) < 0.99 * self.room
        except Unavailable:
            return False

    async def add(self, delivery: InboundWebhook) -> None:
        entry = (self._seal(delivery), self.room if delivery.verified_for else self.room // UNVERIFIED_SHARE)
        if not await self._patiently(lambda: self._additions.add(entry)):
            raise Unavailable("The queue of webhooks is full; try again shortly.", retry_after=30)

    def unseal(self, content: bytes) -> InboundWebhook:
        type_name, platform_id, body, headers, verified_for = self._vault.open(content.decode())
        webhook = Webhook(base64.b64decode(body), CIMultiDict(headers))
        return InboundWebhook(type_name, platform_id and UUID(platform_id), webhook, set(map(UUID, verified_for)))

    async def _patiently(self, ask: Callable[[], Awaitable[bool]]) -> bool:
        """On an overloaded machine Valkey comes and goes, so it is asked again each time that it is back."""
        deadline = time.monotonic() + HOLDING_SECONDS
        while True:
            try:
                return await ask()
            except Away:
                await self.valkey.wait_out_restart(RESTART_SECONDS if self.valkey.left_empty else HOLDING_SECONDS)
                if self.valkey.is_away or time.monotonic() > deadline:
                    raise

    def _seal(self, delivery: InboundWebhook) -> bytes:
        webhook, platform_id = delivery.webhook, delivery.platform_id
        body = base64.b64encode(webhook.body).decode()
        headers = [(storable_text(name), storable_text(value)) for name, value in webhook.headers.items()]
        fields = [
            delivery.type_name,
            platform_id and str(platform_id),
            body,
            headers,
            list(map(str, delivery.verified_for)),
        ]
        return self._vault.seal(fields).encode()

    async def _look(self, askers: list[None]) -> list[bool]:
        return [not await self.valkey.length(WAITING)] * len(askers)
