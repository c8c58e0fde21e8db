"""What a PDF page lays over its text: lines that may strike it out, links and the check boxes of a form."""

import ctypes
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2.raw as pdfium
from pypdfium2 import PdfMatrix

_THIN = 4  # points, with the width of the pen


class Bounds(NamedTuple):
    left: float
    bottom: float
    right: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top


class Stroke(NamedTuple):
    y: float  # at its middle
    left: float
    right: float
    order: int


class Overlays:
    """All places are turned as the page's text is, so that it runs left to right."""

    def __init__(self, page: Any, turn: complex) -> None:
        self.links: list[tuple[Bounds, str]] = []
        self.boxes: list[tuple[Bounds, bool]] = []
        self._turn = turn
        self._strokes: list[Stroke] = []
        self._areas: list[tuple[int, Bounds, Any]] = []
        self._floats = [ctypes.c_float() for _ in range(4)]
        order = 0
        for order, (path, matrix) in enumerate(_paths(page.raw)):
            self._add_path(path, matrix, order)
        for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
            annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
            self._add_annotation(page, annotation, order)
            pdfium.FPDFPage_CloseAnnot(annotation)
        self._strokes.sort()

    def strokes_across(self, left: float, right: float, baseline: float, size: float) -> list[Stroke]:
        """Those at the height of small letters. An underline is below them, and a table's rule below or above."""
        low, high = (bisect_left(self._strokes, (baseline + share * size,)) for share in (0.14, 0.56))
        return [stroke for stroke in self._strokes[low:high] if stroke.left < right and left < stroke.right]

    def is_painted_over(self, stroke: Stroke, x: float) -> bool:
        """Spreadsheets draw the whole grid, then hide it under a merged cell."""
        return any(order > stroke.order and at.holds(x, stroke.y) and _is_opaque(it) for order, at, it in self._areas)

    def _bounds(self, corners: list[tuple[float, float]], matrix: Any = None) -> Bounds:
        points = [complex(*(matrix.on_point(*at) if matrix else at)) * self._turn for at in corners]
        across, up = [point.real for point in points], [point.imag for point in points]
        return Bounds(min(across), min(up), max(across), max(up))

    def _add_stroke(self, at: Bounds, order: int) -> None:
        self._strokes.append(Stroke((at.bottom + at.top) / 2, at.left, at.right, order))

    def _add_path(self, path: Any, matrix: Any, order: int) -> None:
        pdfium.FPDFPageObj_GetBounds(path, *self._floats)
        left, bottom, right, top = (each.value for each in self._floats)
        whole, count = self._bounds([(left, bottom), (right, top)], matrix), pdfium.FPDFPath_CountSegments(path)
        if count in (4, 5) and whole.top - whole.bottom > _THIN:
            self._areas.append((order, whole, path))
            return
        for corners in _subpaths(path, count):
            at = self._bounds(corners, _placed(path, matrix)) if count > 5 else whole
            width, height = at.right - at.left, at.top - at.bottom
            is_slanted = len(corners) == 2 and height < min(width / 2, 20)
            if width > 2 * height and (height <= _THIN or is_slanted):
                self._add_stroke(at, order)

    def _add_annotation(self, page: Any, annotation: Any, order: int) -> None:
        kind, rectangle = pdfium.FPDFAnnot_GetSubtype(annotation), pdfium.FS_RECTF()
        pdfium.FPDFAnnot_GetRect(annotation, rectangle)
        whole = self._bounds([(rectangle.left, rectangle.bottom), (rectangle.right, rectangle.top)])
        if kind == pdfium.FPDF_ANNOT_STRIKEOUT:
            quad, count = pdfium.FS_QUADPOINTSF(), pdfium.FPDFAnnot_CountAttachmentPoints(annotation)
            for index in range(max(count, 1)):
                has_quad = pdfium.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
                corners = [(quad.x1, quad.y1), (quad.x2, quad.y2), (quad.x3, quad.y3), (quad.x4, quad.y4)]
                self._add_stroke(self._bounds(corners) if has_quad else whole, order)
        elif kind in (pdfium.FPDF_ANNOT_LINE, pdfium.FPDF_ANNOT_INK) and whole.top - whole.bottom < 3 * _THIN:
            self._add_stroke(whole, order)
        elif kind == pdfium.FPDF_ANNOT_LINK:
            action = pdfium.FPDFLink_GetAction(pdfium.FPDFAnnot_GetLink(annotation))
            address = ctypes.create_string_buffer(2048)
            pdfium.FPDFAction_GetURIPath(page.pdf.raw, action, address, len(address))
            self.links.append((whole, address.value.decode(errors="ignore")))
        elif kind == pdfium.FPDF_ANNOT_WIDGET and pdfium.FPDFAnnot_HasKey(annotation, b"AS"):
            state = (ctypes.c_ushort * 64)()
            pdfium.FPDFAnnot_GetStringValue(annotation, b"AS", state, ctypes.sizeof(state))
            self.boxes.append((whole, bytes(state).decode("utf-16-le", "ignore").rstrip("\0") != "Off"))


def _paths(parent: Any, matrix: Any = None) -> Iterator[tuple[Any, Any]]:
    """Each path of a page, with the matrix of the forms that it is nested in."""
    count, get = (
        (pdfium.FPDFFormObj_CountObjects, pdfium.FPDFFormObj_GetObject)
        if matrix
        else (pdfium.FPDFPage_CountObjects, pdfium.FPDFPage_GetObject)
    )
    for index in range(count(parent)):
        each = get(parent, index)
        kind = pdfium.FPDFPageObj_GetType(each)
        if kind == pdfium.FPDF_PAGEOBJ_PATH:
            yield each, matrix
        elif kind == pdfium.FPDF_PAGEOBJ_FORM:
            yield from _paths(each, _placed(each, matrix))


def _placed(each: Any, outer: Any) -> Any:
    raw = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(each, raw)
    own = PdfMatrix.from_raw(raw)
    return own.multiply(outer) if outer else own


def _subpaths(path: Any, count: int) -> list[list[tuple[float, float]]]:
    """Those made of straight lines: a curve belongs to a drawing."""
    parts: list[list[tuple[float, float]]] = [[]]
    curved = set()
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count):
        segment = pdfium.FPDFPath_GetPathSegment(path, index)
        kind = pdfium.FPDFPathSegment_GetType(segment)
        if kind == pdfium.FPDF_SEGMENT_MOVETO:
            parts.append([])
        elif kind == pdfium.FPDF_SEGMENT_BEZIERTO:
            curved.add(len(parts) - 1)
        pdfium.FPDFPathSegment_GetPoint(segment, x, y)
        parts[-1].append((x.value, y.value))
    return [part for index, part in enumerate(parts) if len(part) > 1 and index not in curved]


def _is_opaque(path: Any) -> bool:
    fill, is_stroked, colour = ctypes.c_int(), ctypes.c_int(), [ctypes.c_uint() for _ in range(4)]
    pdfium.FPDFPath_GetDrawMode(path, fill, is_stroked)
    pdfium.FPDFPageObj_GetFillColor(path, *colour)
    return bool(fill.value) and colour[3].value == 255 and not pdfium.FPDFPageObj_HasTransparency(path)
