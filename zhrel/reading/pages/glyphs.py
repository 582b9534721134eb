"""The characters of a PDF's page that a reader sees: none that is hidden, covered or struck."""

import math
from collections.abc import Iterator
from contextlib import closing
from ctypes import addressof, c_double
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from pypdfium2 import raw

from zhrel.reading.pages.page import Box
from zhrel.reading.pages.shapes import STRIP, Setting, Shapes, grey_of

_CONTRAST = 16
"""Greys, of 255, that are closer than this look alike."""


@dataclass(frozen=True, slots=True)
class Style:
    """What the characters of one text object share."""

    size: float
    turns: int | None
    """Quarter turns anticlockwise, or None for a watermark's slant."""
    grey: int | None
    """None if it is drawn with no ink."""
    mapped: bool
    """Whether its font says which characters its shapes are."""
    setting: Setting


class Glyph(NamedTuple):
    character: str
    style: Style
    box: Box
    x: float
    y: float
    """Of its origin, on the baseline."""


class Glyphs:
    def __init__(self, page: Any, shapes: Shapes) -> None:
        self._page, self._shapes = page, shapes

    def shown(self) -> list[Glyph | None]:
        """In the order in which they were drawn. None stands for a space."""
        with closing(self._page.get_textpage()) as text:
            found = [glyph for glyph in self._drawn(text.raw) if not glyph or self._shows(glyph)]
        inked = {(glyph.x // STRIP, glyph.y // STRIP) for glyph in found if glyph and glyph.style.grey is not None}
        near = {(x + across, y + up) for x, y in inked for across in (-1, 0, 1) for up in (-1, 0, 1)}
        # The ink behind invisible text must be a scan's, and not that of other text.
        return [
            glyph
            for glyph in found
            if not glyph or glyph.style.grey is not None or (glyph.x // STRIP, glyph.y // STRIP) not in near
        ]

    def _drawn(self, text: Any) -> Iterator[Glyph | None]:
        styles: dict[int, Style] = {}
        rect, x, y = raw.FS_RECTF(), c_double(), c_double()
        for index in range(raw.FPDFText_CountChars(text)):
            code = raw.FPDFText_GetUnicode(text, index)
            if 0xD800 <= code < 0xDC00 and 0xDC00 <= (low := raw.FPDFText_GetUnicode(text, index + 1)) < 0xE000:
                code = 0x10000 + (code - 0xD800 << 10) + low - 0xDC00
            if 0xD800 <= code < 0xE000:
                continue
            item = 0 < code < 0x110000 and not chr(code).isspace() and raw.FPDFText_GetTextObject(text, index)
            if not item:
                yield None
                continue
            if (address := addressof(item.contents)) not in styles:
                styles[address] = _style(text, index, item, self._shapes.settings.get(address, Setting()))
            raw.FPDFText_GetLooseCharBox(text, index, rect)
            raw.FPDFText_GetCharOrigin(text, index, x, y)
            # PDFium marks a hyphen at the end of a line.
            character = "-" if code in (2, 0xFFFE) else chr(code)
            yield Glyph(character, styles[address], Box(rect.left, rect.bottom, rect.right, rect.top), x.value, y.value)

    def _shows(self, glyph: Glyph) -> bool:
        """The page is only rendered where there is a doubt, as it may use fonts that this machine lacks."""
        style, box, shapes = glyph.style, glyph.box, self._shapes
        x, y = (box.left + box.right) / 2, (box.top + box.bottom) / 2
        if style.turns is None or style.size < 1 or style.setting.clipped or not shapes.box.holds(x, y):
            return False
        crossed = not style.turns and shapes.is_crossed(x, glyph.y + 0.18 * style.size, glyph.y + 0.5 * style.size)
        if crossed or shapes.is_struck_out(x, y):
            return False
        if style.grey is None:
            # An OCR layer may lie a little off, or give a stop a box that the scan leaves blank.
            return self._shade(Box(box.left - style.size, box.top, box.right + style.size / 2, box.bottom)) is None
        behind, covered = 255, style.setting.layered
        for grey, depth in shapes.fills_at(x, y):
            behind, covered = grey, covered or depth > style.setting.depth
        if not covered and abs(style.grey - behind) > _CONTRAST:
            return True
        shade = self._shade(box)
        if shade is None:
            return covered or shapes.pictured > 0 or behind != 255
        return not covered and abs(style.grey - shade) > _CONTRAST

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
        left, right = (max(0, int((x - self._shapes.box.left) * scale)) for x in (box.left + 1, box.right - 1))
        top, bottom = (
            max(0, int((self._shapes.box.bottom - y) * scale)) for y in (box.bottom - inset, box.top + inset)
        )
        seen = b"".join(pixels[row * stride + left : row * stride + right + 1] for row in range(top, bottom + 1))
        return seen[0] if seen and max(seen) - min(seen) <= _CONTRAST else None


def _style(text: Any, index: int, item: Any, setting: Setting) -> Style:
    raw.FPDFText_GetMatrix(text, index, matrix := raw.FS_MATRIX())
    size = raw.FPDFText_GetFontSize(text, index)
    angle = math.atan2(matrix.b * size, matrix.a * size) / (math.pi / 2)
    mode = raw.FPDFTextObj_GetTextRenderMode(item) % 4
    paints = [raw.FPDFPageObj_GetFillColor] * (mode in (0, 2)) + [raw.FPDFPageObj_GetStrokeColor] * (mode in (1, 2))
    grey = min((grey for paint in paints if (grey := grey_of(item, paint)) is not None), default=None)
    mapped = not raw.FPDFText_HasUnicodeMapError(text, index)
    turns = round(angle) % 4 if abs(angle - round(angle)) < 0.12 else None
    return Style(abs(size) * math.hypot(matrix.c, matrix.d), turns, grey, mapped, setting)
