"""The assistant pack. Its form has no place for a shop, a platform, a model, a file's name or an address to fetch."""

import csv
import io
import tomllib
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from brain.documents.columns import Role, role_of
from brain.documents.content import Chunk
from brain.documents.formats import parse
from brain.studio.files import CATALOGUE, CONFIG, FAQ, TEMPLATES, Files, template
from brain.text.signals import INTENTS
from config.assistant import AssistantConfig, Strict
from config.errors import Refusal
from config.validation import Name, validated

SETTABLE = (
    "tone",
    "language",
    "greeting_message",
    "system_prompt",
    "forbidden_topics",
    "handoff_keywords",
    "working_hours",
)
DOCUMENTS = {FAQ: "studio-faq.csv", CATALOGUE: "studio-catalogue.csv"}  # their names in the assistant's knowledge
MAX_TEMPLATES = 30


class PackTemplate(Strict):
    name: Name
    content: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2000)]
    keywords: list[Name] = Field([], max_length=20)
    intent_tags: list[Literal[INTENTS[1:]]] = Field([], max_length=len(INTENTS))  # type: ignore[valid-type]


class _Templates(Strict):
    templates: list[PackTemplate] = Field([], max_length=MAX_TEMPLATES)


@dataclass
class AssistantPack:
    config: dict[str, Any] = field(default_factory=dict)
    templates: list[PackTemplate] = field(default_factory=list)
    chunks: dict[str, list[Chunk]] = field(default_factory=dict)  # by path: what the assistant would read there
    faults: dict[str, str] = field(default_factory=dict)  # by path: why it could not be applied


def read_pack(build: Files) -> AssistantPack:
    """A dry run: the settings' own model and the knowledge's own reader, with nothing stored."""
    pack = AssistantPack()
    for path in (CONFIG, TEMPLATES, *DOCUMENTS):
        try:
            if path == CONFIG:
                pack.config = _config(tomllib.loads(build.get(path, "")))
            elif path == TEMPLATES:
                pack.templates = _templates(tomllib.loads(build.get(path, "")))
            else:
                pack.chunks[path] = _chunks(path, build.get(path, ""))
        except (Refusal, tomllib.TOMLDecodeError, csv.Error, RecursionError) as fault:
            pack.faults[path] = str(fault)
    return pack


def rows_of(text: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text, newline=""), strict=True)
    return [[cell.strip() for cell in row] for row in rows if any(map(str.strip, row))]


def _config(given: dict[str, Any]) -> dict[str, Any]:
    if others := sorted(given.keys() - set(SETTABLE)):
        raise Refusal(f"{others[0]} cannot be set here; the keys are {', '.join(SETTABLE)}.")
    return validated(AssistantConfig, given).model_dump(mode="json", include=set(given))


def _templates(given: dict[str, Any]) -> list[PackTemplate]:
    templates = validated(_Templates, given).templates
    if len({one.name for one in templates}) < len(templates):
        raise Refusal("Two templates have the same name.")
    return templates


def _chunks(path: str, text: str) -> list[Chunk]:
    (shipped,), (header, *rows) = rows_of(template()[path]), rows_of(text) or [[]]
    if _roles(header) != _roles(shipped) or not text.lstrip('"')[:1].isalpha() or text.startswith("PK"):
        raise Refusal(f"The first line must be {','.join(shipped)}.")
    for number, row in enumerate(rows, 2):
        if len(row) != len(header):
            raise Refusal(f"Row {number} has {len(row)} cells, not {len(header)}; quote each cell that has a comma.")
    if not rows:
        return []
    reading = parse(text.encode(), DOCUMENTS[path])
    if reading.skipped:
        raise Refusal(" ".join(reading.skipped[:3]))
    described = {chunk.row for chunk in reading.chunks if chunk.product}  # a long description goes on in more chunks
    if any(chunk.kind != "faq" if path == FAQ else chunk.row not in described for chunk in reading.chunks):
        raise Refusal("A row is incomplete, or too long.")
    return reading.chunks


def _roles(header: list[str]) -> list[Role | None]:
    return list(map(role_of, header))
