"""What stands on a page. Lengths are in points, from the top left corner as the page is read."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

EDGE = 0.12
"""The share of a page's height, at its top and bottom, where running heads and stamps are looked for."""
SHORT_SIDE = 1800
"""The pixels across a picture that are enough for OCR: A4 at 220 dpi."""
HAN = re.compile("[一-鿿]")
FIGURE = re.compile(r"[-+(（]?\d[\d,.，]*[)）]?[%％]?|[-—–/]+")


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom

    def meets(self, other: "Box") -> bool:
        return (
            self.left <= other.right
            and other.left <= self.right
            and self.top <= other.bottom
            and other.top <= self.bottom
        )


@dataclass(frozen=True, slots=True)
class Line:
    """Characters side by side with no wide gap: a line, or a cell's share of one. `bottom` is its baseline."""

    text: str
    left: float
    right: float
    bottom: float
    size: float
    edges: Sequence[float]
    """The left and the right of each character in turn."""
    order: int
    """Rises as the page is drawn."""
    sideways: bool = False
    """Whether it runs across the rest of the page, so that its place cannot be compared with theirs."""

    @property
    def top(self) -> float:
        return self.bottom - 0.75 * self.size

    @property
    def middle(self) -> float:
        return self.bottom - 0.35 * self.size

    def cut(self, at: int) -> list["Line"]:
        """What stands before a character, and the rest."""
        end, start = len(self.text[:at].rstrip()), len(self.text) - len(self.text[at:].lstrip())
        if not end or start == len(self.text):
            return [self]
        return [
            replace(self, text=self.text[:end], right=self.edges[2 * end - 1], edges=self.edges[: 2 * end]),
            replace(self, text=self.text[start:], left=self.edges[2 * start], edges=self.edges[2 * start :]),
        ]

    def joined(self, other: "Line", space: str = " ") -> "Line":
        edges = (*self.edges, *(self.right, other.left) * len(space), *other.edges)
        return replace(self, text=self.text + space + other.text, right=other.right, edges=edges)


@dataclass(eq=False, slots=True)
class Cell:
    """One that is merged downwards is the same object in each of its rows."""

    left: float
    right: float
    room: float
    """The width that its lines may take."""
    lines: list[Line] = field(default_factory=list)


@dataclass(slots=True)
class Table:
    rows: list[list[Cell]]
    left: float
    top: float
    right: float
    bottom: float


@dataclass(slots=True)
class Page:
    width: float
    height: float
    lines: list[Line]
    rules: list[Box]
    """Level and upright strokes, with no thickness."""
    tints: list[Box] = field(default_factory=list)
    """The upper and lower edges of shaded areas, which part rows as rules do."""
    tables: list[Table] = field(default_factory=list)
    scanned: bool = False
    """Whether it is a picture with text that has not been read."""

    @property
    def characters(self) -> int:
        cells = {cell for table in self.tables for row in table.rows for cell in row}
        return sum(len(line.text) for lines in (self.lines, *(cell.lines for cell in cells)) for line in lines)

    def at_edge(self, line: Line, share: float = EDGE) -> bool:
        return not share < line.middle / self.height < 1 - share


def bands(lines: Iterable[Line]) -> list[list[Line]]:
    """The lines that stand side by side, from the top, and each band from the left."""
    found: list[list[Line]] = []
    bottom = 0.0
    for line in sorted(lines, key=lambda line: line.top):
        if not found or line.top >= bottom:
            found.append([])
            bottom = line.bottom
        found[-1].append(line)
        bottom = max(bottom, line.bottom)
    return [sorted(band, key=lambda line: line.left) for band in found]


def fills(line: Line, width: float) -> bool:
    """Whether one more character would not have fitted."""
    return line.right - line.left + 1.1 * line.size > width


def keeps_space(before: str, after: str, gap: float) -> bool:
    """Typesetters pad the places where Chinese meets digits or letters. The gap is in characters."""
    return max(before, after) < "\u2e80" or (min(before, after) >= "\u2e80" and gap > 0.45)


def space_at_wrap(last: str, text: str) -> str:
    words = (last[-1].isalpha() or (last[-1] in ".," and not text[0].isdigit())) and (last[-1] + text[0]).isascii()
    return " " if words else ""
