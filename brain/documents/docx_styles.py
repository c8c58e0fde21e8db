"""Word's styles: what a paragraph or a run inherits, where it does not say for itself."""

import re
from dataclasses import dataclass, field

from brain.documents import symbols
from brain.documents.archive import Element, attribute, name_of
from brain.documents.marks import Look

Properties = dict[str, str]
OFF = ("0", "false", "off")
# The bit of each in an older document's `tblLook`.
_TABLE_OPTIONS = {"firstRow": 0x20, "lastRow": 0x40, "firstColumn": 0x80, "lastColumn": 0x100, "noHBand": 0x200}


def properties(element: Element | None) -> Properties:
    """The children of an `rPr` or a `numPr`, by name."""
    children = () if element is None else element
    return {name_of(each): attribute(each, "ascii" if name_of(each) == "rFonts" else "val") for each in children}


def is_on(found: Properties, name: str) -> bool:
    return found.get(name, "0") not in OFF


def look_of(found: Properties) -> Look:
    lift = found.get("position", "")[:4]  # in half points
    is_raised = found.get("vertAlign") == "superscript" or (lift.isdecimal() and int(lift) >= 6)
    is_struck = is_on(found, "strike") or is_on(found, "dstrike")
    return Look(is_struck, is_raised, symbols.font_named(found.get("rFonts", "")))


@dataclass(slots=True)
class WordStyle:
    name: str = ""
    outline: str = ""
    run: Properties = field(default_factory=dict)
    numbering: Properties = field(default_factory=dict)
    regions: dict[str, Properties] = field(default_factory=dict)  # of a table: its first row, last column and so on

    @property
    def heading_level(self) -> int:
        numbered = re.fullmatch(r"heading (\d)", self.name)
        return int(numbered[1]) if numbered else outline_level(self.outline)


def outline_level(value: str) -> int:
    """From 1, or 0 for body text."""
    return int(value) + 1 if value in tuple("012345678") else 0


class WordStyles:
    def __init__(self, root: Element | None) -> None:
        self._elements = {} if root is None else {attribute(each, "styleId"): each for each in root.iter("{*}style")}
        self._found: dict[str, WordStyle] = {}

    def get(self, key: str) -> WordStyle:
        if key not in self._found:
            chain: list[Element] = []
            element = self._elements.get(key)
            while element is not None and len(chain) < 20:
                chain.append(element)
                element = self._elements.get(attribute(element.find("{*}basedOn"), "val"))
            style = self._found[key] = WordStyle()
            for element in reversed(chain):
                style.name = attribute(element.find("{*}name"), "val").lower()
                style.outline = attribute(element.find("{*}pPr/{*}outlineLvl"), "val")
                style.run |= properties(element.find("{*}rPr"))
                style.numbering |= properties(element.find("{*}pPr/{*}numPr"))
                for region in element.iterfind("{*}tblStylePr"):
                    style.regions.setdefault(attribute(region, "type"), {}).update(properties(region.find("{*}rPr")))
        return self._found[key]


class WordTableStyle:
    def __init__(self, table: Element, styles: WordStyles) -> None:
        self._style = styles.get(attribute(table.find("{*}tblPr/{*}tblStyle"), "val"))
        options = table.find("{*}tblPr/{*}tblLook")
        bits = int(found[0], 16) if (found := re.fullmatch("[0-9A-Fa-f]{1,4}", attribute(options, "val"))) else 0
        self._options = {
            name for name, bit in _TABLE_OPTIONS.items() if (attribute(options, name) or str(bits & bit)) not in OFF
        }

    def at(self, row: int, rows: int, column: int, columns: int) -> Properties:
        options = self._options
        is_header = "firstRow" in options and row == 0
        applies = {
            f"band{(row - ('firstRow' in options)) % 2 + 1}Horz": "noHBand" not in options and not is_header,
            "firstCol": "firstColumn" in options and column == 0,
            "lastCol": "lastColumn" in options and column == columns - 1,
            "firstRow": is_header,
            "lastRow": "lastRow" in options and row == rows - 1,
        }
        found = self._style.run
        for region in filter(applies.get, applies):
            found = found | self._style.regions.get(region, {})
        return found
