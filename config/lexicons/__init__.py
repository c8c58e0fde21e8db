"""Word lists that keyless mode reads customers' messages with: one TOML file for each subject.

A list is one string of phrases, parted by commas or line ends. Within a phrase `a/b` means either word, and `_`
joins the words of one alternative: `giao/gửi nhầm/sai_màu` stands for four phrases.
"""

import re
import tomllib
from functools import cache
from importlib.resources import files
from itertools import product


def _expand(listing: str) -> list[str]:
    return [
        " ".join(choice).replace("_", " ")
        for entry in re.split("[,\n]", listing)
        if entry.strip()
        for choice in product(*(slot.split("/") for slot in entry.split()))
    ]


@cache
def lexicon(subject: str, section: str) -> dict[str, list[str]]:
    """The phrases of each list in one section of a file."""
    text = files(__name__).joinpath(f"{subject}.toml").read_text(encoding="utf-8")
    return {name: _expand(listing) for name, listing in tomllib.loads(text)[section].items()}
