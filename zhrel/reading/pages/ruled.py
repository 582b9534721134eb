"""Tables whose cells are boxed in. pdfplumber finds the cells, from the rules that PDFium has read."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from zhrel.reading.pages.page import FIGURE, Box, Cell, Line, Page, Table

_NEAR = 3
_PADDING = 12
_MOST_CROSSINGS = 6000
"""pdfplumber's time grows with their square."""


def take_ruled_tables(page: Page) -> None:
    """Moves the lines that stand in a grid to `page.tables`, and leaves the level rules and tints outside them."""
    upright = any(rule.left == rule.right for rule in page.rules)
    grids = _grids(page.rules) if upright and page.lines else []
    page.rules = [rule for rule in (*page.rules, *page.tints) if rule.top == rule.bottom]
    for boxes in grids:
        table, rest = _filled([Box(*box) for box in boxes], page.lines)
        if table:
            page.tables.append(table)
            page.lines = rest
            page.rules = [rule for rule in page.rules if not table.top - _NEAR < rule.top < table.bottom + _NEAR]


def _grids(rules: Sequence[Box]) -> list[list[Any]]:
    from pdfplumber import table

    def merged(rules: Sequence[Box]) -> list[dict[str, Any]]:
        edges = [
            {"x0": left, "top": top, "x1": right, "bottom": bottom, "width": right - left, "height": bottom - top}
            | {"orientation": "v" if left == right else "h"}
            for left, top, right, bottom in rules
        ]
        return table.merge_edges(edges, _NEAR, _NEAR, _NEAR, _NEAR)

    rules = [Box(edge["x0"], edge["top"], edge["x1"], edge["bottom"]) for edge in merged(list(set(rules)))]
    level = [rule for rule in rules if rule.top == rule.bottom]
    upright = [rule for rule in rules if rule.top != rule.bottom]
    if len(level) * len(upright) > 50 * _MOST_CROSSINGS:
        return []
    level += list(_lids(level, upright))
    crossings = table.edges_to_intersections(merged([*level, *upright, *_open_sides(level, upright)]), _NEAR, _NEAR)
    return table.cells_to_tables(table.intersections_to_cells(crossings)) if len(crossings) <= _MOST_CROSSINGS else []


def _lids(level: Sequence[Box], upright: Sequence[Box]) -> Iterator[Box]:
    """Where a page cuts a table, or it has no outer border, its upright rules just end."""
    heights = [rule.top for rule in level]
    for rule in level:
        across = [each for each in upright if each.top <= rule.top + _NEAR and rule.top - _NEAR <= each.bottom]
        across = [each for each in across if rule.left + _NEAR < each.left < rule.right - _NEAR]
        for y in (min(each.top for each in across), max(each.bottom for each in across)) if across else ():
            nearest = min(heights, key=lambda height: abs(height - y))
            if nearest == rule.top and abs(nearest - y) > 2 * _NEAR:
                yield Box(rule.left, y, rule.right, y)


def _open_sides(level: Sequence[Box], upright: Sequence[Box]) -> Iterator[Box]:
    """Many tables have no outer border: their level rules just end, one above another."""
    alike: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for rule in sorted(level, key=lambda rule: rule.top):
        ends = round(rule.left), round(rule.right)
        alike[next((key for key in alike if max(abs(key[0] - ends[0]), abs(key[1] - ends[1])) <= 2), ends)].append(rule)
    for rules in alike.values():
        for one, other in pairwise(rules):
            between = [rule.left for rule in upright if rule.top < one.top + _NEAR and other.top - _NEAR < rule.bottom]
            if any(one.left + _NEAR < x < one.right - _NEAR for x in between):
                bare = (end for end in (one.left, one.right) if all(abs(end - x) > 2 * _NEAR for x in between))
                yield from (Box(end, one.top, end, other.top) for end in bare)


def _filled(boxes: list[Box], lines: list[Line]) -> tuple[Table | None, list[Line]]:
    """The table, and the lines outside it."""
    ys = sorted({y for box in boxes for y in (box.top, box.bottom)})
    rows: list[list[Cell]] = [[] for _ in ys[1:]]
    for box in sorted(boxes):
        cell = Cell(box.left, box.right, box.right - box.left - _PADDING)
        for row in rows[bisect(ys, box.top) - 1 : bisect(ys, box.bottom) - 1]:
            if not row or row[-1].right <= cell.left:
                row.append(cell)
    rest: list[Line] = []
    for line in lines:
        inside = ys[0] < line.middle < ys[-1] and not line.sideways
        rest += _place(line, rows[bisect(ys, line.middle) - 1]) if inside else [line]
    # A rule in one cell alone makes a row with nothing of its own.
    written: set[Cell] = set()
    kept = []
    for row in rows:
        if any(cell.lines and cell not in written for cell in row):
            kept.append(row)
        written.update(row)
    used = [cell for cell in written if cell.lines]
    # With no rules between its rows, a table is left to be read by its alignment.
    unruled = any(len(cell.lines) > 3 and all(FIGURE.fullmatch(line.text) for line in cell.lines) for cell in used)
    if not used or unruled or max(map(len, rows)) < 2:
        return None, lines
    return Table(kept, min(box.left for box in boxes), ys[0], max(box.right for box in boxes), ys[-1]), rest


def _place(line: Line, row: list[Cell]) -> list[Line]:
    """Shares a line out among cells, and returns what falls in none."""
    for cell in row:
        if not cell.left <= (line.edges[0] + line.edges[1]) / 2 < cell.right:
            continue
        middles = [(left + right) / 2 for left, right in zip(line.edges[::2], line.edges[1::2], strict=True)]
        inside, *beyond = line.cut(bisect(middles, cell.right)) if cell is not row[-1] else [line]
        cell.lines.append(inside)
        if not beyond:
            return []
        line = beyond[0]
    return [line]
