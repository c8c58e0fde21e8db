"""Which trades of its industry a shop is in: a beauty shop may sell cosmetics, run a spa, or both."""

from brain.knowledge.index import Index
from brain.text.phrases import Phrases, clauses

Trade = tuple[str, ...]  # the phrases that show it
_PASSAGES = 3  # that are read for each phrase


def is_in_trade(trade: Trade, about_shop: str, index: Index) -> bool:
    """Whether one of the phrases is in the shop's knowledge, or in `about_shop`: its name and instructions."""
    phrases = Phrases({"trade": trade})

    def shows(text: str) -> bool:
        return any(not found.guessed for part in clauses(text) for found in phrases.scan(part))

    passages = (hit.chunk.text for phrase in trade for hit in index.search(phrase, limit=_PASSAGES))
    return shows(about_shop) or any(map(shows, passages))
