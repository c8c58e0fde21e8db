"""What customers and staff read, in Vietnamese and English: one TOML file for each subject.

A subject is a file here, such as `alerts`, or a package with a `texts.toml` of its own, such as `adapters.zalo`.
"""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def _subject(name: str) -> dict[str, dict[str, str]]:
    file = files(name) / "texts.toml" if "." in name else files(__name__) / f"{name}.toml"
    return tomllib.loads(file.read_text(encoding="utf-8"))


def translate(key: str, language: str, /, **values: object) -> str:
    """Render `subject.name`. Languages other than Vietnamese get English."""
    subject, _, name = key.rpartition(".")
    return _subject(subject)[name]["vi" if language.startswith(("vi", "auto")) else "en"].format(**values)


@cache
def translations(subject: str) -> frozenset[str]:
    """Every text of a subject, in every language."""
    return frozenset(text for entry in _subject(subject).values() for text in entry.values())


@cache
def texts_of(subject: str, language: str) -> dict[str, str]:
    """By name, unrendered; those that lack the language are left out."""
    return {name: entry[language] for name, entry in _subject(subject).items() if language in entry}
