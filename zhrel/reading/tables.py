"""Tables: each row's text cell is a document. CSV is here, and Excel hands its rows to the same code."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import BinaryIO

from zhrel.reading import limits
from zhrel.reading.decoding import read_lines
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.records import Document
from zhrel.text.normalise import normalise

Row = tuple[int, Sequence[str]]

_TEXT_NAMES = (
    ("text",),
    ("正文", "文本", "内容", "句子", "原文", "content", "body", "sentence"),
    ("简介", "描述", "摘要"),
)
_ID_NAMES = (("id",), ("编号",), ("序号",))
_SEPARATORS = ",\t;|"
_HEADER_WITHIN = 50
_COLUMN_NUMBER = re.compile(r"[1-9][0-9]{0,3}")


def read_csv(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    csv.field_size_limit(max(csv.field_size_limit(), limits.RECORD))
    lines = read_lines(file, source, options.encoding)
    head = list(islice(lines, 2 * _HEADER_WITHIN))
    if head and (declared := re.fullmatch(r"sep=(.)\s*", head[0])):
        separator, head = declared[1], head[1:]
    else:
        separator = max(_SEPARATORS, key=lambda candidate: _fit(head, candidate, options))
    yield from documents(_rows(chain(head, lines), separator, source), source, options, ragged=False)


def _fit(lines: list[str], separator: str, options: ReadOptions) -> tuple[bool, bool, int]:
    """Ranks a separator: does it reveal the header, and how many rows does it cut alike?"""
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines, delimiter=separator, skipinitialspace=True))
    header = next((row for row in rows if _named(row, options.text_column, _TEXT_NAMES)), [])
    widths = Counter(len(row) for row in rows if row)
    if len(header) == 1:
        return True, False, widths[1]
    return bool(header), bool(header), max((count for width, count in widths.items() if width > 1), default=0)


def _rows(lines: Iterable[str], separator: str, source: str) -> Iterator[Row]:
    number = 0
    try:
        for number, row in enumerate(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True), 1):
            yield number, row
    except csv.Error as error:
        raise ReadError(
            f'{source}, row {number + 1}: {error}; put a cell that holds a " in quotes, and double the " inside',
            "record",
        ) from None


def _key(name: str) -> str:
    return normalise(name[:100]).strip().casefold()


def _named(row: Sequence[str], chosen: str | None, usual: Sequence[Sequence[str]]) -> list[int]:
    """The cells that bear the chosen name or, if none was chosen, the likeliest of the usual ones."""
    keys = [_key(cell) for cell in row]
    for names in [(_key(chosen),)] if chosen else usual:
        if found := [index for index, key in enumerate(keys) if key in names]:
            return found
    return []


def _filled(row: Sequence[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if cell.strip()]


def _choose(where: str, problem: str, flag: str, row: Sequence[str]) -> ReadError:
    names = [cell.strip()[:30] for cell in row if cell.strip()][:30]
    return ReadError(
        f"{where}: {problem}; give {flag} a name or a number (the columns: {', '.join(names)})", "column", names
    )


def _columns(head: list[Row], where: str, options: ReadOptions) -> tuple[int, int, int | None]:
    """How many of the first rows come before the data, then the text's column and the id's."""
    widest = max((row for _, row in head), key=lambda row: len(_filled(row)))
    candidates = [index for index, (_, row) in enumerate(head) if _named(row, options.text_column, _TEXT_NAMES)]
    used = {index for _, row in head for index in _filled(row)}
    header: Sequence[str] = ()
    if candidates:
        # A title above the header may be the very word 内容.
        at = next((index for index in candidates if len(_filled(head[index][1])) > 1), candidates[0])
        header, skip = head[at][1], at + 1
        text, *others = _named(header, options.text_column, _TEXT_NAMES)
        if others:
            raise _choose(where, "several columns could be the text", "--text-column", header)
    elif _COLUMN_NUMBER.fullmatch(options.text_column or "") and int(options.text_column or 0) - 1 in used:
        skip, text = 0, int(options.text_column or 0) - 1
    elif len(used) == 1 and not options.text_column:
        skip, text = 0, used.pop()
    else:
        problem = f'no column is named "{options.text_column}"' if options.text_column else "which column is the text?"
        raise _choose(where, problem, "--text-column", widest)
    ids = _named(header, options.id_column, _ID_NAMES)
    if options.id_column and not header:
        ids = _named(widest, options.id_column, ())
    if options.id_column and not ids:
        if not _COLUMN_NUMBER.fullmatch(options.id_column) or int(options.id_column) > max(used, default=0) + 1:
            raise _choose(where, f'no column is named "{options.id_column}"', "--id-column", header or widest)
        ids = [int(options.id_column) - 1]
    return skip, text, ids[0] if ids else None


def documents(
    rows: Iterable[Row], source: str, options: ReadOptions, *, ragged: bool, sheet: str = ""
) -> Iterator[Item]:
    """Unless `ragged`, a row with more cells than the header is an error, for a separator has cut its text."""
    rows = (row for row in rows if _filled(row[1]))
    head = list(islice(rows, _HEADER_WITHIN))
    if not head:
        return
    skip, text, key = _columns(head, f"{source}, sheet {sheet}" if sheet else source, options)
    header = head[skip - 1][1] if skip else None
    for number, row in chain(head[skip:], rows):
        place = f"{sheet}, row {number}" if sheet else f"row {number}"
        if not ragged and _filled(row)[-1] >= (len(header) if header else len(row)):
            yield ReadError(
                f"{source}, {place}: more cells than the header; put text with a separator in quotes", "record"
            )
        elif text < len(row) and row[text].strip() and row != header:
            given = row[key].strip() if key is not None and key < len(row) else ""
            yield Document(row[text], source, given or (f"{sheet}!{number}" if sheet else str(number)), ((0, place),))
