"""A text's sentences, and where each amount of money stands in them."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache

from brain.grounding.clauses import WRAPPED
from brain.grounding.figures import Figure, read_figures
from brain.grounding.spelled import NUMBER_WORDS
from brain.text.phrases import Phrases
from brain.text.words import WORD
from config.lexicons import lexicon

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!\bTP\.)(?<!\bTp\.)(?<!\bQ\.)(?<!^\d\.)[ \t]+|\s*\n\s*", re.MULTILINE)
_LONGEST = 1000  # characters; a longer sentence is cut at a comma, so that work grows only with the text's length
_CUT = re.compile(r".*[,;] |.* |.*", re.DOTALL)
_CUE = re.compile(r"\d|free|mi[ễe]n ph|bao ship", re.IGNORECASE)
CLAUSE_BREAK = re.compile(r"[,;](?!\d)|[|()•\n]| [-–—] ")


@dataclass(frozen=True, slots=True)
class StatedAmount:
    figure: Figure
    span: tuple[int, int] | None  # in its sentence; None where it is spelled out in words
    lead: str  # as written, since the amount before it
    tail: str  # up to the next

    def nearest(self, price: Decimal) -> Decimal:
        """Its value. "Giá 420" is 420.000đ or 420 dollars, whichever is closer to the price."""
        return min(self.figure.values, key=lambda value: abs(value - price))


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    start: int
    figures: list[Figure]
    amounts: list[StatedAmount]
    opens_paragraph: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)


@cache
def phrases(section: str) -> Phrases:
    return Phrases(lexicon("prices", section))


def may_state_money(text: str) -> bool:
    return bool(_CUE.search(text)) or not NUMBER_WORDS.isdisjoint(WORD.findall(text.lower()))


def sentences_of(text: str, *, is_row: bool = False) -> list[Sentence]:
    """Reads NFC text. A table's row is one sentence, since its cells mean nothing apart."""
    text = text if is_row else WRAPPED.sub(" ", text)
    gaps = [] if is_row else [gap.span() for gap in _SENTENCE_END.finditer(text)]
    found, start, opens_paragraph = [], 0, True
    for end, following in [*gaps, (len(text), len(text))]:
        while start < end:
            piece = text[start:end]
            if len(piece) > _LONGEST and (cut := _CUT.match(piece, 0, _LONGEST)):
                piece = cut[0]
            figures = read_figures(piece)
            found.append(Sentence(piece, start, figures, _amounts(piece, figures), opens_paragraph))
            start, opens_paragraph = start + len(piece), False
        start, opens_paragraph = following, text.count("\n", end, following) > 1
    return found


def _amounts(text: str, figures: list[Figure]) -> list[StatedAmount]:
    located: list[tuple[Figure, tuple[int, int] | None]] = []
    lowered, cursor = re.sub(r"[^\S\n]", " ", text.lower()), 0
    for figure in figures:
        if figure.kind in ("money", "bare"):
            span = _span(lowered, figure.text, cursor) if len(lowered) == len(text) else None
            located.append((figure, span))
            cursor = span[1] if span else cursor
    edges = [0, *(edge for _, span in located if span for edge in span), len(text)]
    amounts, place = [], 0
    for figure, span in located:
        if span:
            lead, tail = text[edges[place] : span[0]], text[span[1] : edges[place + 3]]
            place += 2
        else:
            lead, tail = figure.lead, figure.tail
        amounts.append(StatedAmount(figure, span, lead, tail))
    return amounts


def _span(text: str, written: str, start: int) -> tuple[int, int] | None:
    while (start := text.find(written, start)) >= 0:
        end = start + len(written)
        if not (text[start - 1 : start].isdigit() or text[end : end + 1].isalnum()):
            return start, end
        start += 1
    return None
