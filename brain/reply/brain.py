"""The brain: it takes a conversation and returns a decision. It knows no platform, and sends and stores nothing."""

import logging
import time
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain, zip_longest

from brain.knowledge.hits import Findings, Hit
from brain.knowledge.index import Index
from brain.knowledge.library import Library
from brain.learning import steering
from brain.llm.chat import ChatModel, ModelRequest
from brain.llm.client import chat_client
from brain.llm.errors import Fault, ModelError
from brain.llm.media import Describer
from brain.llm.usage import Usage, embedding_usage
from brain.matching.answer import KeylessAnswer, answer_keyless
from brain.matching.matchers import matchers_of
from brain.orders import reading
from brain.orders.live_catalogue import LiveCatalogue
from brain.prices.guard import PriceGuard
from brain.prices.guard_cache import guard_of
from brain.reply import prompt
from brain.reply.context_pack import ContextPack, build_pack
from brain.reply.order_taker import OrderTaker
from brain.reply.summary import Summary, extract_summary, summary_question
from brain.reply.tracing import configured_tracer
from brain.reply.turn import Turn
from brain.reply.unruled_offers import mention_unruled_offers
from brain.types import AssistantProfile, Decision, Message, TurnInput
from config.settings import Settings
from storage.db.database import Database
from storage.pipeline import recall

log = logging.getLogger(__name__)

MAX_PASSAGES = 8
_LONGEST_QUESTION = 1000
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
        started = time.time_ns()
        chat = None if turn_input.assistant.budget_spent else self._chat
        index = await self.index_of(assistant := turn_input.assistant, turn_input.now)
        prices = await guard_of(self._db, index, assistant, turn_input.now)
        told = prices.assistant(assistant)
        turn = Turn(turn_input if told is assistant else replace(turn_input, assistant=told), prices, index)
        turn.apply_rules(keyless=chat is None)
        taker = OrderTaker.of(turn, index)
        if turn_input.assistant.lookups:
            await turn.look_up()
        if taker and taker.take_plain_yes():
            pass
        elif chat is None or (turn.decision.handoff and not turn_input.staff_will_choose):
            turn.take_draft(await self._draft(turn, await self._search(turn, embed=False), taker))
        elif not turn.greet():
            await self._consult(chat, turn, taker)
        if turn.decision.order:
            await mention_unruled_offers(turn, assistant)
        turn.decision.generation_ms = max(0, time.time_ns() - started) // 10**6
        if self._tracer:
            self._tracer.record(turn_input, turn.decision, started)
        return turn.decision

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

    async def _consult(self, chat: ChatModel, turn: Turn, taker: OrderTaker | None) -> None:
        turn_input, decision, budget = turn.turn_input, turn.decision, self._settings.llm_context_tokens
        findings = await self._search(turn, embed=True)
        decision.query_vector = findings.vector
        if findings.embedding_tokens:
            model, prices = self._settings.embedding_model, self._settings.llm_prices
            decision.usage.append(embedding_usage(model, findings.embedding_tokens, prices))
        instructions = prompt.instructions(turn_input.assistant)
        hits, lineup = _merged(findings), turn.lineup
        ordering = taker if taker and taker.is_wanted(hits) else None
        if taker and taker.terms:
            instructions += reading.TERMS + taker.terms
        if ordering:
            instructions, turn_input = instructions + reading.INSTRUCTIONS, ordering.told()
        if turn.looked_up:
            turn_input = replace(turn_input, pinned=turn_input.pinned | {"shop's records": turn.looked_up})
        if turn_input.staff_will_choose:
            instructions += prompt.ASK_FOR_ALTERNATIVES
        schema = prompt.schema(alternatives=turn_input.staff_will_choose, order=bool(ordering))
        max_tokens = 800 + 800 * turn_input.staff_will_choose + 400 * bool(ordering)
        plays = steering.plays_for_model(lineup, turn.text, hits, staff_will_choose=turn_input.staff_will_choose)
        instructions += steering.instructions(lineup, plays)
        wording = steering.shop_wording(lineup, plays)
        pack_within = partial(
            build_pack, turn_input, instructions, hits, await self._recall(turn), shop_wording=wording
        )
        pack = pack_within(budget)

        def shorten() -> list[dict[str, str]]:
            nonlocal pack
            pack = pack_within(min(budget, pack.context.token_count) // 2)
            return pack.messages

        question = ModelRequest(pack.messages, prompt.read_answer, schema, max_tokens, shorten, decision.usage)
        try:
            answer = await chat.ask(question, turn.config.model)
        except ModelError as error:
            log.warning("No answer from the model for assistant %s: %s", turn_input.assistant.id, error)
            turn.take_failure(error, await self._draft(turn, findings, taker))
        else:
            (ordering or turn).take_answer(answer, pack, await self._unsupported_claims(turn, pack, answer.replies))
            decision.patterns = steering.label(answer.replies, plays)
        decision.context = pack.context

    async def _unsupported_claims(self, turn: Turn, pack: ContextPack, replies: list[str]) -> list[list[str]]:
        unsupported_claims = list(map(turn.allowed_sources(pack).unsupported_claims, replies))
        earlier = [message.text[:_LONGEST_QUESTION] for message in pack.history if message.role == "assistant"][-3:]
        if not (earlier and any(unsupported_claims)):
            return unsupported_claims
        # The assistant's earlier words are no source, but they lead back to passages that still are.
        assistant, asked = turn.turn_input.assistant, [*earlier, replies[0][:_LONGEST_QUESTION]]
        found = await self._library.find(assistant.id, assistant.knowledge_version, asked, limit=2, embed=False)
        more = chain(*await turn.prices.hits(found.hits))
        return list(map(turn.allowed_sources(pack, more).unsupported_claims, replies))

    async def _search(self, turn: Turn, *, embed: bool) -> Findings:
        """The whole burst comes last, and so gives the vector; its messages may each ask something else."""
        turn_input, assistant = turn.turn_input, turn.turn_input.assistant
        asked = [
            f"{message.text} {message.media_text}" if message.media_text else message.text
            for message in turn_input.unanswered
        ]
        questions = [*asked[-3:], "\n".join(asked)] if len(asked) > 1 else asked
        context = [
            turn_input.referral,
            turn_input.pinned.get("order"),
            *(message.text for message in turn_input.history[-2:]),
        ]
        findings = await self._library.find(
            assistant.id,
            assistant.knowledge_version,
            [question[:_LONGEST_QUESTION] for question in questions],
            context="\n".join(text[:300] for text in context if text),
            limit=6,
            embed=embed,
        )
        findings.hits = await turn.prices.hits(findings.hits)
        return findings

    async def _recall(self, turn: Turn) -> list[recall.Exchange]:
        turn_input, vector = turn.turn_input, turn.decision.query_vector
        if not (vector and turn_input.contact_id and turn_input.more_before):
            return []
        return await self._earlier.similar_exchanges(
            turn_input.assistant.id, turn_input.contact_id, turn_input.more_before, *vector
        )

    async def _draft(self, turn: Turn, findings: Findings, taker: OrderTaker | None) -> KeylessAnswer:
        if turn.looked_up:
            # Beside a draft, "my order" may mean that one.
            is_whole = all(one.is_whole for one in turn.found) and not turn.turn_input.draft
            return KeylessAnswer(turn.looked_up, 1, [turn.looked_up], incomplete=not is_whole)
        assistant = turn.turn_input.assistant
        index = await self.index_of(assistant, turn.turn_input.now)
        prices = turn.prices
        draft = await answer_keyless(turn.turn_input, turn.signals, index, findings, prices.templates, prices.chunk)
        return taker.add_to(draft, (await matchers_of(index)).catalogue) if taker else draft


def _merged(findings: Findings) -> list[Hit]:
    """The best hit of each question, then the second of each, and so on."""
    ranked = chain(*zip_longest(*reversed(findings.hits)))
    return list({hit.chunk_id: hit for hit in ranked if hit}.values())[:MAX_PASSAGES]
