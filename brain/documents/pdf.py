"""PDF files: takes the text from PDFium as pieces with their places on the page."""

import re
from collections import Counter
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from brain.documents import limits
from brain.documents.document import ParsedDocument, clean
from brain.documents.layout import lay_out
from brain.documents.notes import ReaderNote
from brain.documents.pdf_text import PageText
from brain.documents.pieces import Piece
from config.errors import Refusal

_UNMAPPED = re.compile("[\0\1\3-\x08\x0e-\x1f\ue000-\uefff\ufffd]")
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
            document.skipped.append(
                ReaderNote(f"Page {number} is {fault}: it has no text that can be read.", "unread_page", page=number)
            )
    document.title = (
        title if title and not re.search(r"(?i)^untitled|^about:|\.(?:docx?|xlsx?|html?)$", title) else None
    )
    lay_out(*_without_margins([pieces for pieces, _ in pages]), document)


def _read_page(page: Any, number: int, document: ParsedDocument) -> tuple[list[Piece], str | None]:
    """The page's text, or the reason why it has none."""
    try:
        characters = PageText(page, number)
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
