"""The part of one turn that is about an order."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from typing import Any

from brain.orders import reading
from brain.orders.draft import DETAILS, OrderDraft, OrderLine, OrderStep, products_in
from brain.orders.pricing import place_words
from brain.orders.review import Review, review
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from brain.reply.prompt import ModelAnswer
from brain.reply.proposal import Proposal
from brain.reply.turn import Turn
from brain.types import TurnInput
from config.phones import confirm_phone
from config.texts import translate

LONGEST_READ = 1000  # characters of one message
_RECENT = 8  # messages in which products, details and a promotion's code are looked for
_LONGEST = {"name": 60, "address": 300}
_SAME_ORDER_WITHIN = timedelta(days=1)


@dataclass(frozen=True, slots=True)
class OrderMove:
    """What a model's reading of the new messages does to the order."""

    step: OrderStep | None = None
    prompt: str = ""  # code's words for the customer, in place of the model's
    is_asked_more: bool = False  # the messages also ask something, which the model answers
    is_ordering: bool = False
    needs_staff: bool = False
    flags: Sequence[str] = ()


class OrderTaker:
    def __init__(self, turn: Turn, sale: Sale) -> None:
        self.turn, self.sale = turn, sale
        self._input = turn_input = turn.input
        self.wording = OrderWording(sale.selling, turn.language)
        self._last_order: dict[str, Any] = turn_input.profile.get("customer_profile", {}).get("last_order") or {}
        self.standing = self._review(turn_input.draft) if turn_input.draft else None
        self.terms = sale.terms(turn_input.now, turn.config.language)

    @classmethod
    def of(cls, turn: Turn) -> "OrderTaker | None":
        """None without the module."""
        sale = turn.input.assistant.sale
        return cls(turn, sale) if sale and sale.is_active(turn.input.now) else None

    @property
    def statements(self) -> list[str]:
        """The rules and totals that a reply may repeat."""
        statements = [self.terms]
        if self.standing and self.standing.draft.totals:
            statements.append(self.wording.bill(self.standing.draft.lines, self.standing.draft.totals))
        if self._last_order:
            statements.append(f"{self._last_order['code']}: {self.wording.money(self._last_order['total'])}")
        return statements

    @property
    def draft_flag(self) -> str:
        return translate("orders.flag_draft", self.turn.config.language)

    @property
    def has_ordered(self) -> bool:
        return bool(self._last_order)

    def told(self) -> TurnInput:
        """The input as the model gets it: with the draft in place of the products that were pinned."""
        if self.standing is None:
            return self._input
        draft = self.standing.draft
        known = {name: value for name, value in self._input.pinned.items() if name != "order"}
        known |= {detail: getattr(draft, detail) or "" for detail in DETAILS}
        known["draft order"] = products_in(draft.lines)
        if totals := draft.totals:
            known["draft order's total"] = self.wording.bill([], totals)
        return replace(self._input, pinned=known)

    def quote(self, lines: list[OrderLine], address: str, code: str) -> str:
        """Prices some goods as an order would be, or says what must be chosen first."""
        draft = self.amended(lines, {"address": address} if address else {}).model_copy(update={"lines": lines})
        if code and code.upper() in self._typed_words():
            draft.promotion_code = code.upper()
        reviewed = self._review(draft)
        if reviewed.has_questions or not reviewed.draft.totals:
            return reviewed.prompt or ""
        return self.wording.bill(reviewed.draft.lines, reviewed.draft.totals)

    def plain_yes(self) -> Proposal | None:
        """A bare yes to the read-back needs no model. If prices or stock have changed, it is read back anew."""
        if not (self.standing and self.standing.prompt and self._was_just_read_back()):
            return None
        if reading.assent(self.turn.text) != "plain":
            return None
        step, prompt = self.step_of(self.standing, is_agreed=True)
        return Proposal.certain(prompt, step, "place_order")

    def move(self, answer: ModelAnswer) -> OrderMove:
        text, intent = self.turn.text, reading.read_intent(answer.order)
        if intent.step == "cancel" and self.standing:
            return OrderMove(OrderStep(None), is_ordering=True)
        if not (reviewed := self._moved_on(intent, answer.facts)):
            return OrderMove(is_ordering=bool(self.standing) or intent.step != "none")
        asks = reading.asks_something(text)
        assent = reading.assent(text) if intent.step == "confirm" and not asks else None
        if assent == "with_more":
            reviewed.draft.note = text[:LONGEST_READ]
        step, prompt = self.step_of(reviewed, is_agreed=bool(assent))
        if not prompt:
            return OrderMove(step, is_ordering=True, needs_staff=True, flags=[self.draft_flag])
        return OrderMove(step, prompt, is_asked_more=asks, is_ordering=True)

    def _review(self, draft: OrderDraft) -> Review:
        return review(draft, self.turn.index, self.sale.selling, self.sale.day(self._input.now), self.wording)

    def _was_just_read_back(self) -> bool:
        """After anything else that the shop has said, a yes may mean that."""
        turn_input = self._input
        if not (turn_input.draft and turn_input.draft.read_back) or turn_input.staff_will_choose:
            return False
        last = next((message for message in reversed(turn_input.history) if message.role != "customer"), None)
        is_only_text = all(message.content_type in ("text", "button", "sticker") for message in turn_input.unanswered)
        is_last = last is not None and last.id == turn_input.draft.read_back[-1]
        return is_last and is_only_text and not self.turn.handoff

    def step_of(self, reviewed: Review, *, is_agreed: bool) -> tuple[OrderStep, str]:
        """Gives the step to that draft, and what the customer is to be told of it."""
        before, draft = self._input.draft, reviewed.draft
        is_same = before is not None and before.terms == draft.terms
        is_confirmed = is_agreed and reviewed.is_ready and is_same and self._was_just_read_back()
        step = OrderStep(draft, reviewed.is_ready, is_confirmed)
        if reviewed.is_ready and self._has_recent_order():
            return step, f"{self.wording.translate('another_order', code=self._last_order['code'])}\n{reviewed.prompt}"
        return step, reviewed.prompt or ""

    def _has_recent_order(self) -> bool:
        last = self._last_order
        return last.get("status") == "created" and (
            self._input.now - datetime.fromisoformat(last["at"]) < _SAME_ORDER_WITHIN
        )

    def _moved_on(self, order_intent: reading.OrderIntent, facts: dict[str, str]) -> Review | None:
        """None if the new messages leave the draft as it is, or start none."""
        standing = self.standing
        if not standing and (order_intent.step != "change" or not order_intent.lines):
            return None
        reviewed = self.checked(self.amended(order_intent.lines, self._as_written(facts, order_intent.phone)))
        reviewed.draft.is_guess = False
        if standing and order_intent.step == "none" and reviewed.draft.terms == standing.draft.terms:
            return None
        return reviewed if standing or reviewed.knows_any else None

    def checked(self, draft: OrderDraft) -> Review:
        reviewed = self._review(draft)
        if self._has_recent_order() and products_in(reviewed.draft.lines) == self._last_order["products"]:
            reviewed.prompt, reviewed.is_ready = None, False  # more likely a change to that order than a second one
        return reviewed

    def _recent_words(self) -> list[str]:
        """The customer's, newest first."""
        history = self._input.history[-_RECENT:]
        return [
            self.turn.text,
            *(message.text[:LONGEST_READ] for message in reversed(history) if message.role == "customer"),
        ]

    def _as_written(self, facts: dict[str, str], phone: str) -> dict[str, str]:
        """Those of a model's details that the customer did write, perhaps over several messages."""
        draft = self._input.draft
        written = set(place_words(" ".join([*self._recent_words(), (draft and draft.address) or ""])).split())
        details = {
            name: " ".join(facts[name].split())
            for name, longest in _LONGEST.items()
            if 0 < len(facts.get(name, "")) <= longest and set(place_words(facts[name]).split() or [""]) <= written
        }
        if number := confirm_phone(phone, self.turn.text):
            details["phone"] = number
        return details

    def amended(self, lines: list[OrderLine], details: dict[str, str]) -> OrderDraft:
        turn_input = self._input
        before = turn_input.draft or OrderDraft(changed_at=turn_input.now)
        known = {"name": turn_input.profile.get("name")} | turn_input.pinned
        known |= {detail: value for detail in DETAILS if (value := getattr(before, detail))}
        known |= self.turn.signals.facts | details
        changes = {detail: known.get(detail) for detail in DETAILS}
        codes = {one.code for one in self.sale.selling.promotions if one.runs_on(self.sale.day(turn_input.now))}
        changes["promotion_code"] = next((word for word in self._typed_words() if word in codes), before.promotion_code)
        return before.model_copy(update=changes | {"lines": lines or before.lines, "changed_at": turn_input.now})

    def _typed_words(self) -> list[str]:
        return [word for text in self._recent_words() for word in re.findall(r"[\w-]+", text.upper())]
