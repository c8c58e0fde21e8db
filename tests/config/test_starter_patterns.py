import re
from collections import Counter
from itertools import combinations

import pytest

from brain.text.signals import INTENTS
from brain.text.words import WORD
from config.patterns import starter_files

FILES = starter_files()
ALL = [pattern for file in FILES.values() for pattern in file.patterns]
INDUSTRIES = ("fashion", "f&b", "beauty", "tech", "services", "education", "health", "real_estate", "travel")
CLAIM = re.compile(r"\d|%|miễn phí|giảm giá|cam kết|đảm bảo|còn hàng|có sẵn|\bfree\b|discount|guarantee|in stock", re.I)


def test_there_are_fifty_global_patterns_and_thirty_more_for_each_industry():
    assert {name: len(file.patterns) for name, file in FILES.items()} == {None: 50, **dict.fromkeys(INDUSTRIES, 30)}
    assert len({pattern.key for pattern in ALL}) == len(ALL)


def test_every_intent_has_three_strategies_that_need_no_keyword():
    assert {intent for pattern in ALL for intent in pattern.intents} == set(INTENTS)
    counts = Counter(intent for pattern in FILES[None].patterns if not pattern.keywords for intent in pattern.intents)
    assert {intent for intent in INTENTS if counts[intent] < 3} == set()


@pytest.mark.parametrize("part", ["strategy", "wording"])
@pytest.mark.parametrize("language", ["vi", "en"])
def test_no_two_are_alike(part, language):
    said = {one.key: set(WORD.findall(getattr(getattr(one, part), language).lower())) for one in ALL}
    assert [(a, b) for a, b in combinations(said, 2) if len(said[a] & said[b]) > 0.6 * len(said[a] | said[b])] == []


def test_no_wording_holds_a_figure_or_a_promise():
    assert [text for one in ALL for text in (one.wording.vi, one.wording.en) if CLAIM.search(text)] == []


def test_no_industrys_pattern_applies_to_every_message_whose_intent_is_not_known():
    of_industries = [pattern for industry in INDUSTRIES for pattern in FILES[industry].patterns]
    assert [one.key for one in of_industries if "other" in one.intents and not one.keywords] == []
