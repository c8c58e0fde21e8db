"""The fourth step of a turn, with a model: its reply is checked by code and by a second call, and mended."""

import logging
import math
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace

from brain.grounding.facts import Claim
from brain.grounding.sources import image_of
from brain.knowledge.hits import Hit
from brain.learning import steering
from brain.llm.chat import ChatModel
from brain.llm.errors import ModelError
from brain.llm.usage import Usage
from brain.matching.evidence import CLEAR
from brain.matching.offer import MOST_PRODUCTS, Product, as_one_variant
from brain.reply import handoff, look_ups
from brain.reply.decision import reason_to_withhold
from brain.reply.facts import confirmed_facts
from brain.reply.order_taker import OrderMove
from brain.reply.prompt import STAFF_MARK, ModelAnswer, about_the_shop
from brain.reply.proposal import MessageReading, Proposal
from brain.reply.shown_products import listed
from brain.reply.sources import unsupported_claims
from brain.reply.turn import Turn, ends_of
from brain.reply.verdict import verdict_request
from brain.reply.writing import ReplyWriter
from brain.text.money import find_amounts
from config.texts import translate

log = logging.getLogger(__name__)

_STAFF_MESSAGES = 4
_NO_REASON = "It says something that the shop's data does not, or does not answer the question."


@dataclass(frozen=True, slots=True)
class _Checked:
    proposal: Proposal
    reasons: Sequence[str] = ()  # why it failed, for the model; none where asking again would not help


@dataclass(frozen=True, slots=True)
class ReplyChecker:
    chat: ChatModel
    turn: Turn
    writer: ReplyWriter
    own_answer: Callable[[], Awaitable[Proposal]]  # what code says without a model
    budget: int
    usage: list[Usage]

    async def mended(self, answer: ModelAnswer) -> Proposal:
        """A reply that fails gives way to code's own answer if there is one, and else is asked for once more."""
        first = await self._checked(answer)
        failed = first.proposal
        if not failed.failure or not self._would_go_out(replace(failed, failure=None)):
            return failed
        own = await self.own_answer()
        if is_clear(self.turn, own) and not (own.needs_staff or own.order):
            return replace(own, reading=failed.reading, order=failed.order)
        if not first.reasons:
            return failed
        try:
            again = await self.writer.rewrite(failed.reply or "", first.reasons)
        except ModelError as error:
            log.warning("No mended answer from the model for assistant %s: %s", self.turn.input.assistant.id, error)
            return failed
        # What the customer said was read the first time; only the wording is asked for again.
        wording = {name: getattr(again, name) for name in ("replies", "confidence", "sources", "image")}
        second = (await self._checked(replace(answer, **wording, needs_staff=again.needs_staff))).proposal
        return second if self._would_go_out(second) else failed

    def _would_go_out(self, proposal: Proposal) -> bool:
        return not (self.turn.input.staff_will_choose or reason_to_withhold(self.turn, proposal))

    async def _checked(self, answer: ModelAnswer) -> _Checked:
        turn, writer, taker = self.turn, self.writer, self.writer.tools.taker
        move = taker.move(answer) if taker and writer.takes_orders else OrderMove()
        evidence = writer.evidence(is_ordering=move.is_ordering)
        claims = await unsupported_claims(writer.tools.library, turn, evidence, answer.replies)
        proposal = self._proposal(answer, move, claims)
        faults = claims[0] if claims else []
        if move.prompt and (not move.is_asked_more or answer.confidence >= turn.config.confidence_threshold):
            return _Checked(await self._with_order(proposal, move, is_sound=not faults))
        if faults:
            return _Checked(replace(proposal, failure="failed_check"), [claim.reason for claim in faults])
        return await self._judged(proposal) if self._would_go_out(proposal) else _Checked(proposal)

    def _proposal(self, answer: ModelAnswer, move: OrderMove, claims: list[list[Claim]]) -> Proposal:
        turn, tools = self.turn, self.writer.tools
        reply, passages = next(iter(answer.replies), None), dict(enumerate(tools.passages, 1))
        products = self._products_in(reply or "")[:MOST_PRODUCTS]
        cited = [passages[number] for number in dict.fromkeys(answer.sources) if number in passages]
        variants = [as_one_variant(product) for product in products]
        image = image_of(passages[answer.image].chunk) if answer.image in passages else None
        flags = [*move.flags]
        if texts := list(dict.fromkeys(claim.text for found in claims for claim in found)):
            flags.insert(0, translate("handoff.flag_figures", turn.config.language, figures=", ".join(texts)))
        topics = turn.config.forbidden_topics
        shop_texts = [hit.chunk.text for hit in tools.passages] + [
            listed(one) for one in tools.products if answer.facts
        ]
        return Proposal(
            reply,
            answer.confidence,
            [text for text, _ in sorted(zip(answer.replies, claims, strict=True), key=lambda pair: bool(pair[1]))],
            steering.label(answer.replies, self.writer.plays),
            hits=[*cited, *map(_hit_of, products)],
            image_url=image or (variants[0].image_url if len(variants) == 1 else None),
            products=variants,
            needs_staff=answer.needs_staff or move.needs_staff,
            flags=flags,
            order=move.step,
            reading=MessageReading(
                answer.intent,
                answer.sentiment,
                answer.topic,
                confirmed_facts(turn, answer.facts, shop_texts),
                is_forbidden=bool(topics) and (answer.forbidden or handoff.mentions(topics, reply or "")),
            ),
        )

    def _products_in(self, reply: str) -> list[Product]:
        """Those that it names in full or, failing that, the one that was looked up and whose price it gives."""
        tools = self.writer.tools
        if (named := tools.catalogue.products_named(reply)) or not tools.products:
            return named
        amounts = {amount.value for amount in find_amounts(reply)}
        priced = [product for product in tools.products if any(item.product.price in amounts for item in product)]
        return priced if len(priced) == 1 else []

    async def _with_order(self, proposal: Proposal, move: OrderMove, *, is_sound: bool) -> Proposal:
        """Code words an order. The model's answer to a question beside it goes first, if it passes."""
        own, told = proposal.reply, move.prompt
        proposal = replace(proposal, confidence=1, needs_staff=False, image_url=None, products=(), flags=move.flags)
        reads_back = move.step and move.step.reads_back
        if own and move.is_asked_more and not (reads_back and any(find_amounts(own))):  # two totals are one too many
            if is_sound and not (self._would_go_out(proposal) and (await self._judged(proposal)).proposal.failure):
                told = f"{own}\n\n{told}"
            elif not reads_back:  # a read-back must stay the last word, or the yes to it would not count
                proposal = replace(proposal, needs_staff=True)
        return replace(proposal, reply=told, suggestions=[told, *(one for one in proposal.suggestions if one != own)])

    async def _judged(self, proposal: Proposal) -> _Checked:
        turn, language, reply = self.turn, self.turn.config.language, proposal.reply or ""
        shop = about_the_shop(turn.input.assistant)
        if taker := self.writer.tools.taker:
            shop.append(taker.terms)
        sources = [text for text in await self._sources_of(proposal) if text not in shop]
        try:
            request = verdict_request(turn, reply, shop, sources, self.budget, self.usage)
            verdict = await self.chat.ask(request, turn.config.model)
        except ModelError as error:
            log.warning("No verdict from the model for assistant %s: %s", turn.input.assistant.id, error)
            flag = translate("handoff.flag_unchecked", language, cause=error)
            return _Checked(replace(proposal, failure="model_failure", flags=[flag, *proposal.flags]))
        if verdict.passes:
            return _Checked(proposal)
        flag = translate("handoff.flag_meaning", language, reason=verdict.reason).strip()
        failed = replace(proposal, failure="failed_check", flags=[flag, *proposal.flags])
        return _Checked(failed, [verdict.reason or _NO_REASON])

    async def _sources_of(self, proposal: Proposal) -> list[str]:
        """What the reply cites, names or resembles, and all that was said of this customer."""
        turn, tools = self.turn, self.writer.tools
        alike = look_ups.merged(await look_ups.search(tools.library, turn, [proposal.reply or ""], limit=2))
        hits = [*proposal.hits, *alike]
        names = [hit.chunk.product.name for hit in hits if hit.chunk.product]
        names += [product[0].product.name for product in tools.products[: 1 if proposal.products else MOST_PRODUCTS]]
        products = filter(None, map(tools.catalogue.product_called, dict.fromkeys(names)))
        staff = turn.prices.staff_words(self.writer.pack.history, ends_of)[-_STAFF_MESSAGES:]
        texts = [
            *(listed(product, math.inf) for product in products),
            *(hit.chunk.text for hit in hits if not hit.chunk.product),
            *tools.statements,
            *(STAFF_MARK + text for text in staff),
            self.writer.pack.context.text,
        ]
        return list(dict.fromkeys(filter(None, texts)))


def is_clear(turn: Turn, proposal: Proposal) -> bool:
    """Whether code's own answer is fit to stand in for a model's, however low the assistant's threshold."""
    return bool(proposal.reply) and proposal.confidence >= max(CLEAR, turn.config.confidence_threshold)


def _hit_of(product: Product) -> Hit:
    entry = product[0].source
    return Hit(entry.chunk_id, entry.document_id, entry.title, entry.chunk, 1)
