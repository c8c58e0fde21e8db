"""Writes into a page's text what its tags and styles say about it: struck, raised, ticked, linked or numbered."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import urljoin

from brain.documents import marks, symbols
from brain.documents.archive import Element
from brain.documents.css import styled
from brain.documents.numbering import numeral, whole_number
from brain.text.money import find_amounts

# A theme's style sheet is in another file, so the names of its classes have to tell.
_STRUCK_CLASS = re.compile(r"(?:text-)?(?:decoration-)?(?:line-?through|strike(?:d|-?through|-?out)?)|a-text-strike")
_FORMER = "old|compare(?:-?at)?|was|before|del|strike|through|previous"
_OLD_PRICE_CLASS = re.compile(
    rf"(?:^|-)(?:(?:{_FORMER})-?(?:product-)?price|price-?(?:item-)?(?:{_FORMER})|gia-?cu)(?:-|$)"
)
_USUAL_PRICE_CLASS = re.compile(r"(?:^|-)(?:(?:original|regular|market)-?price|price-?(?:original|regular)|gia-?goc)$")
_STATE_CLASS = re.compile(r"(?:^|-)(?:has|no|not|with|without|show|hide)-")
_CENTS_CLASS = re.compile(r"(?:.*-)?(?:cents|price-(?:fraction|decimals?))")
_ICON_CLASS = re.compile(r"(?:fa|bi|icon|glyphicon)-(?:(check)(?:-circle|-square)?|(?:times|xmark|x)(?:-circle)?)")
_POINTING = re.compile(r"\b(?:đây|here|link|bảng size|size (?:chart|guide)|zalo|messenger|bản đồ|maps?)\b", re.I)
_LIST_STYLES = {"lower-alpha": "a", "lower-latin": "a", "upper-alpha": "A", "lower-roman": "i", "upper-roman": "I"}


def flat(element: Element) -> str:
    return " ".join("".join(element.itertext()).split())


class PageMarks:
    """Is made while the page still has its head and styles, and applied once its noise is gone."""

    def __init__(self, root: Element) -> None:
        self._root = root
        self._struck = {*root.iter("del", "s", "strike"), *styled(root, "text-decoration(?:-line)?", "line-through")}
        self._raised = {*root.iter("sup"), *styled(root, "vertical-align", "super")}
        self._fonts = styled(root, "font-family", r"^\W*w(?:ing|eb)dings")
        self._fonts |= {each: each.get("face") for each in root.iter("font") if each.get("face")}
        self._list_styles = styled(root, "list-style(?:-type)?", "|".join(_LIST_STYLES))
        bases = root.xpath("//base/@href|//link[@rel='canonical']/@href|//meta[@property='og:url']/@content")
        self._base = bases[0] if bases else ""

    def apply(self) -> None:
        for element in self._root.xpath("//*[@class]"):
            self._read_classes(element)
        for element, family in self._fonts.items():
            if font := symbols.font_named(family.partition(",")[0]):
                _rewrite(element, partial(symbols.decode, font=font))
        for element in self._root.iter("input"):
            if element.get("type", "").lower() == "checkbox" and _has_label(element):
                element.text = f" {symbols.box(element.get('checked') is not None)} "
        for element in self._raised:
            text = flat(element)
            if not self._struck.intersection(element.iter()) and (marked := marks.raised(text)) != text:
                element.clear(keep_tail=True)
                element.text = marked
        for element in self._struck:
            if self._struck.isdisjoint(element.iterancestors()):
                _rewrite(element, marks.struck)
        for element in self._root.iter("a"):
            self._link(element)

    def labels(self) -> dict[Element, str]:
        """The number of each item of an ordered list."""
        labels = {}
        for element in self._root.iter("ol"):
            items = element.findall("li")
            step = 1 if element.get("reversed") is None else -1
            number = whole_number(element.get("start", ""), 1 if step == 1 else len(items))
            style = self._list_styles.get(element, "").lower()
            kind = next((kind for name, kind in _LIST_STYLES.items() if name in style), element.get("type", "1"))
            for item in items:
                number = whole_number(item.get("value", ""), number)
                labels[item] = f"{numeral(number, kind)}."
                number += step
        return labels

    def _read_classes(self, element: Element) -> None:
        for word in element.get("class").split():
            name = re.sub(r"[-_]+|(?<=[a-z])(?=[A-Z])", "-", word).lower()
            if _STRUCK_CLASS.fullmatch(name):
                self._struck.add(element)
            elif _OLD_PRICE_CLASS.search(name) and not _STATE_CLASS.search(name):
                if len(_amounts(element)) < 2 or re.search(r"\d\D{0,4} [-–] \D?\d", flat(element)):
                    self._struck.add(element)
            elif _USUAL_PRICE_CLASS.search(name):  # the former price only where a lower one stands beside it
                own, near = _amounts(element), _amounts(element.getparent())
                if len(own) == 1 and len(near) == 2 and max(near) / 2 < min(near) < max(own):
                    self._struck.add(element)
            elif _CENTS_CLASS.fullmatch(name):
                self._raised.add(element)
            elif (icon := _ICON_CLASS.fullmatch(name)) and element.xpath("not(text()) and (parent::td or parent::li)"):
                element.text = "✓ " if icon[1] else "✗ "

    def _link(self, link: Element) -> None:
        """Keeps the address of a link within a sentence or a cell. One around a product's card is navigation."""
        text, target = flat(link), link.get("href", "#").strip()
        is_in_text = link.xpath("parent::td or (../text()[normalize-space()] and not(.//div or .//p or .//img))")
        if target.startswith("#") or not (is_in_text or _POINTING.search(text)):
            return
        try:
            marked = marks.linked(text, urljoin(self._base, target))
        except ValueError:
            return
        if len(link) and marked != text:
            link[-1].tail = (link[-1].tail or "") + marked[len(text) :]
        elif marked != text:
            link.text = link.text.replace(link.text.strip(), marked, 1)


def _amounts(element: Element | None) -> set[float]:
    text = "" if element is None else " ".join(" ".join(element.itertext()).split())[:300]
    return {float(amount.value) for amount in find_amounts(text)}


def _has_label(box: Element) -> bool:
    """Themes also use bare boxes to open their menus."""
    parent = box.getparent()
    return parent.tag == "td" or bool(flat(parent))


def _rewrite(element: Element, change: Callable[[str], str]) -> None:
    for each in element.iter():
        each.text = each.text and change(each.text)
        if each is not element:
            each.tail = each.tail and change(each.tail)
