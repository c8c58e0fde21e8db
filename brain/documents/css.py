"""Finds the elements of a page that its own style sheets and `style` attributes give a property."""

import re
from collections.abc import Iterator

from brain.documents.archive import Element

_MAX_RULES = 500  # for one property: each costs a pass over the page
_PART = re.compile(
    r"""(?P<joint>\s*[>+~]\s*|\s+)|(?P<tag>[a-zA-Z][a-zA-Z0-9-]*|\*)|(?P<sign>[.\#])(?P<name>[\w-]+)
    |\[(?P<attribute>[a-zA-Z][a-zA-Z0-9-]*)(?:(?P<test>[*^~]?)=["']?(?P<value>[\w -]*)["']?)?\]
    |:not\(\.(?P<without>[\w-]+)\)|:(?P<end>first|last)-child|:nth-child\((?P<place>[0-9]{1,4})\)""",
    re.VERBOSE,
)
_AXES = {"": "/descendant::*", ">": "/*", "+": "/following-sibling::*[1]", "~": "/following-sibling::*"}


def _has_word(attribute: str, word: str) -> str:
    return f"contains(concat(' ', normalize-space(@{attribute}), ' '), ' {word} ')"


def _condition(part: re.Match[str]) -> str:
    if part["tag"]:
        return "true()" if part["tag"] == "*" else f"self::{part['tag'].lower()}"
    if part["sign"]:
        return _has_word("class" if part["sign"] == "." else "id", part["name"])
    if part["without"]:
        return f"not({_has_word('class', part['without'])})"
    if part["end"]:
        return f"not({'preceding' if part['end'] == 'first' else 'following'}-sibling::*[1])"
    if part["place"]:
        return f"count(preceding-sibling::*) + 1 = {part['place']}"
    name, value = part["attribute"].lower(), part["value"]
    tests = {"": f"@{name} = '{value}'", "*": f"contains(@{name}, '{value}')", "^": f"starts-with(@{name}, '{value}')"}
    return f"@{name}" if value is None else tests.get(part["test"]) or _has_word(name, value)


def _xpath(selector: str) -> tuple[tuple[int, int, int], str] | None:
    """A selector's specificity and XPath. None for one that a resting page does not show, such as `:hover`."""
    parts = list(_PART.finditer(selector[:300]))
    if not parts or sum(len(part[0]) for part in parts) != len(selector):
        return None
    steps = (_AXES[part["joint"].strip()] if part["joint"] else f"[{_condition(part)}]" for part in parts)
    ids, tags = sum(part["sign"] == "#" for part in parts), sum(bool(part["tag"]) for part in parts)
    return (ids, sum(not part["joint"] for part in parts) - ids - tags, tags), "/descendant::*" + "".join(steps)


def _rules(root: Element) -> Iterator[tuple[str, str]]:
    for sheet in root.iter("style"):
        text = re.sub(r"/\*.*?(?:\*/|\Z)|<!--|-->", "", sheet.text or "", flags=re.DOTALL)
        for block in text.split("}"):
            selectors, _, declarations = block.rpartition("{")
            yield re.split("[{;]", selectors)[-1], declarations


def styled(root: Element, name: str, wanted: str) -> dict[Element, str]:
    """Each element whose winning value of the property matches `wanted`, with that value. Both are patterns."""
    declaration = re.compile(rf"(?<![\w-])(?:{name})\s*:\s*([^;]*)", re.IGNORECASE)
    is_wanted = re.compile(wanted, re.IGNORECASE).search
    rules = [
        ("!important" in values[-1], *path, values[-1])
        for selectors, declarations in _rules(root)
        if (values := declaration.findall(declarations))
        for selector in selectors.split(",")
        if (path := _xpath(selector.strip()))
    ]
    winners: dict[Element, str] = {}
    if any(is_wanted(rule[-1]) for rule in rules):
        first = set(sorted(rules, key=lambda rule: not is_wanted(rule[-1]))[:_MAX_RULES])
        for *_, xpath, value in sorted(filter(first.__contains__, rules), key=lambda rule: rule[:2]):
            winners |= dict.fromkeys(root.xpath(xpath), value)
    for element in root.xpath("//*[@style]"):
        if (values := declaration.findall(element.get("style"))) and "!important" not in winners.get(element, ""):
            winners[element] = values[-1]
    return {element: value for element, value in winners.items() if is_wanted(value)}
