"""Recognises Vietnamese that was saved in an encoding without its letters, each of which became a question mark."""

import re

from config.errors import Refusal

_DAMAGED = re.compile(
    r"(?<![^\s,;:(|])(?:ngh?|[ckgnpt]h|tr|gi|qu|[bcdđghklmnprstvx])?[iuưy]?\?{1,3}(?:ng|nh|ch|[acimnoptuy])(?![\w=?])",
    re.IGNORECASE,
)
_KEPT = re.compile("[\u1ea0-\u1ef9]")


def refuse_if_lost(text: str) -> None:
    damaged = len(_DAMAGED.findall(text))
    if damaged > max(1, len(_KEPT.findall(text)), len(text.split()) / 50):
        raise Refusal(
            'The file\'s Vietnamese letters were lost on saving: each became "?". '
            "Save the original again as CSV UTF-8 or as XLSX.",
            code="lost_letters",
        )
