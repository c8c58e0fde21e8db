"""One turn's decision, as it takes shape. It calls no model and reads no database."""

from collections.abc import Iterable
from functools import lru_cache

from brain.grounding.sources import Grounds, image_of
from brain.knowledge.hits import Hit
from brain.learning import steering
from brain.llm.errors import ModelError
from brain.matching.answer import Draft
from brain.matching.evidence import CLEAR
from brain.reply import handoff
from brain.reply.context_pack import Pack
from brain.reply.prompt import Answer
from brain.text.phrases import clauses
from brain.text.signals import courtesy_of, read_signals
from brain.text.words import WORD, fold
from brain.types import Decision, HandoffReason, Said, Situation, Source
from config.texts import say

MAX_READ = 4000  # characters of a burst that rules and search look at
_LONGEST_FACT = {"name": 60, "address": 200, "size": 12, "order": 300}
_TALK = 6  # recent messages in which a total's products and quantities are looked for


def words_of(said: Said) -> str:
    """What the sender wrote or spoke. A photo's description is a model's words, not theirs."""
    return said.media_text if said.content_type == "audio" and said.media_text else said.text


def _ends_of(text: str) -> str:
    return text if len(text) <= MAX_READ else f"{text[: MAX_READ // 2]}\n{text[-MAX_READ // 2 :]}"


class Turn:
    def __init__(self, situation: Situation) -> None:
        self.situation = situation
        self.config = config = situation.assistant.config
        self.text = _ends_of("\n".join(map(words_of, situation.unanswered)))
        self.signals = signals = read_signals([self.text])
        self.lineup = situation.assistant.playbook.line_up(signals.intent, self.text, situation.turn_name)
        language = signals.language or situation.profile.get("language") or config.language
        self.order_words: list[str] = []  # shipping rules, promotions and totals, as code has put them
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
        situation = self.situation
        if handoff.mentions(self.config.handoff_keywords, self.text):
            self.hand_over("requested")
        elif handoff.is_capped(situation):
            self.hand_over("reply_cap")
        elif keyless:
            self._heed_customer()
        if handoff.mentions(self.config.forbidden_topics, self.text):
            self._leave_to_staff("forbidden")
        elif not keyless and handoff.has_unreadable_media(situation):
            self._leave_to_staff("media")

    def greet(self) -> bool:
        """Answer an opening greeting with the shop's own, word for word."""
        situation, greeting = self.situation, self.config.greeting_message
        if not greeting or situation.history or situation.staff_will_choose or self.signals.intent != "greeting":
            return False
        if any(said.media_text for said in situation.unanswered) or courtesy_of(clauses(self.text)) != "greeting":
            return False
        self.decision.reply, self.decision.suggestions, self.decision.confidence = greeting, [greeting], 1
        return True

    def hand_over(self, reason: HandoffReason) -> None:
        """The first reason that pauses the assistant stands."""
        if self.decision.handoff in (None, "unknown"):
            self.decision.handoff = reason
            self.decision.reply = handoff.notice(self.situation, reason, self.decision.language)

    def take_draft(self, draft: Draft) -> None:
        self.decision.suggestions = draft.suggestions
        self.decision.sources = _sources(draft.hits)
        self._settle(draft.reply, draft.confidence, draft.image_url, needs_staff=draft.incomplete)
        if draft.reply and self.decision.reply.startswith(draft.reply):
            self.decision.template_ids = draft.template_ids
        if self.situation.staff_will_choose or self.decision.handoff:
            self._offer(draft)

    def take_answer(self, answer: Answer, pack: Pack, unfounded: list[list[str]]) -> None:
        """`unfounded` holds the figures and promises without a source, for each of the answer's replies."""
        decision = self.decision
        passages = dict(enumerate(pack.hits, 1))
        decision.intent = answer.intent or decision.intent
        decision.sentiment = decision.sentiment if answer.sentiment is None else answer.sentiment
        decision.topic = answer.topic
        decision.facts = self._confirmed(answer.facts, pack) | decision.facts
        decision.sources = _sources(passages[number] for number in dict.fromkeys(answer.sources) if number in passages)
        ranked = sorted(zip(answer.replies, unfounded, strict=True), key=lambda pair: bool(pair[1]))
        decision.suggestions = [reply for reply, _ in ranked]

        self._heed_customer()
        topics = self.config.forbidden_topics
        if topics and (answer.forbidden or handoff.mentions(topics, "\n".join(answer.replies[:1]))):
            self._leave_to_staff("forbidden")
        if figures := list(dict.fromkeys(figure for figures in unfounded for figure in figures)):
            decision.flag = say("handoff.flag_figures", self.config.language, figures=", ".join(figures))
            if unfounded[0]:
                self.hand_over("failed_check")
        image = image_of(passages[answer.image].chunk) if answer.image in passages else None
        self._settle(next(iter(answer.replies), None), answer.confidence, image, needs_staff=answer.needs_staff)

    def take_failure(self, error: ModelError, draft: Draft) -> None:
        """Staff still get what could be found without the model."""
        self._offer(draft)
        self.decision.sources = _sources(draft.hits)
        self.decision.flag = say("handoff.flag_model", self.config.language, cause=error)
        self._heed_customer()
        self.hand_over("model_failure")

    def grounds(self, pack: Pack, more: Iterable[Hit] = ()) -> Grounds:
        situation = self.situation
        pinned = situation.pinned | self.signals.facts
        shop_words = [self.config.system_prompt, self.config.greeting_message, pinned.pop("notes", None)]
        shop_words += self.order_words
        shop_words += [_ends_of(said.text) for said in pack.history if said.role == "staff"]
        customer_words = [_ends_of(words_of(said)) for said in pack.history if said.role == "customer"]
        recent = [_ends_of(words_of(said)) for said in reversed(pack.history[-_TALK:])]
        return Grounds(
            chunks=[hit.chunk for hit in (*pack.hits, *more)],
            shop_words=[text for text in shop_words if text],
            customer_words=[self.text, *pinned.values(), *customer_words],
            talk=[self.text, *recent, pinned.get("order", ""), situation.referral or ""],
            address=pinned.get("address", ""),
        )

    def _offer(self, draft: Draft) -> None:
        decision, is_clear = self.decision, draft.confidence >= CLEAR
        decision.patterns = steering.arrange(self.lineup, draft.suggestions, decision.language, is_clear=is_clear)
        decision.suggestions = list(decision.patterns)

    def _heed_customer(self) -> None:
        if self.decision.intent == "human":
            self.hand_over("requested")
        elif handoff.is_upset(self.situation, self.decision.sentiment):
            self.hand_over("negative")

    def _leave_to_staff(self, why: str) -> None:
        self.decision.flag = say(f"handoff.flag_{why}", self.config.language)
        self.hand_over(handoff.unsure(self.situation))

    def _settle(self, reply: str | None, confidence: float, image_url: str | None, *, needs_staff: bool) -> None:
        decision = self.decision
        decision.confidence = confidence
        if not reply or confidence < self.config.confidence_threshold:
            self.hand_over(handoff.unsure(self.situation))
        elif not decision.handoff:
            decision.reply, decision.image_url = reply, image_url
            if needs_staff:
                decision.handoff = "unknown"
                decision.reply += "\n\n" + handoff.follow_up_notice(self.situation, decision.language)

    def _confirmed(self, facts: dict[str, str], pack: Pack) -> dict[str, str]:
        """Only what the customer wrote is pinned. An order may also use the shop's names for its products."""
        confirmed = {}
        written = WORD.findall(fold(self.text))
        for name, value in facts.items():
            if len(value) > _LONGEST_FACT.get(name, 0) or not (words := WORD.findall(fold(value))):
                continue
            if name == "order":
                earlier = [_ends_of(said.text) for said in pack.history[-_TALK:] if said.role == "customer"]
                texts = [*earlier, self.situation.pinned.get("order", ""), *(hit.chunk.text for hit in pack.hits)]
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


def _sources(hits: Iterable[Hit]) -> list[Source]:
    return [Source(hit.chunk_id, hit.document_id, hit.title, hit.chunk.text, hit.score) for hit in hits]
