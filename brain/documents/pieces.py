"""Text that has only a place on a page, and how it joins up into lines and table rows."""

import re
from dataclasses import dataclass, replace
from functools import reduce
from itertools import groupby

from brain.documents.document import BULLET
from brain.documents.marks import unmarked

_NUMBER = re.compile(r"\$?[\d.,]+ ?\w{0,3}")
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

    def runs_into(self, other: "Piece", word_gap: float) -> bool:
        gap = (other.left - self.right) / self.size
        is_bullet = (len(self.text) <= 3 and BULLET.fullmatch(self.text)) or "\uf000" <= self.text <= "\uf0ff"
        return abs(self.y - other.y) < self.size / 2 and -0.7 < gap < (3 if is_bullet else word_gap)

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


def lines_of(pieces: list[Piece]) -> list[Line]:
    lines: list[Line] = []
    widest: Line = []  # of the page before: a table that goes on has those columns, but not its header
    for _, page in groupby(pieces, lambda piece: piece.page):
        found = _page_lines(list(page), widest)
        widest = max(found, key=len)
        lines += found
    return lines


def _page_lines(pieces: list[Piece], earlier: Line) -> list[Line]:
    """A table is drawn cell by cell: a cell's lines go down, the next cell is to the right, a new row goes back."""
    lines: list[Line] = []
    late: list[Piece] = []
    for index, piece in enumerate(pieces):
        line = lines[-1] if lines else []
        follows_late = late and late[-1] is pieces[index - 1] and late[-1].wraps_to(piece)
        if not follows_late and len(line) > 1 and line[-1].wraps_to(piece) and piece.left > line[-2].right:
            line[-1] = line[-1].with_line(piece)
        elif follows_late or _is_late(lines, piece, earlier):
            late.append(piece)
        elif line and piece.left > line[-1].right and _is_level(line, piece):
            if len(line) == 1:
                _gather_first_cell(lines, piece)
            lines[-1].append(piece)
        else:
            lines.append([piece])
    while late:
        in_column = [piece is late[0] or piece.overlap(late[0]) > 0 for piece in late]
        _put_back([piece for piece, inside in zip(late, in_column, strict=True) if inside], lines)
        late = [piece for piece, inside in zip(late, in_column, strict=True) if not inside]
    return lines


def _is_row(line: Line) -> bool:
    return len(line) > 1 or bool(_NUMBER.fullmatch(unmarked(line[0].text)))


def _is_late(lines: list[Line], piece: Piece, earlier: Line) -> bool:
    """Some spreadsheets draw their wrapped cells last, going back up to rows that are otherwise finished."""
    if not lines:
        return False
    is_beside = piece.left > lines[-1][-1].right
    reached = lines[-2] if is_beside and len(lines) > 1 else lines[-1]
    if piece.y < min(cell.y for cell in reached) - 0.3 * piece.size or (is_beside and len(lines) == 1):
        return False
    rows = list(filter(_is_row, lines))
    spans = [*rows, earlier] if len(earlier) > 1 else rows
    if not _is_row(reached) or not any(row[0].left - piece.size < piece.left < row[-1].right for row in spans):
        return False
    near = (row for row in rows if abs(row[0].y - piece.y) < 6 * piece.size)
    return any(all(piece.overlap(cell) <= 0 for cell in row) for row in near)


def _put_back(column: list[Piece], lines: list[Line]) -> None:
    """Shares one column's late lines among the rows, by whichever vertical alignment fits them best."""
    rows = [line for line in lines if _is_row(line) and all(column[0].overlap(cell) <= 0 for cell in line)]
    slack = 0.3 * column[0].size

    def share(side: int) -> tuple[float, dict[int, list[Piece]]]:
        cells: dict[int, list[Piece]] = {}
        for piece in column:
            rises = (piece.y - row[0].y for row in rows)
            at = min((side * rise < -slack, abs(rise), at) for at, rise in enumerate(rises))[2]
            cells.setdefault(at, []).append(piece)
        levels = {
            at: {1: cell[-1].y, -1: cell[0].y, 0: (cell[0].y + cell[-1].y) / 2}[side] for at, cell in cells.items()
        }
        return sum(abs(level - rows[at][0].y) for at, level in levels.items()), cells

    if not rows:
        lines += [[piece] for piece in column]
        return
    merged: list[Piece] = []
    for at, parts in min(map(share, (1, -1, 0)), key=lambda shared: shared[0])[1].items():
        cell = reduce(Piece.with_line, parts)
        # A sentence that runs on into the next row is one cell, merged across both.
        if merged and merged[0].text[0].isupper() and cell.text[0].islower() and merged[-1].wraps_to(cell):
            cell.text = f"{merged[0].text} {cell.text}"
            for above in merged:
                above.text = cell.text
        else:
            merged = []
        merged.append(cell)
        rows[at].append(cell)
        rows[at].sort(key=lambda piece: piece.left)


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
    follows_row = (start == 0 and neighbour.page > 1) or len(lines[start - 1]) > 1
    while start < len(lines) - 1 and lines[start][0].y > neighbour.y + 0.9 * neighbour.size:
        spacing = lines[start][0].y - lines[start + 1][0].y
        gap = min(cell.y for cell in lines[start - 1]) - lines[start][0].y
        is_centred = lines[start][0].y - neighbour.y <= neighbour.y - lines[-1][0].y + 1
        if is_centred or (follows_row and (gap > spacing + 0.5 or gap < 0) and spacing < 1.4 * neighbour.size):
            break
        start += 1
    lines[start:] = [[reduce(Piece.with_line, (line[0] for line in lines[start:]))]]
