"""A PDF's page as lines, rules and ruled tables, turned the way that most of its text runs."""

from array import array
from collections import Counter
from collections.abc import Iterator
from typing import Any

from zhrel.reading.pages.glyphs import Glyph, Glyphs
from zhrel.reading.pages.page import Box, Line, Page, keeps_space
from zhrel.reading.pages.ruled import take_ruled_tables
from zhrel.reading.pages.shapes import Shapes

_STAMP = 100
"""The characters that a scanner or a signing service may add to a scan."""
_OUTLINES = 2000
"""The segments that a few dozen characters take, once they are turned into curves."""


def drawn_page(pdf_page: Any) -> Page:
    shapes = Shapes(pdf_page)
    glyphs = Glyphs(pdf_page, shapes).shown()
    shown = list(filter(None, glyphs))
    garbled = 2 * sum(glyph.style.mapped for glyph in shown) < len(shown)
    garbled = garbled and not any(glyph.character in "，。" for glyph in shown)
    weights = Counter([pdf_page.get_rotation() // 90, *(glyph.style.turns or 0 for glyph in shown)])
    upright = weights.most_common(1)[0][0]
    frames = [_turned(shapes.box, turns) for turns in range(4)]
    lines = []
    for order, (turns, characters, edges, baseline, size) in enumerate(_runs([] if garbled else glyphs)):
        shifted = array("f", [edge - frames[turns].left for edge in edges])
        place = shifted[0], shifted[-1], baseline - frames[turns].top
        lines.append(Line("".join(characters), *place, size, shifted, order, turns != upright))
    x, y, right, bottom = frames[upright]
    rules, tints = (
        [Box(a - x, b - y, c - x, d - y) for a, b, c, d in (_turned(box, upright) for box in boxes)]
        for boxes in (shapes.rules, shapes.tints())
    )
    page = Page(right - x, bottom - y, lines, rules, tints)
    page.scanned = garbled or _is_picture(page, shapes, any(glyph.style.grey is None for glyph in shown))
    if page.scanned:
        page.lines = [line for line in lines if not page.at_edge(line)]
    take_ruled_tables(page)
    return page


def _is_picture(page: Page, shapes: Shapes, has_ocr_layer: bool) -> bool:
    body = "".join(line.text for line in page.lines if not page.at_edge(line))
    share = shapes.pictured / max(1, page.width * page.height)
    stamped = share > 0.3 and len(body) < _STAMP and "。" not in body and not has_ocr_layer
    wordless = not body and not any("。" in line.text for line in page.lines)
    return stamped or (wordless and (share > 0.02 or shapes.segments > _OUTLINES))


def _runs(glyphs: list[Glyph | None]) -> Iterator[tuple[int, list[str], list[float], float, float]]:
    """The characters in the order in which they were drawn, cut wherever the next one stands apart."""
    characters: list[str] = []
    edges: list[float] = []
    direction, base, size, spaced = 0, 0.0, 0.0, False
    seen: set[tuple[str, int, int]] = set()
    for glyph in glyphs:
        if not glyph:
            spaced = True
            continue
        character, style, box, x, y = glyph
        turns = style.turns or 0
        left, _, right, _ = _turned(box, turns)
        baseline = _turned(Box(x, y, x, y), turns).top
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
        elif spaced and keeps_space(characters[-1], character, (left - edges[-1]) / em):
            characters.append(" ")
            edges += edges[-1], left
        characters.append(character)
        edges += left, right
        size, spaced = max(size, style.size), False
    if characters:
        yield direction, characters, edges, base, size


def _turned(box: Box, turns: int) -> Box:
    """From PDF space to that in which text of this direction runs to the right, and y downwards."""
    x0, y0, x1, y1 = box
    if turns < 2:
        return Box(y0, x0, y1, x1) if turns else Box(x0, -y1, x1, -y0)
    return Box(-x1, y0, -x0, y1) if turns == 2 else Box(-y1, -x1, -y0, -x0)
