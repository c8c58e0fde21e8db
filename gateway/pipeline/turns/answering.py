"""Works out one turn: a command is run, and anything else goes to the brain."""

import asyncio
import logging
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Protocol
from uuid import UUID

from adapters.common.text import without_markdown
from adapters.contract import Typist
from adapters.events import Json
from adapters.outgoing import Chat, Rules
from brain.reply.brain import Brain
from brain.reply.handoff import notice
from brain.types import Decision, TurnInput
from config.errors import Refusal
from gateway.infra.http_client import HttpClient
from gateway.pipeline.turns.cards import lay_out
from gateway.pipeline.turns.outcome import PendingOrder, TurnOutcome, decided_row, row_of
from gateway.pipeline.turns.turn_input import input_of
from gateway.pipeline.turns.typing_indicator import TypingIndicator
from gateway.services.assistants.profiles import AssistantProfiles
from gateway.services.assistants.usage import UsageTracker
from gateway.services.messages.files import FileContent, store_outbound_file
from gateway.services.messages.parts import compose
from gateway.services.messages.send_rule import may_send
from gateway.services.module_hooks import ConfirmedOrder
from gateway.services.platforms.connection import PlatformConnection
from storage.files import FileStore
from storage.pipeline.outbox import ReplyPart
from storage.pipeline.turn_rows import ClaimedTurn

MAX_ATTEMPTS = 4
IMAGE_SECONDS = 5
CARD_IMAGE_SECONDS = 1  # where the picture and the text must be one message
CARD_IMAGE_TYPES = ("image/jpeg", "image/png")
log = logging.getLogger(__name__)


class Commands(Protocol):
    def is_command(self, text: str, is_staff: bool) -> bool: ...

    async def run(self, text: str, connection: PlatformConnection, contact_id: UUID, user_id: UUID | None) -> str:
        """Gives the answer that confirms it, or says why not."""


@dataclass(frozen=True, slots=True)
class Answerer:
    brain: Brain
    profiles: AssistantProfiles
    usage_tracker: UsageTracker
    files: FileStore
    http: HttpClient
    commands: Commands
    typing: TypingIndicator = field(default_factory=TypingIndicator)

    async def work_out(self, turn: ClaimedTurn, connection: PlatformConnection | None) -> TurnOutcome:
        if connection is None or not turn.unanswered:
            return TurnOutcome(row_of(turn, "nothing"))
        rules = connection.adapter.rules(turn.thread)

        if self._cut_at_command(turn, connection):
            answer = await self.commands.run(turn.unanswered[0].content, connection, turn.contact_id, turn.user_id)
            return TurnOutcome(row_of(turn, "command") | {"parts": compose(rules, answer)})

        assistant = await self.profiles.get(
            turn.assistant_id, turn.assistant_updated_at, turn.knowledge_version, turn.sales_version
        )
        if not assistant.may_chat:
            return TurnOutcome(row_of(turn, "nothing"))

        will_send = may_send(
            turn.unanswered[-1].may_send,
            connection.ai_mode,
            assistant.config.working_hours,
            datetime.now(UTC),
            is_out_of_replies=rules.single_reply and turn.replies_sent > 0,
        )
        turn_input = input_of(turn, assistant, connection.ai_mode, staff_will_choose=not will_send)
        decision = await self._decide(turn, turn_input, connection)
        self.usage_tracker.count(assistant.tenant_id, decision.usage)

        parts = await self._parts(turn, turn_input, rules, decision) if will_send and decision.reply else []
        return TurnOutcome(
            decided_row(turn, turn_input, decision, parts, rules),
            vector=decision.query_vector[1] if decision.query_vector else None,
            order=self._order(turn, rules, decision) if will_send else None,
        )

    def _cut_at_command(self, turn: ClaimedTurn, connection: PlatformConnection) -> bool:
        """Shortens the turn so that a command has one to itself. Says whether this turn is a command's."""
        if not connection.adapter.takes_commands or turn.attempts >= MAX_ATTEMPTS:
            return False
        for place, message in enumerate(turn.unanswered):
            if self.commands.is_command(message.content, turn.user_id is not None):
                turn.keep_first(max(place, 1))
                return place == 0
        return False

    async def _decide(self, turn: ClaimedTurn, turn_input: TurnInput, connection: PlatformConnection) -> Decision:
        if turn.attempts >= MAX_ATTEMPTS:
            language = turn.language or turn_input.assistant.config.language
            return Decision(notice(turn_input, "model_failure", language), "model_failure")
        if turn_input.staff_will_choose or not isinstance(connection.adapter, Typist):
            return await self.brain.decide(turn_input)
        chat = Chat(turn.customer_id, turn.thread, turn.reply_context or {}, turn.customer_wrote_at)
        with self.typing.shown(connection, chat):
            return await self.brain.decide(turn_input)

    def _order(self, turn: ClaimedTurn, rules: Rules, decision: Decision) -> PendingOrder | None:
        step, ordering = decision.order, self.profiles.ordering
        if not (ordering and step and step.is_confirmed and step.draft) or decision.handoff:
            return None
        confirmed = ConfirmedOrder(
            step.draft,
            turn.assistant_id,
            turn.conversation_id,
            turn.unanswered[0].seq,
            turn.through_seq,
            decision.language,
        )
        return PendingOrder(ordering, confirmed, rules)

    async def _parts(
        self, turn: ClaimedTurn, turn_input: TurnInput, rules: Rules, decision: Decision
    ) -> list[ReplyPart]:
        text, sale = without_markdown(decision.reply), turn_input.assistant.sale
        if rules.single_reply:
            return compose(rules, text)[:1]
        shown = [card for cards in turn.shown_cards or () for card in cards]
        layout = lay_out(decision, rules.cards, shown, takes_orders=bool(sale and sale.is_active(turn_input.now)))
        seconds, types = (
            (CARD_IMAGE_SECONDS, CARD_IMAGE_TYPES) if layout.is_image_of_card else (IMAGE_SECONDS, "image/")
        )
        image = await self._image(turn.tenant_id, layout.image_url, seconds, types) if layout.image_url else None
        return layout.add_to(compose(rules, text, image), rules)

    async def _image(self, tenant_id: UUID, url: str, seconds: float, types: str | tuple[str, ...]) -> Json | None:
        try:
            found = await asyncio.wait_for(self.http.fetch(url), seconds)
        except (Refusal, TimeoutError) as error:
            log.warning("A reply goes without its image, which could not be fetched (%s).", type(error).__name__)
            return None
        if not found.mime_type.startswith(types):
            return None
        return await store_outbound_file(self.files, tenant_id, FileContent(found.content, "image", found.mime_type))
