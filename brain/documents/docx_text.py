"""The text of one Word paragraph, with its struck and raised runs, ticks and links marked."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

from brain.documents import symbols
from brain.documents.archive import Element, attribute, name_of
from brain.documents.docx_styles import OFF, Properties, WordStyles, is_on, look_of, properties
from brain.documents.marks import PLAIN, Look, linked

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice, the second time as a fallback for old programs.
_UNREAD = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr")
_HYPERLINK = re.compile(r'\s*HYPERLINK\s+"?([^"\s]+)"?(?:.*?\\l\s+"([^"]+)")?', re.IGNORECASE)


def within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with these names, through wrappers such as content controls."""
    for child in element:
        name = name_of(child)
        if name in names:
            yield child
        elif name not in _UNREAD:
            yield from within(child, *names)


def _target(instruction: str) -> str:
    found = _HYPERLINK.match(instruction)
    return "#".join(filter(None, found.groups())) if found else ""


def _is_ticked(state: Element | None) -> bool:
    return state is not None and attribute(state, "val") not in OFF


def _symbol(element: Element) -> str:
    code, font = attribute(element, "char"), attribute(element, "font")
    if not re.fullmatch("[0-9A-Fa-f]{1,4}", code):
        return ""
    letter = chr(int(code, 16))
    return symbols.decode(letter if letter > "\xff" else chr(0xF000 + ord(letter)), symbols.font_named(font))


@dataclass(slots=True)
class _WordField:
    start: int
    instruction: str = ""


class ParagraphText:
    def __init__(
        self, paragraph: Element, inherited: Properties, styles: WordStyles, relations: dict[str, tuple[str, str]]
    ) -> None:
        self.is_bold = True  # all of it
        self._inherited, self._styles, self._relations = inherited, styles, relations
        self._runs: list[tuple[Look, str]] = []
        self._fields: list[_WordField] = []
        self._read(paragraph)
        self.text = self._take(0)

    def _take(self, start: int) -> str:
        """Word cuts runs anywhere, so neighbours that look alike are marked as one."""
        runs, self._runs[start:] = self._runs[start:], []
        return "".join(look.mark("".join(text for _, text in same)) for look, same in groupby(runs, lambda run: run[0]))

    def _link(self, start: int, target: str) -> None:
        if target:
            text = self._take(start)
            self._runs.append((PLAIN, linked(text, target)))

    def _read(self, parent: Element) -> None:
        for element in within(parent, "r", "hyperlink", "fldSimple", "sdt"):
            kind, start = name_of(element), len(self._runs)
            if kind == "r":
                self._run(element)
            elif kind == "sdt" and (box := element.find("{*}sdtPr/{*}checkbox")) is not None:
                self._runs.append((PLAIN, symbols.box(_is_ticked(box.find("{*}checked")))))
            else:
                self._read(element)
                address = self._relations.get(attribute(element, "id"), ("", ""))[1]
                anchor = attribute(element, "anchor")
                self._link(start, f"{address}#{anchor}" if anchor else address or _target(attribute(element, "instr")))

    def _run(self, run: Element) -> None:
        own = properties(run[0] if len(run) and name_of(run[0]) == "rPr" else None)
        found = self._inherited | self._styles.get(own.get("rStyle", "")).run | own
        look = look_of(found)
        for child in run:
            kind = name_of(child)
            if kind == "fldChar":
                self._field(child)
            elif kind == "instrText" and self._fields:
                self._fields[-1].instruction += child.text or ""
            elif is_on(found, "vanish"):
                continue
            elif kind == "sym":
                self._runs.append((Look(look.is_struck), _symbol(child)))
            elif text := child.text if kind == "t" else _CHARACTERS.get(kind):
                self._runs.append((look, text))
                self.is_bold = self.is_bold and (is_on(own, "b") or not text.strip())

    def _field(self, mark: Element) -> None:
        stage = attribute(mark, "fldCharType")
        if stage == "begin":
            self._fields.append(_WordField(len(self._runs)))
            if (box := mark.find("{*}ffData/{*}checkBox")) is not None:
                state = box.find("{*}checked")
                self._runs.append((PLAIN, symbols.box(_is_ticked(box.find("{*}default") if state is None else state))))
        elif stage == "end" and self._fields:
            field = self._fields.pop()
            self._link(field.start, _target(field.instruction))
