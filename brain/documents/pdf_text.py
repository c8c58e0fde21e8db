"""The characters of one PDF page, joined into pieces, with what is struck, raised, ticked or linked marked."""

import ctypes
import re
import unicodedata
from collections import Counter
from itertools import groupby, islice
from typing import Any

import pypdfium2.raw as pdfium

from brain.documents import symbols
from brain.documents.document import clean
from brain.documents.marks import Look, linked
from brain.documents.pdf_overlays import Overlays
from brain.documents.pieces import Piece

_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"\S+")
_SYMBOL_BULLET = re.compile("[\uf000-\uf0ff]")
_MAYBE_SYMBOL = re.compile(r"[\uf020-\uf0ffþüû¨]|(?<!\S)[ýoxOPQRST£](?!\S)")
_MAYBE_RAISED = re.compile(r"\d+|\(\d{1,2}\)|[*†‡]+")
_FIGURE = re.compile(r"\d[\d.,]*\d")


class PageText:
    """A page's characters. Asking PDFium about each one is slow, so only the ends of lines and words are measured."""

    def __init__(self, page: Any, number: int) -> None:
        self._owner = page.get_textpage()
        self._page, self._number = self._owner.raw, number
        self._box, self._matrix = pdfium.FS_RECTF(), pdfium.FS_MATRIX()
        self._x, self._y = ctypes.c_double(), ctypes.c_double()
        self._font = ctypes.create_string_buffer(128)
        count = max(self._owner.count_chars(), 0)
        self.text: str = self._owner.get_text_range() if count else ""
        if len(self.text) != count:  # the bulk call leaves some out, which would shift every position
            self.text = "".join(chr(min(pdfium.FPDFText_GetUnicode(self._page, at), 0x10FFFF)) for at in range(count))
        self._turn = self._upright()
        left, bottom, right, top = page.get_bbox()
        self._bottom, self._top = sorted((complex(*at) * self._turn).imag for at in ((left, bottom), (right, top)))
        self._overlays = Overlays(page, self._turn)
        self._raised = self._raised_places()

    def _upright(self) -> complex:
        """The quarter turn that makes most of the text run left to right: landscape pages are often stored sideways."""
        directions = Counter[complex]()
        for word in islice(_WORD.finditer(self.text), 0, 200, 10):
            pdfium.FPDFText_GetMatrix(self._page, word.start(), self._matrix)
            along = complex(self._matrix.a, self._matrix.b)
            directions[max((1, -1j, -1, 1j), key=lambda turn: (along * turn).real)] += 1
        return max(directions, key=directions.__getitem__, default=1)

    def pieces(self) -> list[Piece]:
        pieces: list[Piece] = []
        # PDFium marks a hyphen at a line's end, and drops the line break after it.
        for line in _LINE.finditer(re.sub("[\2\ufffe]", "\n", self.text)):
            for start, end in self._runs(*line.span()):
                piece = self._piece(start, end)
                piece.text += "-" * (self.text[end : end + 1] in ("\2", "\ufffe"))
                is_spaced = start > 0 and self._is_typed_space(start - 1)
                if pieces and start in self._raised and -0.5 < (piece.left - pieces[-1].right) / pieces[-1].size < 0.5:
                    pieces[-1].text += piece.text
                    pieces[-1].right = piece.right
                elif pieces and pieces[-1].runs_into(piece, 0.45 if is_spaced else self._word_gap(start)):
                    pieces[-1].extend(piece, is_spaced)
                else:
                    pieces.append(piece)
        self._add_boxes(pieces)
        for piece in pieces:
            if not piece.text.isprintable():
                whole = piece.text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
                piece.text = _SYMBOL_BULLET.sub("•", whole)
            piece.text = clean(piece.text)
        return [piece for piece in pieces if piece.text]

    def _word_gap(self, at: int) -> float:
        """Spreadsheets set a number hard against the next cell, closer than two words are."""
        is_new_cell = self.text[at].isupper() or self.text[at].isdigit()
        return 0.12 if is_new_cell and re.search(r"\d ?[đ₫%k]? $", self.text[max(0, at - 4) : at]) else 0.45

    def _is_typed_space(self, at: int) -> bool:
        return self.text[at] == " " and pdfium.FPDFText_IsGenerated(self._page, at) != 1

    def _edges(self, at: int) -> tuple[float, float]:
        pdfium.FPDFText_GetLooseCharBox(self._page, at, self._box)
        box = self._box
        one, other = (complex(box.left, box.top) * self._turn).real, (complex(box.right, box.bottom) * self._turn).real
        return (one, other) if one < other else (other, one)

    def _size(self, at: int) -> float:
        pdfium.FPDFText_GetMatrix(self._page, at, self._matrix)
        size: float = pdfium.FPDFText_GetFontSize(self._page, at) * abs(complex(self._matrix.c, self._matrix.d))
        return round(abs(size), 1) or 1

    def _origin(self, at: int) -> complex:
        pdfium.FPDFText_GetCharOrigin(self._page, at, self._x, self._y)
        return complex(self._x.value, self._y.value) * self._turn

    def _font_name(self, at: int) -> bytes:
        pdfium.FPDFText_GetFontInfo(self._page, at, self._font, len(self._font), None)
        return self._font.value

    def _is_bold(self, at: int) -> bool:
        return bool(re.search(rb"(?i)bold|black|heavy", self._font_name(at)))

    def _raised_places(self) -> set[int]:
        """Digits and note marks that stand smaller and higher than the character next to them."""
        places: set[int] = set()
        for found in _MAYBE_RAISED.finditer(self.text):
            start, end = found.span()
            lead = self.text[max(0, start - 3) : start]
            before = max(0, start - 1 - len(lead) + len(lead.rstrip()))
            last = self._origin(end - 1).imag
            if abs(last - self._origin(before).imag) < 0.5:
                continue
            bases = {before, start, end - 1}
            if end - start > 1 and abs(last - self._origin(start).imag) < 0.5:
                bases = {before}
            for base in bases:
                if self._is_above(end - 1, base, end - start) or self._is_above(start, base, end - start):
                    places.update(at for at in range(start, end) if self._is_above(at, base, end - start))
        return places

    def _is_above(self, at: int, base: int, length: int) -> bool:
        size, step = self._size(base), self._origin(at) - self._origin(base)
        is_near = abs(step.real) < (0.6 * length + 0.7) * size
        return is_near and 0.15 * size < step.imag < 0.7 * size and self._size(at) < 0.9 * size

    def _struck_places(self, start: int, end: int, piece: Piece) -> set[int]:
        strokes = self._overlays.strokes_across(piece.left, piece.right, piece.y, piece.size)
        if not strokes and (size := self._size(start)) > piece.size:
            strokes = self._overlays.strokes_across(piece.left, piece.right, piece.y, size)
        places = set()
        for at in range(start, end) if strokes else ():
            x = sum(self._edges(at)) / 2
            if any(each.left <= x <= each.right and not self._overlays.is_painted_over(each, x) for each in strokes):
                places.add(at)
        # A line drawn by hand stops a little short of a figure's end, or runs a little into the next.
        for figure in _FIGURE.finditer(self.text, start, end) if places else ():
            inside = set(range(*figure.span()))
            places = places | inside if len(places & inside) >= len(inside) / 2 else places - inside
        return places

    def _marked(self, start: int, end: int, piece: Piece) -> str:
        struck = self._struck_places(start, end, piece)
        links: dict[int, str] = {}
        for bounds, target in self._overlays.links:
            if bounds.bottom <= (y := piece.y + 0.3 * piece.size) <= bounds.top:
                links |= {at: target for at in range(start, end) if bounds.holds(sum(self._edges(at)) / 2, y)}
        signs = {
            found.start(): sign
            for found in _MAYBE_SYMBOL.finditer(self.text, start, end)
            if (font := symbols.font_named(self._font_name(found.start()).decode(errors="ignore")))
            if (sign := (symbols.bullet if found.start() == start else symbols.decode)(found[0], font))
        }
        if not (struck or links or signs or (self._raised and self._raised.intersection(range(start, end)))):
            return piece.text
        text = ""
        for target, places in groupby(range(start, end), lambda at: links.get(at, "")):
            runs = groupby(places, lambda at: Look(at in struck, at in self._raised))
            words = (look.mark("".join(signs.get(at, self.text[at]) for at in run)) for look, run in runs)
            text += linked("".join(words), target)
        return text

    def _add_boxes(self, pieces: list[Piece]) -> None:
        """Puts each check box of a form before the text on its right, or else after the text on its left."""
        for box, is_ticked in self._overlays.boxes:
            level = [piece for piece in pieces if box.bottom <= piece.y + 0.3 * piece.size <= box.top]
            after = [piece for piece in level if -piece.size < piece.left - box.right < 2 * piece.size]
            if after:
                after[0].text = f"{symbols.box(is_ticked)} {after[0].text}"
            elif before := [piece for piece in level if piece.left < box.left]:
                max(before, key=lambda piece: piece.left).text += f" {symbols.box(is_ticked)}"

    def _runs(self, start: int, end: int) -> list[tuple[int, int]]:
        """Breaks a line at gaps wide enough to part columns, and at spaces that PDFium put inside a word."""
        words = [word.span() for word in _WORD.finditer(self.text, start, end)]
        if not words:
            return []
        start, end = words[0][0], words[-1][1]
        size = self._size(start)
        is_dense = self._edges(end - 1)[1] - self._edges(start)[0] < 0.6 * size * (end - start)
        if is_dense and pdfium.FPDFText_CountRects(self._page, start, end - start) == 1:
            return [(start, end)]
        runs = [words[0]]
        for first, beyond in words[1:]:
            gap = (self._edges(first)[0] - self._edges(runs[-1][1] - 1)[1]) / size
            if 0.12 < gap < self._word_gap(first) or (-1 < gap < 0.85 and self._is_typed_space(first - 1)):
                runs[-1] = runs[-1][0], beyond
            else:
                runs.append((first, beyond))
        return runs

    def _piece(self, start: int, end: int) -> Piece:
        last = end - 1
        while last > start and unicodedata.combining(self.text[last]):
            last -= 1
        level = [start, last]
        if start in self._raised or last in self._raised:
            level = [at for at in range(start, last + 1) if at not in self._raised and self.text[at] != " "] or level
        y, margin = self._origin(level[0]).imag, (self._top - self._bottom) * 0.09
        piece = Piece(
            self.text[start:end],
            self._number,
            left=self._edges(start)[0],
            right=self._edges(last)[1],
            y=y,
            size=min(self._size(level[0]), self._size(level[-1])),
            bold=self._is_bold(level[0]) and self._is_bold(level[-1]),
            in_margin=not self._bottom + margin < y < self._top - margin,
        )
        piece.text = self._marked(start, end, piece)
        return piece
