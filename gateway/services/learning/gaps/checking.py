"""Whether knowledge now answers a gap."""

import asyncio
import hashlib
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from uuid import UUID

from brain.matching.evidence import CLEAR
from brain.reply.brain import Brain
from brain.types import AssistantProfile, Decision, Message, TurnInput
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from gateway.services.learning.gaps.collecting import proposals
from storage.db.database import Database, Row
from storage.learning import gaps

ASKED_OF_MODEL = 30  # the commonest gaps


def digest(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()


@dataclass(frozen=True, slots=True)
class GapChecker:
    db: Database
    profiles: AssistantProfiles
    brain: Brain
    usage_tracker: UsageTracker

    async def is_answered(self, assistant: AssistantProfile, gap: Row, question: str) -> bool:
        """Costs no model call: the model's verdict stands for as long as search finds the same passages."""
        decision = await self._decide(assistant, question, keyless=True)
        is_forbidden = decision.flag is not None  # the owner wants no answer to it
        is_as_before = gap["is_answered_by_model"] and gap["passages"] == _passages(decision)
        return decision.confidence >= CLEAR or is_forbidden or is_as_before

    async def ask_model(self, assistant_id: UUID) -> None:
        """A model may answer from prose too. It is asked again only when search finds other passages."""
        top = (await gaps.ranking(self.db, assistant_id, ["open"]))[:ASKED_OF_MODEL]
        found = await proposals(self.db, [gap["id"] for gap in top])
        for gap in (gap for gap in top if gap["id"] in found):
            assistant, question = await self.profiles.current(assistant_id), found[gap["id"]].questions[0]
            searched = await self._decide(assistant, question, keyless=True)
            if assistant.budget_spent or not searched.sources or _passages(searched) == gap["passages"]:
                continue
            decision = await self._decide(assistant, question, keyless=False)
            self.usage_tracker.count(assistant.tenant_id, decision.usage)
            if decision.handoff == "model_failure":
                return
            await gaps.note_models_verdict(self.db, gap["id"], _passages(searched), decision.handoff is None)

    async def _decide(self, assistant: AssistantProfile, question: str, *, keyless: bool) -> Decision:
        await asyncio.sleep(0)  # a keyless answer never waits, and there may be many in a row
        config = assistant.config.model_copy(update={"confidence_threshold": CLEAR})
        asked = replace(assistant, config=config, budget_spent=keyless)
        return await self.brain.decide(TurnInput(asked, [Message("customer", question)], [], datetime.now(UTC)))


def _passages(decision: Decision) -> str:
    return digest(*sorted(source.text for source in decision.sources[:3]))
