"""Word documents, as they read with every tracked change accepted."""

import re
from collections.abc import Iterator

from brain.documents import limits
from brain.documents.archive import Archive, Element, attribute, name_of
from brain.documents.document import Heading, Paragraph, ParsedDocument, Row, Table, clean, looks_like_heading

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# A text box is stored twice, the second time as a fallback for old programs.
_UNREAD = ("del", "moveFrom", "Fallback", "pPr", "rPr", "sdtPr")


def read(archive: Archive, document: ParsedDocument) -> None:
    body = archive.tree(archive.main).find("{*}body")
    if body is None:
        raise limits.broken("DOCX")
    reader = _Reader(archive, document)
    reader.read(body)
    for kind, part in reader.relations.values():
        if kind in ("footnotes", "endnotes", "header", "footer"):
            reader.read_margin(archive.tree(part))
    if reader.margins:
        document.blocks += [Heading("", 0), Paragraph("\n".join(reader.margins))]
    if not document.blocks and body.find(".//{*}drawing") is not None:
        raise limits.scanned()


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost descendants with these names, through wrappers such as content controls."""
    for child in element:
        name = name_of(child)
        if name in names:
            yield child
        elif name not in _UNREAD:
            yield from _within(child, *names)


def _switched_on(run: Element) -> set[str]:
    properties = run[0] if len(run) and name_of(run[0]) == "rPr" else ()
    return {name_of(each) for each in properties if attribute(each, "val") not in ("0", "false", "off")}


def _number(element: Element, path: str, default: int) -> int:
    value = attribute(element.find(path), "val")
    return min(int(value), 100) if value.isdecimal() else default


class _Reader:
    def __init__(self, archive: Archive, document: ParsedDocument) -> None:
        self.relations = archive.relations(archive.main)
        self.margins: dict[str, None] = {}
        self._document = document
        self._styles: dict[str, tuple[str, int]] = {}  # by id: the name, and the heading level or 0
        styles = archive.related(archive.main, "styles")
        for style in archive.tree(styles).iterfind("{*}style") if styles else ():
            name = attribute(style.find("{*}name"), "val").lower()
            numbered = re.fullmatch(r"heading (\d)", name)
            level = int(numbered[1]) if numbered else (_number(style, "{*}pPr/{*}outlineLvl", 9) + 1) % 10
            self._styles[attribute(style, "styleId")] = name, level

    def read(self, container: Element) -> None:
        for block in _within(container, "p", "tbl"):
            if name_of(block) == "tbl":
                self._table(block)
            else:
                self._paragraph(block)
                for box in _within(block, "txbxContent"):
                    self.read(box)

    def read_margin(self, root: Element) -> None:
        """Footnotes, and the header or footer where a shop puts its address and hotline."""
        texts = (clean(self._text(paragraph)[0]) for paragraph in _within(root, "p"))
        self.margins |= {text: None for text in texts if not re.fullmatch(r"(?i)(?:trang|page|of|[\d\W])*", text)}

    def _text(self, parent: Element) -> tuple[str, bool]:
        """The visible text, and whether all of it is bold."""
        pieces, is_bold = [], True
        for run in _within(parent, "r", "hyperlink"):
            if name_of(run) == "hyperlink":
                text, bold = self._text(run)
                target = self.relations.get(attribute(run, "id"), ("", ""))[1]
                text += f" ({target})" if target.startswith("http") and text.strip() not in target else ""
            elif (effects := _switched_on(run)) & {"vanish", "strike", "dstrike"}:
                continue
            else:
                text = "".join(
                    child.text or "" if (name := name_of(child)) == "t" else _CHARACTERS.get(name, "") for child in run
                )
                bold = "b" in effects
            pieces.append(text)
            is_bold = is_bold and (bold or not text.strip())
        return "".join(pieces), is_bold

    def _paragraph(self, paragraph: Element) -> None:
        raw, is_bold = self._text(paragraph)
        style, level = self._styles.get(attribute(paragraph.find("{*}pPr/{*}pStyle"), "val"), ("", 0))
        if not (text := clean(raw)) or style.startswith("toc "):
            return
        level = (_number(paragraph, "{*}pPr/{*}outlineLvl", 9) + 1) % 10 or level
        blocks = self._document.blocks
        if style == "title":
            self._document.title = self._document.title or text
            blocks.append(Heading(text, 1))
        elif level:
            blocks.append(Heading(text, level + 1))
        elif (is_bold or (text.isupper() and " " in text)) and looks_like_heading(text):
            blocks.append(Heading(text, 11 if text.isupper() else 12))
        elif style.startswith("list ") or _number(paragraph, "{*}pPr/{*}numPr/{*}numId", 0):
            blocks.append(Paragraph(text if style == "list paragraph" and text[0] in "-+•" else f"- {text}"))
        else:
            blocks.append(Paragraph(text))

    def _table(self, table: Element) -> None:
        grid = [(row, list(_within(row, "tc"))) for row in _within(table, "tr") if row.find("{*}trPr/{*}del") is None]
        if len(grid) == 1 or all(len(cells) == 1 for _, cells in grid):  # a frame, not data
            for _, cells in grid:
                for cell in cells:
                    self.read(cell)
            return
        rows: list[Row] = []
        for number, (row, cells) in enumerate(grid, 1):
            texts = [""] * _number(row, "{*}trPr/{*}gridBefore", 0)
            for cell in cells:
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and rows:
                    text = "".join(rows[-1].cells[len(texts) : len(texts) + 1])
                else:
                    text = self._cell(cell)
                texts += [text] * _number(cell, "{*}tcPr/{*}gridSpan", 1)
            rows.append(self._document.row(number, texts))
        self._document.blocks.append(Table(rows))

    def _cell(self, cell: Element) -> str:
        return "\n".join(
            self._text(block)[0] if name_of(block) == "p" else " | ".join(map(self._cell, _within(block, "tc")))
            for block in _within(cell, "p", "tr")
        )
