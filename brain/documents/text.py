"""Plain text and Markdown. Shops mix the two, so both may have # headings and tables."""

import re
from html import unescape

from brain.documents import delimited, marks, symbols
from brain.documents.document import BULLET, Heading, Paragraph, ParsedDocument, Table, clean, looks_like_heading

_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r"={3,}|-{3,}")
_RULE = re.compile(r"(?:[-*_=] ?){3,}|(?:```|~~~)\w*")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*-)[-:| \t]+")
_BOLD_LINE = re.compile(r"\*\*([^*]+)\*\*:?")
_FRONT_MATTER = re.compile(r"\A---\n((?:[a-z_]+:.*\n|[ -] .*\n){1,40})---\n")
_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\(([^()\s]{1,2000})(?: \"[^\"]{0,200}\")?\)")
_EMPHASIS = re.compile(r"(?<![\w\\*])(\*{1,3}|_{1,2}|`)(?=\S)([^*`\n]{1,1000}?)(?<=\S)\1(?![\w*])")
_STRUCK = re.compile(r"~~([^~]{1,1000})~~")
_RAISED = re.compile(r"\[\^(\w{1,10})\]:?|(?<=\S)\^(\d{1,3})\^")
_TASK = re.compile(r"^[-*+] \[([ xX])\](?= )")
_ITEM = re.compile(r"([ \t]*)(\d{1,3})([.)] .*)")
_DEFINITION = re.compile(r"^ {0,3}\[([^\[\]^]{1,100})\]: *<?(https?://[^\s>]+).*", re.MULTILINE)
_REFERENCE = re.compile(r"\[([^\[\]]{1,500})\](?:\[([^\[\]]{0,100})\])?(?!\()")
_ANCHOR = re.compile(r"""<a [^<>]{0,200}?href=["']([^"'<>]{1,2000})["'][^<>]{0,200}>([^<>]{0,500})</a>""")
_TAG = re.compile(r"</?(?:b|i|u|em|strong|span|p|div|small|sup|sub|details|summary|center)(?: [^<>]{0,300})?>")


def read(text: str, document: ParsedDocument) -> None:
    if delimited.is_table(text):
        delimited.read(text, document)
    else:
        _Lines(text, document, markdown=False).read()


def read_markdown(text: str, document: ParsedDocument) -> None:
    if delimited.is_table(text):
        delimited.read(text, document)
        return
    text = re.sub(r"\r{1,2}\n|\r", "\n", text)
    if front := _FRONT_MATTER.match(text):
        title = re.search(r"^title:(.*)", front[1], re.MULTILINE)
        document.title = clean(title[1]).strip("\"'") if title else None
        text = text[front.end() :]
    shown, *commented = text.split("<!--")
    text = shown + "".join(part.partition("-->")[2] if "-->" in part else part for part in commented)
    _Lines(_renumbered(_with_inline_links(text)), document, markdown=True).read()


def _with_inline_links(text: str) -> str:
    targets = {name.lower(): target for name, target in _DEFINITION.findall(text)}

    def inline(link: re.Match[str]) -> str:
        target = targets.get((link[2] or link[1]).lower())
        return f"[{link[1]}]({target})" if target else link[0]

    return _ANCHOR.sub(r"[\2](\1)", _REFERENCE.sub(inline, _DEFINITION.sub("", text)))


def _renumbered(text: str) -> str:
    """Markdown counts for the author who writes "1." before every item."""
    lines = text.split("\n")
    lists: dict[int, tuple[str, int]] = {}  # by indent: the number written last, and the one shown
    for at, line in enumerate(lines):
        if item := _ITEM.fullmatch(line):
            depth = len(item[1])
            written, shown = lists.get(depth, ("", 0))
            shown = shown + 1 if written == item[2] else int(item[2])
            lists = {indent: last for indent, last in lists.items() if indent < depth} | {depth: (item[2], shown)}
            lines[at] = f"{item[1]}{shown}{item[3]}" if written == item[2] else line
        elif line[:1].strip():
            lists = {}
    return "\n".join(lines)


def _link(link: re.Match[str]) -> str:
    if link[0][0] == "!" or not link[1]:
        return f"{link[1]} ({link[2]})" if "://" in link[2] else link[1]
    return marks.linked(link[1], link[2])


def _without_markup(text: str) -> str:
    text = _EMPHASIS.sub(r"\2", _LINK.sub(_link, text))
    text = _STRUCK.sub(lambda found: marks.struck(found[1]), marks.from_tags(text))
    text = _RAISED.sub(lambda found: f"⁽{found[1]}⁾" if found[1] else marks.raised(found[2]), text)
    text = _TASK.sub(lambda task: symbols.box(task[1] != " "), text)
    text = _TAG.sub("", re.sub(r"<br ?/?>", "\n", text))
    text = re.sub(r"&#?\w{2,8};", lambda entity: unescape(entity[0]), text)
    return re.sub(r"\\([\\`*_{}\[\]()#+.!|$-])", r"\1", text.removeprefix("> "))


class _Lines:
    def __init__(self, text: str, document: ParsedDocument, *, markdown: bool) -> None:
        self._lines = [*text.replace("\r\r\n", "\n").splitlines(), ""]
        self._document, self._markdown = document, markdown
        self._paragraph: list[str] = []
        self._fenced = False

    def read(self) -> None:
        at = 0
        while at < len(self._lines) - 1:
            at = self._table(at) or self._line(at)
        self._end_paragraph()

    def _plain(self, text: str) -> str:
        return clean(_without_markup(text) if self._markdown and not self._fenced else text)

    def _end_paragraph(self) -> None:
        if self._paragraph:
            self._document.blocks.append(Paragraph("\n".join(self._paragraph)))
            self._paragraph = []

    def _line(self, at: int) -> int:
        line = clean(self._lines[at])
        if line.startswith(("```", "~~~")):
            self._fenced = not self._fenced
        if not line or _RULE.fullmatch(line):
            self._end_paragraph()
        elif not self._fenced and (heading := self._heading(line, self._lines[at + 1].strip())):
            self._end_paragraph()
            self._document.blocks.append(heading)
            if heading.level == 1 and not self._document.title:
                self._document.title = heading.text
        elif text := self._plain(line):
            self._paragraph.append(text)
        return at + 1

    def _heading(self, line: str, following: str) -> Heading | None:
        if marked := _HEADING.fullmatch(line):
            return Heading(self._plain(marked[2].rstrip("# ")), len(marked[1]))
        if self._paragraph:
            return None
        if _UNDERLINE.fullmatch(following) and looks_like_heading(line):
            return Heading(self._plain(line), 1 if following[0] == "=" else 2)
        bold = _BOLD_LINE.fullmatch(line)
        if (bold or (line.isupper() and " " in line)) and looks_like_heading(text := self._plain(line)):
            return Heading(text, 8 if bold else 7)
        return None

    def _table(self, at: int) -> int | None:
        """Reads a table that starts at this line, and returns the line after it."""
        lines = self._lines
        if "|" in lines[at] and _TABLE_RULE.fullmatch(lines[at + 1]):
            end = next(below for below in range(at + 2, len(lines)) if "|" not in lines[below])
            inner = (re.sub(r"^\||(?<!\\)\|$", "", line.strip()) for line in (lines[at], *lines[at + 2 : end]))
            rows = [re.split(r"(?<!\\)\|", line) for line in inner]
        elif _is_tabbed(lines[at]) and _is_tabbed(lines[at + 1]) and not BULLET.match(lines[at].lstrip()):
            end = next(below for below in range(at + 2, len(lines)) if "\t" not in lines[below])
            rows = [line.split("\t") for line in lines[at:end]]
        else:
            return None
        self._end_paragraph()
        table = [self._document.row(number, list(map(self._plain, cells))) for number, cells in enumerate(rows, 1)]
        self._document.blocks.append(Table(table))
        return end


def _is_tabbed(line: str) -> bool:
    return "\t" in line.strip()
