"""An assistant's patterns as they stand: its own layer over its industry's over the global one."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from decimal import Decimal
from sys import intern
from typing import Any, Literal
from uuid import UUID

from config.patterns import DIRECT, STYLE
from config.texts import translate
from storage.db.database import Queries, Row
from storage.learning import patterns

_FIGURES = ("confidence", "sample_count", "success_rate", "total_revenue", "avg_order_value", "updated_at")


@dataclass(slots=True)
class Pattern:
    source: Literal["global", "industry", "assistant"]
    pattern_type: str
    pattern_key: str  # a strategy, `intent:strategy` for its record with one intent, or `general_style`
    strategy: str = ""
    wording: dict[str, str] = field(default_factory=dict)  # by language
    intents: list[str] = field(default_factory=list)
    keywords: list[str] = field(default_factory=list)
    trade: tuple[str, ...] = ()  # the phrases that show a shop to be in its trade; none if it suits any shop
    example_responses: list[str] = field(default_factory=list)
    avoid_patterns: list[str] = field(default_factory=list)
    is_pinned: bool = False
    is_active: bool = True
    is_override: bool = False
    confidence: Decimal = Decimal(0)
    sample_count: int = 0
    success_rate: Decimal | None = None
    total_revenue: Decimal = Decimal(0)
    avg_order_value: Decimal | None = None
    evidence: dict[str, Any] = field(default_factory=dict)
    updated_at: datetime | None = None


def key_of(intent: str, strategy: str) -> str:
    return f"{intent}:{strategy}"


def parts_of(key: str) -> tuple[str, str]:
    """The intent, which is empty for a bare strategy, and the strategy."""
    intent, _, strategy = key.rpartition(":")
    return intent, strategy


def text_language(language: str) -> str:
    """Which of a pattern's two languages serves this one."""
    return "vi" if language.startswith(("vi", "auto")) else "en"


def direct_answer(language: str) -> Pattern:
    return Pattern("global", "response_template", DIRECT, translate("learning.direct_answer", language))


async def resolve(db: Queries, assistant_id: UUID, language: str, *, learned: bool = True) -> dict[str, Pattern]:
    """By key, the industry's before the global ones. Without `learned`, only what the owner set is laid over them."""
    found: dict[str, Pattern] = {}
    for row in await patterns.inherited(db, assistant_id):
        found.setdefault(row["pattern_key"], _inherited(row, language))
    found[DIRECT] = direct_answer(language)
    # Bare strategies come first, so that the owner's change to one reaches its record with each intent.
    for row in sorted(await patterns.own(db, assistant_id), key=lambda row: ":" in row["pattern_key"]):
        key = row["pattern_key"]
        below = found.get(parts_of(key)[1]) or Pattern("assistant", row["pattern_type"], key, is_active=key == STYLE)
        found[key] = _laid_over(below, row, language, row["pattern_data"] if learned else {})
    return found


def _inherited(row: Row, language: str) -> Pattern:
    data = row["pattern_data"]  # its texts are interned, since thousands of assistants hold the same ones
    return Pattern(
        row["source"],
        row["pattern_type"],
        row["pattern_key"],
        strategy=intern(data["strategy"][text_language(language)]),
        wording={code: intern(text) for code, text in data["wording"].items()},
        intents=data["intents"],
        keywords=data["keywords"],
        trade=tuple(data.get("trade", ())),
    )


def _laid_over(below: Pattern, row: Row, language: str, data: dict[str, Any]) -> Pattern:
    intent, _ = parts_of(row["pattern_key"])
    habits = [translate(f"learning.style_{name}", language, words=data["words"]) for name in data.get("habits", ())]
    changes: dict[str, Any] = {
        "source": "assistant",
        "pattern_key": row["pattern_key"],
        "strategy": " ".join(habits) or below.strategy,
        "intents": [intent] if intent else below.intents,
        "is_pinned": below.is_pinned or row["is_pinned"],
        "is_active": below.is_active and row["is_active"],
        "is_override": row["is_override"],
        **{name: row[name] for name in _FIGURES},
        **{name: data[name] for name in ("evidence", "example_responses", "avoid_patterns") if data.get(name)},
        **row["edits"],
    }
    if row["is_pinned"] or row["edits"]:  # the owner has made it the shop's own
        changes["trade"] = ()
    if "wording" in changes:  # the owner writes in the shop's language
        changes["wording"] = below.wording | {text_language(language): changes["wording"]}
    return replace(below, **changes)
