"""PDF files with a text layer."""

import math
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_double
from typing import Any, BinaryIO

from zhrel.errors import MissingExtraError
from zhrel.reading import limits
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.reading.pdf_layout import Line, Page, running_text, without_running_lines
from zhrel.records import Document

_PDFIUM = threading.Lock()
"""PDFium must not be entered by two threads at once."""
# Fonts often map 人 to the radical ⼈, which would make one name two.
_RADICALS = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0x2F00, 0x2FD6)} | str.maketrans(
    "⺠⻄⻅⻆⻉⻋⻓⻔⻘⻙⻚⻛⻜⻢⻣⻤⻥⻦⻨⻩⻬⻮⻰⻳⻝⺟\x02\ufffe",
    "民西见角贝车长门青韦页风飞马骨鬼鱼鸟麦黄齐齿龙龟食母--",
)


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    try:
        import pypdfium2 as pdfium
    except ImportError:
        raise MissingExtraError(f"{source}: reading PDF files", "pdf") from None
    file = limits.within(file, source, limits.PDF_OR_OFFICE)
    pages, pictured = [], []
    try:
        with _PDFIUM, closing(pdfium.PdfDocument(file)) as pdf:
            if len(pdf) > limits.PAGES:
                raise ReadError(f"{source}: over the limit of {limits.PAGES:,} pages; split it", "too-large")
            for page in pdf:
                with closing(page), closing(page.get_textpage()) as text:
                    left, bottom, right, top = page.get_bbox()
                    pages.append(Page(list(_lines(text, left, bottom)), right - left, top - bottom))
                    pictured.append(any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])))
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise ReadError(f"{source}: the PDF needs a password; save a copy without one", "encrypted") from None
        raise ReadError(f"{source}: damaged, or not a PDF; open it and save it again") from None
    pages = without_running_lines(pages)
    if not any(page.lines for page in pages):
        raise ReadError(f"{source}: a scanned PDF, with no text layer; run OCR on it first", "scanned")
    scans = [str(index + 1) for index, page in enumerate(pages) if pictured[index] and not page.lines]
    if scans:
        listed = ", ".join(scans[:10]) + (f" and {len(scans) - 10} more" if len(scans) > 10 else "")
        yield ReadError(f"skipped {source}, page {listed}: scanned, with no text layer; run OCR to read it", "skipped")
    text, places = running_text(pages)
    yield Document(text, source, source, places)


def _lines(page: Any, x: float, y: float) -> Iterator[Line]:
    """The characters in the order in which they were drawn, cut wherever the next one stands apart."""
    from pypdfium2 import raw

    text = ""
    start = end = base = size = 0.0
    spaced = drawn_space = False
    matrix = raw.FS_MATRIX()
    for index in range(page.count_chars()):
        code = raw.FPDFText_GetUnicode(page, index)
        if not 0 < code < 0x110000 or chr(code).isspace():
            spaced, drawn_space = True, drawn_space or not raw.FPDFText_IsGenerated(page, index)
            continue
        left, _, right, _ = page.get_charbox(index, loose=True)
        raw.FPDFText_GetMatrix(page, index, matrix)
        raw.FPDFText_GetCharOrigin(page, index, c_double(), baseline := c_double())
        height = abs(raw.FPDFText_GetFontSize(page, index)) * math.hypot(matrix.c, matrix.d)
        em = max(size, height)
        # Justified text stretches its spaces.
        widest_gap = (2.5 if drawn_space else 0.6) * em
        if text and (abs(baseline.value - base) > 0.7 * em or not -2.5 * em <= left - end <= widest_gap):
            yield _line(text, start - x, end - x, base - y, size)
            text = ""
        if not text:
            start, base, size = left, baseline.value, height
        elif spaced and text[-1] < "\u2e80" and code < 0x2E80:
            text += " "
        text += chr(code)
        end, size, spaced, drawn_space = right, max(size, height), False, False
    if text:
        yield _line(text, start - x, end - x, base - y, size)


def _line(text: str, left: float, right: float, bottom: float, size: float) -> Line:
    # PDFium gives a character outside the BMP as two surrogates.
    whole = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return Line(whole.translate(_RADICALS), left, right, bottom, size)
