"""An assistant's texts as customers are told them. Each is checked when first wanted, and then remembered."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal
from uuid import UUID

from brain.documents.content import Chunk
from brain.knowledge.hits import Hit, IndexEntry
from brain.learning.layers import Pattern
from brain.learning.playbook import Playbook
from brain.matching.templates import fill
from brain.orders.pricing import place_words
from brain.orders.reading import terms_asked
from brain.prices.checker import CheckedText, PriceChecker
from brain.prices.conflict import TextConflict
from brain.text.questions import read_question
from brain.time_slices import time_sliced
from brain.types import AssistantProfile, Message
from config.assistant import AssistantConfig
from storage.assistants.templates import ReplyTemplate

SourceKind = Literal["faq", "passage", "template", "pattern", "instructions"]
_SETTINGS = ("system_prompt", "greeting_message")
_TEXTS_KEPT = 2000
_CHECKED_IN_PLACE = 1500  # characters; more are checked off the event loop


@dataclass(frozen=True, slots=True)
class CheckedSource:
    """A text of the shop's that has conflicts."""

    kind: SourceKind
    id: str  # a chunk's or template's id, a pattern's key, or a setting's name
    title: str
    text: str
    checked: CheckedText  # its text is empty if the whole is held back
    document_id: UUID | None = None
    question: str | None = None


class PriceGuard:
    """Holds for one version of the knowledge, one set of rules and one day."""

    def __init__(self, checker: PriceChecker, texts: list[IndexEntry], templates: list[ReplyTemplate]) -> None:
        self.checker, self._entries = checker, texts
        self._chunks: dict[UUID, tuple[Chunk, Chunk | None, CheckedText]] = {}  # as stored, as told, and why
        self._remarks: dict[tuple[str, str | None], CheckedText] = {}
        self._profile: tuple[AssistantConfig, Playbook, AssistantConfig, Playbook] | None = None
        self._of_entries: list[CheckedSource] | None = None
        self._scanning = asyncio.Lock()
        self._templates = [(one, self._template(one)) for one in time_sliced(templates)]
        self.templates = [
            replace(one, content=checked.text) if checked.conflicts else one
            for one, checked in self._templates
            if checked.text
        ]

    def chunk(self, chunk_id: UUID, chunk: Chunk) -> Chunk | None:
        """Gives it as it is told, or None if it is held back."""
        return chunk if chunk.product else self._checked(chunk_id, chunk)[1]

    async def hits(self, found: list[list[Hit]]) -> list[list[Hit]]:
        def told() -> list[list[Hit]]:
            return [[new for hit in hits if (new := self._hit(hit))] for hits in found]

        unread = (hit for hits in found for hit in hits if not (hit.chunk.product or hit.chunk_id in self._chunks))
        is_long = sum(len(hit.chunk.text) for hit in unread) > _CHECKED_IN_PLACE
        return await asyncio.to_thread(told) if is_long else told()

    async def new_answer(self, text: str, questions: Sequence[str]) -> CheckedText:
        return await asyncio.to_thread(self._answer, text, questions)

    def _answer(self, text: str, questions: Sequence[str]) -> CheckedText:
        """An answer that has lost its point is held back whole."""
        checked = self.checker.check(text, questions)
        held = [one for one in checked.conflicts if one.is_held]
        if held and (any(one.sentence.start == 0 for one in held) or any(map(_asks_for_figure, questions))):
            return replace(checked, text="")
        return checked

    def assistant(self, profile: AssistantProfile) -> AssistantProfile:
        """Gives it with its instructions, greeting and patterns as they are told."""
        kept = self._profile
        if kept is None or kept[0] is not profile.config or kept[1] is not profile.playbook:
            config, playbook = profile.config, profile.playbook
            changes = {one.id: one.checked.text for one in self._of_config(config) if one.checked.text != one.text}
            changed = [new for one in playbook.patterns if (new := self._pattern(one)) != one]
            told = config.model_copy(update=changes) if changes else config
            kept = self._profile = config, playbook, told, playbook.with_patterns(changed) if changed else playbook
        is_same = kept[2] is profile.config and kept[3] is profile.playbook
        return profile if is_same else replace(profile, config=kept[2], playbook=kept[3])

    def staff_words(self, history: Sequence[Message], shortened: Callable[[str], str]) -> list[str]:
        """What staff wrote, less the prices that the catalogue no longer has. Their fees and offers are their own."""
        said, asked = [], ""
        for message in history:
            if message.role == "customer":
                asked = message.text[:300]
            elif message.role == "staff":
                said.append(self._remark(shortened(message.text), asked).text)
        return said

    async def conflicts(self, profile: AssistantProfile) -> list[CheckedSource]:
        """Checks every text. `profile` is the assistant as it is stored."""
        async with self._scanning:
            if self._of_entries is None:
                self._of_entries = await asyncio.to_thread(lambda: list(self._scan()))
        templates = (
            CheckedSource("template", str(one.id), one.name, one.content, checked) for one, checked in self._templates
        )
        patterns = (
            CheckedSource("pattern", one.pattern_key, one.pattern_key, text, self._remark(text))
            for one in profile.playbook.patterns
            if one.source == "assistant"
            for text in (one.strategy, *one.wording.values(), *one.example_responses)
        )
        others = [*templates, *self._of_config(profile.config), *patterns]
        return self._of_entries + [source for source in others if source.checked.conflicts]

    def _scan(self) -> Iterator[CheckedSource]:
        for entry in time_sliced(self._entries):
            chunk, _, checked = self._checked(entry.chunk_id, entry.chunk)
            if checked.conflicts:
                kind: SourceKind = "faq" if chunk.answer else "passage"
                question = next(iter(chunk.questions), None)
                text = chunk.answer or chunk.text
                yield CheckedSource(kind, str(entry.chunk_id), entry.title, text, checked, entry.document_id, question)

    def _hit(self, hit: Hit) -> Hit | None:
        chunk = self.chunk(hit.chunk_id, hit.chunk)
        if chunk is None:
            return None
        return hit if chunk is hit.chunk else replace(hit, chunk=chunk)

    def _checked(self, chunk_id: UUID, chunk: Chunk) -> tuple[Chunk, Chunk | None, CheckedText]:
        known = self._chunks.get(chunk_id)
        if known is None or known[0] is not chunk:  # a search may have met a newer index
            if chunk.answer:
                checked = self._answer(chunk.answer, chunk.questions)
                told = replace(chunk, answer=checked.text, text=self._faq_text(chunk, checked.text))
            else:
                checked = self.checker.check(chunk.text, chunk.headings[-1:], is_row=chunk.kind == "row")
                told = replace(chunk, text=checked.text)
            known = self._chunks[chunk_id] = (
                chunk,
                (chunk if told == chunk else told) if checked.text else None,
                checked,
            )
        return known

    def _faq_text(self, chunk: Chunk, answer: str) -> str:
        """Its questions are checked too, or an old price in one would be a source for a reply."""
        asked, found, rest = chunk.text.rpartition(chunk.answer or "")
        if not found:
            return self.checker.check(chunk.text, chunk.questions).text
        return self.checker.check(asked, with_terms=False).text + answer + rest

    def _template(self, template: ReplyTemplate) -> CheckedText:
        checked = self._answer(fill(template, {})[0], template.keywords or [template.name])
        return checked if any(map(_changes_text, checked.conflicts)) else replace(checked, text=template.content)

    def _remark(self, text: str, asked: str | None = None) -> CheckedText:
        key = text, asked
        if (checked := self._remarks.get(key)) is None:
            if len(self._remarks) >= _TEXTS_KEPT:
                self._remarks.clear()
            checked = self._remarks[key] = self.checker.check(text, [asked] if asked else [], with_terms=asked is None)
        return checked

    def _of_config(self, config: AssistantConfig) -> Iterator[CheckedSource]:
        for name in _SETTINGS:
            if text := getattr(config, name):
                yield CheckedSource("instructions", name, name, text, self._remark(text))

    def _pattern(self, pattern: Pattern) -> Pattern:
        if pattern.source != "assistant":  # the starters hold no figures
            return pattern
        return replace(
            pattern,
            strategy=self._remark(pattern.strategy).text,
            wording={code: self._remark(text).text for code, text in pattern.wording.items()},
            example_responses=[told for text in pattern.example_responses if (told := self._remark(text).text)],
        )


def _changes_text(conflict: TextConflict) -> bool:
    return conflict.reason != "no_rule"


def _asks_for_figure(question: str) -> bool:
    return bool(read_question(question).labels & {"price", "ask_amount"} or terms_asked(place_words(question))[0])
