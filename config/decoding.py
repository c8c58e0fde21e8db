"""The one place where bytes of unknown encoding become text."""

import unicodedata

from charset_normalizer import from_bytes

# What Vietnamese and English users' programs save. Left to guess among all, short Vietnamese text is misread.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1258", "cp1252"]


def decode(content: bytes) -> str | None:
    """None for bytes that are not text."""
    best = from_bytes(content, cp_isolation=_ENCODINGS, threshold=1).best()
    return None if best is None else unicodedata.normalize("NFC", str(best))
