"""Keeping an order from contradicting an offer that only a text makes. No text prices an order, so staff are asked."""

import re
from dataclasses import replace

from brain.orders.draft import OrderDraft
from brain.orders.pricing import work_out
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from brain.reply.proposal import Proposal
from brain.reply.turn import Turn
from brain.types import AssistantProfile
from config.selling import Promotion
from config.texts import translate

_MOST = 3


async def with_unruled_offers(turn: Turn, stored: AssistantProfile, proposal: Proposal) -> Proposal:
    """The read-back says which offers its total leaves out, and the order's note tells staff."""
    step, sale, turn_input = proposal.order, stored.sale, turn.input
    if not (sale and step and step.draft and step.draft.totals):
        return proposal
    said = [turn.text, *(message.text for message in turn_input.history if message.role == "customer")]
    codes = {None, *re.findall(r"[\w-]+", " ".join(said).upper())}
    offers = [
        one.offer
        for source in await turn.prices.conflicts(stored)
        for one in source.checked.conflicts
        if one.reason == "no_rule" and one.offer and one.offer.code in codes
    ]
    offers = [offer for offer in offers if _would_lower(offer, step.draft, sale, turn)]
    if not offers:
        return proposal
    note = translate("prices.order_note", turn.config.language, offers=_worded(offers, sale, turn.config.language))
    if note not in (step.draft.note or ""):
        step = replace(step, draft=step.draft.model_copy(update={"note": f"{step.draft.note or ''}\n{note}".strip()}))
    proposal = replace(proposal, order=step, flags=proposal.flags or [note])
    if not (step.reads_back and proposal.reply):
        return proposal
    line = translate("prices.not_in_total", turn.language, offers=_worded(offers, sale, turn.language))
    *bill, question = proposal.reply.split("\n")
    told = "\n".join([*bill, line, question])
    return replace(proposal, reply=told, suggestions=[told, *proposal.suggestions[1:]])


def _would_lower(offer: Promotion, draft: OrderDraft, sale: Sale, turn: Turn) -> bool:
    rules = sale.selling.model_copy(update={"promotions": [offer]})
    now, then = draft.totals, work_out(draft.lines, draft.address, offer.code, rules, sale.day(turn.input.now))
    return bool(
        now and then.promotion and (then.discount > now.discount or (offer.free_shipping and now.shipping_fee != 0))
    )


def _worded(offers: list[Promotion], sale: Sale, language: str) -> str:
    wording, words = OrderWording(sale.selling, language), []
    for offer in offers:
        cut = f"{offer.percent.normalize():f}%" if offer.percent else offer.amount and wording.money(offer.amount)
        gives = wording.translate("off", amount=cut) if cut else wording.translate("free_shipping")
        words.append(f"{gives} {wording.translate('with_code', code=offer.code)}" if offer.code else gives)
    return ", ".join(list(dict.fromkeys(words))[:_MOST])
