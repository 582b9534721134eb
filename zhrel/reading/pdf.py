"""PDF files."""

from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import BinaryIO

from zhrel.errors import MissingExtraError
from zhrel.reading import limits
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.reading.pages.flow import document
from zhrel.reading.pages.furniture import drop_furniture
from zhrel.reading.pages.process import drawn_pages
from zhrel.reading.pages.ruled import take_ruled_tables


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    if not all(map(find_spec, ("pypdfium2", "pdfplumber", "psutil"))):
        raise MissingExtraError(f"{source}: reading PDF files", "pdf")
    pages = []
    characters = lines = 0
    with closing(drawn_pages(limits.within(file, source, limits.PDF_OR_OFFICE), source)) as drawn:
        for page in drawn:
            characters += sum(len(line.text) for line in page.lines)
            lines += len(page.lines) + len(page.rules) // 10
            limits.at_most(characters, limits.PDF_CHARACTERS, source, "characters")
            limits.at_most(lines, limits.PDF_LINES, source, "lines and cells")
            if page.scanned:
                page.lines = [line for line in page.lines if not page.at_edge(line)]
            take_ruled_tables(page)
            pages.append(page)
    drop_furniture(pages)
    scans = [str(number) for number, page in enumerate(pages, 1) if page.scanned]
    if scans and len(scans) == len(pages) and not any(page.lines or page.tables for page in pages):
        raise ReadError(f"{source}: a scanned PDF, with no text layer; run OCR on it first", "scanned")
    if scans:
        listed = ", ".join(scans[:10]) + (f" and {len(scans) - 10} more" if len(scans) > 10 else "")
        yield ReadError(f"skipped {source}, page {listed}: scanned, with no text layer; run OCR to read it", "skipped")
    yield document(pages, source)
