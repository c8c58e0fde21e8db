"""A card's button has a short title, so the words that a tap stands for travel in its payload."""

_PREFIX = "scapbot-say:"


def tap_payload(words: str) -> str:
    return _PREFIX + words


def tapped_words(payload: str) -> str:
    """Empty for any other button."""
    return payload.removeprefix(_PREFIX) if payload.startswith(_PREFIX) else ""
