"""How much a file may hold. docs/input.md states the same figures."""

import io
from collections.abc import Iterable
from typing import BinaryIO

from zhrel.reading.errors import ReadError

MB = 1_000_000
WHOLE_TEXT = 250 * MB
PDF_OR_OFFICE = 500 * MB
HTML_OR_JSON = 100 * MB
MARKDOWN = 20 * MB
UNPACKED = 1000 * MB
WORD_XML = 100 * MB
EXCEL_STRINGS = 300 * MB
EXCEL_ROW_XML = 100 * MB
RECORD = 50_000_000
"""Characters in a line of a JSON lines file."""
ROW = 5_000_000
"""Characters in a row of a CSV file or a sheet."""
# Memory follows these counts, and not the bytes.
JSON_VALUES = 10_000_000
TAGS = 4_000_000
HTML_TEXT = 20_000_000
"""The characters that a web page shows."""
CELLS = 1_000_000
COLUMNS = 16_384
TABLE_COLUMNS = 1000
"""Of a sheet with no text column, every cell of which is read."""
MARKDOWN_MARKS = 1_000_000
WORD_NODES = 4_000_000
EXCEL_STRING_NODES = 6_000_000
EXCEL_NODES = 1_000_000
"""In a workbook's styles, in one row, or after a sheet's last."""
TABLE_DEPTH = 100
PAGES = 20_000
PDF_CHARACTERS = 20_000_000
PDF_LINES = 1_500_000
PAGE_LINES = 20_000
PAGE_MEMORY = 500 * MB
PAGE_SECONDS = 20
MEAN_PAGE_SECONDS = 1
SECONDS_A_MB = 200
"""Of CPU, to unpack the pages of a PDF."""
SCANS = 1_000
PICTURE = 100 * MB
PIXELS = 120_000_000
PICTURE_SIDE = 50_000
HTML_DEPTH = 10_000
MARKDOWN_DEPTH = 40


def too_large(source: str, limit: int, what: str = "the file") -> ReadError:
    return ReadError(f"{source}: {what} is over the limit of {limit // MB} MB; split it", "too-large")


def too_deep(source: str, what: str, limit: int) -> ReadError:
    return ReadError(f"{source}: {what} nest deeper than the limit of {limit:,}", "too-large")


def at_most(count: int, limit: int, source: str, what: str) -> None:
    if count > limit:
        raise ReadError(f"{source}: over the limit of {limit:,} {what}; split it", "too-large")


def joined(lines: Iterable[str], source: str) -> str:
    """The lines of one piece of JSON."""
    data = bytearray()
    for line in lines:
        data += line.encode()
        if len(data) > HTML_OR_JSON:
            raise too_large(source, HTML_OR_JSON, "a JSON array, unlike JSON lines,")
    return data.decode()


def within(file: BinaryIO, source: str, limit: int) -> BinaryIO:
    """The file, seekable and no larger than `limit`."""
    if not file.seekable():
        file = io.BytesIO(file.read(limit + 1))
    if file.seek(0, io.SEEK_END) > limit:
        raise too_large(source, limit)
    file.seek(0)
    return file
