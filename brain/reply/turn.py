"""One turn's decision, as it takes shape. It calls no model and reads no database."""

from collections.abc import Iterable
from functools import lru_cache

from brain.grounding.sources import Sources, image_of
from brain.knowledge.hits import Hit
from brain.knowledge.index import Index
from brain.learning import steering
from brain.llm.errors import ModelError
from brain.matching.answer import KeylessAnswer
from brain.matching.evidence import CLEAR
from brain.prices.guard import PriceGuard
from brain.reply import handoff
from brain.reply.context_pack import ContextPack
from brain.reply.prompt import ModelAnswer
from brain.text.phrases import clauses
from brain.text.signals import COMPLAINT_BELOW, courtesy_of, read_signals
from brain.text.words import WORD
from brain.types import Citation, Decision, HandoffReason, LookupResult, Message, TurnInput
from config.folding import fold
from config.texts import translate

MAX_READ = 4000  # characters of a burst that rules and search look at
_LONGEST_FACT = {"name": 60, "address": 200, "size": 12, "order": 300}
_TALK = 6  # recent messages in which a total's products and quantities are looked for


def words_of(message: Message) -> str:
    """What the sender wrote or spoke. A photo's description is a model's words, not theirs."""
    return message.media_text if message.content_type == "audio" and message.media_text else message.text


def _ends_of(text: str) -> str:
    return text if len(text) <= MAX_READ else f"{text[: MAX_READ // 2]}\n{text[-MAX_READ // 2 :]}"


class Turn:
    def __init__(self, turn_input: TurnInput, prices: PriceGuard, index: Index) -> None:
        self.turn_input, self.prices = turn_input, prices
        self.config = config = turn_input.assistant.config
        self.text = _ends_of("\n".join(map(words_of, turn_input.unanswered)))
        self.signals = signals = read_signals([self.text])
        playbook = turn_input.assistant.playbook
        trades = playbook.trades_of(f"{turn_input.assistant.shop_name}\n{config.system_prompt or ''}", index)
        self.lineup = playbook.line_up(signals.intent, self.text, turn_input.turn_name, trades)
        if turn_input.draft and "phone" in signals.facts:
            signals.language = None  # a name and an address tell none
        language = signals.language or turn_input.profile.get("language") or config.language
        self.order_words: list[str] = []  # shipping rules, promotions and totals, as code has put them
        self.found: list[LookupResult] = []  # what modules know of this customer
        self.looked_up = ""  # the same, in words
        self.decision = Decision(
            reply="",
            intent=signals.intent,
            sentiment=signals.sentiment,
            emotions=signals.emotions,
            language="vi" if language == "auto" else language,
            facts=dict(signals.facts),
        )

    def apply_rules(self, *, keyless: bool) -> None:
        """Those that need no answer. Only the new messages count, so that an old request never triggers again."""
        turn_input = self.turn_input
        if handoff.mentions(self.config.handoff_keywords, self.text):
            self.hand_over("requested")
        elif handoff.is_capped(turn_input):
            self.hand_over("reply_cap")
        elif keyless:
            self._heed_customer()
        if handoff.mentions(self.config.forbidden_topics, self.text):
            self._leave_to_staff("forbidden")
        elif not keyless and handoff.has_unreadable_media(turn_input):
            self._leave_to_staff("media")

    async def look_up(self) -> None:
        if contact_id := self.turn_input.contact_id:
            asked = (one for one in self.turn_input.assistant.lookups if one.is_wanted(self.signals.intent, self.text))
            results = [await lookup.find(contact_id, self.decision.language, self.text) for lookup in asked]
            self.found = list(filter(None, results))
            self.looked_up = "\n".join(one.text for one in self.found)

    def greet(self) -> bool:
        """Answer an opening greeting with the shop's own, word for word."""
        turn_input, greeting = self.turn_input, self.config.greeting_message
        if not greeting or turn_input.history or turn_input.staff_will_choose or self.signals.intent != "greeting":
            return False
        if (
            any(message.media_text for message in turn_input.unanswered)
            or courtesy_of(clauses(self.text)) != "greeting"
        ):
            return False
        self.decision.reply, self.decision.suggestions, self.decision.confidence = greeting, [greeting], 1
        return True

    def hand_over(self, reason: HandoffReason) -> None:
        """Marks the turn for staff. The first reason that pauses the assistant stands."""
        if handoff.outweighs(reason, self.decision.handoff):
            self.decision.handoff, self.decision.is_answer = reason, False
            self.decision.reply = handoff.notice(self.turn_input, reason, self.decision.language)

    def take_draft(self, draft: KeylessAnswer) -> None:
        self.decision.suggestions = draft.suggestions
        self.decision.sources = _sources(draft.hits)
        self._heed_customer()
        self._settle(draft.reply, draft.confidence, draft.image_url, needs_staff=draft.incomplete)
        if draft.reply and self.decision.reply.startswith(draft.reply):
            self.decision.template_ids = draft.template_ids
        if self.turn_input.staff_will_choose or self.decision.handoff:
            self._offer(draft)

    def take_answer(self, answer: ModelAnswer, pack: ContextPack, unsupported_claims: list[list[str]]) -> None:
        """`unsupported_claims` holds the figures and promises without a source, for each of the answer's replies."""
        decision = self.decision
        passages = dict(enumerate(pack.hits, 1))
        self._take_reading(answer)
        decision.topic = answer.topic
        decision.facts = self._confirmed(answer.facts, pack) | decision.facts
        decision.sources = _sources(passages[number] for number in dict.fromkeys(answer.sources) if number in passages)
        ranked = sorted(zip(answer.replies, unsupported_claims, strict=True), key=lambda pair: bool(pair[1]))
        decision.suggestions = [reply for reply, _ in ranked]

        self._heed_customer()
        topics = self.config.forbidden_topics
        if topics and (answer.forbidden or handoff.mentions(topics, "\n".join(answer.replies[:1]))):
            self._leave_to_staff("forbidden")
        if figures := list(dict.fromkeys(figure for figures in unsupported_claims for figure in figures)):
            decision.flag = translate("handoff.flag_figures", self.config.language, figures=", ".join(figures))
            if unsupported_claims[0]:
                self.hand_over("failed_check")
        image = image_of(passages[answer.image].chunk) if answer.image in passages else None
        self._settle(next(iter(answer.replies), None), answer.confidence, image, needs_staff=answer.needs_staff)

    def take_failure(self, error: ModelError, draft: KeylessAnswer) -> None:
        """Staff get what was found without the model. Once they are called, the customer gets it, if it is clear."""
        is_clear = draft.reply and draft.confidence >= max(CLEAR, self.config.confidence_threshold)
        if is_clear and handoff.is_call_open(self.turn_input):
            self.take_draft(draft)
            return
        self._offer(draft)
        self.decision.sources = _sources(draft.hits)
        self.decision.flag = translate("handoff.flag_model", self.config.language, cause=error)
        self._heed_customer()
        self.hand_over("model_failure")

    def allowed_sources(self, pack: ContextPack, more: Iterable[Hit] = ()) -> Sources:
        turn_input = self.turn_input
        pinned = turn_input.pinned | self.signals.facts
        shop_words = [self.config.system_prompt, self.config.greeting_message, pinned.pop("notes", None)]
        shop_words += [*self.order_words, self.looked_up]
        shop_words += self.prices.staff_words(pack.history, _ends_of)
        customer_words = [_ends_of(words_of(message)) for message in pack.history if message.role == "customer"]
        recent = [_ends_of(words_of(message)) for message in reversed(pack.history[-_TALK:])]
        return Sources(
            chunks=[hit.chunk for hit in (*pack.hits, *more)],
            shop_words=[text for text in shop_words if text],
            customer_words=[self.text, *pinned.values(), *customer_words],
            talk=[self.text, *recent, pinned.get("order", ""), turn_input.referral or ""],
            address=pinned.get("address", ""),
        )

    def _offer(self, draft: KeylessAnswer) -> None:
        decision, is_clear = self.decision, draft.confidence >= CLEAR
        decision.patterns = steering.arrange(self.lineup, draft.suggestions, decision.language, is_clear=is_clear)
        decision.suggestions = list(decision.patterns)

    def _take_reading(self, answer: ModelAnswer) -> None:
        """Takes the model's intent and sentiment. It may add a complaint or a request for a person, never undo one."""
        decision, ours = self.decision, self.signals
        if answer.intent == "human" or ours.intent not in ("human", "complaint"):
            decision.intent = answer.intent or ours.intent
        if answer.sentiment is not None:
            is_unhappy = ours.sentiment < COMPLAINT_BELOW or handoff.is_upset(self.turn_input, ours.sentiment)
            decision.sentiment = min(ours.sentiment, answer.sentiment) if is_unhappy else answer.sentiment

    def _heed_customer(self) -> None:
        if self.decision.intent == "human":
            self.hand_over("requested")
        elif handoff.is_upset(self.turn_input, self.decision.sentiment):
            self.hand_over("negative")
        elif self.signals.asks_for_person:
            self.hand_over("requested")

    def _leave_to_staff(self, why: str) -> None:
        self.decision.flag = translate(f"handoff.flag_{why}", self.config.language)
        self.hand_over(handoff.unsure(self.turn_input))

    def _settle(self, reply: str | None, confidence: float, image_url: str | None, *, needs_staff: bool) -> None:
        decision = self.decision
        decision.confidence = confidence
        if not reply or confidence < self.config.confidence_threshold:
            self.hand_over(handoff.unsure(self.turn_input))
        elif not decision.handoff:
            decision.reply, decision.image_url = reply, image_url
            if needs_staff or any(one.needs_staff for one in self.found):
                decision.handoff, decision.is_answer = "unknown", True
                decision.reply = f"{reply}\n\n{handoff.follow_up_notice(self.turn_input, decision.language)}".strip()

    def _confirmed(self, facts: dict[str, str], pack: ContextPack) -> dict[str, str]:
        """Only what the customer wrote is pinned. An order may also use the shop's names for its products."""
        confirmed = {}
        written = WORD.findall(fold(self.text))
        for name, value in facts.items():
            if len(value) > _LONGEST_FACT.get(name, 0) or not (words := WORD.findall(fold(value))):
                continue
            if name == "order":
                earlier = [_ends_of(message.text) for message in pack.history[-_TALK:] if message.role == "customer"]
                texts = [*earlier, self.turn_input.pinned.get("order", ""), *(hit.chunk.text for hit in pack.hits)]
                if _mostly_within(words, [written, *map(_words_in, texts)]):
                    confirmed[name] = value
            elif f" {' '.join(words)} " in f" {' '.join(written)} ":
                confirmed[name] = value
        return confirmed


@lru_cache(maxsize=1024)
def _words_in(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(fold(text)))


def _mostly_within(words: list[str], texts: list[Iterable[str]]) -> bool:
    wanted = frozenset(words)
    known = {word for text in texts for word in wanted.intersection(text)}
    return sum(word in known or word.removeprefix("x").isdigit() for word in words) >= 0.8 * len(words)


def _sources(hits: Iterable[Hit]) -> list[Citation]:
    return [Citation(hit.chunk_id, hit.document_id, hit.title, hit.chunk.text, hit.score) for hit in hits]
