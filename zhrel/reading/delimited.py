"""CSV and its kin."""

import csv
import re
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from typing import BinaryIO

from zhrel.reading import limits, tables
from zhrel.reading.columns import HEADER_WITHIN, TEXT_NAMES, first_of, named
from zhrel.reading.decoding import read_lines
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions

_SEPARATORS = ",\t;|"
_IsHeader = Callable[[list[str]], bool]


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    found = rows(file, source, options.encoding, lambda row: bool(named(row, options.text_column, TEXT_NAMES)))
    yield from tables.documents(found, source, options, ragged=False)


def rows(file: BinaryIO, source: str, encoding: str | None, heads: _IsHeader, also: str = "") -> Iterator[tables.Row]:
    """`also` gives separators beside the usual ones."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.ROW))
    lines = read_lines(file, source, encoding, limits.ROW)
    head = first_of(lines, 2 * HEADER_WITHIN, len)
    if head and (declared := re.fullmatch(r"sep=(.)\s*", head[0])):
        separator, head = declared[1], head[1:]
    else:
        separator = max(_SEPARATORS + also, key=lambda candidate: _fit(head, candidate, heads))
    return _rows(chain(head, lines), separator, source)


def _fit(lines: list[str], separator: str, heads: _IsHeader) -> tuple[bool, bool, int]:
    """Ranks a separator: does it reveal the header, and how many rows does it cut alike?"""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        plain = [line.replace('"', "") for line in lines] if separator == "\t" else lines
        rows.extend(csv.reader(plain, delimiter=separator, skipinitialspace=True))
    header = next(filter(heads, rows), [])
    widths = Counter(len(row) for row in rows if row)
    if len(header) == 1:
        return True, False, widths[1]
    return bool(header), bool(header), max((count for width, count in widths.items() if width > 1), default=0)


def _rows(lines: Iterable[str], separator: str, source: str) -> Iterator[tables.Row]:
    remaining, put_back = iter(lines), deque[str]()
    taken: list[str] = []

    def of_one_row() -> Iterator[str]:
        size = 0
        while line := put_back.popleft() if put_back else next(remaining, ""):
            taken.append(line)
            if (size := size + len(line)) > limits.ROW:
                raise csv.Error(f"over the limit of {limits.ROW:,} characters")
            yield line

    for number in count(1):
        taken.clear()
        try:
            row = next(csv.reader(of_one_row(), delimiter=separator, skipinitialspace=True, strict=True), None)
        except csv.Error as error:
            if separator != "\t":
                advice = 'put a cell that holds a " in quotes, and double the " inside'
                raise ReadError(
                    f"{source}, row {number}: {error}; {advice}", "record", reason="quotes", place=f"row {number}"
                ) from None
            # Between tabs, spreadsheets quote a cell but most programs don't, so a " may be only itself.
            row = taken[0].rstrip("\r\n").split("\t")
            put_back.extendleft(reversed(taken[1:]))
        if row is None:
            return
        yield number, row
