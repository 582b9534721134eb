"""Joins the parts of a table that runs over pages, and gives each row a cell for every column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from zhrel.reading.pages.page import FIGURE, Cell, Table, bands, fills, space_at_wrap
from zhrel.text.marks import is_label

_NEAR = 3
_TIERS = 4
_SPACED_OUT = re.compile("(?:[一-鿿] )+[一-鿿]")
_GOES_ON = re.compile(r"[，、。；：/-]|\n(?:[（(]|股份|有限|责任|公司|\d+[月日])")


class Row(NamedTuple):
    cells: list[Cell]
    page: int


def cell_text(cell: Cell) -> str:
    """On one line. A space stands where a line ended short of the cell's edge."""
    lines = [line for band in bands(cell.lines) for line in band] if len(cell.lines) > 1 else cell.lines
    pieces = [line.text for line in lines[:1]]
    start = lines[0].left if lines else 0
    for last, line in pairwise(lines):
        if abs(line.bottom - last.bottom) < last.size / 2:
            space = " " if line.left - last.right > last.size / 3 and len(last.text + line.text) > 2 else ""
        else:
            # A word or a number goes to the next line whole, and so does a character with its comma or bracket.
            latin = next((at for at, character in enumerate(line.text) if character > "~"), len(line.text))
            carried = max(0.55 * latin - 1, line.text[1:2] in ("，", "、", "。", "）") or line.text[0] in "（《“")
            wrapped = len(last.text) == 1 or fills(last, cell.room - (last.left - start) - carried * last.size)
            space, start = space_at_wrap(last.text, line.text) if wrapped else " ", line.left
        pieces += space, line.text
    text = "".join(pieces)
    return text[::2] if _SPACED_OUT.fullmatch(text) else text


def unstacked(row: list[Cell]) -> list[list[Cell]]:
    """Several rows, where cells list things line by line beside each other: a person's firms, and a post in each."""
    stacks = [bands(cell.lines) for cell in row] if sum(len(cell.lines) > 1 for cell in row) > 1 else []
    lists = [(cell, stack) for cell, stack in zip(row, stacks, strict=False) if len(stack) > 1]
    if len(lists) < 2 or any(is_label(cell_text(cell)) for cell in row):
        return [row]
    heights = [band[0].bottom for band in lists[0][1]]
    for _, stack in lists:
        level = len(stack) == len(heights) and all(
            abs(a[0].bottom - b) < 3 for a, b in zip(stack, heights, strict=True)
        )
        if not level or any(_GOES_ON.search(a[-1].text[-1] + "\n" + b[0].text) for a, b in pairwise(stack)):
            return [row]
    # One list must be sure, and one that fills its cell must not end as wrapped text does.
    short = [not any(fills(band[-1], cell.room - band[-1].size) for band in stack) for cell, stack in lists]
    even = [2 * len(stack[-1][0].text) >= len(stack[0][0].text) for _, stack in lists]
    if not any(short) or not all(map(max, short, even)):
        return [row]
    parts = {cell: [replace(cell, lines=band) for band in stack] for cell, stack in lists}
    return [[parts[cell][at] if cell in parts else cell for cell in row] for at in range(len(heights))]


def carry_on(rows: list[Row], table: Table, page: int) -> None:
    """Adds the part at the top of a page, less a repeated header, and mends the cells that the page's end cut."""
    more = table.rows
    top = _last_part(rows)[: _TIERS + 1]
    texts = [list(map(cell_text, row.cells)) for row in [*rows[:_TIERS], *top]]
    while len(more) > 1 and len(table.rows) - len(more) < _TIERS and list(map(cell_text, more[0])) in texts:
        more = more[1:]
    above, below = rows[-1].cells, more[0]
    if len(above) == len(below):
        cut = _is_cut(above, below)
        tall = {*(rows[-2].cells if len(rows) > 1 else ()), *(more[1] if len(more) > 1 else ())}
        mended: dict[Cell, Cell] = {}
        for at, (upper, lower) in enumerate(zip(above, below, strict=True)):
            merged = (upper in tall or lower in tall or not at) and not (upper.lines and lower.lines)
            if cut or (merged and at == len(mended) and at < len(above) - 1):
                _append(upper, lower)
                mended[lower] = upper
        more = [[mended.get(cell, cell) for cell in row] for row in more[cut:]]
    rows += (Row(cells, page) for cells in more)


def _last_part(rows: list[Row]) -> list[Row]:
    """The rows under the last caption across the table."""
    first = next((at for at in range(len(rows) - 1, max(-1, len(rows) - 200), -1) if len(rows[at].cells) == 1), 0)
    return rows[first : first + _TIERS + 1]


def _is_cut(above: list[Cell], below: list[Cell]) -> bool:
    """Whether two rows are halves of one: one has gaps, and each cell that both have wraps from one to the other."""
    both = [(upper, lower) for upper, lower in zip(above, below, strict=True) if upper.lines and lower.lines]
    filled = sum(bool(upper.lines or lower.lines) for upper, lower in zip(above, below, strict=True))
    if 3 * len(both) > 2 * filled or (len(above) == 2 and not below[0].lines):
        return not below[0].lines and len(above) == 2
    lasts = [(max(upper.lines, key=lambda line: line.bottom), upper) for upper, _ in both]
    return all(
        (fills(last, cell.room) and not FIGURE.fullmatch(last.text) and last.text[-1] != "：") or "。" in last.text
        for last, cell in lasts
    )


def _append(upper: Cell, lower: Cell) -> None:
    drop = max((line.bottom for line in upper.lines), default=0)
    upper.lines += (replace(line, bottom=line.bottom + drop) for line in lower.lines)


def in_columns(rows: Sequence[Row]) -> Iterator[Row]:
    """A merged cell stands in every column that it covers. One grid may hold several tables, one under another."""
    part: list[tuple[Row, list[float]]] = []
    sides: list[float] = []
    for row in rows:
        own = [cell.left for cell in row.cells]
        new = [x for x in own[1:] if not any(abs(x - side) <= _NEAR for side in sides)]
        tied = bool(part) and not set(row.cells).isdisjoint(part[-1][0].cells)
        finer = len(part) < _TIERS and len(sides) > 1 and len(own) - len(new) == len(sides)
        if part and len(own) == len(sides):
            # Its rules may have shifted, as on a new page.
            own = list(sides)
        elif part and len(own) > 1 and (tied or finer or not new):
            sides = sorted(sides + new)
        else:
            yield from _spread(part, sides)
            part, sides = [], list(own)
        part.append((row, own))
    yield from _spread(part, sides)


def _spread(part: list[tuple[Row, list[float]]], sides: list[float]) -> Iterator[Row]:
    for row, own in part:
        places = [sum(x <= side + _NEAR for x in own[1:]) for side in sides]
        whole = len(set(places)) == len(own)
        yield Row([row.cells[at] for at in places] if whole else row.cells, row.page)
