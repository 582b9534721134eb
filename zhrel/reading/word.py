"""Word files. python-docx's own `paragraphs` leaves out tables, text boxes and tracked insertions."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO

from zhrel.errors import MissingExtraError
from zhrel.reading import limits
from zhrel.reading.errors import Item
from zhrel.reading.layout import Cell, Grid, Part, Text, Writer
from zhrel.reading.options import ReadOptions
from zhrel.reading.package import check_xml, package
from zhrel.text.marks import BULLET, number_level

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_CHARACTERS = {f"{_W}tab": "\t", f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}noBreakHyphen": "-"}
# Settings, deleted text, the pinyin above a word, and a text box's second copy for old readers.
_NOT_TEXT = {f"{_W}pPr", f"{_W}rPr", f"{_W}del", f"{_W}moveFrom", f"{_W}rt"} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_HIDING = ("vanish", "strike", "dstrike")
_OFF = ("0", "false", "off")
_HEADING_STYLE = re.compile(r"(?:heading|标题|標題) ?([1-9])|title", re.IGNORECASE)

Settings = dict[str, str]


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    try:
        import docx
    except ImportError:
        raise MissingExtraError(f"{source}: reading Word files", "office") from None
    file = limits.within(file, source, limits.PDF_OR_OFFICE)
    with package(file, source, "a Word file") as archive:
        names = [name for name in archive.namelist() if name.endswith((".xml", ".rels"))]
        check_xml(archive, names, source, limits.WORD_XML, limits.WORD_NODES)
        document = docx.Document(file)
        parts: list[Part] = []
        numbering = (rel.target_part for rel in document.part.rels.values() if rel.reltype.endswith("/numbering"))
        levels = {key: level for part in numbering for key, level in _list_levels(part.element).items()}
        _Body(document.styles.element, levels, source).collect(document.element.body, parts, [], {})
    writer = Writer(source)
    writer.write(parts)
    yield writer.document()


def _settings(element: Any, *groups: str) -> Settings:
    """The values in an element's groups of properties, by name."""
    held = (element.find(_W + group) for group in groups)
    return {name: value for group in held if group is not None for name, value in _values(group).items()}


def _values(group: Any) -> Settings:
    children = (*group.iterchildren(f"{_W}*"), *group.iterfind(f"{_W}numPr/{_W}*"))
    return {child.tag.removeprefix(_W): child.get(f"{_W}val", "on") for child in children}


def _list_levels(numbering: Any) -> dict[tuple[str, str], int]:
    """By list and depth, the level that its number would have if it were typed."""
    kinds: dict[str, dict[str, int]] = {}
    for kind in numbering.iterchildren(f"{_W}abstractNum"):
        for depth in kind.iterchildren(f"{_W}lvl"):
            about = _values(depth)
            numeral = "一" if re.match("chinese|japanese|taiwanese|ideograph", about.get("numFmt", "")) else "1"
            mark = re.sub(r"%\d", numeral, about.get("lvlText", ""))
            kinds.setdefault(kind.get(f"{_W}abstractNumId"), {})[depth.get(f"{_W}ilvl")] = number_level(f"{mark} 题")
    return {
        (each.get(f"{_W}numId"), depth): level
        for each in numbering.iterchildren(f"{_W}num")
        for depth, level in islice(kinds.get(_values(each).get("abstractNumId", ""), {}).items(), 9)
    }


def _number(settings: Settings, name: str, default: int) -> int:
    return int(settings[name]) if settings.get(name, "").isdecimal() else default


class _Body:
    def __init__(self, styles: Any, list_levels: dict[tuple[str, str], int], source: str) -> None:
        self._list_levels, self._source, self._cells = list_levels, source, 0
        own = {style.get(f"{_W}styleId"): style for style in styles.iterchildren(f"{_W}style")}
        self._styles: dict[str, Settings] = {}
        for name, style in own.items():
            settings: Settings = {}
            for _ in range(10):
                about = {child.tag: child.get(f"{_W}val", "") for child in style}
                if heading := _HEADING_STYLE.fullmatch(about.get(f"{_W}name", "")):
                    settings.setdefault("outlineLvl", str(int(heading[1] or 0) - 1))
                settings = _settings(style, "pPr", "rPr") | settings
                if (style := own.get(about.get(f"{_W}basedOn"))) is None:
                    break
            self._styles[name] = settings

    def _styled(self, element: Any, group: str, style: str) -> Settings:
        direct = _settings(element, group)
        return self._styles.get(direct.get(style, ""), {}) | direct

    def collect(self, element: Any, parts: list[Part], pieces: list[str], paragraph: Settings) -> None:
        """Adds paragraphs and tables to `parts`, and the text of the open paragraph to `pieces`."""
        for child in element:
            if child.tag == f"{_W}t":
                pieces.append(child.text or "")
            elif child.tag in _CHARACTERS:
                pieces.append(_CHARACTERS[child.tag])
            elif child.tag == f"{_W}p":
                self._paragraph(child, parts)
            elif child.tag == f"{_W}tbl":
                parts.append(self._table(child))
            elif child.tag == f"{_W}r":
                run = paragraph | self._styled(child, "rPr", "rStyle")
                if all(run.get(name, "off") in _OFF for name in _HIDING):
                    self.collect(child, parts, pieces, paragraph)
            elif child.tag not in _NOT_TEXT:
                self.collect(child, parts, pieces, paragraph)

    def _paragraph(self, element: Any, parts: list[Part]) -> None:
        settings = self._styled(element, "pPr", "pStyle")
        pieces: list[str] = []
        boxes: list[Part] = []
        self.collect(element, boxes, pieces, settings)
        if (text := "".join(pieces)).strip():
            # 9 is body text, and a title is above every heading.
            level = 0 if settings.get("outlineLvl") == "-1" else _number(settings, "outlineLvl", 9) + 1
            if level < 10 and "。" not in text:
                parts.append(Text(text, "heading", level))
            elif settings.get("numId", "0") == "0":
                parts.append(Text(text))
            else:
                typed = self._list_levels.get((settings["numId"], settings.get("ilvl", "0")), 0)
                parts.append(Text(text, "item", typed if 0 < typed < BULLET else BULLET + _number(settings, "ilvl", 0)))
        parts += boxes

    def _table(self, element: Any) -> Grid:
        grid = Grid()
        for row in _children(element, "tr"):
            about = _settings(row, "trPr")
            if "del" in about or about.get("hidden", "off") not in _OFF:
                continue
            above = grid.rows[-1] if grid.rows else []
            cells = [Cell()] * self._counted(_number(about, "gridBefore", 0))
            for held in _children(row, "tc"):
                settings = _settings(held, "tcPr")
                if settings.get("vMerge", "restart") != "restart" and len(cells) < len(above):
                    cell = above[len(cells)]
                else:
                    cell = Cell(heads=about.get("tblHeader", "off") not in _OFF)
                self.collect(held, cell.parts, [], {})
                cells += [cell] * self._counted(max(1, _number(settings, "gridSpan", 1)))
            grid.rows.append(cells)
        return grid

    def _counted(self, cells: int) -> int:
        self._cells += cells
        limits.at_most(self._cells, limits.CELLS, self._source, "table cells")
        return cells


def _children(element: Any, name: str) -> Iterator[Any]:
    """Also those that a content control wraps."""
    for child in element:
        if child.tag == _W + name:
            yield child
        elif child.tag in (f"{_W}sdt", f"{_W}sdtContent", f"{_W}customXml"):
            yield from _children(child, name)
