"""Finds a table's headers and its pairs of name and value, and puts each cell under its column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

from zhrel.records import Block, Span
from zhrel.text.lines import trimmed
from zhrel.text.marks import header_text, is_label, name_column, number_level
from zhrel.text.noise import without_noise
from zhrel.text.normalise import without_radicals

_NUMBER = re.compile(r"[-+(（]?[\d,.，]+[)）]?[%％万萬亿億元股人]{0,3}|[-—–/]+")
_YEAR = re.compile(r"(?:19|20)\d\d(?:\.\d\d?\.\d\d?)?")
_COMPANY = re.compile("(?:有限|责任)公司$|合伙[）)]$")
_WRAP = re.compile(r"(?<=[^ -~])\n|\n(?=[^ -~])")
_LONGEST_HEADER = 40
_LONGEST_NAME = 60
_TIERS = 4


def cut_row(text: str, start: int, end: int, separator: str) -> Block:
    cells = []
    at = start
    for cell in text[start:end].split(separator):
        cells.append(trimmed(text, at, at + len(cell)))
        at += len(cell) + 1
    return Block("row", *trimmed(text, start, end), cells=tuple(cells))


def subject_name(cell: str) -> str:
    """The name in a name column's cell, which may be wrapped or spaced out."""
    name = without_noise(without_radicals(" ".join(_WRAP.sub("", cell[: 3 * _LONGEST_NAME]).split()))).strip()
    return name if len(name) <= _LONGEST_NAME and name.strip("-—–/:") else ""


def _filled(row: Block) -> list[Span]:
    """A merged cell counts once."""
    return [cell for cell in dict.fromkeys(row.cells) if cell[0] < cell[1]]


def _is_value(cell: str) -> bool:
    return len(cell) > _LONGEST_HEADER or "。" in cell or bool(_NUMBER.fullmatch(cell) and not _YEAR.fullmatch(cell))


class Table:
    """Follows a document's rows. A header holds until the next, or until `close`, so a table may run over a page."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.close()

    def close(self) -> None:
        self._tiers: list[Block] = []
        self._columns: tuple[str, ...] = ()
        self._subjects: dict[tuple[str, ...], int | None] = {}
        self._last = ""
        """The kind of the last row, or nothing where other text has come since."""

    def interrupt(self) -> None:
        self._last = ""

    def read(self, row: Block, following: Block | None) -> Iterator[Block]:
        """A bare row as a header, a row, some fields, or running text if it is one cell across the table."""
        cells = _filled(row)
        words = [self._words(cell) for cell in cells]
        if not cells:
            return
        if len(cells) == 1 and (level := number_level(words[0])) and _COMPANY.search(words[0]):
            self.close()
            yield Block("heading", row.start, row.end, level)
        elif len(cells) == 1 and (not self._columns or row.cells[0] == row.cells[-1]):
            self._last = ""
            yield Block("paragraph", row.start, row.end)
        elif self._is_tier(row, words):
            yield self._header(row, self._tiers)
        elif row.kind != "header" and self._is_pairs(row, words, following):
            self._last = "field"
            for name, value in zip(cells[::2], cells[1::2], strict=False):
                start, end = max(name[0], row.start), value[1]
                name = trimmed(self._text, name[0], name[1] - (self._text[name[1] - 1] in "：:"))
                yield Block("field", start, end, cells=(name, value))
        elif row.kind == "header" or self._is_header(row, words):
            yield self._header(row, [])
        else:
            self._last = "row"
            yield self._row(row)

    def _words(self, cell: Span) -> str:
        return header_text(self._text[cell[0] : min(cell[1], cell[0] + 5 * _LONGEST_HEADER)])

    def _is_tier(self, row: Block, words: list[str]) -> bool:
        """Whether a row goes on with the header above it."""
        if self._last != "header" or len(self._tiers) == _TIERS or len(row.cells) != len(self._columns):
            return False
        above = self._tiers[-1]
        if words == [self._words(cell) for cell in _filled(above)]:
            return False
        if row.kind == "header" or not set(_filled(above)).isdisjoint(row.cells):
            return True
        # A header that spans columns leaves gaps, or stands several times.
        spanning = len({self._words(cell) for cell in above.cells} - {""}) < len(above.cells)
        return spanning and not any(map(_is_value, words)) and 2 * sum(map(is_label, words)) > max(2, len(words))

    def _is_pairs(self, row: Block, words: list[str], following: Block | None) -> bool:
        names, values = words[::2], words[1::2]
        if len(words) % 2 or any(start < row.start for start, _ in _filled(row)[1:]):
            return False
        if all(name[-1] in "：:" and len(name) <= _LONGEST_HEADER for name in names):
            return True
        if self._last == "field" and not any(map(_is_value, names)) and not any(map(is_label, values)):
            return len(words) == 2 or any(map(is_label, names))
        if not all(map(is_label, names)) or (names[0] == "项目" and not any(map(_is_value, values))):
            return False
        if self._last in ("header", "row") and self._columns:
            width = len(set(self._columns) - {""})
            return (width == 2 or width != len(words)) and not any(map(is_label, values))
        if all(map(is_label, values)):
            return False
        below = _filled(following) if following else []
        return not below or is_label(self._words(below[0])) or any(map(_is_value, values))

    def _is_header(self, row: Block, words: list[str]) -> bool:
        if any(map(_is_value, words)) or len(words) < 2:
            return False
        labels = sum(map(is_label, words))
        if self._last in ("header", "row") or len(row.cells) == len(self._columns):
            again = words == [self._words(cell) for cell in _filled(self._tiers[0])] if self._tiers else False
            return again or words[0] in ("项目", "序号") or (is_label(words[0]) and 3 * labels >= 2 * len(words))
        return bool(labels) or not any(character.isdigit() for character in words[0])

    def _header(self, row: Block, above: list[Block]) -> Block:
        self._tiers, self._last = [*above, row], "header"
        tiers = [[self._words(cell) for cell in tier.cells] for tier in self._tiers]
        for upper, lower in pairwise(tiers):
            for at in range(1, len(upper)):
                if not upper[at] and lower[at] and lower[at - 1]:
                    upper[at] = upper[at - 1]
        self._columns = tuple(" ".join(filter(None, dict.fromkeys(column))) for column in zip(*tiers, strict=True))
        self._subjects = {}
        return replace(row, kind="header")

    def _row(self, row: Block) -> Block:
        cells, columns = _aligned(row.cells, self._columns)
        if not columns:
            return row
        # A cell and its header may both span several columns of the grid.
        cells, columns = zip(*(pair for pair, _ in groupby(zip(cells, columns, strict=True))), strict=True)
        if columns not in self._subjects:
            self._subjects[columns] = name_column(columns)
        at = self._subjects[columns]
        span = row.subject_span or (cells[at] if at is not None and cells.count(cells[at]) == 1 else None)
        name = subject_name(self._text[slice(*span)]) if span else ""
        return replace(
            row,
            cells=cells,
            columns=columns,
            header=(self._tiers[0].start, self._tiers[-1].end),
            subject=name,
            subject_span=span if name else None,
        )


def _aligned(cells: Sequence[Span], columns: tuple[str, ...]) -> tuple[tuple[Span, ...], tuple[str, ...]]:
    """A cell for each column. Text copied from a PDF has stray empty cells, which set a row off from its header."""
    headed = [at for at, column in enumerate(columns) if column]
    filled = [at for at, cell in enumerate(cells) if cell[0] < cell[1]]
    if not headed:
        return (), ()
    blank = (cells[-1][1],) * 2
    ragged = len(headed) <= headed[-1] - headed[0]
    if set(filled) <= set(headed):
        places = filled
    elif len(filled) == len(headed) and (ragged or len(cells) != len(columns) or headed[0] not in filled):
        places = headed
    elif ragged:
        places = [next((column for column in headed if column >= at), -1) for at in filled]
    else:
        places = [-1]
    if -1 in places or len(set(places)) < len(places):
        return (tuple(cells), columns) if len(cells) == len(columns) and not ragged else ((), ())
    placed = {place: cells[at] for place, at in zip(places, filled, strict=True)}
    return tuple(placed.get(at, blank) for at in headed), tuple(columns[at] for at in headed)
