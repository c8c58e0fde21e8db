"""Carries struck text, raised text and links inside plain strings, from a format's reader to `meaning.settle`.

The first two take the forms that people can also type: combining strokes and superscript digits.
"""

import re
import unicodedata
from typing import NamedTuple

from brain.documents import symbols

STROKES = "\u0335-\u0338"
RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
LINK_START, LINK_END = "\ufdd0", "\ufdd1"  # code points that Unicode keeps for a program's own use
LINK = re.compile(f"{LINK_START}([^{LINK_START}{LINK_END}]*){LINK_END}")
_STROKE = re.compile(f"[{STROKES}]")
_LIVE = re.compile(rf"\w(?![{STROKES}])")
_RAISE = str.maketrans("0123456789", RAISED_DIGITS)
_NOTE_MARK = re.compile(r"[(\[]?(\d{1,2}(?:, ?\d{1,2}){0,3}|[*†‡]{1,3}|[abc])[)\]]?")
_STRIKING_TAG = re.compile(
    r"<(del|s|strike|\w{1,10}(?= [^<>]{0,300}line-through))(?: [^<>]{0,400})?>(.{0,1000}?)</\1>", re.I | re.S
)
_RAISING_TAG = re.compile(r"<sup>([^<>]{1,20})</sup>")
_ADDRESS = re.compile(r"https?://\S+|(?:mailto|tel):([^?\s]+)\S*", re.IGNORECASE)


class Look(NamedTuple):
    """What of a run's formatting changes its meaning."""

    is_struck: bool = False
    is_raised: bool = False
    font: str = ""  # a symbol font, or none

    def mark(self, text: str) -> str:
        text = symbols.decode(text, self.font) if self.font else text
        return struck(text) if self.is_struck else raised(text) if self.is_raised else text


PLAIN = Look()


def struck(text: str) -> str:
    return re.sub(r"(\S)", "\\1\u0336", unicodedata.normalize("NFC", unmarked(text)))


def raised(text: str) -> str:
    """Keeps digits and note marks apart from the figure before them. The "đ" of a price joins it."""
    core = text.strip()
    if digits := re.fullmatch(r"(\d{1,3})\s?(?:[đ₫€]|vn[dđ])?", core, re.IGNORECASE):
        return text.replace(digits[1], digits[1].translate(_RAISE))
    note = _NOTE_MARK.fullmatch(core)
    return text.replace(core, f"⁽{note[1]}⁾") if note else text


def linked(text: str, target: str) -> str:
    """The text with the address that it leads to, unless it already shows it, is struck, or leads inside the file."""
    address = _ADDRESS.fullmatch(target.strip().replace(" ", "%20"))
    words = text.rstrip()
    if not address or not words or _STROKE.match(words[-1]):
        return text
    shown = address[1] or address[0]
    is_phone = target.lower().startswith("tel:") and len(re.findall(r"\d", words)) > 6
    if is_phone or re.sub(r"^https?://(?:www\.)?|/$", "", shown) in words:
        return text
    return f"{words}{LINK_START}{shown}{LINK_END}{text[len(words) :]}"


def has_tags(text: str) -> bool:
    return "</" in text and any(sign in text for sign in ("</s>", "</del>", "</strike>", "line-through", "</sup>"))


def from_tags(text: str) -> str:
    """Marks what is struck or raised by bits of HTML, as in Markdown or in the descriptions of a shop's export."""
    return _RAISING_TAG.sub(lambda tag: raised(tag[1]), _STRIKING_TAG.sub(lambda tag: struck(tag[2]), text))


def labelled(label: str, text: str) -> str:
    """An item after its number or bullet, which is struck too if the whole item is."""
    if not label or not text.strip():
        return text
    return f"{label if _LIVE.search(text) else struck(label)} {text}"


def unmarked(text: str) -> str:
    """Every letter, struck or not, and no link."""
    return _STROKE.sub("", LINK.sub("", text))
