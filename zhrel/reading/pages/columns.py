"""Cuts a page of prose in columns into the stretches that are read one after another."""

import re
from collections.abc import Iterator, Sequence
from statistics import median

from zhrel.reading.pages.page import Line, Table, bands

_PAUSE = re.compile("[，。；]")

Item = Line | Table


def stretches(items: Sequence[Item], margin: float | None = None) -> Iterator[tuple[Sequence[Item], float | None]]:
    """Each with its right margin, if it is a column. What crosses the gutter ends the columns above it."""
    gutter = _gutter([item for item in items if isinstance(item, Line) and not item.sideways])
    if not gutter:
        yield items, margin
        return
    end, start, far = gutter
    left: list[Item] = []
    right: list[Item] = []
    across: list[Item] = []
    for item in sorted(items, key=lambda item: item.top):
        if item.left < (end + start) / 2 < item.right:
            if left or right:
                yield across, margin
                yield left, end
                yield from stretches(right, far)
                left, right, across = [], [], []
            across.append(item)
        else:
            (left if item.left < (end + start) / 2 else right).append(item)
    yield across, margin
    yield left, end
    yield from stretches(right, far)


def _gutter(lines: list[Line]) -> tuple[float, float, float] | None:
    """Where the first column ends, and where the second starts and ends: both have full lines of prose."""
    pairs = []
    for band in bands(line for line in lines if len(line.text) >= 8):
        first = [line for line in band if line.left < band[0].right]
        second = [line for line in band[len(first) :] if line.left < band[len(first)].right]
        if second:
            pairs.append((first, second))
    if len(pairs) < 1:
        return None
    sides = [[line for pair in pairs for line in pair[side]] for side in (0, 1)]
    ends = [sorted(line.right for line in side)[3 * len(side) // 4] for side in sides]
    starts = [min(line.left for line in side) for side in sides]
    em = median(line.size for line in sides[0])
    for side, end in zip(sides, ends, strict=True):
        full = sum(abs(line.right - end) < 1.5 * em for line in side)
        if full < max(2, len(side) / 2) or 3 * sum(bool(_PAUSE.search(line.text)) for line in side) < len(side):
            return None
    # A table with two columns of prose has a narrow one beside them.
    top, bottom = sides[0][0].top, sides[0][-1].bottom
    labelled = any(line.right < starts[0] and top < line.middle < bottom for line in lines)
    return (ends[0], starts[1], ends[1]) if ends[0] < starts[1] and not labelled else None
