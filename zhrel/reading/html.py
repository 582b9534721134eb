"""Web pages: the text that a reader sees, with its headings, lists and tables."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import BinaryIO

from lxml import etree

from zhrel.reading import limits
from zhrel.reading.decoding import decode
from zhrel.reading.errors import Item
from zhrel.reading.layout import Cell, Grid, Part, Text, Writer
from zhrel.reading.options import ReadOptions
from zhrel.reading.visibility import hidden_by_style_sheets, is_furniture, is_hidden
from zhrel.records import Document
from zhrel.text.marks import BULLET

_BLOCKS = re.compile(
    "address|article|aside|blockquote|caption|center|d[dlt]|details|div|fieldset|figcaption|figure|footer|form|h[1-6]?|"
    "header|hr|legend|li|main|nav|[ou]l|p|pre|section|summary|table|t[dhr]"
)
_HEADING = re.compile("h[1-6]")
_SPACE = re.compile(r"[ \t\r\n\f]{2,}|[\t\r\f]")
_LINE_BREAK = "\u2028"
_SOURCE_WRAP = re.compile(r"(?<=[⺀-\uffef“”])\n|\n(?=[⺀-\uffef“”])")
_FOOTNOTE_MARK = re.compile(r"\s*\[[\d\s,–-]{1,12}\]\s*")
_WIDEST_CELL = 1000
_PASSES = 3


@dataclass(slots=True)
class _Table:
    """A `table` or a `dl` that is being read."""

    grid: Grid = field(default_factory=Grid)
    hanging: dict[int, tuple[Cell, int]] = field(default_factory=dict)
    """By column, a cell that reaches down, and the row above which it ends."""

    def place(self, cell: Cell | None, across: int = 0, down: int = 1) -> int:
        """Adds to the last row the cells that reach into it, and then `cell`. Returns how many places that fills."""
        row, number = self.grid.rows[-1], len(self.grid.rows)
        before = len(row)
        while (above := self.hanging.get(len(row))) and above[1] > number:
            row.append(above[0])
        for _ in range(across if cell else 0):
            assert cell
            if down > 1:
                self.hanging[len(row)] = cell, number + down
            row.append(cell)
        return len(row) - before


@dataclass(slots=True)
class _Furniture:
    number: int
    tag: str
    stops: int = 0
    """How many sentences it holds outside links."""


class _Page:
    """A target for lxml's parser, which then builds no tree."""

    def __init__(self, source: str, hidden_names: Collection[str], content: Collection[int]) -> None:
        self._source, self._hidden_names, self._content = source, hidden_names, content
        self.parts: list[Part] = []
        self.furniture: list[_Furniture] = []
        self.stops = 0
        self.ends_in_furniture = False
        self._pieces: list[str] = []
        self._open: list[tuple[str, list[Part], _Table | None, Text]] = []
        """Each open element, with the three attributes below as they were outside it."""
        self._into = self.parts
        self._table: _Table | None = None
        self._style = Text("")
        self._hidden_from = self._furniture_from = 0
        self._elements = self._cells = self._characters = self._preformatted = self._links = self._superscript = 0

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        self._open.append((tag, self._into, self._table, self._style))
        self._elements += 1
        if len(self._open) > limits.HTML_DEPTH:
            raise limits.too_deep(self._source, "elements", limits.HTML_DEPTH)
        self._preformatted += tag == "pre"
        self._links += tag == "a"
        if self._hidden_from:
            return
        if _BLOCKS.fullmatch(tag):
            self._end_block()
        if is_hidden(tag, attributes, self._hidden_names):
            self._hidden_from = len(self._open)
            if tag in ("td", "th") and not self._furniture_from and "display" not in attributes.get("style", ""):
                self._start_cell(tag, attributes)
        elif self._furniture_from:
            return
        elif is_furniture(tag, attributes) and self._elements not in self._content:
            self._furniture_from = len(self._open)
            self.furniture.append(_Furniture(self._elements, tag))
            self.ends_in_furniture = True
        else:
            self._start_shown(tag, attributes)

    def _start_shown(self, tag: str, attributes: Mapping[str, str]) -> None:
        if tag == "br":
            self._pieces.append(_LINE_BREAK)
        elif tag == "sup":
            self._superscript = len(self._pieces)
        elif tag == "li":
            self._style = Text("", "item", self._style.level + 1 if self._style.kind == "item" else BULLET)
        elif _HEADING.fullmatch(tag):
            self._style = Text("", "heading", int(tag[1]))
        elif tag in ("table", "dl"):
            self._table = _Table()
        elif self._table and tag == "tr":
            self._table.grid.rows.append([])
        elif tag in ("td", "th", "dt", "dd"):
            self._start_cell(tag, attributes)

    def _start_cell(self, tag: str, attributes: Mapping[str, str]) -> None:
        if not self._table:
            return
        rows = self._table.grid.rows
        if tag == "dt" or not rows:
            rows.append([])
        if tag == "dd" and rows[-1] and not rows[-1][-1].heads:
            cell = rows[-1][-1]
        else:
            cell = Cell(heads=tag in ("th", "dt") or any(outer[0] == "thead" for outer in self._open[-3:]))
            across, down = (_count(attributes.get(name, "")) for name in ("colspan", "rowspan"))
            self._fill(self._table.place(cell, min(across, _WIDEST_CELL), down))
        self._into, self._style = cell.parts, Text("")

    def _fill(self, places: int) -> None:
        self._cells += places
        limits.at_most(self._cells, limits.CELLS, self._source, "table cells")

    def end(self, tag: str) -> None:
        depth = len(self._open)
        _, into, table, style = self._open.pop()
        if not (self._hidden_from or self._furniture_from):
            self._end_shown(tag, table)
        self._into, self._table, self._style = into, table, style
        self._hidden_from *= self._hidden_from != depth
        self._furniture_from *= self._furniture_from != depth
        self._preformatted -= tag == "pre"
        self._links -= tag == "a"

    def _end_shown(self, tag: str, outer: _Table | None) -> None:
        if tag == "caption" and self._table:
            self._table.grid.caption = self._take()
        elif _BLOCKS.fullmatch(tag):
            self._end_block()
        elif tag == "sup" and _FOOTNOTE_MARK.fullmatch("".join(self._pieces[self._superscript :][:10])):
            del self._pieces[self._superscript :]
        if self._table and self._table is not outer:
            self._into.append(self._table.grid)
        elif self._table and tag == "tr":
            self._fill(self._table.place(None))

    def data(self, text: str) -> None:
        if self._hidden_from:
            return
        stops = 0 if self._links else text.count("。")
        if self._furniture_from:
            self.furniture[-1].stops += stops
        else:
            self._characters += len(text)
            limits.at_most(self._characters, limits.HTML_TEXT, self._source, "characters of text")
            self.stops += stops
            self.ends_in_furniture &= text.isspace()
            self._pieces.append(text.replace("\n", _LINE_BREAK) if self._preformatted else text)

    def close(self) -> None:
        self._end_block()

    def _take(self) -> str:
        text = _SPACE.sub(lambda space: "\n" if "\n" in space[0] else " ", "".join(self._pieces))
        self._pieces.clear()
        lines = _SOURCE_WRAP.sub("", text).replace("\n", " ").split(_LINE_BREAK)
        return "\n".join(line.strip(" ") for line in lines).strip()

    def _end_block(self) -> None:
        if self._pieces and (text := self._take()):
            self._into.append(Text(text, self._style.kind, self._style.level))


def _count(value: str) -> int:
    return max(1, int(value)) if re.fullmatch(r"\s*[0-9]{1,6}\s*", value) else 1


def _swallowers(page: _Page, html: str) -> set[int]:
    """The menus that hold the article: those with most of the page's sentences, or left open to its end."""
    found = {each.number for each in page.furniture if each.stops > page.stops}
    if page.ends_in_furniture and (last := page.furniture[-1]).stops:
        opened, closed = (len(re.findall(rf"<{mark}{re.escape(last.tag)}\b", html, re.I)) for mark in ("", "/"))
        found |= {last.number} if opened > closed else set()
    return found


def visible_document(html: str, source: str) -> Document:
    limits.at_most(html.count("<") + html.count("&"), limits.TAGS, source, "tags and entities")
    hidden_names = hidden_by_style_sheets(html)
    content: set[int] = set()
    for _ in range(_PASSES):
        page = _Page(source, hidden_names, content)
        if html.strip():
            etree.fromstring(html.encode(), etree.HTMLParser(target=page, encoding="utf-8", huge_tree=True))
        if not (more := _swallowers(page, html)):
            break
        content |= more
    writer = Writer(source)
    writer.write(page.parts)
    return writer.document()


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    html = decode(limits.within(file, source, limits.HTML_OR_JSON).read(), source, options.encoding)
    yield visible_document(html, source)
