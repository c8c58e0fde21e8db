"""Cuts text to a size: between lines and sentences where it can, else between words."""

import re
from collections.abc import Iterator

from brain.text.tokens import count_tokens

# A full stop after a list number or an abbreviation ("TP. Hồ Chí Minh", "Q. 1") ends no sentence.
_SENTENCE_END = re.compile(
    r"\n+|[.!?…](?<!\b[A-ZĐ]\.)(?<!\b(?:T[Pp]|TX|TT|Mr|Ms|Dr|No|VD|vd)\.)(?<!^\d\.)(?<!^\d\d\.)[\"”’)]? +|[。！？]",
    re.MULTILINE,
)
_BREAKS = (_SENTENCE_END, re.compile(r"[,;] +"), re.compile(r"\s+"))


def split(text: str, size: int, overlap: int = 0) -> Iterator[tuple[int, int]]:
    """Spans of at most `size` tokens that cover the text. Each repeats up to `overlap` tokens of the one before."""
    held: list[tuple[int, int, int]] = []
    total = 0
    for piece in _pieces(text, 0, len(text), size, 0):
        if held and total + piece[2] > size:
            yield from _trimmed(text, held[0][0], held[-1][1])
            room, total, keep = min(overlap, size // 2, size - piece[2]), 0, len(held)
            while keep > 1 and total + held[keep - 1][2] <= room:
                keep -= 1
                total += held[keep][2]
            del held[:keep]
        held.append(piece)
        total += piece[2]
    if held:
        yield from _trimmed(text, held[0][0], held[-1][1])


def _pieces(text: str, start: int, end: int, size: int, depth: int) -> Iterator[tuple[int, int, int]]:
    tokens = count_tokens(text[start:end])
    if tokens <= size:
        yield start, end, tokens
    elif depth == len(_BREAKS):
        for at in range(start, end, size):
            stop = min(at + size, end)
            yield at, stop, count_tokens(text[at:stop])
    else:
        for stop in [*(found.end() for found in _BREAKS[depth].finditer(text, start, end)), end]:
            if stop > start:
                yield from _pieces(text, start, stop, size, depth + 1)
            start = stop


def _trimmed(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    span = text[start:end]
    if span.strip():
        yield end - len(span.lstrip()), start + len(span.rstrip())
