"""The one place where bytes of unknown encoding become text."""

import unicodedata

from charset_normalizer import from_bytes

# What Vietnamese and English users' programs save, likeliest first; UTF-16 and UTF-32 need their byte-order mark.
# Left to choose by how tidy the text looks, the library misreads short Vietnamese text and emoji.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1258"]


def decode(content: bytes) -> str | None:
    """None for bytes that fit none of the encodings."""
    fits = from_bytes(content, cp_isolation=_ENCODINGS, threshold=100, preemptive_behaviour=False)
    best = min(fits, key=lambda fit: _ENCODINGS.index(fit.encoding), default=None)
    return None if best is None else unicodedata.normalize("NFC", str(best))
