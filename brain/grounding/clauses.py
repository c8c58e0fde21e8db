"""A text's clauses, folded, and whether each affirms what it mentions."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from brain.documents.content import Chunk
from config.folding import fold

POLITE = r"(?:da|vang|a|nhe|nha|ne|day|dau|luon|roi|anh|chi|ban|em|minh|co|chu|shop|oi)"
SHIPPING = r"(?:free)?ship\w*|giao(?! dich| kem)|van chuyen|cuoc|deliver\w*|postage"
_FREE = (
    r"(?<!tu van )mien phi|complimentary"
    r"|(?<![\w-])(?<!feel )(?<!you are )(?<!you['’]re )(?<!sugar )(?<!gluten )(?<!oil )(?<!alcohol )"
    r"free(?! (?:to|size|from|time|of (?!charge))\b|-)"
    r"|(?:khong|ko) (?:mat|tinh|ton|thu) (?:them )?(?:phi|tien)|no (?:extra |additional )?(?:cost|charge)"
)
_SHIP = r"(?:ship\w*|giao(?: hang)?|van chuyen|delivery|postage)"
FREE_SHIPPING = (
    rf"free ?ship\w*|(?:{_FREE}|mien)(?: phi| tien| standard)? {_SHIP}|(?<!thong )bao ship(?! sau)"
    rf"|(?:{_SHIP}|deliver)(?: (?:hang|tan noi|tan nha|hoan toan|duoc|la|se|is|will be|it|to you|at"
    rf"|for))*:? (?:{_FREE})"
)
CLAUSE_END = re.compile(
    r"[,;](?!\d)|[|()•]| [-–—] | (?:nhung|chu(?= khong)|but|though|although|however|except|so(?= (?:it|you|we)\b)) "
)
_SENTENCE = re.compile(r"(?:[^.!?\n]|[.!](?=\w)){1,500}[.!?]*")  # bounded, as each match reads its clause
_NOT = r"(?:khong|ko|k|chua|chang|hong(?= co\b| duoc)|not|no|never|cannot|unable|neither|nor|without|\w+n['’]t)"
_DENIAL = re.compile(rf"(?<![\w.,])(?<!\d ){_NOT}\b|\b(?:ngung|tu choi|ngoai tru|unavailable|excluded?s?|non-)")
_OVER = re.compile(r"\bhet $|^(?: \w+)? (?:da (?:het|ket thuc)|(?:has |have )?(?:ended|expired)|is over)\b")
# The rest of a list, as in "không có COD, trả góp hay freeship".
_ALTERNATIVES = re.compile(r"(?<=,) (?:(?:\w+ ){0,2}\w+, ){0,3}(?:\w+ ){0,3}(?:hay|hoac|n?or) ")
_DENYING = re.compile(rf"\b{_NOT} (?:co|nhan|ho tro|ap dung|offer|accept|have|do|provide) \w")
_OR = re.compile(r" (?:hay|or) ")
# A "not" that belongs to a condition, or to what the customer is spared.
_NO_DENIAL = re.compile(
    rf"\b(?:{_NOT} (?:vua|ung|hop|thich|hai long|ngon|dung|giong|can|lo|sao|qua|chi|mo|giat|su dung|boc|cat"
    r"|(?:mat|tinh|ton|thu) (?:them )?(?:phi|tien)|happy|satisfied|fit|like|only|problem|worry|extra|charge|cost)"
    rf"|(?:neu|if) (?:\w+ ){{0,3}}{_NOT})\b"
)
_RESUMING = re.compile(r"\w (?:duoc|van|se|shop|can|may|will|still)\b")
_DENIED_AFTER = re.compile(
    rf"\b(?:{_NOT}(?: {POLITE})*\W*$|{_NOT} (?:duoc|ap dung|ho tro|co|nhan|available|accepted|offered|possible"
    rf"|allowed)\b"
    r"|unavailable)"
)
_TICK = re.compile("([☑✓☐✗]) ?")
_TICK_AFTER = re.compile("^(.{1,100}): ([☑✓☐✗])$", re.MULTILINE)
_LOOKALIKE = re.compile(r"\b(?:báo|đợi|cô|tăng|tầng|cần)\b", re.I)  # of bao, đổi, có, tặng and can, once folded
WRAPPED = re.compile(r"\n(?<=[^\n]{60}[\w,]\n)(?=[^\W\dA-ZĐ])(?![^\n:]{1,30}:)")
_ASKING = re.compile(rf"\w (?:khong|ko|k|chua|ha)(?: {POLITE})*\W*$")
_UNSURE = re.compile(
    r"\b(?:(?:kiem tra|check|hoi|xac nhan)(?: lai| giup)?(?: \w+)? (?:xem|coi|ve)|whether"
    r"|(?:check|see|ask|confirm|know) (?:if|what|which)|let me check|khi nao|lieu|hope)\b"
    # What the customer said or wants, read back; and a matter that is passed to staff.
    r"|\b(?:you (?:mentioned|said)|(?:chi|anh|ban) (?:co )?noi(?! thanh)"
    r"|(?:chuyen|nho) (?:cho )?(?:nhan vien|bo phan))\b"
    r"|\b(?:dang cho|(?:like|wish) to|help(?: you)?|du muc) $|\bneu (?:(?!thi |shop|tiem|em |se |la )\w+ )*$"
    r"|\b(?:neu|khi|de|muon|can|ve|viec|yeu cau|hoi|chon|tim|xem|if|when|once|until|about|regarding|want|for)"
    r" (?:(?!shop|tiem|em |we )\w+ ){0,2}$|\b(?:if|when|once|until|as soon as) (?:\w+\W+){0,4}$"
)


@dataclass(frozen=True, slots=True)
class ProseClause:
    text: str
    written: str  # as long as `text`
    sentence: str
    is_question: bool
    ends_denial: bool  # it goes on with a list that an earlier clause denies

    def affirms(self, start: int, end: int) -> bool:
        """Whether what stands there is plainly said to be so."""
        before, after = self._around(start, end)
        after = re.split(r" (?:va|and|neu|if|khi|voi) ", after)[0]
        is_unsure = self.is_question or _UNSURE.search(self.text[:start])
        is_denied = self.ends_denial or any(_DENIAL.search(side) or _OVER.search(side) for side in (before, after))
        return not (is_unsure or is_denied or _LOOKALIKE.search(self.written, start, end))

    def denies(self, start: int, end: int) -> bool:
        """Whether it is plainly said not to be so. In "hàng chưa giặt được đổi trả" the "not" is another matter's."""
        before, after = self._around(start, end)
        denial = max(_DENIAL.finditer(before), key=re.Match.start, default=None)
        is_denied = denial and not _RESUMING.search(before[denial.end() :] + self.text[start:end])
        return bool(is_denied or _DENIED_AFTER.search(after))

    def _around(self, start: int, end: int) -> tuple[str, str]:
        return _NO_DENIAL.sub("", self.text[:start]).rpartition(" thi ")[2], _NO_DENIAL.sub("", self.text[end:])


def clauses_of(text: str) -> Iterator[ProseClause]:
    written = WRAPPED.sub(" ", unicodedata.normalize("NFC", text).replace("*", ""))
    folded = fold(written)
    written = written if len(written) == len(folded) else folded
    for sentence in _SENTENCE.finditer(folded):
        start, is_denied = sentence.start(), False
        for end, following in [
            *(at.span() for at in CLAUSE_END.finditer(folded, *sentence.span())),
            (sentence.end(), 0),
        ]:
            if (part := folded[start:end]).strip():
                asks = "?" in part or (not following and ":" not in part and bool(_ASKING.search(part)))
                asks |= bool(following and sentence[0].endswith("?") and _OR.match(folded, following))
                asks &= not re.match(r"\W*da khong\b", part)
                is_denied = is_denied and bool(_ALTERNATIVES.match(folded, start, sentence.end()))
                yield ProseClause(part, written[start:end], sentence[0], asks, is_denied)
                is_denied = is_denied or bool(_DENYING.search(part))
            start = following


def passage_of(chunk: Chunk) -> str:
    """An FAQ entry's questions are marked as such, however they were typed."""
    if not (chunk.questions and chunk.answer):
        return _ticks_in_words(chunk.text)
    answer = _ticks_in_words(chunk.answer.rstrip().replace("?\n", "? "))
    return "\n".join([*(f"{question}?" for question in chunk.questions), answer])


def _ticks_in_words(text: str) -> str:
    if not _TICK.search(text):
        return text
    return _TICK.sub(lambda tick: "; có " if tick[1] in "☑✓" else "; không có ", _TICK_AFTER.sub(r"\2\1.", text))


def subject_of(passage: str) -> tuple[str, str]:
    """The heading or questions that open a passage, and the rest."""
    lines = passage.split("\n")
    size = max((place for place, line in enumerate(lines[:-1], 1) if line.rstrip().endswith("?")), default=0)
    if not size and len(lines) > 1 and not re.search(r"[.!]$|: ", lines[0]) and len(lines[0]) < 120:
        size = 1
    return "\n".join(lines[:size]), "\n".join(lines[size:])
