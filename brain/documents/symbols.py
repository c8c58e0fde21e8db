"""Ticks and boxes. Symbol fonts store them as letters: Wingdings draws "þ" as a ticked box."""

import re
from functools import lru_cache

TICKED, UNTICKED = "☑", "☐"
_FONTS = {
    "wingdings": {"☑": "þ", "☒": "ýx", "☐": "¨opqr", "✓": "ü", "✗": "û", "→": "àèð"},
    "wingdings2": {"☑": "R", "☒": "QST", "☐": "£*", "✓": "P", "✗": "O"},
    "webdings": {"☐": "c", "✓": "a", "✗": "r"},
    "symbol": {"≤": "£", "≥": "³", "×": "´", "±": "±", "°": "°", "→": "®"},
}
_TABLES = {
    font: {base + ord(letter): sign for sign, letters in signs.items() for letter in letters for base in (0, 0xF000)}
    for font, signs in _FONTS.items()
}
_UNKNOWN = re.compile("[\uf000-\uf0ff]")


@lru_cache(maxsize=256)
def font_named(name: str) -> str:
    """The symbol font that a name such as "ABCDEF+Wingdings-Regular" stands for, or an empty string."""
    key = re.sub(r"^[a-z]{6}\+|regular|mt$|[\W_]", "", name.lower())
    return key if key in _FONTS else ""


def decode(text: str, font: str) -> str:
    return _UNKNOWN.sub("", text.translate(_TABLES.get(font, {})))


def bullet(text: str, font: str) -> str:
    """The tick or box that starts a list's item, or an empty string for a mere ornament."""
    is_ornament = font == "wingdings" and text in ("q", "\uf071")  # the shaded square among Word's stock bullets
    sign = decode(text, font)
    return sign if is_tick(sign) and not is_ornament else ""


def is_tick(text: str) -> bool:
    return text in tuple("☑☒☐✓✔✗✘")


def box(is_ticked: bool) -> str:
    return TICKED if is_ticked else UNTICKED
