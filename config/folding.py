"""The one place where text loses its case and accents, so that it compares equal however it was typed."""

import re
import unicodedata

_LABEL_WORD = re.compile(r"[^\W_]+|%")


class _AccentTable(dict[int, str]):
    """A table for `str.translate` that works out each letter when it is first met."""

    def __missing__(self, code: int) -> str:
        parts = unicodedata.normalize("NFD", chr(code))
        plain = unicodedata.normalize("NFC", "".join(part for part in parts if not "\u0300" <= part <= "\u036f"))
        if code < 0x2000:  # every Latin letter, and a bound on the table
            self[code] = plain
        return plain


_FOR_TEXT = _AccentTable({ord("đ"): "d", ord("ð"): "d"})  # some keyboards give the Icelandic letter for "đ"
_FOR_LABELS = _AccentTable({ord("đ"): "d"})


def fold(text: str) -> str:
    """Lower case without accents: "Đổi trả" gives "doi tra"."""
    text = text.lower()
    return text if text.isascii() else text.translate(_FOR_TEXT)


def fold_label(text: str) -> str:
    """Folded words without punctuation: "Giảm giá (%)" gives "giam gia %"."""
    return " ".join(_LABEL_WORD.findall(unicodedata.normalize("NFD", text.lower()).translate(_FOR_LABELS)))


def align_for_folding(text: str) -> str:
    """NFC without stray combining marks, so that a place in the text is the same place in its folded form."""
    text = unicodedata.normalize("NFC", text)
    return text if len(fold(text)) == len(text) else "".join(letter for letter in text if len(fold(letter)) == 1)
