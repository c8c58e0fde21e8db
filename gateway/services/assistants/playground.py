"""Asking an assistant with no conversation stored: the caller carries the history."""

import unicodedata
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal
from uuid import UUID

from pydantic import BaseModel, Field

from adapters.common.text import without_markdown
from brain.knowledge.hits import Hit
from brain.knowledge.library import Library
from brain.reply.brain import Brain
from brain.reply.context_pack import MAX_HISTORY
from brain.text.signals import read_signals
from brain.types import Decision, Message, TurnInput
from config.errors import Refusal
from gateway.services.access import requires
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from storage.accounts.users import User
from storage.db.database import Database


class ChatMessage(BaseModel):
    role: Literal["user", "assistant"]
    content: str = Field(max_length=100_000)


@dataclass(frozen=True, slots=True)
class Playground:
    db: Database
    profiles: AssistantProfiles
    brain: Brain
    library: Library
    usage_tracker: UsageTracker

    @requires()
    async def ask(self, user: User, assistant_id: UUID, messages: list[ChatMessage]) -> Decision:
        """What a customer would get with AI mode on."""
        said = [
            Message(
                "customer" if message.role == "user" else "assistant", unicodedata.normalize("NFC", message.content)
            )
            for message in messages
            if message.content.strip()
        ]
        answered = max((place + 1 for place, message in enumerate(said) if message.role != "customer"), default=0)
        if answered == len(said):
            raise Refusal("messages: the last one must be the user's, and not empty.")
        history, pinned = said[:answered], dict[str, str]()
        for message in history:
            if message.role == "customer":
                pinned |= read_signals([message.text]).facts
        assistant = await self.profiles.for_chat(assistant_id)
        turn_input = TurnInput(assistant, said[answered:], history[-MAX_HISTORY:], datetime.now(UTC), pinned=pinned)
        decision = await self.brain.decide(turn_input)
        self.usage_tracker.count(assistant.tenant_id, decision.usage)
        decision.reply = without_markdown(decision.reply)
        return decision

    @requires()
    async def search(
        self, user: User, assistant_id: UUID, question: str, context: str = "", limit: int = 5
    ) -> list[Hit]:
        """Counted against the shop's budget, and by words alone once that is spent."""
        assistant = await self.profiles.current(assistant_id)
        prices = await self.brain.prices_of(assistant, datetime.now(UTC))
        version, embed = assistant.knowledge_version, not assistant.budget_spent
        found = await self.library.find(assistant_id, version, [question], context=context, limit=limit, embed=embed)
        self.usage_tracker.count(assistant.tenant_id, self.library.usage(found))
        return (await prices.hits(found.hits))[0]
