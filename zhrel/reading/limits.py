"""How much a file may hold. docs/input.md states the same figures."""

import io
from typing import BinaryIO

from zhrel.reading.errors import ReadError

MB = 1_000_000
WHOLE_TEXT = 1000 * MB
PDF_OR_OFFICE = 500 * MB
HTML_OR_JSON = 100 * MB
MARKDOWN = 20 * MB
UNPACKED = 1000 * MB
WORD_XML = 100 * MB
RECORD = 50_000_000
"""Characters in a line of a JSON lines file or a table."""
PAGES = 20_000
HTML_DEPTH = 10_000
MARKDOWN_DEPTH = 100


def too_large(source: str, limit: int, what: str = "the file") -> ReadError:
    return ReadError(f"{source}: {what} is over the limit of {limit // MB} MB; split it", "too-large")


def within(file: BinaryIO, source: str, limit: int) -> BinaryIO:
    """The file, seekable and no larger than `limit`."""
    if not file.seekable():
        file = io.BytesIO(file.read(limit + 1))
    if file.seek(0, io.SEEK_END) > limit:
        raise too_large(source, limit)
    file.seek(0)
    return file
