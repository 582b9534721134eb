"""Writes what a format marks (headings, items, tables) as a document's text and its bare blocks."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from zhrel.reading import limits
from zhrel.records import Block, BlockKind, Document, Span
from zhrel.text.marks import is_label


@dataclass(frozen=True, slots=True)
class Text:
    text: str
    kind: BlockKind = "paragraph"
    level: int = 0


@dataclass(eq=False, slots=True)
class Cell:
    """A merged cell is one object, at every place that it covers."""

    parts: list["Text | Grid"] = field(default_factory=list)
    heads: bool = False
    """Whether the format marks it as a header."""

    @property
    def text(self) -> str:
        return "\n".join(part.text for part in self.parts if isinstance(part, Text)).replace("\t", " ")


@dataclass(slots=True)
class Grid:
    rows: list[list[Cell]] = field(default_factory=list)
    caption: str = ""


Part = Text | Grid


class Writer:
    """Blocks get a blank line between them. A row is a line, with tabs between its cells."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._pieces: list[str] = []
        self._blocks: list[Block] = []
        self._length = 0
        self._in_table = False

    def document(self, id: str | None = None, places: Iterable[tuple[int, str]] = ()) -> Document:
        return Document("".join(self._pieces), self._source, id or self._source, tuple(places), tuple(self._blocks))

    def write(self, parts: Iterable[Part], depth: int = 0) -> None:
        for part in parts:
            if isinstance(part, Text):
                span = self._put(part.text, row=False)
                if part.kind != "paragraph":
                    self._blocks.append(Block(part.kind, *span, part.level))
            else:
                self._grid(part, depth)

    def running_text(self, text: str) -> int:
        """Text whose blocks are still to be found. Returns where it starts."""
        return self._put(text, row=False)[0]

    def caption(self, text: str) -> None:
        self._blocks.append(Block("paragraph", *self._put(text, row=False)))

    def row(self, cells: Sequence[Cell], placed: dict[Cell, Span], kind: BlockKind = "row") -> int:
        """Returns where the row starts. `placed` holds the cells that its table has written so far."""
        at = start = self._length + len(self._gap(row=True))
        texts = []
        for cell in cells:
            texts.append("" if cell in placed else cell.text)
            placed.setdefault(cell, (at, at + len(texts[-1])))
            at += len(texts[-1]) + 1
        line = "\t".join(texts)
        if line.strip():
            first, last = start + len(line) - len(line.lstrip()), start + len(line.rstrip())
            self._put(line, row=True)
            spans = tuple(placed[cell] for cell in cells)
            filled = tuple(span for span in dict.fromkeys(spans) if span[0] < span[1])
            self._blocks.append(Block(kind, first, last, cells=filled if kind == "field" else spans))
        return start

    def _grid(self, grid: Grid, depth: int) -> None:
        if depth > limits.TABLE_DEPTH:
            raise limits.too_deep(self._source, "tables", limits.TABLE_DEPTH)
        self._in_table = False
        if grid.caption:
            self.caption(grid.caption)
        placed: dict[Cell, Span] = {}
        frame = all(len(set(row)) < 2 for row in grid.rows)
        headed = False
        for row in grid.rows:
            cells = [cell for cell in dict.fromkeys(row) if cell.parts]
            if frame or any(map(_holds_a_page, cells)):
                for cell in cells:
                    if cell not in placed:
                        placed[cell] = (self._length, self._length)
                        self.write(cell.parts, depth + 1)
            elif len(cells) > 1 and all(cell.heads for cell in cells) and not _is_form(cells):
                headed = True
                self.row(row, placed, "header")
            else:
                pair = [cell.heads for cell in cells] == [True, False] and placed.keys().isdisjoint(cells)
                self.row(row, placed, "field" if pair and not headed else "row")
        self._in_table = False

    def _gap(self, row: bool) -> str:
        return "" if not self._length else "\n" if row and self._in_table else "\n\n"

    def _put(self, text: str, row: bool) -> Span:
        gap = self._gap(row)
        self._pieces += gap, text
        self._length += len(gap) + len(text)
        self._in_table = row
        return self._length - len(text), self._length


def _holds_a_page(cell: Cell) -> bool:
    """Tables are also used to lay a page out."""
    return any(isinstance(part, Grid) or part.kind == "heading" for part in cell.parts) or len(cell.text) > 3000


def _is_form(cells: Sequence[Cell]) -> bool:
    """Markdown makes a header of any first row, even `姓名 | 贺文舟`."""
    return len(cells) == 2 and is_label(cells[0].text) and not is_label(cells[1].text)
