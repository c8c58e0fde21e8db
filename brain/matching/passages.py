"""Whether a passage that search found is worth suggesting to staff."""

from functools import lru_cache

from brain.text.wording import Wording

_read = lru_cache(maxsize=64)(Wording)


@lru_cache(maxsize=1024)
def _contents(passage: str) -> tuple[frozenset[str], frozenset[str]]:
    """Gives its subjects, and the keys of its terms."""
    wording = Wording(passage)
    return frozenset(wording.subjects.places), wording.question.offers


def bears_on(passage: str, message: str) -> bool:
    """Search gives its best, however poor. A passage must have the message's subject, or most of its words."""
    subjects, offers = _contents(passage)
    asked = _read(message)
    if not subjects.isdisjoint(asked.subjects.places):
        return True
    topic = asked.question.topic
    shared = [term for term in topic if not term.seeks.isdisjoint(offers)]
    return len(shared) > len(topic) * 2 / 3 and any(term.label != "price" for term in shared)
