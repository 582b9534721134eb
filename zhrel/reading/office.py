"""Word and Excel files."""

import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

from zhrel.errors import MissingExtraError, ZhrelError
from zhrel.reading import limits, tables
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.records import Document

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Settings, deleted text, the pinyin above a word, and a text box's second copy for old readers.
_NOT_TEXT = {f"{_W}pPr", f"{_W}del", f"{_W}moveFrom", f"{_W}rt"} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}


@contextmanager
def _package(file: BinaryIO, source: str, what: str, xml_limit: int) -> Iterator[BinaryIO]:
    """The file, once its size is checked. Whatever its library then raises means that it is damaged."""
    file = limits.within(file, source, limits.PDF_OR_OFFICE)
    try:
        # zipfile never unpacks more than a member declares.
        with zipfile.ZipFile(file) as archive:
            members = archive.infolist()
        if sum(member.file_size for member in members) > limits.UNPACKED:
            raise limits.too_large(source, limits.UNPACKED, "unpacked, the file")
        if sum(member.file_size for member in members if member.filename.endswith((".xml", ".rels"))) > xml_limit:
            raise limits.too_large(source, xml_limit, "unpacked, its XML")
        yield file
    except (ZhrelError, MemoryError):
        raise
    except Exception as error:
        raise ReadError(f"{source}: damaged, or not {what} ({error}); open it and save it again") from error


def read_word(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    try:
        import docx
    except ImportError:
        raise MissingExtraError(f"{source}: reading Word files", "office") from None
    with _package(file, source, "a Word file", limits.WORD_XML) as package:
        # python-docx's own `paragraphs` leaves out tables, text boxes and tracked insertions.
        paragraphs: list[list[str]] = []
        _collect(docx.Document(package).element.body, [], paragraphs)
    yield Document("\n\n".join(text for pieces in paragraphs if (text := "".join(pieces)).strip()), source, source)


def _collect(element: Any, pieces: list[str], paragraphs: list[list[str]]) -> None:
    if element.tag == f"{_W}p":
        paragraphs.append(pieces := [])
    if element.tag == f"{_W}t":
        pieces.append(element.text or "")
    elif element.tag in _CHARACTERS:
        pieces.append(_CHARACTERS[element.tag])
    elif element.tag not in _NOT_TEXT:
        for child in element:
            _collect(child, pieces, paragraphs)


def read_excel(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    try:
        import openpyxl
    except ImportError:
        raise MissingExtraError(f"{source}: reading Excel files", "office") from None
    # openpyxl warns of styles and extensions that it would drop if it saved the workbook.
    warnings.filterwarnings("ignore", module="openpyxl")
    with (
        _package(file, source, "an Excel workbook", limits.UNPACKED) as package,
        closing(openpyxl.load_workbook(package, read_only=True, data_only=True)) as book,
    ):
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        unclear, found = [], False
        for sheet in sheets:
            name = sheet.title if len(sheets) > 1 else ""
            try:
                for item in tables.documents(_rows(sheet), source, options, ragged=True, sheet=name):
                    found = True
                    yield item
            except ReadError as error:
                unclear.append(error)
        if unclear and not found:
            raise unclear[0]
        yield from (ReadError(f"skipped {problem}", "skipped") for problem in unclear)


def _rows(sheet: Any) -> Iterator[tables.Row]:
    from openpyxl.utils.escape import unescape

    # Some programs declare a size that would cut the sheet short.
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(values_only=True), 1):
        yield number, ["" if value is None else unescape(str(value)) for value in row]
