"""A build's files: which there may be, and reading them from the builder's stream."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Literal

from brain.studio.problems import refusal
from config.errors import TooLarge
from storage.db.encoding import storable_text

Files = dict[str, str]

CONFIG, TEMPLATES, FAQ, CATALOGUE = "pack/config.toml", "pack/templates.toml", "pack/faq.csv", "pack/catalogue.csv"
INDEX, SPEC = "site/index.html", "spec.json"
REQUIRED = (CONFIG, TEMPLATES, FAQ, CATALOGUE, INDEX)
MAX_FILES, MAX_FILE_BYTES, MAX_BYTES = 16, 64_000, 200_000
_SITE_FILE = re.compile(r"site/[a-z0-9][a-z0-9_-]{0,39}\.(?:html|css)")
_MARK = re.compile(r"=== ?(?:END|([A-Z]+) (.+?)) ?===")


@cache
def _template() -> Files:
    root = files("brain.studio").joinpath("template")
    return {path: root.joinpath(path).read_text(encoding="utf-8") for path in (*REQUIRED, "site/style.css")}


def template() -> Files:
    return dict(_template())


def as_blocks(build: Files) -> str:
    return "\n".join(f"=== FILE {path} ===\n{text}=== END ===" for path, text in build.items())


def require_room(build: Files) -> None:
    if len(build) > MAX_FILES:
        raise refusal("too_many_files", str(MAX_FILES), TooLarge)
    if sum(len(text.encode()) for text in build.values()) > MAX_BYTES:
        raise refusal("build_too_large", str(MAX_BYTES // 1000), TooLarge)


@dataclass(frozen=True, slots=True)
class FileStep:
    status: Literal["writing", "written", "deleted"]
    path: str
    text: str = ""


class BlockReader:
    """Text outside a block is the builder's note to the owner."""

    def __init__(self) -> None:
        self.note: list[str] = []
        self._rest, self._path, self._size = "", "", 0
        self._lines: list[str] = []

    def feed(self, text: str) -> Iterator[FileStep]:
        *lines, self._rest = (self._rest + text).split("\n")
        for line in lines:
            yield from self._read(line.removesuffix("\r"))
        self._require_size(self._size + len(self._rest) - len("=== END ===\r"))

    def close(self) -> Iterator[FileStep]:
        yield from self.feed("\n")
        if self._path:
            raise refusal("unfinished", self._path)

    def _read(self, line: str) -> Iterator[FileStep]:
        mark = _MARK.fullmatch(line.strip())
        if not mark:
            if self._path:
                self._lines.append(line)
                self._size += len(line.encode(errors="replace")) + 1
                self._require_size(self._size)
            elif not line.startswith("```"):
                self.note.append(line)
        elif self._path:
            if mark[1]:
                raise refusal("unfinished", self._path)
            path, self._path, self._size = self._path, "", 0
            yield FileStep("written", path, _content(self._lines))
        elif mark[1]:
            path = mark[2].strip()
            if mark[1] not in ("FILE", "DELETE") or not (path in (*REQUIRED, SPEC) or _SITE_FILE.fullmatch(path)):
                raise refusal("bad_path", f"{mark[1]} {path[:100]}")
            if mark[1] == "FILE":
                self._path, self._lines = path, []
            yield FileStep("writing" if self._path else "deleted", path)

    def _require_size(self, size: int) -> None:
        if size > MAX_FILE_BYTES:
            raise refusal("file_too_large", f"{self._path} > {MAX_FILE_BYTES // 1000} kB".strip(), TooLarge)


def _content(lines: list[str]) -> str:
    if len(lines) > 1 and lines[0].startswith("```") and lines[-1].strip() == "```":  # a habit that no prompt cures
        lines = lines[1:-1]
    return unicodedata.normalize("NFC", storable_text("".join(f"{line}\n" for line in lines))).lstrip("\ufeff")
