"""Finding people's names in a sentence: those on record, and any that a title or a call gives away."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from brain.text.words import WORD
from config.folding import align_for_folding, fold

_TITLES = frozenset({"anh", "chị", "chi", "em", "cô", "chú", "bác", "bạn", "ông", "bà", "bé"})
_SALUTATIONS = frozenset({"chào", "chao", "hi", "hello", "dear", "mr", "mrs", "ms", "thanks"})
_MAYBE_TITLES = frozenset(map(fold, _TITLES)) | {"a", "c", "e"}  # "ban" may be "bán", so only a known name goes
_NO_NAMES = _MAYBE_TITLES | _SALUTATIONS | {"shop", "i", "da", "oi"}
_INTRODUCING = re.compile(r"\b(?:(?:minh|mk|em|e|toi|anh|chi) (?:ten la|ten|la)|my name is|i am|i'?m|this is) ")
_NAME_ENDS = re.compile(r"(?: (?:day|nhe|nha|a|ne))*(?:[,.!]|$)|(?= (?:cho|muon|sdt|shop)\b)")
_SIGNING = re.compile(r"(?:^|(?<=[,.!?] ))(?:(?:em|chi|anh|minh) )?([a-z]+) (?:day|here)(?: (?:a|nhe|nha))?(?=[,.!]|$)")
_KINDS_OF_PEOPLE = frozenset({"nam", "nu", "ctv", "vip", "pregnant", "vegan", "new", "gi", "ai"})


def introductions(text: str) -> Iterator[tuple[tuple[int, int], str]]:
    """Where writers say who they are, and the name. "Mình là Hương" is one; "mình là sinh viên" is not."""
    text = align_for_folding(text)
    folded = fold(text)
    for lead in _INTRODUCING.finditer(folded):
        end = lead.end()
        for word in list(WORD.finditer(text, end, end + 40))[:4]:
            if word.start() > end + 1 or text[end : word.start()].strip():
                break
            if not word[0].istitle():
                is_lone_word = end == lead.end() and word[0].isalpha() and _NAME_ENDS.match(folded, word.end())
                end = word.end() if is_lone_word and fold(word[0]) not in _KINDS_OF_PEOPLE else end
                break
            end = word.end()
        if end > lead.end():
            yield (lead.start(), end), text[lead.end() : end]
    for signed in _SIGNING.finditer(folded):
        if (name := text[slice(*signed.span(1))]).istitle() and signed[1] not in _NO_NAMES:
            yield signed.span(), name


class Names:
    def __init__(self, known: Iterable[str]) -> None:
        names = [WORD.findall(fold(name)) for name in known]
        self.words = {word for name in names for word in name} - _NO_NAMES
        self._full_names = {pair for name in names for pair in pairwise(name)}

    def replaced(self, sentence: str, blank: str = "") -> str:
        words = list(WORD.finditer(sentence))
        plain = ["", *(fold(word[0]) for word in words), ""]
        capital = [False, *(word[0].istitle() and fold(word[0]) not in _NO_NAMES for word in words), False]
        pieces, copied, in_name = [], 0, False
        for place, word in enumerate(words, 1):
            before, this, after = plain[place - 1 : place + 2]
            follows = place > 1 and sentence[words[place - 2].end() : word.start()] in (" ", ". ")
            is_known = this in self.words
            previous = words[place - 2][0] if follows else ""
            # A title with a capital, inside a sentence, is part of a place's name: "Hai Bà Trưng".
            is_titled = (previous.lower() if place == 2 else previous) in _TITLES or previous.lower() in _SALUTATIONS
            is_named = is_titled or (in_name and follows) or (is_known and previous.lower() in _MAYBE_TITLES | _TITLES)
            # Beside another capital, a customer's name is part of something else: "Hà" in "Hà Nội".
            stands_alone = capital[place] and not (capital[place + 1] or (follows and place > 2 and capital[place - 1]))
            is_addressed = place > 1 or sentence[word.end() :].startswith(",")
            was_in_name = in_name and follows
            in_name = (
                (is_named and (is_known or capital[place]))
                or (is_known and stands_alone and is_addressed)
                or (after == "oi" and (is_known or capital[place]))
                or (this, after) in self._full_names
                or (in_name and (before, this) in self._full_names)
            )
            if in_name:
                pieces.append("" if was_in_name else sentence[copied : word.start()] + blank)
                copied = word.end()
        return "".join(pieces) + sentence[copied:]
