"""Word documents, as they read with every tracked change accepted."""

import re

from brain.documents import limits
from brain.documents.archive import Archive, Element, attribute, name_of
from brain.documents.document import BULLET, Heading, Paragraph, ParsedDocument, Row, Table, clean, looks_like_heading
from brain.documents.docx_styles import Properties, WordStyles, WordTableStyle, outline_level, properties
from brain.documents.docx_text import ParagraphText, within
from brain.documents.marks import labelled
from brain.documents.numbering import WordLists
from brain.documents.symbols import is_tick


def read(archive: Archive, document: ParsedDocument) -> None:
    body = archive.tree(archive.main).find("{*}body")
    if body is None:
        raise limits.broken("DOCX")
    reader = _Reader(archive, document)
    reader.read(body, {})
    for kind, part in archive.relations(archive.main).values():
        if kind in ("footnotes", "endnotes", "header", "footer"):
            reader.read_margin(archive.tree(part), archive.relations(part))
    if reader.margins:
        document.blocks += [Heading("", 0), Paragraph("\n".join(reader.margins))]
    if not document.blocks and body.find(".//{*}drawing") is not None:
        raise limits.scanned()


def _number(element: Element, path: str, default: int) -> int:
    value = attribute(element.find(path), "val")
    return min(int(value), 100) if value.isdecimal() else default


def _style_key(paragraph: Element) -> str:
    return attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")


class _Reader:
    def __init__(self, archive: Archive, document: ParsedDocument) -> None:
        self.margins: dict[str, None] = {}
        self._document = document
        self._relations = archive.relations(archive.main)
        self._styles = WordStyles(archive.optional_tree(archive.related(archive.main, "styles")))
        self._lists = WordLists(archive.optional_tree(archive.related(archive.main, "numbering")))

    def read(self, container: Element, inherited: Properties) -> None:
        for block in within(container, "p", "tbl"):
            if name_of(block) == "tbl":
                self._table(block)
            else:
                self._paragraph(block, inherited)
                for box in within(block, "txbxContent"):
                    self.read(box, {})

    def read_margin(self, root: Element, relations: dict[str, tuple[str, str]]) -> None:
        """Footnotes, and the header or footer where a shop puts its address and hotline."""
        self._relations = relations
        texts = (clean(self._text(paragraph, {}).text) for paragraph in within(root, "p"))
        self.margins |= {text: None for text in texts if not re.fullmatch(r"(?i)(?:trang|page|of|[\d\W])*", text)}

    def _text(self, paragraph: Element, inherited: Properties) -> ParagraphText:
        found = inherited | self._styles.get(_style_key(paragraph)).run
        return ParagraphText(paragraph, found, self._styles, self._relations)

    def _label(self, paragraph: Element) -> str:
        """Counts the paragraph if it is a list's item, and returns its number or bullet."""
        key = _style_key(paragraph)
        item = self._styles.get(key).numbering | properties(paragraph.find("{*}pPr/{*}numPr"))
        if item.get("numId", "0") == "0" or paragraph.find("{*}pPr/{*}rPr/{*}del") is not None:
            return ""
        return self._lists.next_label(item["numId"], item.get("ilvl", ""), key)

    def _paragraph(self, paragraph: Element, inherited: Properties) -> None:
        content, label = self._text(paragraph, inherited), self._label(paragraph)
        style = self._styles.get(_style_key(paragraph))
        if not (text := clean(content.text)) or style.name.startswith("toc "):
            return
        level = outline_level(attribute(paragraph.find("{*}pPr/{*}outlineLvl"), "val")) or style.heading_level
        heading = text if label == "-" else labelled(label, text)
        blocks = self._document.blocks
        if style.name == "title":
            self._document.title = self._document.title or text
            blocks.append(Heading(text, 1))
        elif level:
            blocks.append(Heading(heading, level + 1))
        elif (content.is_bold or (text.isupper() and " " in text)) and looks_like_heading(text):
            blocks.append(Heading(heading, 11 if text.isupper() else 12))
        else:
            is_bulleted = style.name.startswith("list ") and not BULLET.match(text)
            blocks.append(Paragraph(labelled(label or "-" * is_bulleted, text)))

    def _table(self, table: Element) -> None:
        grid = [(row, list(within(row, "tc"))) for row in within(table, "tr") if row.find("{*}trPr/{*}del") is None]
        style = WordTableStyle(table, self._styles)
        if len(grid) == 1 or all(len(cells) == 1 for _, cells in grid):  # a frame, not data
            for index, (_, cells) in enumerate(grid):
                for at, cell in enumerate(cells):
                    self.read(cell, style.at(index, len(grid), at, len(cells)))
            return
        rows: list[Row] = []
        for index, (row, cells) in enumerate(grid):
            texts = [""] * _number(row, "{*}trPr/{*}gridBefore", 0)
            for at, cell in enumerate(cells):
                merge = cell.find("{*}tcPr/{*}vMerge")
                if merge is not None and attribute(merge, "val") != "restart" and rows:
                    text = "".join(rows[-1].cells[len(texts) : len(texts) + 1])
                else:
                    text = self._cell(cell, style.at(index, len(grid), at, len(cells)))
                texts += [text] * _number(cell, "{*}tcPr/{*}gridSpan", 1)
            rows.append(self._document.row(index + 1, texts))
        self._document.blocks.append(Table(rows))

    def _cell(self, cell: Element, inherited: Properties) -> str:
        blocks, lines = list(within(cell, "p", "tr")), []
        for block in blocks:
            if name_of(block) == "tr":
                lines.append(" | ".join(self._cell(inner, inherited) for inner in within(block, "tc")))
            else:
                label, text = self._label(block), self._text(block, inherited).text
                # The number of a lone paragraph counts the table's rows, and is no part of a name or a price.
                lines.append(labelled(label, text) if len(blocks) > 1 or is_tick(label) else text)
        return "\n".join(lines)
