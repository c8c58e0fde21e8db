"""The part of one turn that is about an order."""

import re
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any

from brain.knowledge.hits import Hit
from brain.knowledge.index import Index
from brain.matching import answer as keyless
from brain.matching.catalogue import Catalogue
from brain.orders import reading
from brain.orders.draft import DETAILS, OrderDraft, OrderLine, OrderStep, products_in
from brain.orders.pricing import place_words
from brain.orders.review import Review, review
from brain.orders.sale import Sale
from brain.orders.wording import OrderWording
from brain.reply.context_pack import ContextPack
from brain.reply.keyless_order import asks_only_the_fee, read_keyless_order
from brain.reply.prompt import ModelAnswer
from brain.reply.turn import Turn
from brain.text.money import find_amounts
from brain.types import TurnInput
from config.folding import fold
from config.phones import confirm_phone
from config.texts import translate

_RECENT = 8  # messages in which products, details and a promotion's code are looked for
_LONGEST = {"name": 60, "address": 300}
_LONGEST_READ = 1000  # characters of one message
_SAME_ORDER_WITHIN = timedelta(days=1)
_ENDS_AS_QUESTION = re.compile(r"\?|\b(?:khong|ko|k|chu|sao|nao)(?: \w+)?\W*$(?<! nua)")
_FROM_RULES = 0.99  # above any FAQ match: the rules are what an order is charged by


class OrderTaker:
    def __init__(self, turn: Turn, sale: Sale, index: Index) -> None:
        self._turn, self._sale, self._index = turn, sale, index
        self._input = turn_input = turn.turn_input
        self._wording = OrderWording(sale.selling, turn.decision.language)
        self._last_order: dict[str, Any] = turn_input.profile.get("customer_profile", {}).get("last_order") or {}
        self._standing = self._review(turn_input.draft) if turn_input.draft else None
        self.terms = sale.terms(turn_input.now, turn.config.language)
        turn.order_words.append(self.terms)
        if self._standing and self._standing.draft.totals:
            turn.order_words.append(self._wording.bill(self._standing.draft.lines, self._standing.draft.totals))
        if self._last_order:
            turn.order_words.append(f"{self._last_order['code']}: {self._wording.money(self._last_order['total'])}")

    @classmethod
    def of(cls, turn: Turn, index: Index) -> "OrderTaker | None":
        """None without the module."""
        if (sale := turn.turn_input.assistant.sale) is None:
            return None
        return cls(turn, sale, index) if sale.is_active(turn.turn_input.now) else None

    def is_wanted(self, hits: list[Hit]) -> bool:
        """Whether the model is asked about an order at all."""
        signals = self._turn.signals
        if self._standing or signals.intent == "place_order" or "phone" in signals.facts:
            return True
        return any(hit.chunk.product for hit in hits)

    def told(self) -> TurnInput:
        """The input as the model gets it: with the draft in place of the products that were pinned."""
        if self._standing is None:
            return self._input
        draft = self._standing.draft
        known = {name: value for name, value in self._input.pinned.items() if name != "order"}
        known |= {detail: getattr(draft, detail) or "" for detail in DETAILS}
        known["draft order"] = products_in(draft.lines)
        if totals := draft.totals:
            known["draft order's total"] = self._wording.bill([], totals)
        return replace(self._input, pinned=known)

    def take_plain_yes(self) -> bool:
        """A bare yes to the read-back needs no model. If prices or stock have changed, it is read back anew."""
        if not (self._standing and self._standing.prompt and self._was_just_read_back()):
            return False
        if reading.assent(self._turn.text) != "plain":
            return False
        decision, prompt = self._turn.decision, self._keep(self._standing, is_agreed=True)
        decision.reply, decision.suggestions, decision.confidence, decision.intent = prompt, [prompt], 1, "place_order"
        return True

    def take_answer(self, answer: ModelAnswer, pack: ContextPack, unsupported_claims: list[list[str]]) -> None:
        """Takes the model's answer into the turn. Where the order moves on, code words that part."""
        answer = replace(answer, replies=[*answer.replies])  # the code's words earn the model's strategy no credit
        turn, order_intent = self._turn, reading.read_intent(answer.order)
        claims = [self._false_claim(reply, pack, order_intent) for reply in answer.replies]
        unsupported_claims = [
            figures + [claim] * bool(claim) for figures, claim in zip(unsupported_claims, claims, strict=True)
        ]
        if order_intent.step == "cancel" and self._standing:
            turn.decision.order = OrderStep(None)
        elif reviewed := self._moved_on(order_intent, answer.facts):
            asks = reading.asks_something(turn.text)
            assent = reading.assent(turn.text) if order_intent.step == "confirm" and not asks else None
            if assent == "with_more":
                reviewed.draft.note = turn.text[:_LONGEST_READ]
            prompt = self._keep(reviewed, is_agreed=bool(assent))
            if not prompt:
                answer.needs_staff = True
                turn.decision.flag = translate("orders.flag_draft", turn.config.language)
            elif not asks or answer.confidence >= turn.config.confidence_threshold:
                lead = answer.replies[0] if asks and answer.replies and not unsupported_claims[0] else ""
                if lead and not (reviewed.is_ready and any(find_amounts(lead))):  # two totals would be one too many
                    prompt = f"{lead}\n\n{prompt}"
                answer.replies[:1], unsupported_claims[:1], claims[:1] = [prompt], [[]], [""]
                answer.confidence, answer.needs_staff = 1, False
        turn.take_answer(answer, pack, unsupported_claims)
        if any(claims):
            turn.decision.flag = translate("orders.flag_claim", turn.config.language)

    def add_to(self, keyless_draft: keyless.KeylessAnswer, catalogue: Catalogue) -> keyless.KeylessAnswer:
        """With no model: carries the order on where every word is understood, and else prefills a draft for staff."""
        turn, turn_input, standing = self._turn, self._input, self._standing
        if standing and turn.signals.intent == "cancel_order" and not _ENDS_AS_QUESTION.search(fold(turn.text)):
            turn.decision.order = OrderStep(None)
            return keyless.KeylessAnswer(reply := self._wording.translate("dropped"), _FROM_RULES, [reply])
        if turn.signals.intent in ("order_status", "cancel_order") or len(turn.text) > _LONGEST_READ:
            return keyless_draft
        lines = standing.draft.lines if standing else []
        said = read_keyless_order(turn_input, turn.text, catalogue, lines, self._sale)
        if standing and said.is_change and not (said.is_sure and said.is_ordering) and not reading.assent(turn.text):
            standing.draft.is_guess = True  # reading it back unchanged would pass over what they asked
            turn.decision.order = OrderStep(standing.draft)
        if not said.lines or not (said.is_ordering or said.details or said.has_code):
            return self._with_terms(keyless_draft)
        if said.is_ambiguous and not standing and keyless_draft.confidence >= turn.config.confidence_threshold:
            return keyless_draft  # it lists the products to choose from
        reviewed = self._checked(self._amended(said.lines[: reading.MAX_LINES], said.details))
        if said.is_ordering and not said.is_sure and reading.asks_something(turn.text) and not said.details:
            return self._with_terms(keyless_draft)
        was_guess = bool(standing and standing.draft.is_guess)
        reviewed.draft.is_guess = was_guess or (not said.is_sure and said.lines != lines)
        if said.is_sure and not was_guess and reviewed.prompt and not turn.decision.handoff:
            reply = self._keep(reviewed, is_agreed=False)
            if not (reviewed.is_ready or reviewed.has_questions or reviewed.draft.lines == lines):
                reply = f"{self._wording.translate('noted', goods=self._wording.priced(reviewed.draft.lines))}\n{reply}"
            turn.decision.intent = "place_order"
            return keyless.KeylessAnswer(reply, _FROM_RULES, [reply])
        keyless_draft = self._with_terms(keyless_draft)
        if not (standing and reviewed.draft.terms == standing.draft.terms):
            turn.decision.order = OrderStep(reviewed.draft)
            turn.decision.flag = turn.decision.flag or translate("orders.flag_draft", turn.config.language)
            keyless_draft.incomplete |= bool(reviewed.draft.phone)
        return keyless_draft

    def _review(self, draft: OrderDraft) -> Review:
        return review(draft, self._index, self._sale.selling, self._sale.day(self._input.now), self._wording)

    def _was_just_read_back(self) -> bool:
        """After anything else that the shop has said, a yes may mean that."""
        turn_input = self._input
        if not (turn_input.draft and turn_input.draft.read_back) or turn_input.staff_will_choose:
            return False
        last = next((message for message in reversed(turn_input.history) if message.role != "customer"), None)
        is_only_text = all(message.content_type in ("text", "sticker") for message in turn_input.unanswered)
        is_last = last is not None and last.id == turn_input.draft.read_back[-1]
        return is_last and is_only_text and not self._turn.decision.handoff

    def _keep(self, reviewed: Review, *, is_agreed: bool) -> str:
        """Put the draft into the decision, and give what the customer is to be told of it."""
        before, draft = self._input.draft, reviewed.draft
        is_same = before is not None and before.terms == draft.terms
        is_confirmed = is_agreed and reviewed.is_ready and is_same and self._was_just_read_back()
        self._turn.decision.order = OrderStep(draft, reviewed.is_ready, is_confirmed)
        if reviewed.is_ready and self._has_recent_order():
            return f"{self._wording.translate('another_order', code=self._last_order['code'])}\n{reviewed.prompt}"
        return reviewed.prompt or ""

    def _has_recent_order(self) -> bool:
        last = self._last_order
        return last.get("status") == "created" and (
            self._input.now - datetime.fromisoformat(last["at"]) < _SAME_ORDER_WITHIN
        )

    def _moved_on(self, order_intent: reading.OrderIntent, facts: dict[str, str]) -> Review | None:
        """None if the new messages leave the draft as it is, or start none."""
        standing = self._standing
        if not standing and (order_intent.step != "change" or not order_intent.lines):
            return None
        reviewed = self._checked(self._amended(order_intent.lines, self._as_written(facts, order_intent.phone)))
        reviewed.draft.is_guess = False
        if standing and order_intent.step == "none" and reviewed.draft.terms == standing.draft.terms:
            return None
        return reviewed if standing or reviewed.knows_any else None

    def _checked(self, draft: OrderDraft) -> Review:
        reviewed = self._review(draft)
        if self._has_recent_order() and products_in(reviewed.draft.lines) == self._last_order["products"]:
            reviewed.prompt, reviewed.is_ready = None, False  # more likely a change to that order than a second one
        return reviewed

    def _recent_words(self) -> list[str]:
        """The customer's, newest first."""
        history = self._input.history[-_RECENT:]
        return [
            self._turn.text,
            *(message.text[:_LONGEST_READ] for message in reversed(history) if message.role == "customer"),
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
        if number := confirm_phone(phone, self._turn.text):
            details["phone"] = number
        return details

    def _amended(self, lines: list[OrderLine], details: dict[str, str]) -> OrderDraft:
        turn_input = self._input
        before = turn_input.draft or OrderDraft(changed_at=turn_input.now)
        known = {"name": turn_input.profile.get("name")} | turn_input.pinned
        known |= {detail: value for detail in DETAILS if (value := getattr(before, detail))}
        known |= self._turn.signals.facts | details
        changes = {detail: known.get(detail) for detail in DETAILS}
        codes = {one.code for one in self._sale.selling.promotions if one.runs_on(self._sale.day(turn_input.now))}
        typed = (word for text in self._recent_words() for word in re.findall(r"[\w-]+", text.upper()))
        changes["promotion_code"] = next((word for word in typed if word in codes), before.promotion_code)
        return before.model_copy(update=changes | {"lines": lines or before.lines, "changed_at": turn_input.now})

    def _false_claim(self, reply: str, pack: ContextPack, order_intent: reading.OrderIntent) -> str:
        is_ordering = self._standing or order_intent.step != "none"
        if not is_ordering and (self._last_order or any(message.role == "staff" for message in pack.history)):
            return ""  # it may speak of an order that does exist
        claim = reading.claim_of_order(reply) or ""
        return claim if is_ordering or not any(claim in hit.chunk.text for hit in pack.hits) else ""

    def _with_terms(self, draft: keyless.KeylessAnswer) -> keyless.KeylessAnswer:
        if self._turn.signals.intent not in ("shipping", "promotion") or draft.is_from_catalogue:
            return draft
        text = place_words(self._turn.text)
        for zone in self._sale.selling.shipping.zones:
            for place in filter(None, map(place_words, [zone.name, *zone.places])):
                text = re.sub(rf"\b{place}\b", "", text)
        subject, is_all = reading.terms_asked(text)
        is_all |= subject == "shipping" and asks_only_the_fee(self._turn.text)
        terms = self._wording.promotions(self._sale.day(self._input.now), on_shipping=subject == "shipping")
        if subject == "shipping":
            terms = (rules := self._wording.shipping_rules()) and f"{rules}\n{terms}".strip()
        if not (subject and terms):
            return draft
        reply = self._wording.translate(f"{subject}_answer", terms=terms)
        if is_all and all(message.content_type == "text" for message in self._input.unanswered):
            return keyless.KeylessAnswer(reply, _FROM_RULES, [reply, *draft.suggestions[:2]])
        draft.suggestions = [*draft.suggestions[:1], reply, *draft.suggestions[1:2]]
        return draft
