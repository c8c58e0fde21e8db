"""Which strategies a turn follows, in what order. All that depends on evidence is worked out once for each intent."""

import math
import random
import zlib
from dataclasses import dataclass
from functools import lru_cache
from uuid import UUID

from brain.knowledge.index import Index
from brain.learning.layers import Pattern, direct_answer, key_of, parts_of, resolve
from brain.learning.trades import Trade, is_in_trade
from brain.text.phrases import Phrases, clauses
from brain.text.words import WORD
from config.assistant import AssistantConfig
from config.folding import fold
from config.patterns import DIRECT, STYLE
from storage.db.database import Queries
from storage.learning import patterns

EXPLORING = 0.2  # the share of turns on which a strategy leads by its chance of being the best
PRIOR_WEIGHT = 5  # samples; a strategy's own record outweighs what it inherited after this many
USUAL_REWARD = 0.25  # until an intent has a record
# Where a strategy starts, as a share of the intent's mean reward: below one that has earned that mean.
_START = {"assistant": 0.86, "industry": 0.83, "global": 0.8}
_START_OF_DIRECT = 0.77
_KEYWORD_BONUS = 0.1
_KEYWORDS_WITHIN = 300  # characters at the end of a burst


@dataclass(frozen=True, slots=True)
class Play:
    """One strategy, for one intent."""

    key: str
    pattern: Pattern
    cues: tuple[str, ...]
    score: float  # the reward to be expected
    doubt: float  # its standard deviation

    @property
    def is_direct(self) -> bool:
        return parts_of(self.key)[1] == DIRECT


@dataclass(slots=True)
class Lineup:
    plays: list[Play]  # best first; never empty
    direct: Play  # among them, unless it is switched off
    is_exploring: bool
    style: Pattern | None


def spaced(text: str) -> str:
    """Folded words with a space on either side of each, so that `in` finds whole ones."""
    return f" {' '.join(WORD.findall(fold(text)))} "


@lru_cache(maxsize=2048)
def _phrases(keywords: tuple[str, ...]) -> Phrases:
    return Phrases({"keyword": keywords})


def _is_cued(play: Play, text: str, folded: str) -> bool:
    """Diacritics must agree, and one syllable needs its own: "đâu" and "dau" are not "đau". `folded` is `spaced`."""
    found = [word for word, cue in zip(play.pattern.keywords, play.cues, strict=True) if cue in folded]
    if not found or any(map(str.isascii, found)):
        return bool(found)
    return any(not match.guessed for part in clauses(text) for match in _phrases(tuple(found)).scan(part))


class Playbook:
    def __init__(self, found: dict[str, Pattern], lifts: dict[str, float], *, explores: bool) -> None:
        self._found, self._lifts, self._explores = found, lifts, explores
        style = found.get(STYLE)
        self._style = style if style and style.is_active else None
        self._ranked: dict[str, tuple[list[Play], Play, bool]] = {}
        self._trades = {pattern.trade for pattern in found.values() if pattern.trade}
        self._own_trades: frozenset[Trade] = frozenset()
        self._trades_read_from: tuple[str, int] | None = None

    @classmethod
    def empty(cls) -> "Playbook":
        return cls({DIRECT: direct_answer("en")}, {}, explores=False)

    @classmethod
    async def load(cls, db: Queries, assistant_id: UUID, config: AssistantConfig) -> "Playbook":
        found = await resolve(db, assistant_id, config.language, learned=config.learning)
        lifts = await patterns.verified_lifts(db, assistant_id) if config.learning else {}
        return cls(found, lifts, explores=config.learning)

    @property
    def patterns(self) -> list[Pattern]:
        return list(self._found.values())

    def with_patterns(self, changed: list[Pattern]) -> "Playbook":
        found = self._found | {pattern.pattern_key: pattern for pattern in changed}
        return Playbook(found, self._lifts, explores=self._explores)

    def trades_of(self, about_shop: str, index: Index) -> frozenset[Trade]:
        """Those of its patterns' trades that the shop is in. They are read again when its knowledge changes."""
        if self._trades and self._trades_read_from != (about_shop, index.generation):
            self._own_trades = frozenset(trade for trade in self._trades if is_in_trade(trade, about_shop, index))
            self._trades_read_from = about_shop, index.generation
        return self._own_trades

    def line_up(self, intent: str, text: str, turn_name: str | None, trades: frozenset[Trade] = frozenset()) -> Lineup:
        """The same for the same turn. One with no name, as in the playground, never explores."""
        if intent not in self._ranked:
            self._ranked[intent] = self._rank(intent)
        plays, direct, has_cues = self._ranked[intent]
        if has_cues:
            written = text[-_KEYWORDS_WITHIN:]
            folded = spaced(written)
            plays = [play for play in plays if not play.cues or _is_cued(play, written, folded)]
        plays = [play for play in plays if not play.pattern.trade or play.pattern.trade in trades] or [direct]
        if self._explores and turn_name and not plays[0].pattern.is_pinned:
            seed = zlib.crc32(turn_name.encode())
            if seed < EXPLORING * 2**32:
                draw = random.Random(seed).gauss
                first = max(plays, key=lambda play: draw(play.score, play.doubt))
                return Lineup([first, *(play for play in plays if play is not first)], direct, True, self._style)
        return Lineup(plays, direct, False, self._style)

    def _rank(self, intent: str) -> tuple[list[Play], Play, bool]:
        bare = {key: pattern for key, pattern in self._found.items() if intent in pattern.intents and ":" not in key}
        bare[DIRECT] = self._found[DIRECT]
        records = {name: self._found.get(key_of(intent, name), pattern) for name, pattern in bare.items()}
        weight = sum(record.evidence.get("weight", 0) for record in records.values())
        reward = sum(record.evidence.get("reward", 0) for record in records.values())
        usual = (reward + USUAL_REWARD) / (weight + 1)
        plays = []
        for name, record in records.items():
            key = key_of(intent, name)
            start = _START_OF_DIRECT if name == DIRECT else _START[bare[name].source]
            prior = usual * (start + _KEYWORD_BONUS * bool(record.keywords)) + self._lifts.get(key, 0)
            samples = record.evidence.get("weight", 0) + PRIOR_WEIGHT
            score = (record.evidence.get("reward", 0) + PRIOR_WEIGHT * prior) / samples
            doubt = math.sqrt(max(usual * (1 - usual), 0) / samples)
            plays.append(Play(key, record, tuple(map(spaced, record.keywords)), score, doubt))
        active = [play for play in plays if play.pattern.is_active]
        active.sort(key=lambda play: (not play.pattern.is_pinned, -play.score))
        return active, plays[-1], any(play.cues for play in active)
