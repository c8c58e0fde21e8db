"""Recovers headings, paragraphs and tables from text that has only places on a page."""

from collections import Counter
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from brain.knowledge.reading.columns import kind_of, role_of
from brain.knowledge.reading.document import BULLET, Document, Heading, Paragraph, Table, looks_like_heading
from brain.knowledge.reading.questions import answer_start, question_in

_LINE_SPACING = 2.1  # in font sizes: lines any further apart are not one cell


@dataclass(slots=True)
class Piece:
    """Text with no wide gap in it. In a table, a cell: `y` is then its last line's baseline, and `rise` its height."""

    text: str
    page: int
    left: float
    right: float
    y: float
    size: float
    bold: bool = False
    in_margin: bool = False
    rise: float = 0

    def runs_into(self, other: "Piece") -> bool:
        gap = (other.left - self.right) / self.size
        is_bullet = (len(self.text) <= 3 and BULLET.fullmatch(self.text)) or "\uf000" <= self.text <= "\uf0ff"
        return abs(self.y - other.y) < self.size / 2 and -0.7 < gap < (3 if is_bullet else 0.45)

    def extend(self, other: "Piece", is_spaced: bool) -> None:
        """An accented letter often comes from another font, but with no gap it is still the same word."""
        self.text += " " * (is_spaced or other.left - self.right > 0.12 * self.size) + other.text
        self.right = max(self.right, other.right)

    def overlap(self, other: "Piece") -> float:
        return min(self.right, other.right) - max(self.left, other.left)

    def wraps_to(self, other: "Piece") -> bool:
        is_below = self.page == other.page and 0.5 < (self.y - other.y - other.rise) / self.size <= _LINE_SPACING
        return is_below and self.overlap(other) > 0 and (self.size, self.bold) == (other.size, other.bold)

    def with_line(self, other: "Piece") -> "Piece":
        return replace(
            other,
            text=f"{self.text} {other.text}",
            left=min(self.left, other.left),
            right=max(self.right, other.right),
            rise=self.rise + self.y - other.y,
        )


Line = list[Piece]  # one piece is a line of prose; more are a table's row


def lay_out(pieces: list[Piece], margins: list[Piece], document: Document) -> None:
    sizes = Counter[float]()
    for piece in pieces:
        sizes[piece.size] += len(piece.text)
    prose = _Prose(max(sizes, key=sizes.__getitem__, default=10), document)
    lines = _lines(pieces)
    at = 0
    while at < len(lines):
        end = _end_of_table(lines, at)
        if end - at > 1:
            prose.flush()
            document.blocks.append(_table(lines[at:end], document))
        else:
            first, last = lines[at][0], lines[at][-1]
            prose.waiting.append(replace(first, text=" ".join(cell.text for cell in lines[at]), right=last.right))
        at = end
    prose.flush()
    if margins:
        document.blocks += [Heading("", 0), Paragraph("\n".join(piece.text for piece in margins), margins[0].page)]


def _lines(pieces: list[Piece]) -> list[Line]:
    """A table is drawn cell by cell: a cell's lines go down, the next cell is to the right, a new row goes back."""
    lines: list[Line] = []
    for piece in pieces:
        line = lines[-1] if lines and lines[-1][0].page == piece.page else []
        if len(line) > 1 and line[-1].wraps_to(piece) and piece.left > line[-2].right:
            line[-1] = line[-1].with_line(piece)
        elif line and piece.left > line[-1].right and _is_level(line, piece):
            if len(line) == 1:
                _gather_first_cell(lines, piece)
            lines[-1].append(piece)
        else:
            lines.append([piece])
    return lines


def _is_level(line: Line, piece: Piece) -> bool:
    top, bottom = max(cell.y + cell.rise for cell in line), min(cell.y for cell in line)
    reach = 0.8 if len(line) == 1 else 1.1
    return bottom - reach * piece.size < piece.y < top + 12 * piece.size


def _gather_first_cell(lines: list[Line], neighbour: Piece) -> None:
    """Only now is it clear that the lines just above were a row's first cell, and not prose."""
    start = len(lines) - 1
    while start and len(lines) - start < 12 and len(lines[start - 1]) == 1:
        above = lines[start - 1][0]
        if not above.wraps_to(lines[start][0]) or above.right >= neighbour.left:
            break
        start -= 1
    follows_row = start > 0 and (len(lines[start - 1]) > 1 or lines[start - 1][0].page != neighbour.page)
    while start < len(lines) - 1 and lines[start][0].y > neighbour.y + 0.9 * neighbour.size:
        spacing = lines[start][0].y - lines[start + 1][0].y
        gap = min(cell.y for cell in lines[start - 1]) - lines[start][0].y
        is_centred = lines[start][0].y - neighbour.y <= neighbour.y - lines[-1][0].y + 1
        if is_centred or (follows_row and (gap > spacing + 0.5 or gap < 0) and spacing < 1.4 * neighbour.size):
            break
        start += 1
    cell = lines[start][0]
    for line in lines[start + 1 :]:
        cell = cell.with_line(line[0])
    lines[start:] = [[cell]]


def _end_of_table(lines: list[Line], start: int) -> int:
    """Rows belong together while their gaps line up, across pages and past a lone line such as a category."""
    end = start + 1
    widest = lines[start]
    while len(widest) > 1 and end < len(lines):
        skip = int(len(lines[end]) == 1 and end + 1 < len(lines))
        line, previous = lines[end + skip], lines[end - 1]
        if len(line) == 1 or not _lines_up(widest, line):
            break
        is_far = line[0].page == previous[0].page and previous[0].y - line[0].y - line[0].rise > 3 * line[0].size
        is_header = (line[0].bold and line[-1].bold) or sum(bool(role_of(cell.text)) for cell in line) > 1
        if (skip or is_far) and is_header and [cell.text for cell in line] != [cell.text for cell in lines[start]]:
            break
        widest = line if len(line) > len(widest) else widest
        end += skip + 1
    return end


def _lines_up(one: Line, other: Line) -> bool:
    if len(one) != len(other):
        few, many = sorted((one, other), key=len)
        places = [_place(cell, many) for cell in few]
        return len(set(places)) >= max(2, len(few) - 1)
    return all(
        max(one[at].left, other[at].left) < min(one[at + 1].right, other[at + 1].right) for at in range(len(one) - 1)
    )


def _place(cell: Piece, columns: Line) -> int:
    return max(range(len(columns)), key=lambda at: cell.overlap(columns[at]))


def _table(lines: list[Line], document: Document) -> Table:
    width = max(map(len, lines))
    # A header that names the columns counts for more than a row that a wide gap has split.
    width = len(lines[0]) if kind_of([cell.text for cell in lines[0]]) and len(lines[1]) <= len(lines[0]) else width
    full = [line for line in lines if len(line) == width]
    columns = [
        replace(cells[0], left=min(cell.left for cell in cells), right=max(cell.right for cell in cells))
        for cells in zip(*full, strict=True)
    ]
    grid: list[tuple[list[str], int]] = []
    for index, line in enumerate(lines):
        cells = [""] * width
        for at, cell in enumerate(line):
            place = at if len(line) == width else _place(cell, columns)
            cells[place] = f"{cells[place]} {cell.text}".strip()
        # Some programs draw line by line instead, so the rest of a wrapped cell comes after its row.
        is_rest = index and not line[0].text[0].isupper() and len(line) < width and _hangs_from(lines[index - 1], line)
        if is_rest and all(cell.text[0].islower() for cell in line):
            grid[-1][0][:] = [f"{above} {below}".strip() for above, below in zip(grid[-1][0], cells, strict=True)]
        else:
            grid.append((cells, line[0].page))
    return Table([document.row(number, cells, page) for number, (cells, page) in enumerate(grid, 1)])


def _hangs_from(row: Line, line: Line) -> bool:
    return all(any(above.wraps_to(cell) for above in row) for cell in line)


class _Prose:
    def __init__(self, body_size: float, document: Document) -> None:
        self.waiting: list[Piece] = []
        self._body_size, self._document = body_size, document

    def flush(self) -> None:
        for _, grouped in groupby(self.waiting, lambda line: (line.page, line.size, line.bold)):
            lines = list(grouped)
            steps = Counter(round(above.y - below.y) for above, below in pairwise(lines))
            usual = min((step for step in steps if step > lines[0].size / 2), default=0)
            reach = min(usual + 0.3 * lines[0].size, 2.2 * lines[0].size)
            right = max(line.right for line in lines)
            text = lines[0].text
            for above, line in pairwise(lines):
                if 0 < above.y - line.y <= reach:
                    text += _joint(above, line, right) + line.text
                else:
                    self._add(text, above)
                    text = line.text
            self._add(text, lines[-1])
        self.waiting = []

    def _add(self, text: str, style: Piece) -> None:
        blocks = self._document.blocks
        is_large = style.size >= self._body_size * 1.15
        stands_out = is_large or style.bold or (text.isupper() and " " in text)
        if stands_out and looks_like_heading(text):
            # Levels only need an order: larger first, then capitals before bold.
            blocks.append(Heading(text, max(1, 2000 - 2 * round(style.size * 2) - text.isupper()), style.page))
        elif blocks and isinstance(last := blocks[-1], Paragraph) and last.page == style.page and _goes_on(last, text):
            last.text += " " + text
        else:
            blocks.append(Paragraph(text, style.page))


def _goes_on(paragraph: Paragraph, text: str) -> bool:
    return text[0].islower() and not BULLET.match(text) and paragraph.text[-1] not in ".?!:"


def _joint(above: Piece, line: Piece, right: float) -> str:
    """A line break is the author's if the next word would have fitted, or if an item starts after it."""
    if (
        BULLET.match(line.text)
        or answer_start(line.text)
        or (line.text[0].isupper() and question_in(line.text) is not None and above.text[-1] in ".!?")
    ):
        return "\n"
    if above.text.endswith("-") and not above.text.endswith(" -"):
        return ""
    word = len(line.text.partition(" ")[0]) + 2
    would_fit = right - above.right > word * (line.right - line.left) / len(line.text) + line.size
    is_closed = above.text[-1] in ".?!:" or ": " in line.text[:25]
    return "\n" if not line.text[0].islower() and (would_fit or is_closed) else " "
