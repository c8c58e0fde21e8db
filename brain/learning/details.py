"""Finding one customer's details in a sentence: name, phone, email, address, and account and order numbers."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from brain.learning.names import Names, introductions
from brain.text.facts import stated_facts
from brain.text.words import WORD
from config.folding import fold
from config.phones import possible_phone_spans

Span = tuple[int, int]

# An email address, a number as long as an account's, or a code such as an order's.
_REFERENCE = re.compile(
    r"(?<![\w.+-])[\w.+-]{1,64}@[\w.-]{3,80}\w|(?<![\w.,])(?:\+\d|0)(?:[ .-]?\d){8,13}|(?<![\w.,])\d{9,}"
    r"|#\w*\d\w*|\b[A-Za-z]{1,8}[-_]?\d{5,}\w*"
)
_FIGURE_OR_LINK = re.compile(r"\d|@|://|\w\.[^\W\d]{2}")
_PLACES = re.compile(r"\b(?:địa chỉ|dia chi|đường|phường|quận|huyện|ngõ|hẻm|chung cư|street|address)\b", re.I)
# The patterns below read folded text.
_ORDER = re.compile(r"\b(?:ma (?:van )?don(?: hang)?|don(?: hang)? so|order (?:number|no|id))\b[^\d,.\n]{0,16}\d\w*")
_THE_SHOPS = re.compile(r"hotline|tong dai|lien he|\b(?:stk|tai khoan|zalo|email|mail|contact us|call us|account)\b")
_THE_CUSTOMERS = re.compile(r"\bcua (?:anh|chi|ban|minh)\b|\byour\b")
_DELIVERY = re.compile(r"\b(?:giao|ship|deliver)\b")
# The house number and street: a district or a city alone may be what a question is about.
_STREET = re.compile(r"\d[\w/]*,? \w+(?: \w+)?")


class DetailFinder:
    """Finds one customer's details, helped by the `names` and `details` on record and by what they have `written`."""

    def __init__(self, names: Iterable[str], details: Iterable[str], written: Iterable[str]) -> None:
        written = list(written)
        stated = [stated_facts(text) for text in written]
        details = [*details, *(facts["address"] for facts in stated if "address" in facts)]
        introduced = [name for text in written for _, name in introductions(text)]
        self.names = Names([*names, *introduced, *(facts["name"] for facts in stated if "name" in facts)])
        self._references = {
            _reference_key(text[start:end])
            for text in (*details, *written)
            for start, end in (*_reference_spans(text), *_phone_spans(text))
        }
        self._streets = {street[0] for detail in details if (street := _STREET.search(fold(detail)))}
        self._word_pairs = {pair for detail in details for pair in _word_pairs(detail)}

    def spans(self, sentence: str, *, by_staff: bool) -> Iterator[Span]:
        """Where the details are in a sentence from `align_for_folding`. What staff give as the shop's is left out."""
        folded, facts = fold(sentence), stated_facts(sentence)
        is_theirs = not by_staff or bool(_THE_CUSTOMERS.search(folded))
        may_be_theirs = is_theirs or not _THE_SHOPS.search(folded)
        yield from (found.span() for found in _ORDER.finditer(folded))
        if not by_staff:
            yield from (span for span, _ in introductions(sentence))
        # A row of sizes can look like a disguised number, so from staff that takes more to count.
        for spans, counts in ((_reference_spans(sentence), may_be_theirs), (_phone_spans(sentence), is_theirs)):
            yield from (span for span in spans if counts or _reference_key(sentence[slice(*span)]) in self._references)
        for street in self._streets:
            if (at := folded.find(street)) >= 0:
                yield at, len(folded) if by_staff else at + len(street)
        address = facts.get("address") if is_theirs or _DELIVERY.search(folded) else None
        for value in filter(None, (address, facts.get("name"))):
            if (at := folded.find(fold(value))) >= 0:
                yield at, at + len(value)

    def may_hold_any(self, sentence: str) -> bool:
        """Whether anything but a name might be a detail: any figure, link, place, or two words of one on record."""
        return bool(
            _FIGURE_OR_LINK.search(sentence)
            or _PLACES.search(sentence)
            or not self._word_pairs.isdisjoint(_word_pairs(sentence))
            or any(self.spans(sentence, by_staff=False))
        )

    def may_hold_name(self, sentence: str) -> bool:
        """Whether a word has a capital inside the sentence, or is part of a name on record."""
        words = WORD.findall(sentence)
        has_capital = any(word[0].isupper() and fold(word) not in ("i", "shop") for word in words[1:])
        return has_capital or not self.names.words.isdisjoint(map(fold, words))


def _reference_spans(text: str) -> Iterator[Span]:
    return (found.span() for found in _REFERENCE.finditer(text))


def _phone_spans(text: str) -> Iterator[Span]:
    """Leaves out a price range such as "0 - 350.000.000"."""
    return (span for span in possible_phone_spans(text) if not text.endswith((".000", ",000"), *span))


def _reference_key(reference: str) -> str:
    """The same for a phone number with and without its country code."""
    return re.sub(r"[\W_]", "", reference.lower())[-9:]


def _word_pairs(text: str) -> Iterator[tuple[str, str]]:
    return pairwise(WORD.findall(fold(text)))
