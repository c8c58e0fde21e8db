"""The fees and promotions that one reply may draw on: the shop's rules or, where those are silent, its own words."""

import re
from decimal import Decimal
from functools import cached_property

from brain.grounding.amounts import SHIP
from brain.grounding.facts import Facts
from brain.grounding.reading import ReadText
from brain.grounding.statements import Statement, topic_of
from brain.grounding.zones import fees_to
from config.folding import fold
from config.selling import Promotion, Selling, Shipping

_FREE = re.compile(rf"free|mien (?:phi )?{SHIP}|mien phi|bao ship")
_REDUCING = re.compile(
    r"\b(?:giam|sale|bot|khuyen mai|uu dai|chiet khau|ma|voucher|tiet kiem|tru|discount\w*|off|save|code)\b"
)
_MOST_STATED = 4  # promotions in prose that a total may use

_ONLY_FREE = re.compile(r"(?:mien(?: phi)?|free) ?(?:ship\w*|giao(?: hang)?|van chuyen)")  # a name that names no offer


class TermsInPlay:
    def __init__(self, facts: Facts, reply: ReadText) -> None:
        self._facts, self._reply = facts, reply
        self.selling = facts.selling or Selling()
        self.shipping = self.selling.shipping
        self.has_fees = self.shipping != Shipping()

    @cached_property
    def running(self) -> list[Promotion]:
        """Those of the rules. A private one counts once the customer has given its code."""
        said = " ".join(message.text for message in self._facts.messages if message.role != "assistant").upper()
        running = (one for one in self.selling.promotions if one.runs_on(self._facts.day))
        return [one for one in running if one.advertised or not one.code or one.code in said]

    def named_in(self, text: str) -> list[Promotion]:
        """By their codes."""
        words = set(re.findall(r"[\w-]+", text.upper()))
        return [one for one in self.running if one.code in words]

    @cached_property
    def in_play(self) -> list[Promotion]:
        """Those that need no code, or that the reply or the talk speaks of."""
        texts = [self._reply.text, *(message.text for message in self._facts.messages)]
        named, folded = self.named_in(" ".join(texts)), fold(self._reply.text)
        given = self._facts.draft and self._facts.draft.promotion_code
        is_coded = re.search(r"\b(?:ma|code|voucher)\b", f"{self._reply.plain} {self._facts.asked.plain}")
        return [
            one
            for one in self.running
            if one.code in (None, given)
            or one in named
            or (fold(one.name) in folded and not _ONLY_FREE.fullmatch(fold(one.name)))
            or (is_coded and not named)
        ] + self.stated

    @cached_property
    def stated(self) -> list[Promotion]:
        """Those in the shop's words that no rule has. Each gets a code, so that a total may leave it out."""
        exchange = f"{self._reply.plain} {self._facts.asked.plain}"
        if not _REDUCING.search(exchange):
            return []
        ruled = {value for one in self.selling.promotions for value in (one.percent, one.amount)}
        quoted, topic = {figure.value for figure in self._reply.figures}, topic_of(exchange)
        found = []
        for figure, own, is_remark in self._facts.statements:
            is_offer = figure.role == "off" or (figure.kind == "percent" and figure.role is None)
            is_meant = is_remark or not self.selling.promotions or topic & own
            if is_offer and is_meant and (is_remark or figure.value not in ruled) and figure.value:
                found.append(figure)
        found.sort(key=lambda figure: figure.value not in quoted)
        return [
            Promotion.model_construct(
                name=figure.text,
                code=f"#{number}",
                percent=figure.value if figure.kind == "percent" else None,
                amount=None if figure.kind == "percent" else figure.values[0],
                min_subtotal=figure.minimum,
                max_discount=figure.maximum if figure.maximum.is_finite() else None,
            )
            for number, figure in enumerate(found[:_MOST_STATED])
        ]

    @cached_property
    def free_from(self) -> Decimal | None:
        if self.shipping.free_from is not None:
            return self.shipping.free_from
        stated = (one.figure for one in self._facts.statements if one.figure.role == "threshold")
        return min((one.values[0] for one in stated if _FREE.search(one.lead + one.tail)), default=None)

    @cached_property
    def every_fee(self) -> set[Decimal | None]:
        if self.has_fees:
            return {self.shipping.fee, *(zone.fee for zone in self.shipping.zones)}
        return {one.figure.values[0] for one in self._facts.statements if _is_fee(one)} or {None}

    @cached_property
    def customers_fees(self) -> set[Decimal | None] | None:
        """To where the reply or the customer says that the parcel goes; None if nobody does."""
        facts = self._facts
        said = [one.text[:600] for one in facts.messages if one.role == "customer"]
        address = facts.draft.address if facts.draft else facts.details.get("address")
        for text in (said[0], self._reply.text, *said[1:], address or "") if self.has_fees else ():
            if found := fees_to(text, self.shipping):
                return set().union(*found)
        return None


def _is_fee(statement: Statement) -> bool:
    return statement.figure.is_amount and statement.figure.role == "fee"
