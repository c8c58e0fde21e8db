"""The numbers of list items, which Word and web pages count as they draw and do not store."""

from dataclasses import dataclass, replace

from brain.documents import symbols
from brain.documents.archive import Element, attribute

_ROMAN = dict(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        ["m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"],
        strict=True,
    )
)
_KINDS = {"lowerLetter": "a", "upperLetter": "A", "lowerRoman": "i", "upperRoman": "I", "decimalZero": "01"}


def numeral(number: int, kind: str) -> str:
    """`kind` is how the list writes one: 1, 01, a, A, i or I."""
    if kind.lower() not in ("a", "i") or not 0 < number < 4000:
        return str(number).zfill(2 if kind == "01" else 1)
    if kind.lower() == "a":
        text = chr(ord("a") + (number - 1) % 26) * ((number + 25) // 26)
    else:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
    return text.upper() if kind.isupper() else text


def whole_number(text: str, default: int) -> int:
    return int(text) if text.isdecimal() and len(text) < 9 else default


def _value(element: Element, path: str) -> str:
    return attribute(element.find(path), "val")


@dataclass(frozen=True, slots=True)
class _ListLevel:
    start: int = 1
    format: str = "bullet"
    pattern: str = ""  # as in "%1.%2."
    restarts_after: int = 9  # an item of a level above this one starts the count again
    is_legal: bool = False  # every level is shown in digits
    font: str = ""
    style: str = ""


def _levels(elements: list[Element]) -> dict[int, _ListLevel]:
    return {
        whole_number(attribute(level, "ilvl"), 0): _ListLevel(
            whole_number(_value(level, "{*}start"), 0),
            _value(level, ".//{*}numFmt") or "decimal",
            _value(level, "{*}lvlText")[:100],
            whole_number(_value(level, "{*}lvlRestart"), 9),
            level.find("{*}isLgl") is not None,
            symbols.font_named(attribute(level.find("{*}rPr/{*}rFonts"), "ascii")),
            _value(level, "{*}pStyle"),
        )
        for level in elements
    }


class WordLists:
    """Counts a Word document's items. Lists that share a definition go on counting, unless one sets a new start."""

    def __init__(self, root: Element | None) -> None:
        self._lists: dict[str, tuple[str, dict[int, _ListLevel]]] = {}
        self._restarts: dict[str, set[int]] = {}
        self._counts: dict[str, dict[int, int]] = {}
        if root is None:
            return
        definitions = {attribute(each, "abstractNumId"): each for each in root.iterfind("{*}abstractNum")}
        by_style = {name: key for key, each in definitions.items() if (name := _value(each, "{*}styleLink"))}
        for each in root.iterfind("{*}num"):
            key, name = _value(each, "{*}abstractNumId"), attribute(each, "numId")
            if key not in definitions:
                continue
            key = by_style.get(_value(definitions[key], "{*}numStyleLink"), key)
            levels = _levels(definitions[key].findall("{*}lvl") + each.findall("{*}lvlOverride/{*}lvl"))
            for override in each.iterfind("{*}lvlOverride"):
                depth, start = whole_number(attribute(override, "ilvl"), 0), _value(override, "{*}startOverride")
                if start and depth in levels:
                    levels[depth] = replace(levels[depth], start=whole_number(start, 1))
                    self._restarts.setdefault(name, set()).add(depth)
            self._lists[name] = key, levels

    def next_label(self, name: str, level: str, style: str) -> str:
        """Counts one more item of a list, and returns its number, tick or dash."""
        key, levels = self._lists.get(name, ("", {}))
        depth = whole_number(level, next((at for at, each in levels.items() if style and each.style == style), 0))
        own, counts = levels.get(depth, _ListLevel()), self._counts.setdefault(key, {})
        if depth in self._restarts.get(name, ()):
            self._restarts[name].remove(depth)
            counts.pop(depth, None)
        counts[depth] = counts[depth] + 1 if depth in counts else own.start
        for at, other in levels.items():
            if depth < at and depth < other.restarts_after:
                counts.pop(at, None)
        if own.format == "bullet":
            return symbols.bullet(own.pattern, own.font) or "-"
        label = own.pattern
        for at, other in levels.items():
            if at <= depth and f"%{at + 1}" in label:
                kind = "1" if own.is_legal else _KINDS.get(other.format, "1")
                number = numeral(counts.setdefault(at, other.start), kind)
                label = label.replace(f"%{at + 1}", "" if other.format == "none" else number)
        return label.strip()
