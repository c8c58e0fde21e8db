"""What staff's edits and rejections say about how the shop likes to write."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from statistics import median
from typing import Any
from uuid import UUID

from brain.learning.common_wording import CommonWording
from brain.learning.redaction import Redactor, sentences
from brain.text.words import WORD

LEAST_CUSTOMERS = 3  # nothing is a habit, or to be avoided, on the strength of fewer
MAX_EXAMPLES = 2
MAX_AVOIDED = 3
_SENTENCES_SHOWN = 3
_LEAST_WORDS = 4  # a shorter sentence is a plain yes or no, which no shop can do without
_TRAITS: dict[str, Callable[[str], object]] = {
    "emoji": re.compile("[\U0001f300-\U0001faff\u2600-\u27bf]").search,
    "question": re.compile(r"\?").search,
    "formality": re.compile(r"\b(?:dạ|ạ)\b", re.I).search,
}


@dataclass(slots=True)
class StaffChoice:
    pattern_key: str
    contact_id: UUID
    converted: bool
    suggested: str
    edited: str | None
    written: list[str]  # sentences of the edit, redacted
    kept: list[str] = field(default_factory=list)  # sentences of the suggestion, redacted
    dropped: list[str] = field(default_factory=list)


def read_verdict(row: Mapping[str, Any], blank: str) -> StaffChoice:
    """What staff did with a suggestion, from a row of `storage.learning.feedback.staff_verdicts`."""
    facts = {name: str(value) for name, value in row["pinned_facts"].items()}
    redactor = Redactor([row["name"] or "", facts.pop("name", "")], facts.values())
    suggested, edited = row["suggested"] or "", row["edited"]
    written = [example for sentence in sentences(edited or "") if (example := redactor.example(sentence, blank))]
    verdict = StaffChoice(row["pattern_key"], row["contact_id"], row["converted"], suggested, edited, written)
    sent = _words(suggested if row["action"] == "accepted" else edited or "")
    for sentence in sentences(suggested):
        wanted = _words(sentence)
        if len(wanted) >= _LEAST_WORDS and (cleaned := redactor.example(sentence, blank)):
            (verdict.kept if 2 * len(wanted & sent) > len(wanted) else verdict.dropped).append(cleaned)
    return verdict


def _words(text: str) -> set[str]:
    return set(WORD.findall(text.lower()))


def common_wording(verdicts: Iterable[StaffChoice]) -> CommonWording:
    written = ((one.contact_id, sentence) for one in verdicts for sentence in (*one.written, *one.kept))
    return CommonWording(written, LEAST_CUSTOMERS)


def examples(verdicts: Iterable[StaffChoice], common: CommonWording) -> list[str]:
    """Staff's edits to show as examples: those that sold first, and otherwise in the order given."""
    ranked = sorted(verdicts, key=lambda verdict: not verdict.converted)
    texts = (" ".join(list(filter(common.covers, verdict.written))[:_SENTENCES_SHOWN]) for verdict in ranked)
    return list(dict.fromkeys(filter(None, texts)))[:MAX_EXAMPLES]


def avoided(verdicts: Iterable[StaffChoice]) -> list[str]:
    """Sentences that staff struck out or rejected for several customers, and seldom sent."""
    dropped: dict[str, set[UUID]] = defaultdict(set)
    kept: dict[str, set[UUID]] = defaultdict(set)
    for verdict in verdicts:
        for tally, found in ((dropped, verdict.dropped), (kept, verdict.kept)):
            for sentence in found:
                tally[sentence].add(verdict.contact_id)
    disliked = [text for text, by in dropped.items() if len(by) >= max(LEAST_CUSTOMERS, 2 * len(kept[text]))]
    return sorted(disliked, key=lambda text: (-len(dropped[text]), text))[:MAX_AVOIDED]


def habits(verdicts: Iterable[StaffChoice]) -> dict[str, Any]:
    """The ways in which most edits go, named as in config/texts/learning.toml, and the usual length in words."""
    edits = [(verdict.contact_id, verdict.suggested, verdict.edited) for verdict in verdicts if verdict.edited]
    if len({contact for contact, _, _ in edits}) < LEAST_CUSTOMERS:
        return {}
    found = []
    ratio = median(len(after.split()) / max(1, len(before.split())) for _, before, after in edits)
    if not 0.75 <= ratio <= 1.33:
        found.append("shorter" if ratio < 1 else "longer")
    for name, has in _TRAITS.items():
        share = sum(bool(has(after)) for _, _, after in edits) / len(edits)
        shift = sum(bool(has(after)) - bool(has(before)) for _, before, after in edits)
        if shift >= LEAST_CUSTOMERS and share >= 0.7:
            found.append(f"more_{name}")
        elif shift <= -LEAST_CUSTOMERS and share <= 0.3:
            found.append(f"less_{name}")
    return {"habits": found, "words": round(median(len(after.split()) for _, _, after in edits))}
