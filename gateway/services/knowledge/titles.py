"""Documents' titles in the reader's language."""

from brain.knowledge.editing import TAUGHT_TITLE
from brain.knowledge.products import MANUAL_TITLE
from config.texts import translate


def own_titles(language: str) -> dict[str, str]:
    """The documents that ScapBot makes itself are stored under English titles."""
    keys = {TAUGHT_TITLE: "uploads.title_taught", MANUAL_TITLE: "uploads.title_manual"}
    return {title: translate(key, language) for title, key in keys.items()}
