"""An order, and the sums and rules that price it, in a turn with no model."""

import re
from dataclasses import replace

from brain.matching.answer import FROM_CATALOGUE
from brain.matching.catalogue import Catalogue
from brain.matching.order_lines import priced_alike
from brain.matching.order_message import OrderMessage, read_message, subject_in, subject_of_both
from brain.matching.order_request import OrderRequest, read_order, read_taps
from brain.matching.order_words import says_both
from brain.orders import reading
from brain.orders.draft import OrderDraft, OrderLine, OrderStep
from brain.orders.pricing import zone_of
from brain.orders.review import Review
from brain.reply.keyless_terms import Terms
from brain.reply.order_taker import LONGEST_READ, OrderTaker
from brain.reply.proposal import MessageReading, Proposal
from brain.text.phrases import clauses
from brain.text.recipient import as_name
from brain.text.signals import courtesy_of, read_signals
from config.folding import fold
from config.texts import translate

_FROM_RULES = 0.99  # above any FAQ match: the rules are what an order is charged by
_HUY = re.compile(r"\bHuy\b")  # a name, though it reads as "hủy"
_SUM_REACH = 4  # messages back
_MOST_ASKED = 2  # times that one question about the goods is put, before staff are called


def with_keyless_order(found: Proposal, taker: OrderTaker, catalogue: Catalogue) -> Proposal:
    """Carries the order on where every word is understood, and else prefills a draft for staff."""
    return found if len(taker.turn.text) > LONGEST_READ else _KeylessOrder(found, taker, catalogue).proposal()


class _KeylessOrder:
    def __init__(self, found: Proposal, taker: OrderTaker, catalogue: Catalogue) -> None:
        self._found, self._taker, self._catalogue = found, taker, catalogue
        self._turn, self._wording = turn, _ = taker.turn, taker.wording
        self._draft = draft = taker.standing.draft if taker.standing else None
        self._lines = draft.lines if draft else []
        self._terms = Terms(taker.sale.selling, taker.sale.day(turn.input.now), taker.wording)
        self._codes, text = self._terms.take_codes(turn.text)
        self._message = read_message(text, catalogue, has_draft=bool(draft), has_code=bool(self._codes))
        self._is_plain = all(message.content_type in ("text", "button") for message in turn.input.unanswered)
        self._is_guess = bool(draft and draft.is_guess)

    def proposal(self) -> Proposal:
        request = self._request()
        turn, message, draft = self._turn, self._message, self._draft
        is_emptied = request.is_ordering and request.is_sure and not request.lines
        intent = turn.signals.intent
        if message.details:  # a name or a street asks for nothing, though "Huy" reads as "hủy"
            intent = read_signals([message.goods, *message.questions]).intent
        if draft and (is_emptied or (intent == "cancel_order" and not request.is_named)):
            is_asked = reading.is_a_question(turn.text)
            return self._found if is_asked else _sure(self._wording.translate("dropped"), OrderStep(None))
        if intent in ("order_status", "cancel_order") and not (draft and request.is_change):
            return self._found
        if request.asks_total and request.is_sure and not request.is_ordering and (total := self._sum(request)):
            return total
        if not request.is_sure and (request.is_change or (draft and self._may_object())):
            return self._guessed(request)
        goes_on = request.is_sure and (self._codes or message.notes or message.agrees or self._is_a_nod())
        if (request.is_ordering and request.is_sure) or (message.details and request.lines):
            return self._moved_on(request)
        asks_its_total = request.asks_total and request.is_sure and not request.is_named
        if draft and (message.details or asks_its_total or (goes_on and not reading.asks_something(turn.text))):
            return self._moved_on(request)
        return self._answer()

    def _read(self, text: str, before: int, standing: list[OrderLine]) -> OrderRequest:
        told = self._turn.input
        talk = told.history[:before], told.referral, self._catalogue
        subject = (subject_of_both(*talk) if says_both(text) else None) or subject_in(*talk)
        return read_order(text, self._catalogue, subject, standing, self._taker.sale.selling.currency)

    def _request(self) -> OrderRequest:
        """What the message does to the goods. Restating them all ends a guess."""
        message, draft, history = self._message, self._draft, self._turn.input.history
        if tapped := read_taps(self._turn.text, self._catalogue, self._lines, self._taker.sale.selling.currency):
            self._message, self._is_guess = OrderMessage(), self._is_guess and bool(self._lines)
            return tapped
        request = self._read(message.goods, len(history), self._lines)
        is_ordering = request.is_ordering and not _HUY.search(self._turn.text)
        if draft and not (message.details or is_ordering or message.agrees) and (name := self._name(draft)):
            message.details, message.goods = {"name": name}, ""
            return OrderRequest(self._lines, is_sure=self._is_plain)
        if self._is_guess and not request.is_addition:
            anew = self._read(message.goods, len(history), [])
            names_all = {line.name for line in self._lines} <= {line.name for line in anew.lines}
            is_restated = self._was_asked(self._wording.translate("ask_again"), within=2) or (
                names_all and anew.is_named
            )
            if anew.is_ordering and anew.is_sure and is_restated:
                request, self._is_guess = anew, False
        elif not draft and not request.is_named and request.is_sure and (request.is_change or message.details):
            request = self._added_up() or request
        if not draft and request.is_addition and request.is_ordering and history and not self._taker.has_ordered:
            request.is_sure = False  # it adds to something that is in no draft
        if not request.is_ordering and not request.asks_total:
            request.is_sure &= request.lines == self._lines
            request.lines = self._lines
        if not draft and message.details and not request.lines:  # a guess for staff: the goods last spoken of
            guess = self._read("lấy", len(history), []).lines
            request = OrderRequest(guess, is_sure=False, is_change=bool(guess))
        request.is_sure &= self._is_plain
        return request

    def _name(self, draft: OrderDraft) -> str | None:
        """A message that is only a name: labelled as one, or just asked for."""
        is_asked = not draft.name and self._was_asked(self._wording.translate("name"))
        return as_name(self._turn.text, is_asked=is_asked, is_all_that_lacks=bool(draft.phone and draft.address))

    def _added_up(self) -> OrderRequest | None:
        """ "Chốt nhé" after a sum orders what was added up."""
        history = self._turn.input.history
        for at in reversed(range(max(len(history) - _SUM_REACH, 0), len(history))):
            if history[at].role == "customer":
                text = self._terms.take_codes(history[at].text[:LONGEST_READ])[1]
                request = self._read(read_message(text, self._catalogue, has_draft=False, has_code=True).goods, at, [])
                if request.lines:
                    is_sum = request.asks_total and request.is_named
                    return replace(request, is_ordering=True, is_change=True, asks_total=False) if is_sum else None
        return None

    def _was_asked(self, words: str, within: int = 1) -> bool:
        replies = [one for one in self._turn.input.history if one.role != "customer"]
        return any(words in one.text for one in replies[-within:])

    def _times_asked(self, words: str) -> int:
        return sum(words in one.text for one in self._turn.input.history if one.role == "assistant")

    def _is_a_nod(self) -> bool:
        """Too little to place an order on, but a reason to say again what it waits for."""
        return courtesy_of(clauses(self._turn.text)) == "agreed" or self._turn.text.strip() in ("👍", "👌")

    def _may_object(self) -> bool:
        goods = self._message.goods
        return reading.has_doubt(goods) and not reading.is_a_question(goods)

    def _answer(self) -> Proposal:
        """A question about fees or promotions is answered from the rules."""
        found = self._found
        is_from_catalogue = found.confidence >= FROM_CATALOGUE and found.products and not found.needs_staff
        answer = self._terms.answer(self._turn.text, self._draft)
        if not answer or (is_from_catalogue and answer.has_other_words):
            return found
        if answer.is_all and self._is_plain:
            return Proposal(answer.text, _FROM_RULES, [answer.text, *found.suggestions[:2]])
        return replace(found, suggestions=[*found.suggestions[:1], answer.text, *found.suggestions[1:2]])

    def _sum(self, request: OrderRequest) -> Proposal | None:
        """What the goods that it names come to, or else the draft."""
        if self._draft and request.is_named:
            request = self._read(self._message.goods, len(self._turn.input.history), [])
        if not (request.lines and request.is_sure) or (self._is_guess and not request.is_named):
            return None
        if not self._draft and len(request.lines) == 1 and request.lines[0].quantity == 1:
            return None  # a price, which the look-up tells with its stock
        bill = self._bill(request.lines)
        return self._with_questions(_sure(bill), self._draft) if bill else None

    def _bill(self, lines: list[OrderLine]) -> str | None:
        resolver, currency = self._catalogue.resolver, self._taker.sale.selling.currency
        reviewed = self._reviewed([priced_alike(line, resolver, currency) for line in lines], self._place_named())
        if reviewed.has_questions or not (reviewed.prompt and reviewed.draft.totals):
            return None
        shown = [
            line.model_copy(update={"variant": said.variant}) if said.choices else line
            for line, said in zip(reviewed.draft.lines, lines, strict=True)
        ]
        return translate("keyless.basket", self._turn.language, bill=self._wording.bill(shown, reviewed.draft.totals))

    def _place_named(self) -> dict[str, str]:
        """The place that this message would have it sent to, or that the one before did."""
        earlier = [one.text[:LONGEST_READ] for one in self._turn.input.history[-2:] if one.role == "customer"]
        for text in (self._turn.text, *earlier):
            if not re.search(r"\b(?:ship|giao|gui)\b", fold(text)):
                break
            if zone_of(text, self._taker.sale.selling.shipping) or self._terms.fee_to(text):
                return {"address": text}
            if not re.search(r"\bca (?:tien |phi )?ship\b", fold(text)):
                break
        return {}

    def _reviewed(
        self, lines: list[OrderLine], details: dict[str, str], *notes: str, replaced: tuple[str, ...] = ()
    ) -> Review:
        draft = self._taker.amended(lines, self._message.details | details)
        kept = [one for one in (draft.note or "").split("\n") if not one.startswith(replaced)]
        draft.note = "\n".join(dict.fromkeys(filter(None, [*kept, *notes])))[-LONGEST_READ:] or None
        draft.is_guess = self._is_guess
        return self._taker.checked(draft)

    def _guessed(self, request: OrderRequest) -> Proposal:
        """Staff get the draft, with the words that were not understood as its note."""
        self._is_guess = True
        draft = self._reviewed(request.lines[: reading.MAX_LINES], {}, *self._message.notes, self._message.goods).draft
        if self._message.details and not self._message.goods and not self._turn.handoff:
            return self._asked_again(draft)
        if self._lines or draft.phone:
            return self._for_staff(draft)
        return replace(self._answer(), order=OrderStep(draft), flags=[self._taker.draft_flag])

    def _for_staff(self, draft: OrderDraft) -> Proposal:
        """A price is no answer to a change or an address, so it is only suggested."""
        answer = self._answer()
        answer = replace(answer, confidence=0) if answer.products else replace(answer, needs_staff=True)
        return replace(answer, order=OrderStep(draft), flags=[self._taker.draft_flag])

    def _asked_again(self, draft: OrderDraft) -> Proposal:
        if self._was_asked(question := self._wording.translate("ask_again")):
            return replace(self._for_staff(draft), confidence=0)
        asked = _sure(question, OrderStep(draft))
        return replace(asked, flags=[self._taker.draft_flag], needs_staff=bool(self._message.details))

    def _moved_on(self, request: OrderRequest) -> Proposal:
        taker, message = self._taker, self._message
        # A product's new colour takes the place of the one that was noted, unless more of it is added.
        replaced = () if request.is_addition else tuple(note.rpartition(":")[0] + ":" for note in request.notes)
        reviewed = self._reviewed(request.lines, {}, *message.notes, *request.notes, replaced=replaced)
        draft = reviewed.draft
        if self._is_guess and not self._turn.handoff:
            return self._asked_again(draft)
        if not (request.is_sure and reviewed.prompt) or self._turn.handoff:
            return self._for_staff(draft)
        is_agreed = message.agrees and not (message.goods or message.questions)
        step, prompt = taker.step_of(reviewed, is_agreed=is_agreed)
        if reviewed.has_questions and self._times_asked(prompt) >= _MOST_ASKED:
            return replace(self._for_staff(draft), confidence=0)
        told: list[str] = []
        if draft.totals and not (reviewed.is_ready or reviewed.has_questions):
            if request.asks_total and not draft.address and self._place_named() and (bill := self._bill(draft.lines)):
                told.append(bill)
            elif request.asks_total or self._codes:
                told.append(self._wording.translate("noted", goods=self._wording.bill(draft.lines, draft.totals)))
            elif draft.lines != self._lines:
                told.append(self._wording.translate("noted", goods=self._wording.priced(draft.lines)))
        elif request.asks_total and not draft.totals and (bill := self._bill(draft.lines)):
            told.append(bill)
        told += [self._wording.translate("noted_choice", choice=note) for note in request.notes]
        if totals := draft.totals:
            told += [
                self._terms.of_code(one, totals.subtotal) for one in self._codes if totals.subtotal < one.min_subtotal
            ]
        return self._with_questions(_sure("\n".join([*told, prompt]), step), draft)

    def _with_questions(self, proposal: Proposal, draft: OrderDraft | None) -> Proposal:
        """What else the message asks is answered by the rules, or left to staff."""
        if not self._message.questions:
            return proposal
        answer = self._terms.answer(" ".join(self._message.questions), draft)
        if not (answer and answer.is_all):
            return replace(proposal, needs_staff=True)
        return replace(proposal, reply=(reply := f"{answer.text}\n\n{proposal.reply}"), suggestions=[reply])


def _sure(reply: str, step: OrderStep | None = None) -> Proposal:
    intent = "place_order" if step and step.draft else None
    return Proposal(reply, _FROM_RULES, [reply], order=step, reading=MessageReading(intent))
