import random
from collections import Counter, defaultdict

import pytest

from brain.learning import steering
from brain.learning.layers import Pattern, direct_answer
from brain.learning.playbook import EXPLORING, Playbook


def playbook(records=None, explores=True, **changes):
    """Of the strategies a, b and c; `records` gives each key's weight and reward."""
    found = {
        key: Pattern("global", "closing", key, wording={"vi": key}, intents=["price"], **changes.get(key, {}))
        for key in "abc"
    }
    for key, (weight, reward) in (records or {}).items():
        evidence = {"weight": weight, "reward": reward}
        found[key] = Pattern("assistant", "closing", key, wording={"vi": key[-1]}, evidence=evidence)
    return Playbook(found | {"direct_answer": direct_answer("vi")}, {}, explores=explores)


def leaders(book, text=""):
    return [book.line_up("price", text, f"{number}/1").plays[0].key for number in range(1000)]


def test_a_few_turns_explore_and_always_the_same_ones():
    counts = Counter(leaders(playbook()))
    assert len(counts) == 4
    assert 1 - EXPLORING <= counts["price:a"] / 1000 < 0.95
    assert leaders(playbook()) == leaders(playbook())


def test_nothing_explores_when_pinned_switched_off_or_settled():
    assert set(leaders(playbook(c={"is_pinned": True}))) == {"price:c"}
    assert set(leaders(playbook(explores=False))) == {"price:a"}
    records = {f"price:{key}": (500, 300 if key == "b" else 100) for key in ("a", "b", "c", "direct_answer")}
    assert set(leaders(playbook(records))) == {"price:b"}


def test_keywords_are_whole_words_with_or_without_accents():
    book = playbook(explores=False, c={"keywords": ["đắt quá"]})
    assert book.line_up("price", "Dat qua shop!", None).plays[0].key == "price:c"
    assert "price:c" not in [play.key for play in book.line_up("price", "đặt quần", None).plays]


@pytest.mark.parametrize(("text", "applies"), [("có đau không", True), ("tới đâu rồi", False), ("toi dau roi", False)])
def test_a_keyword_is_not_another_word_with_the_same_letters(text, applies):
    plays = playbook(c={"keywords": ["đau"]}).line_up("price", text, None).plays
    assert ("price:c" in [play.key for play in plays]) is applies


def test_wording_goes_before_an_unclear_answer_only_once_it_has_earned_that_and_never_before_a_clear_one():
    def arranged(book, is_clear):
        return list(steering.arrange(book.line_up("price", "", None), ["x", "y", "z"], "vi", is_clear=is_clear))

    proven = playbook({"price:b": (20, 15)})
    assert arranged(playbook(), False) == ["x", "y", "a"]
    assert arranged(proven, False) == ["b", "x", "y"]
    assert arranged(proven, True) == ["x", "b", "a"]


@pytest.mark.parametrize("best", ["price:b", "price:c"])
def test_the_strategy_that_sells_comes_to_lead(best):
    chance, records = random.Random(1), defaultdict(lambda: [0, 0])
    for day in range(20):
        book = playbook(records)
        for customer in range(25):
            key = book.line_up("price", "", f"{day}/{customer}").plays[0].key
            records[key][0] += 1
            records[key][1] += 0.2 + 0.8 * (chance.random() < (0.35 if key == best else 0.1))
    assert playbook(records).line_up("price", "", None).plays[0].key == best
    assert records[best][0] > 250
