"""The brain: it takes a conversation and returns a decision. It knows no platform, and sends and stores nothing."""

import logging
import time
from dataclasses import replace
from datetime import datetime
from functools import partial

from brain.knowledge.hits import Findings
from brain.knowledge.index import Index
from brain.knowledge.library import Library
from brain.llm.chat import ChatModel, ModelRequest
from brain.llm.client import chat_client
from brain.llm.errors import Fault, ModelError
from brain.llm.media import Describer
from brain.llm.usage import Usage
from brain.matching.answer import answer_keyless
from brain.matching.matchers import matchers_of
from brain.orders.live_catalogue import LiveCatalogue
from brain.prices.guard import PriceGuard
from brain.prices.guard_cache import guard_of
from brain.reply import handoff, look_ups, prompt
from brain.reply.checking import ReplyChecker, is_clear
from brain.reply.decision import decide
from brain.reply.keyless_order import with_keyless_order
from brain.reply.order_taker import OrderTaker
from brain.reply.proposal import Proposal
from brain.reply.summary import Summary, extract_summary, summary_question
from brain.reply.tracing import configured_tracer
from brain.reply.turn import Turn, opens_with_greeting, understand
from brain.reply.unruled_offers import with_unruled_offers
from brain.reply.writing import LookedUp, ReplyWriter
from brain.types import AssistantProfile, Decision, LookupResult, Message, TurnInput
from config.settings import Settings
from config.texts import translate
from storage.db.database import Database
from storage.pipeline import recall

log = logging.getLogger(__name__)

_HITS = 6  # for each question
_REMEDIES = {
    Fault.BAD_KEY: "Check SCAPBOT_LLM_API_KEY.",
    Fault.OUT_OF_CREDIT: "Add credit at the provider.",
    Fault.NOT_FOUND: "Check {setting}, and that SCAPBOT_LLM_BASE_URL has its path, usually /v1.",
    Fault.UNAVAILABLE: "Check SCAPBOT_LLM_BASE_URL, and that the server is running.",
    Fault.TIMEOUT: "Choose a faster model, or raise SCAPBOT_LLM_DEADLINE.",
    Fault.RATE_LIMITED: "Raise the limit at the provider, or try again later.",
}


class Brain:
    def __init__(self, settings: Settings, db: Database, library: Library) -> None:
        self._settings = settings
        self._db = db
        self._library = library
        self._earlier = recall.Recall(db)
        self._client = client = chat_client(settings)
        self._chat = chat = ChatModel(client, settings) if client else None
        self._describer = Describer(client, chat, settings) if client and chat else None
        self._tracer = configured_tracer()

    async def close(self) -> None:
        if self._client:
            await self._client.close()
        if self._tracer:
            await self._tracer.close()

    async def decide(self, turn_input: TurnInput) -> Decision:
        """Decides one turn. A model's failure is a hand-over, never an exception."""
        started, stored = time.time_ns(), turn_input.assistant
        chat = None if stored.budget_spent else self._chat
        index = await self.index_of(stored, turn_input.now)
        prices = await guard_of(self._db, index, stored, turn_input.now)
        told = prices.assistant(stored)
        turn_input = turn_input if told is stored else replace(turn_input, assistant=told)

        turn = understand(turn_input, index, prices, keyless=chat is None)
        proposal = await self._propose(turn, chat)
        decision = decide(turn, await with_unruled_offers(turn, stored, proposal) if proposal.order else proposal)

        decision.generation_ms = max(0, time.time_ns() - started) // 10**6
        if self._tracer:
            self._tracer.record(turn_input, decision, started)
        return decision

    async def index_of(self, assistant: AssistantProfile, now: datetime) -> Index:
        """Gives what the assistant knows, with its variants as they sell just now."""
        index = await self._library.index(assistant.id, assistant.knowledge_version)
        if assistant.sale:
            index.shared_instance(LiveCatalogue).follow(index, assistant.sale, now)
        return index

    async def prices_of(self, assistant: AssistantProfile, now: datetime, *, of_files: bool = False) -> PriceGuard:
        """Gives its texts as customers are told them. With `of_files`, it may lack the newest taught answers."""
        index = await (
            self._library.indexes.index_of_files(assistant.id) if of_files else self.index_of(assistant, now)
        )
        return await guard_of(self._db, index, assistant, now)

    async def summarise(self, assistant: AssistantProfile, messages: list[Message], earlier: str | None) -> Summary:
        """Summarises older messages. It is extractive in keyless mode, and when the model fails."""
        if self._chat is None or assistant.budget_spent:
            return extract_summary(messages, earlier)
        question = summary_question(assistant, messages, earlier, self._settings.llm_context_tokens)
        try:
            summary = await self._chat.ask(question, assistant.config.model)
        except ModelError as error:
            log.warning("Summarising without the model for assistant %s: %s", assistant.id, error)
            summary = extract_summary(messages, earlier)
        summary.usage = question.usage
        return summary

    async def describe(self, assistant: AssistantProfile, content: bytes, mime_type: str) -> tuple[str, Usage] | None:
        """A photo's description or a voice note's transcript; None where the API cannot give one."""
        if self._describer is None or assistant.budget_spent:
            return None
        config = assistant.config
        return await self._describer.describe(content, mime_type, config.model, prompt.language_name(config.language))

    async def check_model(self) -> str | None:
        """What is wrong with the model or its fallback, and how to mend it; None if they answer, or none is set."""
        if self._chat is None:
            return None
        greeting = [{"role": "system", "content": prompt.RULES}, {"role": "user", "content": "Xin chào"}]
        models = {"MODEL": self._chat.default_model, "FALLBACK_MODEL": self._settings.llm_fallback_model}
        for setting, model in models.items():
            try:
                if model:
                    await self._chat.ask_only(ModelRequest(greeting, prompt.read_answer, prompt.SCHEMA), model)
            except ModelError as error:
                remedy = _REMEDIES.get(error.fault, "Check {setting}.").format(setting=f"SCAPBOT_LLM_{setting}")
                return f"Model {model!r}: {error} {remedy}"
        return None

    async def _propose(self, turn: Turn, chat: ChatModel | None) -> Proposal:
        taker = OrderTaker.of(turn)
        if taker and (agreed := taker.plain_yes()):
            return agreed
        records = await look_ups.customer_records(turn)
        if chat is None or (turn.handoff and not turn.input.staff_will_choose):
            findings = await look_ups.search_burst(self._library, turn, limit=_HITS, embed=False)
            return await _by_code(turn, taker, findings, records)
        if (greeting := turn.config.greeting_message) and opens_with_greeting(turn):
            return Proposal.certain(greeting)
        return await self._by_model(chat, turn, taker, records)

    async def _by_model(
        self, chat: ChatModel, turn: Turn, taker: OrderTaker | None, records: LookupResult | None
    ) -> Proposal:
        findings = await look_ups.search_burst(self._library, turn, limit=_HITS, embed=True)
        found = LookedUp(look_ups.merged(findings), records.text if records else "", await self._recall(turn, findings))
        usage, budget = self._library.usage(findings), self._settings.llm_context_tokens
        writer = await ReplyWriter.prepared(chat, self._library, turn, taker, found, budget, usage)
        own_answer = partial(_by_code, turn, taker, findings, records)
        try:
            answer = await writer.write()
        except ModelError as error:
            log.warning("No answer from the model for assistant %s: %s", turn.input.assistant.id, error)
            proposal = _without_model(turn, await own_answer(), error)
        else:
            proposal = await ReplyChecker(chat, turn, writer, own_answer, budget, usage).mended(answer)
            if records and records.needs_staff:
                proposal = replace(proposal, needs_staff=True)
        return replace(proposal, context=writer.pack.context, usage=usage, query_vector=findings.vector)

    async def _recall(self, turn: Turn, findings: Findings) -> list[recall.Exchange]:
        turn_input = turn.input
        if not (findings.vector and turn_input.contact_id and turn_input.more_before):
            return []
        return await self._earlier.similar_exchanges(
            turn_input.assistant.id, turn_input.contact_id, turn_input.more_before, *findings.vector
        )


async def _by_code(turn: Turn, taker: OrderTaker | None, findings: Findings, records: LookupResult | None) -> Proposal:
    if records:
        return replace(Proposal.certain(records.text), needs_staff=records.needs_staff or not records.is_whole)
    prices = turn.prices
    answer = await answer_keyless(turn.input, turn.signals, turn.index, findings, prices.templates, prices.chunk)
    if taker is None:
        return Proposal.of(answer)
    return with_keyless_order(Proposal.of(answer), taker, (await matchers_of(turn.index)).catalogue)


def _without_model(turn: Turn, own: Proposal, error: ModelError) -> Proposal:
    """Staff get what code found. Once they are called, the customer gets it, if it is clear."""
    if is_clear(turn, own) and handoff.is_call_open(turn.input):
        return own
    flag = translate("handoff.flag_model", turn.config.language, cause=error)
    return replace(own, failure="model_failure", flags=[flag])
