"""Web pages: everything that a visitor reads, less the navigation. Shop pages are short, so length decides nothing."""

import re
from typing import Any

from lxml import etree

from brain.documents import limits
from brain.documents.document import Heading, Paragraph, ParsedDocument, Row, Table, clean, looks_like_heading
from brain.documents.html_marks import PageMarks, flat
from brain.documents.marks import labelled
from brain.documents.symbols import is_tick
from config.errors import Refusal

Element = Any

_UNREAD = {"head", "script", "style", "noscript", "template", "svg", "iframe", "canvas", "nav", "dialog", "textarea"}
_BLOCKS = {
    *("p", "div", "section", "article", "main", "header", "footer", "aside", "ul", "ol", "li", "dl", "dd", "form"),
    *("blockquote", "pre", "address", "figure", "figcaption", "details", "table", "caption", "tr", "hr", "center"),
}
_HEADINGS = {"h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6, "summary": 7, "dt": 7}
_ROLES = {"navigation", "search", "dialog", "menu", "menubar"}
_NOISE = re.compile(
    r"(?:^|\s)(?:(?:main|site|top|mobile|primary)[-_])?(?:nav|navbar|navigation|breadcrumbs?|pagination|sr-only"
    r"|screen-reader-text|skip-link|minicart|cookie[-_](?:banner|bar|notice|consent))(?:\s|$)",
    re.IGNORECASE,
)
_CONTACT = re.compile(r"(?:tel|mailto):", re.IGNORECASE)


def read(text: str, document: ParsedDocument) -> None:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root: Element = etree.fromstring(text.encode(errors="replace"), parser)
    if root is None:
        return
    document.title = clean(root.findtext(".//title") or "") or None
    is_scripted = root.find(".//script") is not None
    page = PageMarks(root)
    for element in list(root.iter()):
        if _is_noise(element):
            element.clear(keep_tail=True)
    for element in list(root.iter("ul", "ol", "div", "p", "aside", "header", "footer")):
        if _is_menu(element):
            element.clear(keep_tail=True)
    page.apply()
    # A short page often names its subject only in its title.
    if document.title and not any(flat(heading) for heading in root.iter("h1")):
        document.blocks.append(Heading(document.title, 1))
    own = len(document.blocks)
    try:
        reader = _Reader(document, page.labels())
        reader.walk(root)
        reader.flush()
    except RecursionError:
        raise limits.past_limit("nests its elements too deeply") from None
    if len(document.blocks) == own:
        cause = "; it is probably drawn by JavaScript, which is not run" if is_scripted else ""
        raise Refusal(f"The page is empty: it holds no text{cause}.", code="empty")


def _is_noise(element: Element) -> bool:
    if element.tag in _UNREAD or element.get("role") in _ROLES:
        return True
    if element.tag == "button":  # an accordion's question is a button too
        return "?" not in flat(element) and element.get("aria-expanded") is None
    if element.tag in ("html", "body", "main"):
        return False
    if element.get("hidden") is not None or re.search(r"display: ?none", element.get("style", "")):
        # A folded answer or tab is content. A short label, such as "Hết hàng", is one that does not apply.
        before = element.getprevious()
        return len(flat(element)) < 40 and (before is None or "?" not in flat(before))
    return bool(_NOISE.search(element.get("class", "")))


def _is_menu(element: Element) -> bool:
    """Three or more links with nothing else to say. Prices, questions and contact details are content."""
    if any(len(child) > 3 or child.tag in ("div", "ul", "table") for child in element if child.tag not in ("li", "a")):
        return False  # a container: its parts are judged one by one
    links = element.findall(".//a")
    if len(links) < 3 or any(_CONTACT.match(link.get("href", "")) for link in links):
        return False
    words = re.sub(r"[\s|·•/>»-]", "", flat(element))
    linked = sum(len(re.sub(r"[\s|·•/>»-]", "", flat(link))) for link in links)
    return linked >= 0.9 * len(words) and not re.search(r"\d{3}|\d[kK]|[?$]", words)


def _span(cell: Element, name: str) -> int:
    value = cell.get(name, "").strip()
    return min(max(int(value), 1), 1000) if value.isdecimal() and len(value) < 9 else 1


class _Reader:
    def __init__(self, document: ParsedDocument, labels: dict[Element, str]) -> None:
        self._document, self._labels = document, labels
        self._pieces: list[str] = []
        self._label = ""  # a list item's number or dash, which waits for its text

    def flush(self) -> None:
        text, self._pieces = clean("".join(self._pieces)), []
        if text:
            self._document.blocks.append(Paragraph(self._labelled(re.sub(r"\n{3,}", "\n\n", text))))

    def _labelled(self, text: str) -> str:
        label, self._label = self._label, ""
        return text if label == "-" and is_tick(text[0]) else labelled(label, text)

    def walk(self, element: Element) -> None:
        level = self._heading_level(element)
        if level or element.tag in _BLOCKS:
            self.flush()
        if level:
            self._label = self._label.strip("-")
            if text := " ".join(self._inner(element).split()):
                self._document.blocks.append(Heading(self._labelled(text), level))
        elif element.tag == "table" and (rows := self._rows(element)):
            self._document.blocks += [Paragraph(clean(flat(caption))) for caption in element.findall("caption")]
            self._document.blocks.append(Table(rows))
        elif element.tag == "select":
            self._pieces.append(f" {', '.join(map(flat, element.iter('option')))} ")
        else:
            if element.tag == "footer" and not any(up.tag in ("main", "article") for up in element.iterancestors()):
                self._document.blocks.append(Heading("", 0))
            self._children(element)
            if element.tag in _BLOCKS:
                self.flush()
            if element.tag == "li":
                self._label = ""
        if element.tag == "details":
            self._document.blocks.append(Heading("", _HEADINGS["summary"]))

    def _children(self, element: Element) -> None:
        if element.tag == "li":
            self._label = self._labels.get(element, "-")
        if mark := {"br": "\n", "td": " ", "th": " "}.get(element.tag):
            self._pieces.append(mark)
        self._add(element.text, element)
        for child in element:
            # Styled neighbours, such as a label and its price, often have no space between them.
            is_apart = child.tag in ("span", "a", "label") and child.get("class")
            if is_apart and self._pieces and self._pieces[-1][-1:].isalpha() and re.match(r"[\d$]", flat(child)):
                self._pieces.append(" ")
            self.walk(child)
            self._add(child.tail, element)

    def _add(self, text: str | None, parent: Element) -> None:
        if text:
            self._pieces.append(text if parent.tag == "pre" else re.sub(r"\s+", " ", text))

    def _heading_level(self, element: Element) -> int:
        if element.tag in _HEADINGS or element.tag == "button":
            return _HEADINGS.get(element.tag, 7)
        is_bold = element.tag == "p" and len(element) == 1 and element[0].tag in ("b", "strong")
        if is_bold and (text := flat(element)) == flat(element[0]) and text and looks_like_heading(text):
            return 8
        return 0

    def _inner(self, element: Element) -> str:
        if not len(element):
            return clean(" ".join((element.text or "").split()))
        inner = _Reader(ParsedDocument(budget=self._document.budget), self._labels)
        inner._children(element)
        inner.flush()
        return "\n".join(
            "\n".join(" | ".join(row.cells) for row in block.rows) if isinstance(block, Table) else block.text
            for block in inner._document.blocks
        )

    def _rows(self, table: Element) -> list[Row]:
        """Empty for a table that only lays out the page."""
        lines = table.xpath("tr|thead/tr|tbody/tr|tfoot/tr")
        if len(lines) < 2 or table.xpath("boolean(.//table|.//h1|.//h2)"):
            return []
        rows = []
        hanging: dict[int, tuple[str, int]] = {}  # by column: a cell from above, and the last row that it covers
        for number, line in enumerate(lines, 1):
            hanging = {column: cell for column, cell in hanging.items() if cell[1] >= number}
            placed = {column: text for column, (text, _) in hanging.items()}
            column = 0
            for cell in line.iterchildren("td", "th"):
                text = self._inner(cell) or _picture(cell)
                for _ in range(_span(cell, "colspan")):
                    while column in placed:
                        column += 1
                    placed[column] = text
                    hanging[column] = text, number + _span(cell, "rowspan") - 1
            rows.append(self._document.row(number, [placed.get(at, "") for at in range(max(placed, default=0) + 1)]))
        return rows


def _picture(cell: Element) -> str:
    sources = (image.get("src", "") for image in cell.iter("img"))
    return next((source for source in sources if source.startswith(("http://", "https://"))), "")
