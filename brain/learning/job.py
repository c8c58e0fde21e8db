"""The learning job: collect, aggregate by intent and strategy, extract, store. It starts afresh each time."""

import asyncio
from collections import defaultdict
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from typing import Any
from uuid import UUID

from brain.learning import style
from brain.learning.evidence import HALF_LIFE_DAYS, confidence_from, figures
from config.patterns import STYLE
from config.texts import translate
from storage.db.database import Database, Row, transaction
from storage.learning import feedback, patterns

STYLE_WINDOW = timedelta(days=90)
STYLE_SAMPLES = 1000
_READ = 1000  # characters of each suggestion and edit


@dataclass(frozen=True, slots=True)
class LearningResult:
    samples: int
    patterns: int
    changed: int


async def learn(db: Database, assistant_id: UUID, language: str) -> LearningResult:
    await feedback.note_all_passed_over(db, assistant_id, STYLE_WINDOW)
    verdicts = await feedback.staff_verdicts(db, assistant_id, STYLE_WINDOW, STYLE_SAMPLES, _READ)
    wording, general = await asyncio.to_thread(_extract, verdicts, translate("learning.customer", language))
    async with transaction(db) as connection:
        await patterns.take_turn(connection, assistant_id)
        tallies = await feedback.tallies(connection, assistant_id, HALF_LIFE_DAYS)
        learned = []
        for key, rows in groupby(tallies, lambda row: row["pattern_key"]):
            pattern = {"pattern_type": "response_template", "pattern_key": key, **figures(map(dict, rows))}
            pattern["pattern_data"] |= wording.get(key, {})
            learned.append(pattern)
        learned += general
        if changed := await patterns.store_learned(connection, assistant_id, learned):
            await patterns.announce(connection, assistant_id)
    return LearningResult(sum(row["samples"] for row in tallies), len(learned), changed)


def _extract(rows: list[Row], blank: str) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The wording of each pattern, and the shop's general style if it shows one."""
    verdicts = [style.read_verdict(dict(row), blank) for row in rows]
    common = style.common_wording(verdicts)
    by_pattern = defaultdict(list)
    for verdict in verdicts:
        by_pattern[verdict.pattern_key].append(verdict)
    wording = {
        key: {"example_responses": style.examples(own, common), "avoid_patterns": style.avoided(own)}
        for key, own in by_pattern.items()
    }
    habits, avoided = style.habits(verdicts), style.avoided(verdicts)
    if not (habits.get("habits") or avoided):
        return wording, []
    samples = sum(row["action"] != "accepted" for row in rows)
    general = {
        "pattern_type": STYLE,
        "pattern_key": STYLE,
        "pattern_data": {**habits, "avoid_patterns": avoided},
        "confidence": confidence_from(samples),
        "sample_count": samples,
        "total_revenue": 0,  # it is counted under the strategies
    }
    return wording, [general]
