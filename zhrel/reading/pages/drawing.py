"""What PDFium draws on a page: the text that a reader sees, the rules, and whether it is a scan."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from ctypes import addressof, c_double, c_float, c_int, c_uint, c_ulong, c_ushort
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from pypdfium2 import PdfMatrix, raw

from zhrel.reading.pages.page import Box, Line, Page

_THIN = 3
"""A filled shape no thicker than this is a rule."""
_MOST_SEGMENTS = 50_000
"""The shapes of a page past these are a map or a chart, and no table."""
_STRIP = 16
"""Shapes are filed by strips of the page of this height."""
_CONTRAST = 16
"""Greys, of 255, that are closer than this look alike."""
_STAMP = 100
"""The characters that a scanner or a signing service may add to a scan."""


@dataclass(frozen=True, slots=True)
class _Style:
    """What the characters of one text object share."""

    size: float
    turns: int | None
    """Quarter turns anticlockwise, or None for a watermark's slant."""
    grey: int | None
    """None if it is drawn with no ink."""
    layered: bool
    depth: int


class Drawing:
    """Its boxes are in PDF space, where `top` is the lesser y, until `page` turns them."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self._box = Box(*page.get_bbox())
        self._rules: list[Box] = []
        self._strikes: dict[int, list[Box]] = defaultdict(list)
        self._fills: dict[int, list[tuple[Box, int, int]]] = defaultdict(list)
        self._depths: dict[int, tuple[int, bool]] = {}
        self._pictured = self._segments = 0.0
        self._has_text_layer = False
        count = raw.FPDFPage_CountObjects(page)
        for index in range(count):
            self._note(raw.FPDFPage_GetObject(page, index), None, False)
        self._note_struck()

    def page(self) -> Page:
        with closing(self._page.get_textpage()) as text:
            runs = list(self._runs(text.raw))
        weights: Counter[int] = Counter({self._page.get_rotation() // 90: 0})
        for turns, characters, *_ in runs:
            weights[turns] += len(characters)
        self.turns = weights.most_common(1)[0][0]
        frames = [_turned(self._box, turns) for turns in range(4)]
        lines = []
        for order, (turns, characters, edges, baseline, size) in enumerate(runs):
            frame = frames[turns]
            shifted = array("f", [edge - frame.left for edge in edges])
            place = shifted[0], shifted[-1], baseline - frame.top
            lines.append(Line("".join(characters), *place, size, shifted, order, turns != self.turns))
        x, y, right, bottom = frames[self.turns]
        turned = (_turned(rule, self.turns) for rule in self._rules)
        page = Page(right - x, bottom - y, lines, [Box(a - x, b - y, c - x, d - y) for a, b, c, d in turned])
        body = "".join(line.text for line in lines if not page.at_edge(line))
        share = self._pictured / max(1, page.width * page.height)
        stamped = share > 0.3 and len(body) < _STAMP and "。" not in body and not self._has_text_layer
        page.scanned = stamped or (share > 0.02 and not body and not any("。" in line.text for line in lines))
        return page

    def _note(self, item: Any, outer: PdfMatrix | None, layered: bool) -> None:
        kind = raw.FPDFPageObj_GetType(item)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            self._depths[addressof(item.contents)] = len(self._depths), layered or _in_layer(item)
        elif kind == raw.FPDF_PAGEOBJ_FORM:
            matrix, layered = _matrix(item, outer), layered or _in_layer(item)
            for index in range(raw.FPDFFormObj_CountObjects(item)):
                self._note(raw.FPDFFormObj_GetObject(item, index), matrix, layered)
        elif kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = _bounds(item, outer)
            if not self._note_thin(box):
                self._pictured += (box.right - box.left) * (box.bottom - box.top)
        elif kind == raw.FPDF_PAGEOBJ_PATH and self._segments < _MOST_SEGMENTS:
            self._note_path(item, outer)

    def _note_path(self, item: Any, outer: PdfMatrix | None) -> None:
        count, box = raw.FPDFPath_CountSegments(item), _bounds(item, outer)
        self._segments += count
        if self._note_thin(box) or self._segments > _MOST_SEGMENTS:
            return
        raw.FPDFPath_GetDrawMode(item, filled := c_int(), stroked := c_int())
        grey = _grey(item, raw.FPDFPageObj_GetFillColor) if filled.value else None
        if grey is not None:
            for strip in _strips(box, self._box):
                self._fills[strip].append((box, grey, len(self._depths)))
        if not stroked.value and count <= 5:
            return
        # One path may draw a whole grid.
        matrix, x, y = _matrix(item, outer), c_float(), c_float()
        shapes: list[list[tuple[float, float]]] = []
        for index in range(count):
            segment = raw.FPDFPath_GetPathSegment(item, index)
            raw.FPDFPathSegment_GetPoint(segment, x, y)
            if not shapes or raw.FPDFPathSegment_GetType(segment) != raw.FPDF_SEGMENT_LINETO:
                shapes.append([])
            shapes[-1].append(matrix.on_point(x.value, y.value))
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
            self._rules.append(Box(box.left, y, box.right, y))
            self._strikes[int(y // _STRIP)].append(self._rules[-1])
        elif width <= _THIN < height:
            x = (box.left + box.right) / 2
            self._rules.append(Box(x, box.top, x, box.bottom))
        return min(width, height) <= _THIN

    def _note_struck(self) -> None:
        """A reviewer strikes text out with an annotation."""
        self._struck: list[Box] = []
        for index in range(raw.FPDFPage_GetAnnotCount(self._page)):
            note = raw.FPDFPage_GetAnnot(self._page, index)
            if raw.FPDFAnnot_GetSubtype(note) == raw.FPDF_ANNOT_STRIKEOUT:
                for part in range(raw.FPDFAnnot_CountAttachmentPoints(note)):
                    raw.FPDFAnnot_GetAttachmentPoints(note, part, quad := raw.FS_QUADPOINTSF())
                    self._struck.append(_around((quad.x1, quad.y1), (quad.x3, quad.y3), (quad.x4, quad.y4)))
            raw.FPDFPage_CloseAnnot(note)

    def _characters(self, text: Any) -> Iterator[tuple[str, _Style, Box, tuple[float, float]] | None]:
        """Each character that shows, with its box and origin. None stands for a space."""
        styles: dict[int, _Style] = {}
        rect, x, y = raw.FS_RECTF(), c_double(), c_double()
        found: list[tuple[str, _Style, Box, tuple[float, float]] | None] = []
        inked = set()
        for index in range(raw.FPDFText_CountChars(text)):
            code = raw.FPDFText_GetUnicode(text, index)
            if 0xD800 <= code < 0xDC00 and 0xDC00 <= (low := raw.FPDFText_GetUnicode(text, index + 1)) < 0xE000:
                code = 0x10000 + (code - 0xD800 << 10) + low - 0xDC00
            if 0xD800 <= code < 0xE000:
                continue
            item = 0 < code < 0x110000 and not chr(code).isspace() and raw.FPDFText_GetTextObject(text, index)
            if not item:
                found.append(None)
                continue
            if (address := addressof(item.contents)) not in styles:
                styles[address] = self._style(text, index, item, address)
            raw.FPDFText_GetLooseCharBox(text, index, rect)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            style, box = styles[address], Box(rect.left, rect.bottom, rect.right, rect.top)
            if self._shows(style, box, y.value):
                # PDFium marks a hyphen at the end of a line.
                found.append(("-" if code in (2, 0xFFFE) else chr(code), style, box, (x.value, y.value)))
                if style.grey is not None:
                    inked.add((int(box.left // _STRIP), int(y.value // _STRIP)))
        for each in found:
            if each and each[1].grey is None:
                # The ink behind invisible text must be a scan's, and not that of other text.
                column, strip = int(each[2].left // _STRIP), int(each[3][1] // _STRIP)
                if any((column + across, strip + up) in inked for across in (-1, 0, 1) for up in (-1, 0, 1)):
                    continue
                self._has_text_layer = True
            yield each

    def _style(self, text: Any, index: int, item: Any, address: int) -> _Style:
        raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
        size = raw.FPDFText_GetFontSize(text, index)
        angle = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
        mode = raw.FPDFTextObj_GetTextRenderMode(item) % 4
        paints = [raw.FPDFPageObj_GetFillColor] * (mode in (0, 2)) + [raw.FPDFPageObj_GetStrokeColor] * (mode in (1, 2))
        grey = min((grey for paint in paints if (grey := _grey(item, paint)) is not None), default=None)
        depth, layered = self._depths.get(address, (0, False))
        turns = round(angle) % 4 if abs(angle - round(angle)) < 0.12 else None
        return _Style(abs(size) * math.hypot(matrix.c, matrix.d), turns, grey, layered, depth)

    def _shows(self, style: _Style, box: Box, baseline: float) -> bool:
        """The page is only rendered where there is a doubt, as it may use fonts that this machine lacks."""
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        if style.turns is None or style.size < 1 or not _holds(self._box, x, y):
            return False
        if any(_holds(struck, x, y) for struck in self._struck) or self._crossed(style, x, baseline):
            return False
        if style.grey is None:
            # An OCR layer may lie a little off, or give a stop a box that the scan leaves blank.
            return self._shade(Box(box.left - style.size, box.top, box.right + style.size / 2, box.bottom)) is None
        behind, covered = 255, style.layered
        for fill, grey, depth in self._fills.get(int(y // _STRIP), ()):
            if _holds(fill, x, y):
                behind, covered = grey, covered or depth > style.depth
        if not covered and abs(style.grey - behind) > _CONTRAST:
            return True
        shade = self._shade(box)
        if shade is None:
            return covered or self._pictured > 0 or behind != 255
        return not covered and abs(style.grey - shade) > _CONTRAST

    def _crossed(self, style: _Style, x: float, baseline: float) -> bool:
        low, high = baseline + 0.18 * style.size, baseline + 0.5 * style.size
        return not style.turns and any(
            low < rule.top < high and rule.left < x < rule.right and rule not in self._borders
            for strip in {int(low // _STRIP), int(high // _STRIP)}
            for rule in self._strikes.get(strip, ())
        )

    @cached_property
    def _borders(self) -> set[Box]:
        """Level rules that end at an upright one. Text may overflow a cell, and is not struck by its border."""
        upright = {round(rule.left / 2) for rule in self._rules if rule.left == rule.right}
        return {rule for rule in self._rules if {round(rule.left / 2), round(rule.right / 2)} & upright}

    @cached_property
    def _rendered(self) -> tuple[bytes, int, float]:
        """Grey pixels from the top row down, the length of a row, and the pixels to a point."""
        scale = min(2, 3000 / max(1, *self._page.get_size()))
        back = -self._page.get_rotation() % 360
        with closing(self._page.render(scale, back, grayscale=True, draw_annots=False)) as bitmap:
            return bytes(bitmap.buffer), bitmap.stride, scale

    def _shade(self, box: Box) -> int | None:
        """The one grey that the page has in a box, or None where something shows in it."""
        pixels, stride, scale = self._rendered
        inset = 0.2 * (box.bottom - box.top)
        left, right = (max(0, int((x - self._box.left) * scale)) for x in (box.left + 1, box.right - 1))
        top, bottom = (max(0, int((self._box.bottom - y) * scale)) for y in (box.bottom - inset, box.top + inset))
        seen = b"".join(pixels[row * stride + left : row * stride + right + 1] for row in range(top, bottom + 1))
        return seen[0] if seen and max(seen) - min(seen) <= _CONTRAST else None

    def _runs(self, text: Any) -> Iterator[tuple[int, list[str], list[float], float, float]]:
        """The characters in the order in which they were drawn, cut wherever the next one stands apart."""
        characters: list[str] = []
        edges: list[float] = []
        direction, base, size, spaced = 0, 0.0, 0.0, False
        seen: set[tuple[str, int, int]] = set()
        for each in self._characters(text):
            if not each:
                spaced = True
                continue
            character, style, box, origin = each
            turns = style.turns or 0
            left, _, right, _ = _turned(box, turns)
            baseline = _turned(Box(*origin, *origin), turns).top
            # Bold may be the same text printed several times, a hair apart.
            across, down = int(left / style.size * 8), int(baseline / style.size * 8)
            if any((character, across + step, down) in seen for step in (-1, 0, 1)):
                continue
            seen.update((character, across, down + step) for step in (-1, 0, 1))
            em = max(size, style.size)
            near = characters and abs(baseline - base) < 0.6 * em and -em <= left - edges[-1] <= 0.6 * em
            if characters and not (near and turns == direction):
                yield direction, characters, edges, base, size
                characters, edges = [], []
            if not characters:
                direction, base, size = turns, baseline, style.size
            elif spaced and _keeps_space(characters[-1], character, (left - edges[-1]) / em):
                characters.append(" ")
                edges += edges[-1], left
            characters.append(character)
            edges += left, right
            size, spaced = max(size, style.size), False
        if characters:
            yield direction, characters, edges, base, size


def _keeps_space(before: str, after: str, gap: float) -> bool:
    """Typesetters pad the places where Chinese meets digits or letters."""
    return max(before, after) < "\u2e80" or (min(before, after) >= "\u2e80" and gap > 0.45)


def _turned(box: Box, turns: int) -> Box:
    """From PDF space to that in which text of this direction runs to the right, and y downwards."""
    x0, y0, x1, y1 = box
    if turns < 2:
        return Box(y0, x0, y1, x1) if turns else Box(x0, -y1, x1, -y0)
    return Box(-x1, y0, -x0, y1) if turns == 2 else Box(-y1, -x1, -y0, -x0)


def _holds(box: Box, x: float, y: float) -> bool:
    return box.left <= x <= box.right and box.top <= y <= box.bottom


def _around(*points: tuple[float, float]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _strips(box: Box, page: Box) -> range:
    return range(int(max(box.top, page.top) // _STRIP), int(min(box.bottom, page.bottom) // _STRIP) + 1)


def _bounds(item: Any, outer: PdfMatrix | None) -> Box:
    raw.FPDFPageObj_GetBounds(item, *(sides := (c_float(), c_float(), c_float(), c_float())))
    box = [side.value for side in sides]
    return Box(*(outer.on_rect(*box) if outer else box))


def _matrix(item: Any, outer: PdfMatrix | None) -> PdfMatrix:
    raw.FPDFPageObj_GetMatrix(item, matrix := raw.FS_MATRIX())
    return PdfMatrix.from_raw(matrix).multiply(outer) if outer else PdfMatrix.from_raw(matrix)


def _grey(item: Any, paint: Any) -> int | None:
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
