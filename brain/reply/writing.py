"""The third step of a turn, with a model: asking it for the reply, with what was looked up."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from brain.knowledge.hits import Hit
from brain.knowledge.library import Library
from brain.learning import steering
from brain.llm.chat import ChatModel, ModelRequest
from brain.llm.usage import Usage
from brain.matching.answer import ANSWERED_IN_PLACE
from brain.matching.matchers import matchers_of
from brain.orders import reading
from brain.reply import prompt
from brain.reply.context_pack import ContextPack, Material, as_data, build_pack, room_for_catalogue
from brain.reply.order_taker import OrderTaker
from brain.reply.prompt import ModelAnswer
from brain.reply.shown_products import CatalogueTexts, products_for
from brain.reply.sources import ShownToModel
from brain.reply.tools import Tools
from brain.reply.turn import Turn
from storage.pipeline.recall import Exchange

MAX_PASSAGES = 8


@dataclass(frozen=True, slots=True)
class LookedUp:
    hits: Sequence[Hit]
    records: str  # the customer's
    recalled: Sequence[Exchange]


class ReplyWriter:
    """One turn's talk with the model. It keeps all that the model has been shown."""

    def __init__(self, chat: ChatModel, turn: Turn, tools: Tools, budget: int, usage: list[Usage]) -> None:
        self._chat, self._turn, self.tools, self._budget, self._usage = chat, turn, tools, budget, usage

    @classmethod
    async def prepared(
        cls,
        chat: ChatModel,
        library: Library,
        turn: Turn,
        taker: OrderTaker | None,
        found: LookedUp,
        budget: int,
        usage: list[Usage],
    ) -> "ReplyWriter":
        catalogue = (await matchers_of(turn.index)).catalogue
        writer = cls(chat, turn, Tools(library, turn, catalogue, taker), budget, usage)
        if len(catalogue.resolver.items) > ANSWERED_IN_PLACE:
            await asyncio.to_thread(writer._prepare, found)
        else:
            writer._prepare(found)
        return writer

    def _prepare(self, found: LookedUp) -> None:
        turn, tools, taker = self._turn, self.tools, self.tools.taker
        turn_input, for_staff = turn.input, turn.input.staff_will_choose
        self.takes_orders = bool(taker and (tools.catalogue.resolver.items or turn_input.draft))
        instructions = prompt.instructions(turn_input.assistant)
        if taker and taker.terms:
            instructions += reading.TERMS + taker.terms
        if taker and self.takes_orders:
            instructions, turn_input = instructions + reading.INSTRUCTIONS, taker.told()
        if found.records:
            turn_input = replace(turn_input, pinned=turn_input.pinned | {"shop's records": found.records})
        self.plays = steering.plays_for_model(turn.lineup, turn.text, [*found.hits], staff_will_choose=for_staff)
        approach = steering.instructions(turn.lineup, self.plays) + prompt.ASK_FOR_ALTERNATIVES * for_staff
        passages = [hit for hit in found.hits if not hit.chunk.product][:MAX_PASSAGES]
        wording, texts = steering.shop_wording(turn.lineup, self.plays), turn.index.shared_instance(CatalogueTexts)

        def packed(budget: int) -> list[dict[str, str]]:
            whole = texts.within(tools.catalogue, room_for_catalogue(instructions, budget))
            shown = products_for(turn, tools.catalogue, found.hits, is_whole=whole.is_whole)
            material = Material(passages, found.recalled, wording, whole.text, whole.tokens, shown.lines, approach)
            self.pack: ContextPack = build_pack(turn_input, instructions, material, budget)
            self._is_whole = whole.is_whole
            tools.passages, tools.products = [*self.pack.hits], shown.products
            tools.statements = [*(taker.statements if taker else ()), found.records, shown.total]
            tools.records = [found.records]
            self.pack.context.chunk_ids += [product[0].source.chunk_id for product in shown.products]
            return self.pack.messages

        self._request = ModelRequest(
            packed(self._budget),
            prompt.read_answer,
            prompt.schema(alternatives=for_staff, order=self.takes_orders),
            max_tokens=800 + 800 * for_staff + 400 * self.takes_orders,
            shorten=partial(packed, min(self._budget, self.pack.context.token_count) // 2),
            usage=self._usage,
            tools=tools.declared(is_catalogue_whole=self._is_whole),
            run_tool=tools.run,
        )

    async def write(self) -> ModelAnswer:
        """Raises `ModelError`."""
        return await self._chat.ask(self._request, self._turn.config.model)

    async def rewrite(self, reply: str, reasons: Sequence[str]) -> ModelAnswer:
        """Asks once more, with why the reply was not sent."""
        self._request.messages = [
            *self._request.messages,
            {"role": "assistant", "content": reply},
            {"role": "user", "content": prompt.NOT_SENT.format(reasons=as_data(" ".join(reasons)))},
        ]
        self._request.shorten = None
        return await self.write()

    def evidence(self, *, is_ordering: bool) -> ShownToModel:
        tools = self.tools
        chunks = [hit.chunk for hit in tools.passages]
        chunks += [item.source.chunk for product in tools.products for item in product]
        return ShownToModel(tools.catalogue, chunks, self.pack.history, tools.records, tools.taker, is_ordering)
