"""CSV and Excel: a row for each fact."""

import codecs
import csv
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import BinaryIO

from zhrel.errors import InputError
from zhrel.graph.merging import Edge, Graph, Support
from zhrel.graph.views import FIRST_COLUMNS, Columns, node_fields
from zhrel.writing.escaping import printable
from zhrel.writing.lines import one_line

Cell = str | int | float | None

_CELL = 16_000
"""Excel's cell holds 32,767 UTF-16 units, and a character may take two."""
_SHEET = 1_048_576


def _cellfuls(edge: Edge) -> Iterator[list[Support]]:
    group: list[Support] = []
    size = 0
    for support in edge.evidence:
        length = max(len(support.text), len(support.where)) + 1
        if group and size + length > _CELL:
            yield group
            group, size = [], 0
        group.append(support)
        size += length
    yield group


def _fact_rows(graph: Graph) -> Iterator[Sequence[Cell]]:
    """A row for each of a fact's sets of qualifiers. More evidence than a cell holds goes on in further rows."""
    columns = Columns(graph)
    yield *FIRST_COLUMNS, *columns.names
    for said, edge in (statement for whole in graph.edges.values() for statement in whole.statements().items()):
        subject, obj = edge.subject, edge.object
        qualifiers = "; ".join(f"{name}={value}" for name, value in said)
        fact = (subject.name, edge.relation, edge.alias or obj.name, subject.type, obj.type, qualifiers, edge.score)
        for group in _cellfuls(edge):
            evidence = "\n".join(one_line(support.text) for support in group)
            sources = "\n".join(one_line(support.where) for support in group)
            yield *fact, len(group), evidence, sources, edge.id, subject.id, obj.id, *columns.cells(edge, said)


def _inert(cell: Cell) -> Cell:
    if not isinstance(cell, str):
        return cell
    runs = cell.lstrip().startswith(tuple("=+-@＝＋－＠")) or cell.startswith(("\t", "\r"))
    return printable(f"'{cell}" if runs else cell)


def _entity_rows(graph: Graph) -> Iterator[Sequence[Cell]]:
    yield (header := ("name", "type", "names", "id", "other_ids", "value", "number", "unit"))
    for node in graph.nodes.values():
        cells = map({"id": node.id, **node_fields(node)}.get, header)
        yield ["\n".join(cell) if isinstance(cell, list) else cell for cell in cells]


def write_csv(graph: Graph, out: BinaryIO) -> None:
    write_rows(_fact_rows(graph), out)


def write_rows(rows: Iterable[Sequence[Cell]], out: BinaryIO) -> None:
    # Excel takes a file for UTF-8 only if it starts with a byte order mark.
    writer = csv.writer(codecs.getwriter("utf-8-sig")(out), quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows(map(_inert, row) for row in rows)


def write_excel(graph: Graph, out: BinaryIO) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    if max(len(graph.nodes) + 1, sum(1 for _ in islice(_fact_rows(graph), _SHEET + 1))) > _SHEET:
        raise InputError(f"the graph has more than Excel's {_SHEET:,} rows; write it as CSV")
    book = Workbook(write_only=True)

    def add_sheet(title: str, widths: Sequence[int], rows: Iterable[Sequence[Cell]]) -> None:
        sheet = book.create_sheet(title)
        sheet.freeze_panes = "A2"
        for letter, width in zip("ABCDEFGHIJ", widths, strict=False):
            sheet.column_dimensions[letter].width = width
        for row in rows:
            cells = [WriteOnlyCell(sheet, printable(value) if isinstance(value, str) else value) for value in row]
            for cell, value in zip(cells, row, strict=True):
                if isinstance(value, str):
                    cell.data_type = "s"
                    # Keeps it text even after someone edits the cell.
                    cell.quotePrefix = _inert(value) != printable(value)
            sheet.append(cells)

    add_sheet("facts", (22, 12, 22, 12, 12, 18, 7, 7, 70, 30), _fact_rows(graph))
    add_sheet("entities", (26, 10, 40, 24), _entity_rows(graph))
    book.save(out)
