"""Tables with no upright rules, known by how their text lines up."""

import re
from collections.abc import Sequence
from itertools import pairwise

from zhrel.reading.pages.alignment import (
    MOST_COLUMNS,
    Band,
    Column,
    columns_under,
    drawn_columns,
    narrowed,
    paired,
    parted,
    text_columns,
)
from zhrel.reading.pages.page import FIGURE, HAN, Box, Cell, Line, Table, bands, fills
from zhrel.text.marks import DATED, NUMBERED, field_name

_INTRODUCES = re.compile("^单位：|如下|下表")
_MOST_LINES = 5000


def aligned_tables(lines: Sequence[Line], rules: Sequence[Box]) -> list[Line | Table]:
    """The lines from the top, with a table in the place of those that make one."""
    found: list[Line | Table] = []
    rest = [_mended(band) for band in bands(line for line in lines if not line.sideways)]
    start = 0
    while start < len(rest):
        end = _end(rest, start, rules) if _has_cells(rest[start]) else start + 1
        first = start - _opens(rest, start, end, found, rules)
        table = _table(rest[first:end], rules) if _has_cells(rest[start]) else None
        if table and first < start:
            del found[-len(rest[first]) :]
        # Other text that stands side by side, such as a sidebar, is read as it was drawn.
        drawn = sorted((line for band in rest[start:end] for line in band), key=lambda line: line.order)
        found += [table] if table else drawn if end > start + 1 or not _is_level(rest[start]) else rest[start]
        start = end
    return found + [line for line in lines if line.sideways]


def _is_level(band: Band) -> bool:
    return all(_beside(band[0], line) for line in band)


def _beside(one: Line, other: Line) -> bool:
    return abs(one.bottom - other.bottom) < one.size / 2


def _mended(band: Band) -> Band:
    """Joins what a gap does not part: a number and its item, a spaced-out name, the words of justified prose."""
    mended = band[:1]
    for before, line in pairwise(band):
        last, gap = mended[-1], (line.left - mended[-1].right) / line.size
        spread = len(before.text) == 1 and HAN.match(before.text) and HAN.fullmatch(line.text.rstrip("：:"))
        marked = len(mended) == 1 and (NUMBERED.fullmatch(last.text + " ") or NUMBERED.fullmatch(last.text))
        paused = last.text[-1] in "，。、；：:" or (len(band) == 2 and last.text.isdecimal() and len(last.text) < 3)
        if _beside(last, line) and gap < (1.3 if spread else 4 if marked else 1.5 if paused else 0.3):
            mended[-1] = last.joined(line, "" if spread or gap < 0.3 else " ")
        else:
            mended.append(line)
    return mended


def _has_cells(band: Band) -> bool:
    if len(band) < 2 or all(field_name(line.text) or line.text[0] in "√□☑" for line in band):
        return False
    if len(band) == 2 and DATED.match(band[0].text + " 年"):
        return False
    prose = sum(len(line.text) for line in band if re.search("[，。；]", line.text))
    gaps = [other.left - one.right for one, other in pairwise(band)]
    return max(gaps) > (1.5 if prose > 12 and len(band) < 4 else 0) * band[0].size


def _ruled_between(upper: Band, lower: Band, rules: Sequence[Box]) -> bool:
    top, bottom = max(line.bottom for line in upper), min(line.top for line in lower)
    left, right = lower[0].left, max(line.right for line in lower)
    across = [rule for rule in rules if top < rule.top < bottom]
    return sum(max(0, min(right, rule.right) - max(left, rule.left)) for rule in across) > 0.8 * (right - left)


def _gap(upper: Band, lower: Band) -> float:
    """In characters."""
    return (min(line.top for line in lower) - max(line.bottom for line in upper)) / lower[0].size


def _end(rest: list[Band], start: int, rules: Sequence[Box]) -> int:
    """Where the rows stop. A lone line is one of them if it keeps to a column, and is not the next heading."""
    end = start + 1
    columns = text_columns(rest[start:end])
    for at in range(start + 1, len(rest)):
        band, gap = rest[at], _gap(rest[at - 1], rest[at])
        ruled = _ruled_between(rest[at - 1], band, rules)
        if gap > 3.5 or (ruled and at > start + 2 and not _has_cells(band) and _closed(rest, at, rules)):
            return at if ruled else end
        if _has_cells(band):
            end = at + 1
            columns = text_columns(rest[max(start, at - 8) : end])
            continue
        line = band[0]
        if (
            len(columns_under(line, columns)) > 1
            or line.size > 1.1 * rest[start][0].size
            or _INTRODUCES.search(line.text)
        ):
            return at if ruled and at > start + 1 else end
        if end == at and gap < 0.9 and not ruled and _wraps(rest[at - 1], band, columns):
            end = at + 1
        elif at - end > 3 and not any(rule.top > line.bottom for rule in rules):
            return end
    closed = any(0 < rule.top - rest[-1][0].bottom < 2 * rest[-1][0].size for rule in rules)
    return len(rest) if closed else end


def _closed(rest: list[Band], at: int, rules: Sequence[Box]) -> bool:
    """Whether the rule above a lone line ended the table."""
    return _gap(rest[at - 1], rest[at]) > 1.4 or at + 1 == len(rest) or not _has_cells(rest[at + 1])


def _opens(rest: list[Band], start: int, end: int, found: list[Line | Table], rules: Sequence[Box]) -> bool:
    """Whether the lone line above the rows is the top of a cell: a rule runs above it, and none below."""
    if not start or not found or found[-1] not in rest[start - 1] or not _has_cells(rest[start]):
        return False
    above = rest[start - 1]
    under_rule = any(0 < above[0].top - rule.top < 1.2 * above[0].size for rule in rules)
    narrow = above[-1].right - above[0].left < (rest[start][-1].right - rest[start][0].left) / 2
    return under_rule and narrow and _gap(above, rest[start]) < 1.5 and not _ruled_between(above, rest[start], rules)


def _wraps(upper: Band, lower: Band, columns: Sequence[Column]) -> bool:
    """Whether each line of `lower` stands under a line that has filled its column."""
    full = {
        at
        for line in upper
        for at in columns_under(line, columns)
        if fills(line, columns[at][1] - columns[at][0]) and len(line.text) > 2 and not FIGURE.fullmatch(line.text)
    }
    return all(not full.isdisjoint(columns_under(line, columns)) and not NUMBERED.match(line.text) for line in lower)


def _table(rows: list[Band], rules: Sequence[Box]) -> Table | None:
    if (len(rows) < 2 and len(rows[0]) < 3) or sum(map(len, rows)) > _MOST_LINES:
        return None
    drawn = drawn_columns(rows, rules)
    return (_in_columns(rows, rules, drawn) if drawn else None) or _in_columns(rows, rules, [])


def _in_columns(rows: list[Band], rules: Sequence[Box], drawn: list[Column]) -> Table | None:
    columns = drawn or text_columns(rows)
    rows = [[part for line in band for part in parted(line, columns)] for band in rows]
    columns = narrowed(drawn, rows) or paired(text_columns(rows), rows)
    lines = sorted((line for band in rows for line in band), key=lambda line: line.order)
    places = [columns_under(line, columns) for line in lines]
    if not 2 <= len(columns) <= MOST_COLUMNS or not all(places) or 4 * sum(len(at) > 1 for at in places) > len(lines):
        return None
    by_columns = len(rows) > 2 and all(one[0] <= other[0] for one, other in pairwise(places))
    if by_columns and any("。" in line.text for line in lines):
        return None
    cells = [_cells(row, columns) for row in _rows(rows, columns, rules, by_columns)]
    if 3 * len(lines) < len(cells) * len(columns) or sum(len(line.text) for line in lines) < 1.2 * len(lines):
        return None
    top, bottom = min(line.top for line in rows[0]), max(line.bottom for line in rows[-1])
    return Table(cells, columns[0][0], top, columns[-1][1], bottom)


def _rows(rows: list[Band], columns: list[Column], rules: Sequence[Box], by_columns: bool) -> list[Band]:
    """Joins the bands over which a cell wraps."""
    used = [{at for line in band for at in columns_under(line, columns)} for band in rows]
    figures = [{columns_under(line, columns)[0] for line in band if FIGURE.fullmatch(line.text)} for band in rows]
    ruled = [_ruled_between(upper, lower, rules) for upper, lower in pairwise(rows)]
    usual = sorted(map(len, used))[3 * len(used) // 4]
    partial = [
        not has and len(row) < usual and 3 * len(row) <= 2 * usual for row, has in zip(used, figures, strict=True)
    ]
    gaps = [_gap(upper, lower) for upper, lower in pairwise(rows)]
    joined, numbered = [list(rows[0])], set(figures[0])
    for at, (upper, lower) in enumerate(pairwise(rows)):
        # Most programs draw a table cell by cell, so a cell's second line comes before the next cell's first.
        wrapped = any(b.order == a.order + 1 and a.left < b.right and b.left < a.right for a in upper for b in lower)
        woven = min(line.order for line in lower) < max(line.order for line in joined[-1])
        if ruled[at] or numbered & figures[at + 1]:
            same = False
        elif gaps[at] < 0.3 and used[at].isdisjoint(used[at + 1]):
            # A cell of one line is centred beside one of two.
            same = True
        elif (wrapped and woven and not by_columns) or 3 * sum(ruled) > max(6, len(rows)) or ruled[:2] == [at, 1]:
            same = True
        elif partial[at + 1] and _wraps(upper, lower, columns):
            same = wrapped or at + 1 == len(gaps) or gaps[at] <= gaps[at + 1] + 0.1
        else:
            alone = partial[at] and len(joined[-1]) == len(upper)
            same = alone and _wraps(
                upper, [line for line in lower if used[at] & {*columns_under(line, columns)}], columns
            )
            same = same and (wrapped or not at or gaps[at] < gaps[at - 1] - 0.1)
        if not same:
            joined.append([])
            numbered = set()
        joined[-1] += lower
        numbered |= figures[at + 1]
    return joined


def _cells(row: Band, columns: list[Column]) -> list[Cell]:
    """A line across columns is a merged cell or, above other lines of its row, the upper tier of their headers."""
    sides = [*(left for left, _ in columns), columns[-1][1]]
    cells = [Cell(*pair, right - left) for pair, (left, right) in zip(pairwise(sides), columns, strict=True)]
    for line in row:
        for at in columns_under(line, columns):
            cells[at].lines.append(line)
    merged = cells[:1]
    for cell in cells[1:]:
        if cell.lines and cell.lines == merged[-1].lines:
            merged[-1].right = cell.right
        else:
            merged.append(cell)
    return merged
