"""Excel workbooks: the rows that a reader sees, on every visible sheet."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

from zhrel.errors import MissingExtraError
from zhrel.reading import limits, tables
from zhrel.reading.cell_text import CHINESE_DATES, cell_text
from zhrel.reading.columns import Merged
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.options import ReadOptions
from zhrel.reading.package import check_xml, chunks, nodes, package

_MERGED = re.compile(rb"mergeCell ref=[\"']([A-Z]{1,3}\d{1,7}:[A-Z]{1,3}\d{1,7})[\"']")
_TRUE = ("1", "true")
_ROWS = 1_048_576


@contextmanager
def sheets(file: BinaryIO, source: str) -> Iterator[tuple[list["_Sheet"], list[str]]]:
    """The visible ones, and the names of the hidden."""
    try:
        import openpyxl
    except ImportError:
        raise MissingExtraError(f"{source}: reading Excel files", "office") from None
    # openpyxl warns of styles and extensions that it would drop if it saved the workbook.
    warnings.filterwarnings("ignore", module="openpyxl")
    file = limits.within(file, source, limits.PDF_OR_OFFICE)
    with package(file, source, "an Excel workbook") as archive:
        merged = _survey(archive, source)
        loaded = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False, rich_text=True)
        with closing(loaded) as book:
            yield (
                [
                    _Sheet(s, merged.get(s._worksheet_path, set()), source)
                    for s in book.worksheets
                    if s.sheet_state == "visible"
                ],
                [sheet.title for sheet in book.worksheets if sheet.sheet_state != "visible"],
            )


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    with sheets(file, source) as (visible, hidden):
        unclear, found = [], False
        for rows in visible:
            name = rows.title if len(visible) > 1 else ""
            try:
                for item in tables.documents(rows, source, options, ragged=True, sheet=name):
                    found = True
                    yield item
            except ReadError as error:
                if error.kind != "column":
                    raise
                error.facts["place"] = name
                unclear.append(error)
            for count, what in ((rows.hidden_rows, "row"), (len(rows.hidden_columns), "column")):
                if count:
                    where = f"{source}, sheet {name}" if name else source
                    message = f"skipped {count:,} hidden {what}{'s' * (count > 1)} of {where}"
                    yield ReadError(message, "skipped", reason=f"hidden-{what}s", place=name, count=count)
        if hidden:
            listed = ", ".join(hidden[:10])
            message = f"skipped the hidden sheets of {source}: {listed}"
            yield ReadError(message, "skipped", reason="hidden-sheets", place=listed)
        if unclear and not found:
            raise unclear[0]
        for problem in unclear:
            yield ReadError(f"skipped {problem}", "skipped", problem.columns, reason="column", **problem.facts)


def _survey(archive: zipfile.ZipFile, source: str) -> dict[str, set[bytes]]:
    """Checks the limits, and gives each sheet's merged ranges, which stand after its rows."""
    names = [name for name in archive.namelist() if name.endswith(".xml")]
    strings = [name for name in names if "sharedstrings" in name.lower()]
    check_xml(archive, strings, source, limits.EXCEL_STRINGS, limits.EXCEL_STRING_NODES)
    settings = [name for name in names if name.endswith(("styles.xml", "workbook.xml"))]
    check_xml(archive, settings, source, limits.WORD_XML, limits.EXCEL_NODES)
    merged: dict[str, set[bytes]] = {}
    ranges = 0
    for name in (name for name in names if "worksheets/" in name):
        tail, held, size = b"", 0, 0
        for chunk in chunks(archive, name):
            held, size = (nodes(chunk), 0) if b"row>" in chunk else (held + nodes(chunk), size + len(chunk))
            limits.at_most(held, limits.EXCEL_NODES, source, "XML elements and attributes outside a sheet's rows")
            if size > limits.EXCEL_ROW_XML:
                raise limits.too_large(source, limits.EXCEL_ROW_XML, "unpacked, a row")
            found = _MERGED.findall(tail + chunk) if b"mergeCell" in tail + chunk else []
            limits.at_most(ranges := ranges + len(found), limits.CELLS, source, "merged cells")
            merged.setdefault(name, set()).update(found)
            tail = chunk[-50:]
    return merged


class _Sheet:
    """A sheet's rows. openpyxl's streaming reader says nothing of hidden rows or lost formulas, but its parser does."""

    def __init__(self, sheet: Any, merged: set[bytes], source: str) -> None:
        from openpyxl.utils import range_boundaries

        self._sheet, self._source, self.title = sheet, source, sheet.title
        self._merged: dict[int, list[tuple[int, int, int]]] = {}
        for left, top, right, bottom in (range_boundaries(span.decode()) for span in merged):
            self._merged.setdefault(top, []).append((left - 1, min(right, left + 1000), bottom))
        self.hidden_rows = 0
        self.hidden_columns: set[int] = set()
        """Those that hold something."""

    def __iter__(self) -> Iterator[tables.Row]:
        from openpyxl.cell.read_only import ReadOnlyCell
        from openpyxl.worksheet._reader import FORMULA_TAG, WorkSheetParser

        class Parser(WorkSheetParser):
            def parse_cell(self, element: Any) -> dict[str, Any]:
                cell = super().parse_cell(element)
                lost = cell["value"] is None and element.get("t") != "str" and element.find(FORMULA_TAG) is not None
                return cell | {"value": tables.LOST_FORMULA} if lost else cell

        sheet, book = self._sheet, self._sheet.parent
        struck = {index for index, style in enumerate(book._cell_styles) if book._fonts[style.fontId].strike}
        chinese = {
            at: CHINESE_DATES[style.numFmtId]
            for at, style in enumerate(book._cell_styles)
            if style.numFmtId in CHINESE_DATES
        }
        formats = {
            at: ReadOnlyCell(sheet, 1, 1, 0, "n", at).number_format for at in range(len(book._cell_styles))
        } | chinese
        with sheet._get_source() as xml:
            parser = Parser(
                xml, sheet._shared_strings, True, book.epoch, {*book._date_formats, *chinese}, rich_text=True
            )
            unseen: set[int] = set()
            covered: dict[int, tuple[int, str]] = {}
            for count, (number, cells) in enumerate(parser.parse(), 1):
                limits.at_most(count, _ROWS, self._source, "rows on a sheet")
                while parser.column_dimensions:
                    _, about = parser.column_dimensions.popitem()
                    if about.get("hidden") in _TRUE:
                        unseen.update(range(int(about["min"]) - 1, min(int(about["max"]), 16_384)))
                texts, size = {}, 0
                for cell in cells:
                    if text := _shown(cell["value"], cell["style_id"] in struck, formats.get(cell["style_id"], "")):
                        texts[cell["column"] - 1] = text
                        limits.at_most(size := size + len(text), limits.ROW, self._source, "characters in a row")
                covered = {column: held for column, held in covered.items() if held[0] >= number}
                for left, right, bottom in self._merged.pop(number, ()):
                    covered |= dict.fromkeys(range(left, right), (bottom, Merged(texts.get(left, ""))))
                if parser.row_dimensions.pop(str(number), {}).get("hidden") in _TRUE:
                    self.hidden_rows += bool(texts)
                elif texts:
                    self.hidden_columns |= unseen & texts.keys()
                    texts |= {column: text for column, (_, text) in covered.items() if text}
                    yield number, ["" if at in unseen else texts.get(at, "") for at in range(max(texts) + 1)]


def _shown(value: Any, struck: bool, number_format: str) -> str:
    """A cell's text, less what is struck."""
    from openpyxl.utils.escape import unescape

    if isinstance(value, list):
        value = "".join(str(run) for run in value if not (struck if isinstance(run, str) else run.font.strike))
    elif value is None or struck:
        return ""
    return unescape(cell_text(value, number_format))
