"""One turn without a model: the shop's own words on a clear match, and suggestions for staff otherwise."""

import asyncio
import re
from collections.abc import Callable, Sequence, Set
from dataclasses import dataclass, field, replace
from decimal import Decimal
from uuid import UUID

from brain.catalogue.variant import Variant
from brain.documents.content import Chunk
from brain.knowledge.hits import Findings, Hit, IndexEntry
from brain.knowledge.index import Index
from brain.matching.basket import basket_total
from brain.matching.entry import FaqEntry
from brain.matching.evidence import CLEAR, SAME, UNCLEAR
from brain.matching.faq import worded
from brain.matching.matchers import Matchers, matchers_of
from brain.matching.offer import ASKS_PRICE, MOST_PRODUCTS, as_one_variant
from brain.matching.paraphrase import Fit
from brain.matching.passages import bears_on
from brain.matching.quoting import OfferWording
from brain.matching.templates import fill, match_templates
from brain.matching.typos import correct_typos
from brain.text.language import language_of
from brain.text.money import find_amounts
from brain.text.phrases import clauses
from brain.text.questions import read_question
from brain.text.signals import TextSignals, courtesy_of, read_signals
from brain.text.words import syllables
from brain.types import Message, TurnInput
from config.texts import translate
from storage.assistants.templates import ReplyTemplate

_SENTENCE_END = re.compile(r"(?<=[?!\n])(?![?!])|(?<=\.)\s")
_CONJUNCTION = re.compile(r",| (?:và|va|với lại|voi lai|với cả|and) ", re.I)
_QUESTION_WORDS = frozenset({"khong", "chua", "gi", "nao", "sao"})
_QUESTION_OPENERS = frozenset({"do", "does", "can", "could", "is", "are", "what", "which", "will"})
_IN_WORDS = ("text", "button", "sticker")  # a tap says what its button says
ANSWERED_IN_PLACE = 5000  # chunks; among more, a wide question would hold the event loop
_MOST_QUESTIONS = 4
_LONGEST_BURST = 2000  # characters; more is a letter, for a person to read
FROM_CATALOGUE = 0.97  # above every FAQ match but the same question
_COURTESY = 0.95
_WORTH_SUGGESTING = 0.15
_ELSEWHERE = Message("customer", "", "image")  # a history after which nothing is a follow-up

AsTold = Callable[[UUID, Chunk], Chunk | None]  # a chunk with today's prices, or None if it is held back


@dataclass(slots=True)
class KeylessAnswer:
    reply: str | None = None  # the best answer that there is; a clear match only if `confidence` says so
    confidence: float = 0
    suggestions: list[str] = field(default_factory=list)  # for staff, best first
    hits: list[Hit] = field(default_factory=list)
    image_url: str | None = None
    incomplete: bool = False  # the reply leaves part of the burst unanswered: send it, and call staff too
    template_ids: list[UUID] = field(default_factory=list)
    products: list[Variant] = field(default_factory=list)  # that the reply is about


@dataclass(slots=True)
class _Answer:
    text: str
    confidence: float
    hits: list[Hit] = field(default_factory=list)
    image_url: str | None = None
    for_staff: bool = False  # never sent, however low the assistant's threshold
    template_id: UUID | None = None
    fit: Fit | None = None  # of an FAQ answer to a paraphrase
    is_unasked: bool = False  # a price for goods that the message only names
    is_sold_out: bool = False
    needs_staff: bool = False  # it leaves part of the question
    products: list[Variant] = field(default_factory=list)


def _hit(source: IndexEntry, score: float) -> Hit:
    return Hit(source.chunk_id, source.document_id, source.title, source.chunk, score)


async def answer_keyless(
    turn_input: TurnInput,
    signals: TextSignals,
    index: Index,
    findings: Findings,
    templates: Sequence[ReplyTemplate],
    as_told: AsTold = lambda _, chunk: chunk,
) -> KeylessAnswer:
    """Draft the answer to a burst. `findings` adds passages to the suggestions, and is never sent."""
    turn = _Turn(turn_input, signals, index, await matchers_of(index), templates, as_told)
    draft = await asyncio.to_thread(turn.draft) if len(index) > ANSWERED_IN_PLACE else turn.draft()
    found = sorted(((rank, hit) for hits in findings.hits for rank, hit in enumerate(hits[:3])), key=lambda at: at[0])
    asked = "\n".join(message.text for message in turn_input.unanswered)[:_LONGEST_BURST]
    prose = (hit.chunk.text for _, hit in found if not (hit.chunk.product or hit.chunk.answer))
    passages = [passage for passage in prose if bears_on(passage, asked)]
    others = [answer.text for answer in turn.considered if answer.confidence >= _WORTH_SUGGESTING]
    texts = [draft.reply, *others[:2], *passages, *others[2:]]
    draft.suggestions = list(dict.fromkeys(text.strip() for text in texts if text))[:3]
    if draft.confidence < CLEAR:
        draft.hits = list({hit.chunk_id: hit for hit in (*draft.hits, *(hit for _, hit in found))}.values())[:5]
    return draft


def _is_question(text: str) -> bool:
    words = syllables(text)
    opens_one = _QUESTION_OPENERS.intersection(words[:1]) and language_of(text) != "vi"  # "cần" and "đồ" do not
    if "?" in text or _QUESTION_WORDS.intersection(words[-3:]) or opens_one:
        return True
    return bool(read_question(text).asks)


def _has_other_prices(answer: str, listed: Set[Decimal | None]) -> bool:
    amounts = {amount.value for amount in find_amounts(answer)}
    return bool(amounts) and amounts.isdisjoint(listed)


class _Turn:
    def __init__(
        self,
        turn_input: TurnInput,
        signals: TextSignals,
        index: Index,
        matchers: Matchers,
        templates: Sequence[ReplyTemplate],
        as_told: AsTold,
    ) -> None:
        self._input = turn_input
        self._index = index
        self._matchers = matchers
        self._templates = templates
        self._as_told = as_told
        self._language = signals.language or turn_input.profile.get("language") or turn_input.assistant.config.language
        self._values = {**turn_input.pinned, **signals.facts}
        self._values.pop("notes", None)  # staff's own
        name = self._values.get("name") or turn_input.profile.get("name") or ""
        shop = turn_input.assistant.shop_name
        self._values |= {"name": name, "customer_name": name, "shop": shop, "shop_name": shop}
        self._has_media = any(message.content_type not in _IN_WORDS for message in turn_input.unanswered)
        # Beside a photo, "cái này" means what is in the photo.
        self._may_follow_up = not self._has_media
        self.considered: list[_Answer] = []

    def draft(self) -> KeylessAnswer:
        # Coordinates ask nothing, and would hide the question beside them.
        burst = [message for message in self._input.unanswered if message.content_type != "sticker"]
        written = ["" if message.content_type == "location" else message.text for message in burst]
        text = "\n".join(written).strip() if written else "👍"  # a sticker alone is a nod
        if not text or len(text) > _LONGEST_BURST:
            return KeylessAnswer()
        sentences = [sentence.strip() for sentence in _SENTENCE_END.split(text)]
        asked = [sentence for sentence in sentences if (parts := clauses(sentence)) and not courtesy_of(parts)]
        answers, incomplete = self._answers(text, asked) if asked else (self._courtesy(text), False)
        self.considered.sort(key=lambda answer: answer.confidence, reverse=True)
        if not answers:
            return KeylessAnswer()
        return KeylessAnswer(
            reply="\n\n".join(dict.fromkeys(answer.text for answer in answers)),
            confidence=round(min(answer.confidence for answer in answers), 2),
            hits=list({hit.chunk_id: hit for answer in answers for hit in answer.hits}.values()),
            image_url=next((answer.image_url for answer in answers if answer.image_url), None),
            incomplete=incomplete or self._has_media or any(answer.needs_staff for answer in answers),
            template_ids=list({answer.template_id for answer in answers if answer.template_id}),
            products=[product for answer in answers for product in answer.products][:MOST_PRODUCTS],
        )

    def _answers(self, text: str, sentences: list[str]) -> tuple[list[_Answer], bool]:
        """The answers, and whether a question is left over."""
        whole = self._best(" , ".join(sentences))
        if (whole is None or whole.confidence < SAME) and len(sentences) < len(_SENTENCE_END.split(text)):
            whole = max(whole, self._best(text), key=lambda answer: answer.confidence if answer else 0)
        if whole and whole.confidence >= SAME:
            return [whole], False
        pieces = sentences if len(sentences) > 1 else _CONJUNCTION.split(sentences[0])
        pieces = [piece for piece in pieces if read_question(piece).terms]
        # A statement or a fragment may change what the question beside it means, so only questions stand alone.
        if 1 < len(pieces) <= _MOST_QUESTIONS:
            each = [self._piece(piece, place) for place, piece in enumerate(pieces)]
            clear = [answer for answer in each if answer]
            if len(clear) == len(each) and (len(sentences) > 1 or all(map(_is_question, pieces))):
                return clear, False
            if clear and all(map(_is_question, pieces)) and all(read_question(piece).topic for piece in pieces):
                return clear, True
        return [whole] if whole else [], False

    def _piece(self, text: str, place: int) -> _Answer | None:
        if place:
            self._may_follow_up = False  # an earlier piece may have named another product
        best = self._best(text)
        return best if best and best.confidence >= CLEAR else None

    def _best(self, text: str) -> _Answer | None:
        from_faq = self._from_faq(text)
        from_catalogue = self._from_catalogue(text)
        # A subject outranks the goods named beside it, and those outrank shared words.
        if any(one.fit and one.fit.is_by_subject for one in from_faq):
            from_catalogue = [one for one in from_catalogue if not one.is_unasked]
        elif any(not one.for_staff for one in from_catalogue):
            from_faq = [one for one in from_faq if not one.fit]
        if listed := {
            hit.chunk.product.price
            for one in from_catalogue
            if not one.for_staff
            for hit in one.hits
            if hit.chunk.product
        } - {None}:
            # However its text is worded, an answer with other figures does not outrank the catalogue's own.
            from_faq = [one for one in from_faq if not _has_other_prices(one.text, listed)]
        if any(one.is_sold_out and not (one.for_staff or one.is_unasked) for one in from_catalogue):
            from_faq = [one for one in from_faq if not any(find_amounts(one.text))]  # it would not say so
        intent = read_signals([text]).intent if self._templates else "other"
        filled = match_templates(text, intent, self._templates, self._values)
        answers = [
            *from_faq,
            *from_catalogue,
            *(
                _Answer(one.text, one.confidence, for_staff=one.confidence < CLEAR, template_id=one.template_id)
                for one in filled
            ),
        ]
        self.considered += answers
        return max(
            (answer for answer in answers if not answer.for_staff), key=lambda answer: answer.confidence, default=None
        )

    def _from_faq(self, text: str) -> list[_Answer]:
        matches = self._matchers.faq.match(text, self._matchers.names_goods)
        if not (matches and matches[0].confidence >= CLEAR) and (corrected := correct_typos(text, self._index)) != text:
            matches = self._matchers.faq.match(corrected, self._matchers.names_goods)
        return [
            _Answer(
                worded(match, (chunk.answer or "").strip(), self._language),
                match.confidence,
                [replace(_hit(match.entry.source, match.evidence.likeness), chunk=chunk)],
                chunk.image_url,
                for_staff=bool(match.evidence.conflict),
                fit=match.fit,
            )
            for match in matches[:3]
            if (chunk := self._told(match.entry))
        ]

    def _told(self, entry: FaqEntry) -> Chunk | None:
        """Chunks that share an answer may be about different products, whose prices have since parted."""
        first, *others = (self._as_told(source.chunk_id, source.chunk) for source in entry.sources)
        answer = first and (first.answer or "").strip()
        return first if all(other and (other.answer or "").strip() == answer for other in others) else None

    def _from_catalogue(self, text: str) -> list[_Answer]:
        told = self._input
        history, referral = (told.history, told.referral) if self._may_follow_up else ([_ELSEWHERE], None)
        if (offer := self._matchers.catalogue.look_up(text, history, referral)) is None:
            return []
        items = [item for product in offer.products[:MOST_PRODUCTS] for item in product]
        shown = [*offer.products[:MOST_PRODUCTS], *offer.instead]
        images = {item.product.image_url for item in items} - {None}
        is_sure = offer.kind in ("found", "sold_out", "extreme", "basket") and not offer.needs_staff
        if offer.kind == "basket":
            words = basket_total(offer, text, self._index, told, self._language)
        answer = _Answer(
            (offer.kind == "basket" and words) or OfferWording(offer, self._language).text(),
            (FROM_CATALOGUE if is_sure else CLEAR) if offer.is_clear else UNCLEAR / 2,
            [_hit(item.source, 1) for item in items[:12]],
            images.pop() if len(images) == 1 and len(offer.products) == 1 else None,
            for_staff=not offer.is_clear,
            is_unasked=not offer.attributes and offer.asks.isdisjoint(ASKS_PRICE),
            is_sold_out=offer.kind == "sold_out",
            needs_staff=offer.needs_staff or (offer.kind == "basket" and not words),
            products=[] if offer.kind == "overview" else [*map(as_one_variant, shown)],
        )
        return [answer]

    def _courtesy(self, text: str) -> list[_Answer]:
        if (own := self._from_faq(text)) and own[0].confidence >= SAME:
            return own[:1]
        courtesy = courtesy_of(clauses(text)) or ("agreed" if set(text) & set("👍👌❤🥰😍") else None)
        if courtesy is None:
            return []
        reply, template_id = self._fixed_phrase(courtesy)
        # "Ok" to "Em lên đơn nhé?" is an order, which a person must see.
        last = next((message for message in reversed(self._input.history) if message.role != "customer"), None)
        awaited = last and (
            last.role == "staff" or ("?" in last.text and last.text != self._fixed_phrase("greeting")[0])
        )
        return [_Answer(reply, UNCLEAR / 2 if courtesy == "agreed" and awaited else _COURTESY, template_id=template_id)]

    def _fixed_phrase(self, courtesy: str) -> tuple[str, UUID | None]:
        assistant = self._input.assistant
        if courtesy == "greeting" and assistant.config.greeting_message:
            return assistant.config.greeting_message, None
        own = ((one.id, *fill(one, self._values)) for one in self._templates if courtesy in one.intent_tags)
        fallback = translate(f"keyless.{courtesy}", self._language, shop=assistant.shop_name)
        return next(((text, template_id) for template_id, text, complete in own if complete), (fallback, None))
