"""The ZIP of XML parts that DOCX, XLSX and ODS files are, read piece by piece."""

import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from io import BytesIO
from typing import Any

from lxml import etree

from brain.documents import limits

Element = Any  # lxml's stubs say too little about its elements to be of use
_NO_MEMORY = 2  # libxml2 reports it as one more syntax error
_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, NotImplementedError, etree.XMLSyntaxError)


def name_of(element: Element) -> str:
    """Without its namespace, which differs between the strict and the usual Office formats."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element, name: str) -> str:
    """Whatever its namespace; empty if it, or the element, is missing."""
    pairs = () if element is None else element.items()
    return next((value for key, value in pairs if key.rpartition("}")[2] == name), "")


def _explained(fault: Exception) -> Exception:
    is_memory = getattr(fault, "code", None) == _NO_MEMORY
    return MemoryError() if is_memory else limits.broken("a document or a workbook")


class Archive:
    def __init__(self, content: bytes) -> None:
        try:
            self._zip = zipfile.ZipFile(BytesIO(content))
        except _FAULTS as fault:
            raise _explained(fault) from None
        entries = self._zip.infolist()
        # zipfile never gives more than an entry's declared size.
        if sum(entry.file_size for entry in entries) > limits.MAX_UNPACKED_BYTES:
            raise limits.past_limit(f"unpacks to more than {limits.MAX_UNPACKED_BYTES // 2**20} MB")
        if any(entry.flag_bits & 1 for entry in entries):
            raise limits.encrypted()
        self._entries = {entry.filename.replace("\\", "/").lower(): entry for entry in entries}
        self.main = self.related("", "officeDocument") or "content.xml"

    def format(self) -> str | None:
        if "meta-inf/manifest.xml" in self._entries:
            manifest = self.tree("meta-inf/manifest.xml")
            if manifest.find(".//{*}encryption-data") is not None:
                raise limits.encrypted()
            return "ods" if any(".spreadsheet" in attribute(each, "media-type") for each in manifest) else None
        if self.main.endswith(".xml"):
            return {"word": "docx", "xl": "xlsx"}.get(self.main.partition("/")[0])
        return None

    def relations(self, part: str) -> dict[str, tuple[str, str]]:
        """The type and target of each of a part's relationships, by id."""
        folder, name = posixpath.split(part)
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        found = {}
        for relation in self.tree(path) if path.lower() in self._entries else ():
            target = relation.get("Target", "")
            if relation.get("TargetMode") != "External":
                target = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
            found[relation.get("Id")] = relation.get("Type", "").rpartition("/")[2], target
        return found

    def related(self, part: str, kind: str) -> str | None:
        targets = (target for each, target in self.relations(part).values() if each == kind)
        return next((target for target in targets if target.lower() in self._entries), None)

    def optional_tree(self, part: str | None) -> Element | None:
        return self.tree(part) if part and part.lower() in self._entries else None

    def tree(self, part: str) -> Element:
        try:
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            return etree.fromstring(self._zip.read(self._entries[part.lower()]), parser)
        except _FAULTS as fault:
            raise _explained(fault) from None

    def stream(self, part: str, *names: str, ignoring: re.Pattern[bytes] | None = None) -> Iterator[Element]:
        """Each element with one of these names, as it ends. What matches `ignoring` may be left unparsed."""
        parser: Any = etree.XMLPullParser(
            tag=[f"{{*}}{name}" for name in names], resolve_entities=False, remove_comments=True, remove_pis=True
        )
        try:
            with self._zip.open(self._entries[part.lower()]) as source:
                while piece := source.read(2**18):
                    parser.feed(ignoring.sub(b"", piece) if ignoring else piece)
                    for _, element in parser.read_events():
                        yield element
                        element.clear()
                        while element.getprevious() is not None:
                            del element.getparent()[0]
            parser.close()
        except _FAULTS as fault:
            raise _explained(fault) from None
