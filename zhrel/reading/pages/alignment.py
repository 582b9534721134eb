"""The columns of a table that has no upright rules."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from zhrel.reading.pages.page import Box, Line

MOST_COLUMNS = 60

Band = list[Line]
Column = list[float]
"""Its left and its right."""


def columns_under(line: Line, columns: Sequence[Column]) -> list[int]:
    return [at for at, (left, right) in enumerate(columns) if min(right, line.right) - max(left, line.left) > 1]


def text_columns(rows: Sequence[Band]) -> list[Column]:
    """The stretches that text covers. The fullest rows come first, so that a line across two joins neither."""
    columns: list[Column] = []
    for band in sorted(rows, key=lambda band: -1 - sum(other.left > one.right for one, other in pairwise(band))):
        for line in sorted(band, key=lambda line: line.right - line.left):
            under = columns_under(line, columns)
            if not under and len(columns) <= MOST_COLUMNS:
                columns.insert(bisect(columns, [line.left]), [line.left, line.right])
            elif len(under) == 1:
                column = columns[under[0]]
                column[:] = min(column[0], line.left), max(column[1], line.right)
    return columns


def drawn_columns(rows: Sequence[Band], rules: Sequence[Box]) -> list[Column]:
    """Most programs draw a rule or a shade cell by cell, so its pieces show the columns."""
    lines = [line for band in rows for line in band]
    top, bottom = rows[0][0].top - 2 * lines[0].size, rows[-1][0].bottom + 2 * lines[0].size
    levels: dict[int, list[Column]] = defaultdict(list)
    for rule in sorted(rule for rule in rules if top < rule.top < bottom and rule.right - rule.left > lines[0].size):
        pieces = levels[round(rule.top)]
        if not pieces or rule.left > pieces[-1][1] - 3:
            pieces.append([rule.left, rule.right])
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    whole = [pieces for pieces in levels.values() if pieces[0][0] < left + 3 and right - 3 < pieces[-1][1]]
    pieces = max(whole, key=len, default=[])
    crossing = sum(len(columns_under(line, pieces)) != 1 for line in lines)
    beside = [(a, b) for band in rows for a, b in pairwise(band) if b.left - a.right > 2 * a.size]
    shared = sum(columns_under(a, pieces) == columns_under(b, pieces) for a, b in beside)
    return pieces if len(pieces) > 1 and 8 * crossing <= len(lines) and 8 * shared <= len(beside) else []


def narrowed(drawn: list[Column], rows: Sequence[Band]) -> list[Column]:
    """To the text in each. One with none is only a gap between columns."""
    inside: dict[int, list[Line]] = defaultdict(list)
    for line in (line for band in rows for line in band):
        if len(under := columns_under(line, drawn)) == 1:
            inside[under[0]].append(line)
    return sorted([min(line.left for line in lines), max(line.right for line in lines)] for lines in inside.values())


def parted(line: Line, columns: Sequence[Column]) -> Iterator[Line]:
    """Cells that almost touch were read as one line."""
    for one, other in pairwise(columns_under(line, columns)):
        low, high = columns[one][1] - line.size / 2, columns[other][0] + line.size / 2
        gaps = [
            (line.edges[2 * at] - line.edges[2 * at - 1] + (line.text[at] == " ") * line.size, at)
            for at in range(1, len(line.text))
            if low <= line.edges[2 * at] and line.edges[2 * at - 1] <= high
        ]
        if gaps and max(gaps)[0] > line.size / 10 and len(parts := line.cut(max(gaps)[1])) == 2:
            yield parts[0]
            line = parts[1]
    yield line


def paired(columns: list[Column], rows: list[Band]) -> list[Column]:
    """A centred header may miss the short values under it, and seem a column of its own."""
    places = [[columns_under(line, columns) for line in band] for band in rows]
    alone = [{under[0] for under in band if len(under) == 1} for band in places]
    kept = columns[:1]
    for at in range(1, len(columns)):
        beside = sum(at - 1 in row and at in row for row in alone)
        across = sum(at - 1 in under and at in under for band in places for under in band)
        fresh = kept[-1] is columns[at - 1]
        headless = len(rows) > 2 and any(not any(one in row for row in alone[1:]) for one in (at - 1, at))
        if across > 2 * beside + (beside > 0) or (not beside and headless and fresh):
            kept[-1] = [kept[-1][0], columns[at][1]]
        else:
            kept.append(columns[at])
    return kept
