"""Cuts a page of prose in columns into the stretches that are read one after another."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby, pairwise

from zhrel.reading.pages.page import FIGURE, Line, Table, bands, keeps_space

_MOST_COLUMNS = 8
_MOST_STARTS = 12
_MOST_WORDS = 40
_SURE = 10
"""So many full lines of prose make a column, whatever else is in it."""
_PAUSE = re.compile("[，。；]")

Item = Line | Table


def stretches(
    items: Sequence[Item], margin: float | None = None, depth: int = 0
) -> Iterator[tuple[Sequence[Item], float | None]]:
    """Each with its right margin, if it is a column. What crosses the gutter ends the columns above it."""
    lines = [item for item in items if isinstance(item, Line) and not item.sideways]
    gutter = _gutter(lines) if depth < _MOST_COLUMNS else None
    if not gutter:
        others = (item for item in items if isinstance(item, Table) or item.sideways)
        if margin:
            items = [*(line for band in bands(lines) for line in _unstretched(band, margin)), *others]
        yield items, margin
        return
    end, middle, far = gutter
    for across, run in groupby(sorted(items, key=lambda item: item.top), lambda item: item.left < middle < item.right):
        part = list(run)
        if across:
            yield part, margin
        else:
            yield from stretches([item for item in part if item.left < middle], end, depth + 1)
            yield from stretches([item for item in part if item.left >= middle], far, depth + 1)


def _unstretched(band: list[Line], margin: float) -> list[Line]:
    """In a narrow column, a justified line may be spread so far that its words look like cells."""
    em = band[0].size
    spread = all(other.left - one.right < 3 * em for one, other in pairwise(band)) and margin - band[-1].right < em
    if not spread or len(band) > _MOST_WORDS or sum(bool(FIGURE.fullmatch(line.text)) for line in band) > 1:
        return band
    return [reduce(lambda one, other: one.joined(other, " " * keeps_space(one.text[-1], other.text[0], 0)), band)]


def _gutter(lines: list[Line]) -> tuple[float, float, float] | None:
    """Where the first column ends, a place just before the second, and its end: both have full lines of prose."""
    long = [line for line in lines if len(line.text) >= 8]
    starts = Counter(round(line.left / 4) * 4 for line in long)
    for start in sorted(start for start, _ in starts.most_common(_MOST_STARTS)):
        second = [line for line in long if -4 <= line.left - start < 3 * line.size]
        top, bottom = min(line.top for line in second), max(line.bottom for line in second)
        beside = [line for line in lines if top < line.bottom and line.top < bottom and line.right < start - 4]
        first = [line for line in beside if len(line.text) >= 8]
        if (end := _margin(first)) and (far := _margin(second)):
            # A table with two columns of prose has a narrow one beside them.
            labelled = min(line.right for line in beside) < min(line.left for line in first)
            return None if labelled else (end, start - 4, far)
    return None


def _margin(lines: list[Line]) -> float | None:
    """Where the lines end, if they are a column of prose."""
    pauses = sum(bool(_PAUSE.search(line.text)) for line in lines)
    if len(lines) < 2 or pauses < min(_SURE, len(lines) / 3):
        return None
    end = sorted(line.right for line in lines)[3 * len(lines) // 4]
    return (
        end
        if sum(abs(line.right - end) < 1.5 * line.size for line in lines) >= max(2, min(_SURE, len(lines) / 2))
        else None
    )
