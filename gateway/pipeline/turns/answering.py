"""Works out one turn: a command is run, and anything else goes to the brain."""

import asyncio
import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Protocol
from uuid import UUID

from adapters.common.text import without_markdown
from adapters.contract import Typist
from adapters.events import Json
from adapters.outgoing import Chat, Rules
from brain.reply.brain import Brain
from brain.reply.handoff import notice
from brain.types import Decision
from config.errors import Refusal
from gateway.infra.http_client import HttpClient
from gateway.pipeline.turns.claimed_turn import ClaimedTurn
from gateway.pipeline.turns.outcome import draft_record, outcome_of, record_of
from gateway.pipeline.turns.typing_indicator import TypingIndicator
from gateway.services.assistants.assistants import is_assistants_shift
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from gateway.services.messages.files import FileContent, store_outbound_file
from gateway.services.messages.parts import compose
from gateway.services.platforms.connection import PlatformConnection
from storage.db.database import Database
from storage.files import FileStore

MAX_ATTEMPTS = 4
IMAGE_SECONDS = 5
log = logging.getLogger(__name__)


class Commands(Protocol):
    def is_command(self, text: str, is_staff: bool) -> bool: ...

    async def run(self, text: str, connection: PlatformConnection, contact_id: UUID, user_id: UUID | None) -> str:
        """Gives the answer that confirms it, or says why not."""


@dataclass(frozen=True, slots=True)
class Answerer:
    db: Database
    brain: Brain
    profiles: AssistantProfiles
    usage_tracker: UsageTracker
    files: FileStore
    http: HttpClient
    commands: Commands
    typing: TypingIndicator = field(default_factory=TypingIndicator)

    async def work_out(self, turn: ClaimedTurn, connection: PlatformConnection | None) -> tuple[Json, bytes | None]:
        """The turn's row for `finish_turns`, and its question's vector."""
        if connection is None or not turn.unanswered:
            return outcome_of(turn, "nothing"), None
        row = turn.row
        rules = connection.adapter.rules(row["thread"])
        is_last_attempt = row["attempts"] >= MAX_ATTEMPTS
        if connection.adapter.takes_commands and not is_last_attempt:
            is_staff = row["user_id"] is not None
            found = [self.commands.is_command(message.content, is_staff) for message in turn.unanswered]
            if found[0]:
                turn.keep_first(1)
                answer = await self.commands.run(
                    turn.unanswered[0].content, connection, row["contact_id"], row["user_id"]
                )
                return outcome_of(turn, "command") | {"parts": compose(rules, answer)}, None
            turn.keep_first(next((index for index, command in enumerate(found) if command), len(found)))

        assistant = await self.profiles.get(row["assistant_id"], row["assistant_updated_at"], row)
        if not assistant.may_chat:
            return outcome_of(turn, "nothing"), None
        may_send = (
            row["may_answer"]
            and row["staff_seq"] < turn.unanswered[-1].seq
            and not (rules.single_reply and row["replies_sent"])
            and is_assistants_shift(assistant.config, connection.ai_mode, datetime.now(UTC))
        )
        turn_input = turn.turn_input(assistant, connection.ai_mode, staff_will_choose=not may_send)
        if is_last_attempt:
            decision = Decision(
                notice(turn_input, "model_failure", row["language"] or assistant.config.language), "model_failure"
            )
        elif may_send and isinstance(connection.adapter, Typist):
            chat = Chat(row["customer_id"], row["thread"], row["reply_context"] or {}, row["customer_wrote_at"])
            with self.typing.shown(connection, chat):
                decision = await self.brain.decide(turn_input)
        else:
            decision = await self.brain.decide(turn_input)
        self.usage_tracker.count(assistant.tenant_id, decision.usage)

        outcome = outcome_of(turn, "reply" if may_send else "suggest") | record_of(turn, turn_input, decision)
        if may_send:
            outcome["parts"] = await self._parts(connection, rules, decision)
        if step := decision.order:
            outcome |= draft_record(
                step, outcome.get("parts", []), is_sent=not (rules.single_reply or decision.handoff)
            )
            if step.is_confirmed and step.draft and may_send and not decision.handoff and self.profiles.ordering:
                first_seq, parts_of = turn.unanswered[0].seq, partial(compose, rules)
                outcome = await self.profiles.ordering.check_out(
                    self.db, step.draft, outcome, first_seq, decision.language, parts_of
                )
        return outcome, decision.query_vector and decision.query_vector[1]

    async def _parts(self, connection: PlatformConnection, rules: Rules, decision: Decision) -> list[Json]:
        image = None
        if decision.image_url and not rules.single_reply:
            try:
                found = await asyncio.wait_for(self.http.fetch(decision.image_url), IMAGE_SECONDS)
            except (Refusal, TimeoutError) as error:
                log.warning("A reply goes without its image, which could not be fetched (%s).", type(error).__name__)
            else:
                if found.mime_type.startswith("image/"):
                    files, tenant_id = self.files, connection.tenant_id
                    image = await store_outbound_file(
                        files, tenant_id, FileContent(found.content, "image", found.mime_type)
                    )
        parts = compose(rules, without_markdown(decision.reply), image)
        return parts[:1] if rules.single_reply else parts
