"""Fitting text to a platform: splitting, and Markdown as plain text."""

import re
import unicodedata
from bisect import bisect_right

from adapters.outgoing import Measure, utf16_units

# Where to cut, best first. A full stop counts only before a space, so 350.000đ and links stay whole.
_BREAKS = (re.compile(r"\n\s*\n"), re.compile(r"\n|[.!?…][\"'”’)]*\s|[。！？]"), re.compile(r"\s"))
_JOINER = "\u200d"

_MARKDOWN = (
    (re.compile(r"^[ \t]*```.*\n?", re.M), ""),
    (re.compile(r"^[ \t]*([*_-])(?:[ \t]*\1){2,}[ \t]*$", re.M), ""),
    (re.compile(r"^#{1,6}[ \t]+", re.M), ""),
    (re.compile(r"^([ \t]*)[*+][ \t]+", re.M), r"\1• "),
    (re.compile(r"!?\[(https?://[^\]\s]{1,2000})\]\(\1\)"), r"\1"),
    (re.compile(r"!?\[([^\[\]\n]{1,500})\]\((\S{1,2000}?)\)"), r"\1 (\2)"),
    (re.compile(r"(?<![\w/])(\*\*\*|\*\*|__|~~)(?=[^\s*])(.{1,2000}?)(?<=[^\s*])\1"), r"\2"),
    (re.compile(r"(?<![\w*])\*(?=[^\s*])([^*\n]{1,2000})(?<=\S)\*(?![\w*])"), r"\1"),
    (re.compile(r"`([^`\n]{1,2000})`"), r"\1"),
    (re.compile(r"(?<![\d*])\*\*(?!\*)|(?<!\*)\*\*(?![\d*])"), ""),
)
_MARKUP = re.compile(r"[*_`#\[~+]|---")


def without_markdown(text: str) -> str:
    """Chat apps show Markdown as stray marks. Sums such as 2*3 and masked numbers such as 090***123 stay."""
    if _MARKUP.search(text):
        for pattern, replacement in _MARKDOWN:
            text = pattern.sub(replacement, text)
    return text.strip()


def split_text(text: str, limit: int, measure: Measure = utf16_units) -> list[str]:
    """Cut into parts of at most `limit`: at paragraphs or sentence ends, else at words, else between characters."""
    parts, start, text = [], 0, text.strip()
    while start < len(text):
        end = start + _first_cut(text[start : start + limit + 1], limit, measure)
        if part := text[start:end].strip():
            parts.append(part)
        start = end
    return parts


def shortened(text: str, limit: int) -> str:
    """One line of at most `limit` UTF-16 units, which ends in an ellipsis if it was cut."""
    line = " ".join(text.split())
    return line if utf16_units(line) <= limit else f"{split_text(line, limit - 1)[0]}…"


def _first_cut(text: str, limit: int, measure: Measure) -> int:
    if measure(text) <= limit:
        return len(text)
    fits = max(1, bisect_right(range(1, len(text) + 1), limit, key=lambda size: measure(text[:size])))
    for pattern, shortest in zip(_BREAKS, (fits // 2, fits // 4, 1), strict=True):
        ends = [m.end() for m in pattern.finditer(text, 0, fits + 1) if len(text[: m.end()].rstrip()) <= fits]
        if ends and ends[-1] >= shortest:
            return ends[-1]
    return next((cut for cut in range(fits, 0, -1) if not _continues(text, cut)), fits)


def _continues(text: str, index: int) -> bool:
    """Whether the character at `index` belongs to the one before: an accent, or part of an emoji."""
    char = text[index : index + 1]
    is_skin_tone = "\U0001f3fb" <= char <= "\U0001f3ff"
    return bool(char) and (_JOINER in (char, text[index - 1]) or is_skin_tone or unicodedata.category(char)[0] == "M")
