"""PDF files."""

from collections.abc import Iterator
from contextlib import closing
from importlib.util import find_spec
from typing import BinaryIO

from zhrel.errors import MissingExtraError
from zhrel.reading import limits
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.kinds import has_ocr
from zhrel.reading.options import ReadOptions
from zhrel.reading.pages.flow import document
from zhrel.reading.pages.furniture import drop_furniture
from zhrel.reading.pages.page import Page
from zhrel.reading.pages.process import drawn_pages, pictures
from zhrel.reading.pages.ruled import take_ruled_tables


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    if not all(map(find_spec, ("pypdfium2", "pdfplumber", "psutil"))):
        raise MissingExtraError(f"{source}: reading PDF files", "pdf")
    file = limits.within(file, source, limits.PDF_OR_OFFICE)
    pages = list(_drawn(file, source))
    scans = [index for index, page in enumerate(pages) if page.scanned]
    if scans and has_ocr():
        limits.at_most(len(scans), options.most_scans, source, "scanned pages")
        _recognise(pages, scans, file, source, options)
    drop_furniture(pages)
    whole = document(pages, source)
    unread = [str(number) for number, page in enumerate(pages, 1) if page.scanned]
    if unread and not whole.text:
        if not has_ocr():
            raise MissingExtraError(f"{source}: a scanned PDF, with no text layer; reading it", "ocr")
        raise ReadError(f"{source}: a scanned PDF with no text that OCR can read; scan it again", "scanned")
    if unread:
        listed = ", ".join(unread[:10]) + (f" and {len(unread) - 10} more" if len(unread) > 10 else "")
        why = "OCR could not read all of it" if has_ocr() else MissingExtraError("reading it", "ocr")
        reason, place = "unclear" if has_ocr() else "no-ocr", f"page {', '.join(unread)}"
        yield ReadError(f"skipped {source}, page {listed}: scanned; {why}", "skipped", reason=reason, place=place)
    yield whole


def _drawn(file: BinaryIO, source: str) -> Iterator[Page]:
    characters = lines = 0
    with closing(drawn_pages(file, source)) as drawn:
        for number, page in enumerate(drawn, 1):
            characters += page.characters
            own = len(page.lines) + sum(len(row) for table in page.tables for row in table.rows)
            limits.at_most(own, limits.PAGE_LINES, f"{source}, page {number}", "lines and cells on a page")
            lines += own + len(page.rules) // 10
            limits.at_most(characters, limits.PDF_CHARACTERS, source, "characters")
            limits.at_most(lines, limits.PDF_LINES, source, "lines and cells")
            yield page


def _recognise(pages: list[Page], scans: list[int], file: BinaryIO, source: str, options: ReadOptions) -> None:
    """A page's own text is exact, so it stays where the picture adds nothing to it, as behind a slide's title."""
    from zhrel.reading.pages.scan import scanned_page

    with closing(pictures(file, source, scans)) as rendered:
        for done, (index, picture) in enumerate(zip(scans, rendered, strict=True)):
            if options.progress:
                options.progress(f"OCR of page {index + 1} ({done + 1} of {len(scans)} scans), in {source}")
            page = scanned_page(picture)
            if all(map(page.at_edge, page.lines)):
                continue
            take_ruled_tables(page)
            if page.characters > 1.1 * pages[index].characters:
                pages[index] = page
            else:
                pages[index].scanned = page.scanned
