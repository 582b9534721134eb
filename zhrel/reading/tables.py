"""The rows of a CSV file or a sheet: each row's text cell is a document or, with no such column, they are a table."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

from zhrel.reading import limits
from zhrel.reading.columns import HEADER_WITHIN, Columns, Merged, filled, find_columns, first_of, is_text, may_be_record
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.layout import Cell, Text, Writer
from zhrel.reading.options import ReadOptions
from zhrel.records import Document, Span
from zhrel.text.marks import is_label
from zhrel.text.tables import subject_name

Row = tuple[int, Sequence[str]]

LOST_FORMULA = "\0"
"""Stands for a formula whose value the file does not hold."""
_CHARACTERS = 100_000
"""A longer table comes as several documents, each with the header."""


def _size(row: Row) -> int:
    return sum(map(len, row[1])) + len(row[1])


def _no_wider(rows: Iterable[Row], most: int, source: str) -> Iterator[Row]:
    for number, row in rows:
        limits.at_most(len(row), most, f"{source}, row {number}", "columns")
        yield number, row


def _at(row: Sequence[str], column: int | None) -> str:
    return row[column] if column is not None and column < len(row) else ""


def documents(
    rows: Iterable[Row], source: str, options: ReadOptions, *, ragged: bool, sheet: str = ""
) -> Iterator[Item]:
    """Unless `ragged`, a row with more cells than the header is an error, for a separator has cut its text."""
    rest = (row for row in _no_wider(rows, limits.COLUMNS, source) if filled(row[1]))
    head = first_of(rest, HEADER_WITHIN, _size)
    if not head:
        return
    columns = find_columns([row for _, row in head], f"{source}, sheet {sheet}" if sheet else source, options)
    reader = _Sheet(source, sheet, columns, None if ragged or columns.header is None else len(head[columns.header][1]))
    yield from reader.table(head, rest) if columns.text is None else reader.texts(head, rest)


class _Sheet:
    def __init__(self, source: str, name: str, columns: Columns, width: int | None) -> None:
        self._source, self._name, self._columns, self._width = source, name, columns, width

    def _place(self, number: int | str) -> str:
        return f"{self._name}, row {number}" if self._name else f"row {number}"

    def _id(self, number: int) -> str:
        return f"{self._name}!{number}" if self._name else str(number)

    def _fault(self, number: int, row: Sequence[str], read: Iterable[str]) -> ReadError | None:
        if self._width and filled(row)[-1] >= self._width:
            reason, problem = "cells", "more cells than the header; put text with a separator in quotes"
        elif LOST_FORMULA in read:
            reason, problem = (
                "formula",
                "a formula with no stored value; open the workbook in Excel or WPS, and save it again",
            )
        else:
            return None
        place = self._place(number)
        return ReadError(f"{self._source}, {place}: {problem}", "record", reason=reason, place=place)

    def texts(self, head: list[Row], rest: Iterator[Row]) -> Iterator[Item]:
        columns = self._columns
        assert columns.text is not None
        start = 0 if columns.header is None else columns.header + 1
        header = head[start - 1][1] if start else None
        above = [row for row in head[: max(0, start - 1)] if is_text(_at(row[1], columns.text))]
        if header and may_be_record(header, columns.text):
            above.append(head[start - 1])
        if titles := [str(row[0]) for row in head[: max(0, start - 1)] if row not in above]:
            place = self._place(", ".join(titles))
            yield ReadError(
                f"skipped {self._source}, {place}: above the header", "skipped", reason="title", place=place
            )
        last = None
        for number, row in chain(above, head[start:], rest):
            text, subject = _at(row, columns.text), _at(row, columns.subject)
            if fault := self._fault(number, row, (text, subject)):
                yield fault
            elif (
                text.strip()
                and (row != header or may_be_record(row, columns.text))
                and not (isinstance(text, Merged) and text is last)
            ):
                key = _at(row, columns.id).strip(f" \t{LOST_FORMULA}") or self._id(number)
                name = subject_name(subject) if number > head[start - 1][0] or not start else ""
                yield Document(str(text), self._source, key, ((0, self._place(number)),), subject=name)
            last = text

    def table(self, head: list[Row], rest: Iterator[Row]) -> Iterator[Item]:
        assert self._columns.header is not None
        start = self._columns.header + 1
        second = head[start][1] if start < len(head) else ()
        start += 2 * sum(map(is_label, second)) > max(2, len(filled(second)))
        part: list[Row] = []
        top = list(_no_wider(head[:start], limits.TABLE_COLUMNS, self._source))
        size, width, most = 0, max(len(row) for _, row in top), max(_CHARACTERS, sum(map(_size, top)))
        for number, row in _no_wider(chain(head[start:], rest), limits.TABLE_COLUMNS, self._source):
            if fault := self._fault(number, row, row):
                yield fault
                row = [] if LOST_FORMULA not in row else ["" if cell == LOST_FORMULA else cell for cell in row]
            part.append((number, row))
            if (size := size + max(width, _size(part[-1]))) > most:
                yield self._document(top, part)
                part, size = [], 0
        if part:
            yield self._document(top, part)

    def _document(self, top: list[Row], rows: list[Row]) -> Document:
        assert self._columns.header is not None
        writer, places = Writer(self._source), []
        if titles := [" ".join(row[at] for at in filled(row)) for _, row in top[: self._columns.header]]:
            writer.caption("\n".join(titles))
            places.append((0, self._place(top[0][0])))
        width = max(len(row) for _, row in top[self._columns.header :])
        merged: dict[int, Cell] = {}
        placed: dict[Cell, Span] = {}
        for index, (number, row) in enumerate(chain(top[self._columns.header :], rows), self._columns.header):
            texts = [*row, *[""] * (width - len(row))]
            cells = [Cell([Text(text.strip())]) for text in texts]
            cells = [
                merged.setdefault(id(t), c) if isinstance(t, Merged) else c for t, c in zip(texts, cells, strict=True)
            ]
            places.append((writer.row(cells, placed, "header" if index < len(top) else "row"), self._place(number)))
        document = writer.document(self._id(rows[0][0]), places)
        if (at := self._columns.subject) is None:
            return document
        layout = (replace(row, subject_span=row.cells[at]) if at < len(row.cells) else row for row in document.layout)
        return replace(document, layout=tuple(layout))
