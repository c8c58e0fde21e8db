"""One connected account, as this process runs it."""

from dataclasses import dataclass
from uuid import UUID

from adapters.contract import AnyAdapter
from config.assistant import AiModeConfig


@dataclass(slots=True)
class PlatformConnection:
    id: UUID
    tenant_id: UUID
    type: str
    version: int
    is_dead: bool  # its credentials are; it still takes webhooks, and keeps its replies for the reconnect
    send_rate: float
    ai_mode: AiModeConfig
    adapter: AnyAdapter

    @property
    def language(self) -> str:
        return self.adapter.account.language

    def follower_topic(self, customer_id: str) -> str:
        return f"follow {self.id} {customer_id}"
