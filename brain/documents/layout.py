"""Recovers headings, paragraphs and tables from text that has only places on a page."""

import re
from collections import Counter
from dataclasses import replace
from itertools import groupby, pairwise

from brain.documents.columns import Role, role_of
from brain.documents.document import BULLET, Heading, Paragraph, ParsedDocument, Table, looks_like_heading
from brain.documents.marks import unmarked
from brain.documents.notes import ReaderNote
from brain.documents.pieces import Line, Piece, lines_of
from brain.documents.questions import answer_start, question_in
from config.folding import fold_label

_COST_HEADER = re.compile(r"\b(?:gia (?:von|nhap)|loi nhuan|cost price|purchase price)\b")
_AMOUNT = re.compile(r"\d[\d.,]{3,}|\d+k\b")


def lay_out(pieces: list[Piece], margins: list[Piece], document: ParsedDocument) -> None:
    sizes = Counter[float]()
    for piece in pieces:
        sizes[piece.size] += len(piece.text)
    prose = _Prose(max(sizes, key=sizes.__getitem__, default=10), document)
    lines = _without_loose_costs(lines_of(pieces), document)
    at = 0
    while at < len(lines):
        end = _end_of_table(lines, at)
        if end - at > 1:
            prose.flush()
            _add_table(lines[at:end], document)
        else:
            first, last = lines[at][0], lines[at][-1]
            prose.waiting.append(replace(first, text=" ".join(cell.text for cell in lines[at]), right=last.right))
        at = end
    prose.flush()
    if margins:
        document.blocks += [Heading("", 0), Paragraph("\n".join(piece.text for piece in margins), margins[0].page)]


def _without_loose_costs(lines: list[Line], document: ParsedDocument) -> list[Line]:
    """Under a header that names a cost but heads no columns, nothing tells the cost from the price."""
    kept: list[Line] = []
    left_out: list[Line] = []
    since_header = None  # lines since it, or since the last row under it
    for at, line in enumerate(lines):
        text = unmarked(" ".join(cell.text for cell in line))
        if len(text) < 120 and not _AMOUNT.search(text) and _COST_HEADER.search(fold_label(text)):
            heads_columns = _end_of_table(lines[at : at + 3], 0) > 1 and any(role_of(c.text) is Role.COST for c in line)
            since_header = None if heads_columns else 0
        elif since_header is not None and len(_AMOUNT.findall(text)) > 1:
            left_out.append(line)
            since_header = 0
            continue
        elif since_header is not None:
            since_header = (
                since_header + 1 if since_header < 3 and sum(bool(role_of(c.text)) for c in line) < 2 else None
            )
        kept.append(line)
    if left_out:
        document.skipped.append(
            ReaderNote(
                f"Page {left_out[0][0].page}: {len(left_out):,} rows were left out, since their cost cannot be told "
                "from their price. Upload the spreadsheet instead.",
                "cost_or_price",
                page=left_out[0][0].page,
                count=len(left_out),
            )
        )
    return kept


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
        return len(set(places)) >= max(2, len(few) / 2)
    return all(
        max(one[at].left, other[at].left) < min(one[at + 1].right, other[at + 1].right) for at in range(len(one) - 1)
    )


def _place(cell: Piece, columns: Line) -> int:
    return max(range(len(columns)), key=lambda at: cell.overlap(columns[at]))


def _sure_places(line: Line, columns: Line) -> list[int] | None:
    """Each cell's column, or None if one might be in either of two: a price under the wrong header is a wrong price."""
    if len(line) == len(columns):
        return list(range(len(line)))
    nearest = [_place(cell, columns) for cell in line]
    under = [at if cell.overlap(columns[at]) > 0 else None for cell, at in zip(line, nearest, strict=True)]
    places: list[int] = []
    for cell, at in zip(line, under, strict=True):
        if at is None:
            right = sum(column.left < cell.left for column in columns)
            free = [at for at in (right - 1, right) if 0 <= at < len(columns) and at not in under + places]
            if len(free) != 1:
                return None
            at = free[0]
        places.append(at)
    return places if len(set(places)) == len(places) else None


def _columns(lines: list[Line]) -> Line:
    """How far each column reaches, by the fullest rows and then by every row that can be placed."""
    columns = [replace(cell) for cell in max(lines, key=len)]
    for line in sorted((line for line in lines if len(line) > 1), key=len, reverse=True):
        for cell, at in zip(line, _sure_places(line, columns) or (), strict=False):
            columns[at].left, columns[at].right = min(columns[at].left, cell.left), max(columns[at].right, cell.right)
    return columns


def _add_table(lines: list[Line], document: ParsedDocument) -> None:
    columns = _columns(lines)
    is_private = any(
        role_of(cell.text) in (Role.COST, Role.BASE, Role.WHOLESALE) for line in lines[:3] for cell in line
    )
    grid: list[tuple[list[str], int]] = []
    unplaced = []
    for index, line in enumerate(lines):
        places = _sure_places(line, columns)
        if places is None and index and len(line) > 1:
            unplaced.append(Paragraph(" | ".join(cell.text for cell in line), line[0].page))
            fate = "was left out" if is_private else "is kept without its header"
            page, start = line[0].page, line[0].text[:40]
            message = f'Page {page}: the row "{start}" fits no columns, so it {fate}.'
            document.skipped.append(
                ReaderNote(message, "unfit_dropped" if is_private else "unfit", page=page, start=start)
            )
            continue
        cells = [""] * len(columns)
        for cell, at in zip(line, places or [_place(cell, columns) for cell in line], strict=True):
            cells[at] = f"{cells[at]} {cell.text}".strip()
        # Some programs draw line by line instead, so the rest of a wrapped cell comes after its row.
        is_rest = index and len(line) < len(columns) and all(cell.text[0].islower() for cell in line)
        if is_rest and _hangs_from(lines[index - 1], line):
            grid[-1][0][:] = [f"{above} {below}".strip() for above, below in zip(grid[-1][0], cells, strict=True)]
        else:
            grid.append((cells, line[0].page))
    document.blocks.append(Table([document.row(number, *row) for number, row in enumerate(grid, 1)]))
    document.blocks += [] if is_private else unplaced


def _hangs_from(row: Line, line: Line) -> bool:
    return all(any(above.wraps_to(cell) for above in row) for cell in line)


class _Prose:
    def __init__(self, body_size: float, document: ParsedDocument) -> None:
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
