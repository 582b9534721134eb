"""All that PDFium draws on a page but its characters. Boxes are in PDF space, where `top` is the lesser y."""

from collections import defaultdict
from collections.abc import Iterator
from ctypes import addressof, c_float, c_int, c_uint, c_ulong, c_ushort
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from pypdfium2 import PdfMatrix, raw

from zhrel.reading.pages.page import Box

STRIP = 16
"""Shapes are filed by strips of the page of this height."""
_THIN = 3
"""A filled shape no thicker than this is a rule."""
_MOST_SEGMENTS = 50_000
"""The shapes of a page past these are a map or a chart, and no table."""
_MOST_TINTS = 2000


class Setting(NamedTuple):
    """How a text object lies among the others."""

    depth: int = 0
    layered: bool = False
    clipped: bool = False


class Shapes:
    def __init__(self, page: Any) -> None:
        self.box = Box(*page.get_bbox())
        self.rules: list[Box] = []
        self.settings: dict[int, Setting] = {}
        """By each text object's address."""
        self.pictured = 0.0
        """The area of the pictures."""
        self.segments = 0
        self._strikes: dict[int, list[Box]] = defaultdict(list)
        self._fills: dict[int, list[tuple[Box, int, int]]] = defaultdict(list)
        self._struck = list(_struck_out(page))
        for index in range(raw.FPDFPage_CountObjects(page)):
            self._note(raw.FPDFPage_GetObject(page, index), None, False, [])

    def fills_at(self, x: float, y: float) -> list[tuple[int, int]]:
        """The grey of each, and the text objects that were drawn before it."""
        return [(grey, depth) for box, grey, depth in self._fills.get(int(y // STRIP), ()) if box.holds(x, y)]

    def tints(self) -> Iterator[Box]:
        """A cell may be shaded line by line, so an edge counts only where its shade ends."""
        fills = {(box, grey) for strip in self._fills.values() for box, grey, _ in strip if grey < 255}
        for box, grey in fills if len(fills) < _MOST_TINTS else ():
            for y, outwards in ((box.top, -0.6), (box.bottom, 0.6)):
                if all(shade != grey for shade, _ in self.fills_at((box.left + box.right) / 2, y + outwards)):
                    yield Box(box.left, y, box.right, y)

    def is_struck_out(self, x: float, y: float) -> bool:
        return any(box.holds(x, y) for box in self._struck)

    def is_crossed(self, x: float, low: float, high: float) -> bool:
        return any(
            low < rule.top < high and rule.left < x < rule.right and rule not in self._borders
            for strip in {int(low // STRIP), int(high // STRIP)}
            for rule in self._strikes.get(strip, ())
        )

    @cached_property
    def _borders(self) -> set[Box]:
        """Level rules that end at an upright one. Text may overflow a cell, and is not struck by its border."""
        upright = {round(rule.left / 2) for rule in self.rules if rule.left == rule.right}
        return {rule for rule in self.rules if {round(rule.left / 2), round(rule.right / 2)} & upright}

    def _note(self, item: Any, outer: PdfMatrix | None, layered: bool, clips: list[Box]) -> None:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            clips = [*clips, *_clips(item, outer)]
            clipped = bool(clips) and not all(map(_bounds(item, outer).meets, clips))
            self.settings[addressof(item.contents)] = Setting(len(self.settings), layered or _in_layer(item), clipped)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            matrix, layered, clips = _matrix(item, outer), layered or _in_layer(item), [*clips, *_clips(item, outer)]
            for index in range(raw.FPDFFormObj_CountObjects(item)):
                self._note(raw.FPDFFormObj_GetObject(item, index), matrix, layered, clips)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = _bounds(item, outer)
            if not self._note_thin(box):
                self.pictured += (box.right - box.left) * (box.bottom - box.top)
        elif kind == raw.FPDF_PAGEOBJ_PATH and self.segments < _MOST_SEGMENTS:
            self._note_path(item, outer)

    def _note_path(self, item: Any, outer: PdfMatrix | None) -> None:
        count, box = raw.FPDFPath_CountSegments(item), _bounds(item, outer)
        self.segments += count
        if self._note_thin(box) or self.segments > _MOST_SEGMENTS:
            return
        raw.FPDFPath_GetDrawMode(item, filled := c_int(), stroked := c_int())
        grey = grey_of(item, raw.FPDFPageObj_GetFillColor) if filled.value else None
        if grey is not None:
            for strip in _strips(box, self.box):
                self._fills[strip].append((box, grey, len(self.settings)))
        if not stroked.value and count <= 5:
            return
        # One path may draw a whole grid.
        matrix = _matrix(item, outer)
        shapes: list[list[tuple[float, float]]] = []
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(item, index)
            if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                shapes.append([])
            shapes[-1].append(_point(segment, matrix))
        for points in shapes:
            if stroked.value:
                for side in pairwise(points):
                    self._note_thin(_around(*side))
            elif len(points) in (4, 5):
                self._note_thin(_around(*points))

    def _note_thin(self, box: Box) -> bool:
        width, height = box.right - box.left, box.bottom - box.top
        if height <= _THIN < width:
            y = (box.top + box.bottom) / 2
            self.rules.append(Box(box.left, y, box.right, y))
            self._strikes[int(y // STRIP)].append(self.rules[-1])
        elif width <= _THIN < height:
            x = (box.left + box.right) / 2
            self.rules.append(Box(x, box.top, x, box.bottom))
        return min(width, height) <= _THIN


def _struck_out(page: Any) -> Iterator[Box]:
    """A reviewer strikes text out with an annotation."""
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        note = raw.FPDFPage_GetAnnot(page, index)
        if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
            for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                raw.FPDFAnnot_GetAttachmentPoints(note, part, quad := raw.FS_QUADPOINTSF())
                yield _around((quad.x1, quad.y1), (quad.x3, quad.y3), (quad.x4, quad.y4))
        raw.FPDFPage_CloseAnnot(note)


def _clips(item: Any, outer: PdfMatrix | None) -> Iterator[Box]:
    """The rectangles outside which it is not drawn."""
    clip = raw.FPDFPageObj_GetClipPath(item)
    for path in range(raw.FPDFClipPath_CountPaths(clip)):
        if raw.FPDFClipPath_CountPathSegments(clip, path) in (4, 5):
            points = [_point(raw.FPDFClipPath_GetPathSegment(clip, path, index), outer) for index in range(4)]
            yield _around(*points)


def _point(segment: Any, matrix: PdfMatrix | None) -> tuple[float, float]:
    raw.FPDFPathSegment_GetPoint(segment, x := c_float(), y := c_float())
    return matrix.on_point(x.value, y.value) if matrix else (x.value, y.value)


def _around(*points: tuple[float, float]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _strips(box: Box, page: Box) -> range:
    return range(int(max(box.top, page.top) // STRIP), int(min(box.bottom, page.bottom) // STRIP) + 1)


def _bounds(item: Any, outer: PdfMatrix | None) -> Box:
    raw.FPDFPageObj_GetBounds(item, *(sides := (c_float(), c_float(), c_float(), c_float())))
    box = [side.value for side in sides]
    return Box(*(outer.on_rect(*box) if outer else box))


def _matrix(item: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix).multiply(outer) if outer else PdfMatrix.from_raw(matrix)


def grey_of(item: Any, paint: Any) -> int | None:
    """None if it is transparent."""
    red, green, blue, alpha = c_uint(), c_uint(), c_uint(), c_uint(255)
    paint(item, red, green, blue, alpha)
    return (30 * red.value + 59 * green.value + 11 * blue.value) // 100 if alpha.value else None


def _in_layer(item: Any) -> bool:
    """Whether it is optional content, which may be switched off."""
    for index in range(raw.FPDFPageObj_CountMarks(item)):
        raw.FPDFPageObjMark_GetName(raw.FPDFPageObj_GetMark(item, index), name := (c_ushort * 3)(), 6, c_ulong())
        if bytes(name) == "OC\0".encode("utf-16-le"):
            return True
    return False
