"""Finding the names of streets, places and people, which without diacritics can read as anything."""

import re

from brain.text.words import WORD
from config.folding import align_for_folding, fold

# The patterns read folded text. A name ends at a word that goes on with the sentence.
_NO_NAME = (
    r"(?:shop|ma|sao|bi|roi|khong|ko|k|chua|nhung|van chua|cai|chiec|ngay|tuan|lan|hang|don|giao|ship|nay|qua|sai|nham"
    r"|lam an|lua dao|that vong)\b"
)
_NAME = rf"(?!{_NO_NAME})[a-z]{{1,7}}\b(?: (?!{_NO_NAME})[a-z]{{1,7}}\b){{0,3}}"
_HOUSE = r"\d{1,5}[a-z]?(?:/\d{1,5}[a-z]?){0,3},? (?:duong |pho )?"
_LEAD = r"(?:dia chi|d/c|dc|dchi|ve|den|toi|o|tai|so nha|ngo|hem|ngach|kiet)(?: (?:la|nha|minh|em|so)){0,3} ?:? ?"
_AREA = r"(?:[qp]\.? ?\d|quan \d|(?:phuong|huyen|tp|thanh pho|thi xa|hcm|tphcm|hn|ha noi|da nang|sai gon)\b)"
_LARGER_PLACES = rf"(?:, ?(?:{_AREA}\d?|{_NAME})){{0,4}}"
_NAMED = re.compile(
    rf"\b{_LEAD}{_HOUSE}{_NAME}{_LARGER_PLACES}"  # "dia chi 10 vo van tan"
    rf"|\b{_HOUSE}{_NAME}(?=(?:, ?{_NAME})?,? ?\b{_AREA}){_LARGER_PLACES}"  # "25 pham ngu lao q1"
    rf"|\b(?:phuong|huyen|tp|thanh pho|thi xa|duong|nguoi nhan|ho ten|(?:minh|em|toi) ten(?: la)?)[.:]? {_NAME}"
    rf"|^{_NAME}(?=[ ,-]{{1,3}}(?:sdt:? ?)?0\d{{2}})"  # before a phone number
    rf"|^\d{{1,5}}[a-z]?(?:/\d{{1,5}}){{0,3}} (?=(?:[a-z]+ ){{2}}[a-z]){_NAME}$",  # a line that is only that
    re.MULTILINE,
)
_CAPITALISED = re.compile(r"\b[A-Z][a-z]{1,6}(?: [A-Z][a-z]{1,6}){1,4}\b")


def without_proper_names(text: str) -> str:
    """Leaves a break where a name stood. A word in lower case with its diacritics means what it says, and stays."""
    aligned = align_for_folding(text)
    folded = fold(aligned)
    spans = [found.span() for found in _NAMED.finditer(folded)]
    has_lower_case = any(word.islower() for word in WORD.findall(aligned))
    spans += [
        run.span()
        for run in _CAPITALISED.finditer(aligned)
        if (has_lower_case or run[0].count(" ") > 1) and not re.search(rf"\b{_NO_NAME}", run[0].lower())
    ]
    if not spans:
        return text
    named = {place for start, end in spans for place in range(start, end)}
    return WORD.sub(
        lambda word: ";" if word.start() in named and (word[0].isascii() or word[0].istitle()) else word[0], aligned
    )
