"""Turns pages into a document: running text, and a line of tab-parted cells for each row of a table."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from zhrel.reading import layout
from zhrel.reading.pages.aligned import aligned_tables
from zhrel.reading.pages.columns import stretches
from zhrel.reading.pages.page import Cell, Line, Page, Table, space_at_wrap
from zhrel.reading.pages.rows import Row, carry_on, cell_text, in_columns, unstacked
from zhrel.records import Document, Span
from zhrel.text.marks import DATED, NUMBERED, field_name

_UNBREAKABLE = re.compile(r"[（《“]?[!-~]{1,20}")
_STOP_AT_END = re.compile(r"[。！？][”’」）]*\Z")
_PAUSE = re.compile("[，。；]")


@dataclass(frozen=True, slots=True)
class _Placed:
    item: Line | Table
    page: int
    margins: list[float]
    turned: bool
    """Whether it is the first of its page or column."""


def document(pages: Sequence[Page], source: str) -> Document:
    """A sentence or a table carries on over the turn of a page."""
    writer = layout.Writer(source)
    places: dict[int, int] = {}
    for tabular, run in groupby(_in_order(pages), lambda placed: isinstance(placed.item, Table)):
        for page, start in _write_tables(run, writer) if tabular else _write_prose(run, writer):
            places.setdefault(page, start)
    return writer.document(places=((start, f"page {page}") for page, start in places.items()))


def _in_order(pages: Sequence[Page]) -> Iterator[_Placed]:
    for number, page in enumerate(pages, 1):
        for items, margin in stretches([*page.lines, *page.tables]):
            found = aligned_tables([item for item in items if isinstance(item, Line)], page.rules)
            for table in (item for item in items if isinstance(item, Table)):
                found.insert(next((at for at, item in enumerate(found) if item.top > table.top), len(found)), table)
            found = _whole_lines(found)
            margins = [margin] if margin else _margins([item for item in found if isinstance(item, Line)], page)
            yield from (_Placed(item, number, margins, not index) for index, item in enumerate(found))


def _whole_lines(items: list[Line | Table]) -> list[Line | Table]:
    whole: list[Line | Table] = []
    for item in items:
        last = whole[-1] if whole else None
        if isinstance(item, Line) and isinstance(last, Line) and abs(item.bottom - last.bottom) < last.size / 2:
            gap = (item.left - last.right) / last.size
            led = last.text[-1] in "：:" or last.text.isdecimal() or DATED.match(last.text + " 年")
            if -1 < gap < (12 if led else 2.5) and len(last.text) < 500:
                whole[-1] = last.joined(item, " " if gap > 0.9 or (last.text[-1] + item.text[0]).isascii() else "")
                continue
        whole.append(item)
    return whole


def _margins(lines: list[Line], page: Page) -> list[float]:
    """Where lines may end: at the left margin's mirror image and, in prose, at an edge that many lines share."""
    mirrored = page.width - min((line.left for line in lines), default=0)
    mirrored = max(mirrored, 0.75 * page.width)
    unfinished = [line for line in lines if not _STOP_AT_END.search(line.text) and len(line.text) > 8]
    # A scan or a screenshot is seldom centred.
    widest = max((line.right for line in lines), default=0)
    if any(widest - line.right < line.size and "，" in line.text[:-1] and len(line.text) > 24 for line in unfinished):
        mirrored = min(mirrored, widest) if widest > 0.75 * page.width else mirrored
    if not any("。" in line.text for line in unfinished):
        return [mirrored]
    edges = Counter(round(line.right / 6) * 6 for line in unfinished)
    return [mirrored, *(edge for edge, count in edges.items() if count >= max(4, len(unfinished) / 8))]


def _separator(last: Line, line: Line, margins: list[float], turned: bool) -> str:
    """Nothing where a line surely wraps, a blank line where it surely doesn't, and else a plain line break."""
    em = last.size
    drop = line.bottom - last.bottom
    if abs(line.size - em) > 0.12 * em:
        return "\n\n"
    if not turned:
        next_cell = abs(drop) < em / 2
        next_row = drop > 0 and abs(line.left - last.left) > 4.5 * em
        if next_cell or next_row or drop > 3.2 * em:
            return "\n\n"
    indented = line.left - last.left > em and drop > 0 and not turned
    word = _UNBREAKABLE.match(line.text)
    room = (2 + 0.55 * (word.end() if word else 0)) * em
    full = last.right >= margins[0] - room or any(-room <= last.right - edge <= em for edge in margins[1:])
    if not full or last.right - last.left <= 8 * em:
        return "\n\n" if indented else "\n"
    ended = bool(_STOP_AT_END.search(last.text))
    titled = NUMBERED.match(last.text) and not _PAUSE.search(last.text)
    opens = NUMBERED.match(line.text) or line.text[0] in "√□☑" or field_name(line.text) or DATED.match(line.text)
    if opens and (ended or titled or last.text[-1] in "；：" or (field_name(last.text) and field_name(line.text))):
        return "\n\n"
    if (ended or (titled and _PAUSE.search(line.text) and last.right < margins[0] - em)) and line.left - last.left > em:
        return "\n\n"
    return space_at_wrap(last.text, line.text)


def _write_prose(run: Iterator[_Placed], writer: layout.Writer) -> Iterator[tuple[int, int]]:
    """Yields the page and the offset of each line that opens a page or a column."""
    pieces: list[str] = []
    starts: dict[int, int] = {}
    length = 0
    last: tuple[Line, list[float]] | None = None
    for placed in run:
        line = placed.item
        assert isinstance(line, Line)
        separator = _separator(last[0], line, last[1], placed.turned) if last else ""
        starts.setdefault(placed.page, length + len(separator))
        pieces += separator, line.text
        length += len(separator) + len(line.text)
        last = line, placed.margins
    start = writer.running_text("".join(pieces))
    return ((page, start + offset) for page, offset in starts.items())


def _write_tables(run: Iterator[_Placed], writer: layout.Writer) -> Iterator[tuple[int, int]]:
    """Yields the page and the offset of each row."""
    tables: list[list[Row]] = []
    for placed in run:
        assert isinstance(placed.item, Table)
        if tables and placed.turned:
            carry_on(tables[-1], placed.item, placed.page)
        else:
            tables.append([Row(cells, placed.page) for cells in placed.item.rows])
    for rows in tables:
        cells: dict[Cell, layout.Cell] = {}
        written: dict[layout.Cell, Span] = {}
        for row in in_columns([Row(part, page) for whole, page in rows for part in unstacked(whole)]):
            for cell in row.cells:
                if cell not in cells:
                    cells[cell] = layout.Cell([layout.Text(cell_text(cell))] if cell.lines else [])
            yield row.page, writer.row([cells[cell] for cell in row.cells], written)
