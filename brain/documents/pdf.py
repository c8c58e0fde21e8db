"""PDF files: takes the text from PDFium as pieces with their places on the page."""

import ctypes
import re
import unicodedata
from collections import Counter
from itertools import islice
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from brain.documents import limits
from brain.documents.document import ParsedDocument, clean
from brain.documents.layout import lay_out
from brain.documents.pieces import Piece
from config.errors import Refusal

_LINE = re.compile(r"[^\r\n]+")
_WORD = re.compile(r"\S+")
_UNMAPPED = re.compile("[\0\1\3-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
_SYMBOL_BULLET = re.compile("[\uf000-\uf0ff]")
_PAGE_NUMBER = re.compile(r"(?:trang|page)?[ -]*\d{1,4}[ -]*(?:(?:/|of|trên) ?\d{1,4})?", re.IGNORECASE)


def read(content: bytes, document: ParsedDocument) -> None:
    try:
        file = pypdfium2.PdfDocument(content)
        if len(file) > limits.MAX_PAGES:
            raise limits.past_limit(f"has more than {limits.MAX_PAGES:,} pages")
        pages = [_read_page(file[index], index + 1, document) for index in range(len(file))]
        title = clean(file.get_metadata_value("Title"))
    except pypdfium2.PdfiumError as error:
        is_locked = error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)
        raise (limits.encrypted() if is_locked else limits.broken("PDF")) from None
    faults = [fault for _, fault in pages]
    if not any(pieces for pieces, _ in pages):
        if "garbled" in faults:
            raise Refusal("The file's text is garbled: its fonts do not name their letters.", code="garbled")
        if "scanned" in faults:
            raise limits.scanned()
    for number, fault in enumerate(faults, 1):
        if fault:
            document.skipped.append(f"Page {number} is {fault}: it has no text that can be read.")
    document.title = (
        title if title and not re.search(r"(?i)^untitled|^about:|\.(?:docx?|xlsx?|html?)$", title) else None
    )
    lay_out(*_without_margins([pieces for pieces, _ in pages]), document)


def _read_page(page: Any, number: int, document: ParsedDocument) -> tuple[list[Piece], str | None]:
    """The page's text, or the reason why it has none."""
    try:
        characters = _Characters(page, number)
        text = characters.text
        document.budget.spend(characters=len(text))
        if len(_UNMAPPED.findall(text)) > max(3, len(text) / 5):
            return [], "garbled"
        # A scanning app stamps its name on each picture.
        if len(text.strip()) < 40 and (not text.strip() or _is_covered(page)):
            return [], "scanned" if pdfium.FPDFPage_CountObjects(page) and _has_marks(page) else None
        return characters.pieces(), None
    finally:
        page.close()


def _has_marks(page: Any) -> bool:
    kinds = Counter(each.type for each in page.get_objects())
    return kinds[pdfium.FPDF_PAGEOBJ_IMAGE] > 0 or kinds[pdfium.FPDF_PAGEOBJ_PATH] > 20


def _is_covered(page: Any) -> bool:
    bounds = (image.get_bounds() for image in page.get_objects([pdfium.FPDF_PAGEOBJ_IMAGE]))
    half = page.get_width() * page.get_height() / 2
    return any((right - left) * (top - bottom) > half for left, bottom, right, top in bounds)


def _without_margins(pages: list[list[Piece]]) -> tuple[list[Piece], list[Piece]]:
    """Separates the body from running headers and footers, of which one copy is kept."""

    def edges(pieces: list[Piece]) -> list[Piece]:
        heights = [piece.y for piece in pieces]
        top, bottom = max(heights, default=0), min(heights, default=0)
        outer = []
        for edge in {top, bottom} if pieces else ():
            line = [piece for piece in pieces if abs(piece.y - edge) < 2]
            gap = min((abs(y - edge) for y in heights if abs(y - edge) >= 2), default=1000)
            if all(piece.in_margin for piece in line) and (len(line) == 1 or gap > 2.5 * line[0].size):
                outer += line
        return outer

    outers = [edges(pieces) for pieces in pages]
    keys = {id(piece): re.sub(r"(?i)(trang|page) [\d/ ]+", r"\1", piece.text) for outer in outers for piece in outer}
    counts = Counter(keys.values())
    running: dict[str, Piece] = {}
    dropped = set()
    for piece in (piece for outer in outers for piece in outer):
        if _PAGE_NUMBER.fullmatch(piece.text):
            dropped.add(id(piece))
        elif counts[keys[id(piece)]] > max(1, len(pages) / 2):
            dropped.add(id(piece))
            running.setdefault(keys[id(piece)], piece)
    return [piece for pieces in pages for piece in pieces if id(piece) not in dropped], list(running.values())


class _Characters:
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
                if pieces and pieces[-1].runs_into(piece, 0.45 if is_spaced else self._word_gap(start)):
                    pieces[-1].extend(piece, is_spaced)
                else:
                    pieces.append(piece)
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

    def _is_bold(self, at: int) -> bool:
        pdfium.FPDFText_GetFontInfo(self._page, at, self._font, len(self._font), None)
        return bool(re.search(rb"(?i)bold|black|heavy", self._font.value))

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
        pdfium.FPDFText_GetCharOrigin(self._page, start, self._x, self._y)
        y, margin = (complex(self._x.value, self._y.value) * self._turn).imag, (self._top - self._bottom) * 0.09
        return Piece(
            self.text[start:end],
            self._number,
            left=self._edges(start)[0],
            right=self._edges(last)[1],
            y=y,
            size=min(self._size(start), self._size(last)),
            bold=self._is_bold(start) and self._is_bold(last),
            in_margin=not self._bottom + margin < y < self._top - margin,
        )
