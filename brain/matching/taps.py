"""Reads a tap on a product's card. It has the exact title, whose words could otherwise be taken for a question."""

import re
from functools import cache

import numpy as np

from brain.catalogue.resolver import Candidates
from brain.matching.catalogue import Catalogue
from brain.matching.mentions import Mention
from config.texts import texts_of


@cache
def _openings() -> re.Pattern[str]:
    texts = (texts_of("cards", language)["take"] for language in ("vi", "en"))
    return re.compile("|".join(re.escape(text.removesuffix("{product}")) for text in texts))


def taps_in(text: str, catalogue: Catalogue) -> list[Mention]:
    """Gives one for each line, if every line is a tap."""
    mentions = []
    for line in dict.fromkeys(text.splitlines()):
        if not ((opening := _openings().match(line)) and (found := _titled(line[opening.end() :], catalogue))):
            return []
        mentions.append(Mention(found, None, {"take"}, []))
    return mentions


def _titled(title: str, catalogue: Catalogue) -> Candidates | None:
    """The variants with that title or name."""
    resolver = catalogue.resolver
    for end in (len(title), *(bracket.start() for bracket in re.finditer(r" \(", title))):
        mask = resolver.with_name(title[:end])
        for place in np.flatnonzero(mask).tolist():
            product = resolver.items[place].product
            mask[place] = title in (product.name, product.title)
        if mask.any():
            return Candidates(mask)
    return None
