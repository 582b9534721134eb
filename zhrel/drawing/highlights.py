"""Cuts a text into running text and tables, and those wherever a highlight may begin or end."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from markupsafe import Markup, escape

from zhrel.records import Block, Document, Span
from zhrel.text.blocks import blocks
from zhrel.triples import Argument

# A browser lays out only the sections in view. One ends with a line if it can, else with a sentence.
_SECTION = re.compile(r".{2000}(?:[^\n]{0,2000}\n|[^。]{0,2000}。?)", re.DOTALL)
_SECTION_ROWS = 100


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    text: str
    type: str | None
    """The type of the mention that it lies in, if any."""

    @property
    def html(self) -> Markup:
        """With as many characters as the text, though a browser's parser drops a bare CR or NUL."""
        return Markup(str(escape(self.text)).replace("\r", "&#13;").replace("\0", "\ufffd"))


@dataclass(frozen=True, slots=True)
class Cell:
    pieces: list[Piece]
    columns: int
    header: bool


@dataclass(frozen=True, slots=True)
class Section:
    """Running text, or some rows of a table."""

    pieces: Sequence[Piece] = ()
    rows: Sequence[Sequence[Cell]] = ()


def cut(text: str, mentions: Iterable[Argument], spans: Iterable[Span] = ()) -> list[Piece]:
    """The whole text in order, such that every mention and every span is a run of whole pieces."""
    types = {(m.start, m.end): m.type for m in mentions if 0 <= m.start < m.end <= len(text)}
    edges = sorted({0, len(text), *(edge for span in (*types, *spans) for edge in span)})
    number = {edge: index for index, edge in enumerate(edges)}
    painted: list[str | None] = [None] * len(edges)
    # Longest first, so that a name inside another keeps its own colour.
    for start, end in sorted(types, key=lambda span: span[0] - span[1]):
        painted[number[start] : number[end]] = [types[start, end]] * (number[end] - number[start])
    return [Piece(start, text[start:end], painted[number[start]]) for start, end in pairwise(edges)]


def sections(document: Document, mentions: Iterable[Argument]) -> Iterator[Section]:
    text, tables = document.text, list(_tables(document))
    bounds = [0, *(edge for rows in tables for edge in (rows[0].start, rows[-1].end)), len(text)]
    prose = [list(_stretches(text, start, end)) for start, end in zip(bounds[::2], bounds[1::2], strict=True)]
    cells = (cell for rows in tables for row in rows for cell in row.cells)
    pieces = cut(text, mentions, [*cells, *(span for spans in prose for span in spans)])
    starts = [piece.start for piece in pieces]

    def within(start: int, end: int) -> list[Piece]:
        return pieces[bisect_left(starts, start) : bisect_left(starts, end)]

    def drawn(row: Block) -> list[Cell]:
        return [Cell(within(*span), columns, row.kind == "header") for span, columns in _merged(row.cells)]

    for spans, rows in zip(prose, [*tables, []], strict=True):
        yield from (Section(within(*span)) for span in spans if not (tables and text[slice(*span)].isspace()))
        for first in range(0, len(rows), _SECTION_ROWS):
            yield Section(rows=list(map(drawn, rows[first : first + _SECTION_ROWS])))


def _tables(document: Document) -> Iterator[list[Block]]:
    for in_table, run in groupby(blocks(document), lambda block: block.kind in ("header", "row")):
        if in_table:
            yield list(run)


def _stretches(text: str, start: int, end: int) -> Iterable[Span]:
    return pairwise(sorted({start, end, *(found.end() for found in _SECTION.finditer(text, start, end))}))


def _merged(cells: Sequence[Span]) -> Iterator[tuple[Span, int]]:
    """Each cell with the columns that it stands under. Empty cells may share a span, and yet are apart."""
    for span, same in groupby(cells):
        columns = len(list(same))
        yield from [(span, columns)] if span[0] < span[1] else [(span, 1)] * columns
