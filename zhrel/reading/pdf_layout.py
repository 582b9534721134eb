"""Turns the lines of a PDF's pages into running text, by where they stand."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

_EDGE = 0.12
"""The share of a page's height, at its top and bottom, where running headers are looked for."""
_NUMBER = re.compile(r"\d+")
_PAGE_NUMBER = re.compile(r"[-—–·]?(?:第#[页頁][,，/]?(?:共#[页頁])?|(?:page)?#(?:(?:/|of)#)?|[ivx]{1,5})[-—–·]?", re.I)
_UNBREAKABLE = re.compile(r"[（《“]?[!-~]{1,20}")
_STOP_AT_END = re.compile(r"[。！？][”’」）]*\Z")


@dataclass(frozen=True, slots=True)
class Line:
    """Characters side by side with no wide gap: a line, or a table cell's share of one. `bottom` is its baseline."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


@dataclass(frozen=True, slots=True)
class Page:
    lines: Sequence[Line]
    width: float
    height: float


def without_running_lines(pages: Sequence[Page]) -> list[Page]:
    """The pages less their numbers, and less the lines that recur at one height near the top or bottom."""

    def mark(line: Line, page: Page) -> tuple[str, int] | None:
        if _EDGE < (line.bottom + line.size / 2) / page.height < 1 - _EDGE or "。" in line.text:
            return None
        return _NUMBER.sub("#", "".join(line.text.split())), round(line.bottom / 4)

    seen = Counter(key for page in pages for key in {mark(line, page) for line in page.lines})
    least = 2 if len(pages) < 8 else 3

    def runs(line: Line, page: Page) -> bool:
        key = mark(line, page)
        return key is not None and (seen[key] >= least or bool(_PAGE_NUMBER.fullmatch(key[0])))

    return [Page([line for line in page.lines if not runs(line, page)], page.width, page.height) for page in pages]


def _margins(page: Page) -> list[float]:
    """Where lines may end: at the left margin's mirror image and, in prose, at an edge that many lines share."""
    mirrored = page.width - min((line.left for line in page.lines), default=0)
    unfinished = [line for line in page.lines if not _STOP_AT_END.search(line.text) and len(line.text) > 8]
    if not any("。" in line.text for line in unfinished):
        return [mirrored]
    edges = Counter(round(line.right / 6) * 6 for line in unfinished)
    return [mirrored, *(edge for edge, count in edges.items() if count >= max(4, len(unfinished) / 8))]


def _separator(last: Line, line: Line, margins: list[float], turned: bool) -> str:
    """Nothing where a line surely wraps, a blank line where it surely doesn't, and else a plain line break."""
    em = last.size
    drop = last.bottom - line.bottom
    if abs(line.size - em) > 0.12 * em:
        return "\n\n"
    if not turned:
        next_cell = abs(drop) < em / 2
        next_row = drop > 0 and abs(line.left - last.left) > 3 * em
        if next_cell or next_row or drop > 3.2 * em:
            return "\n\n"
    indented = line.left - last.left > em and (turned or drop > 0)
    word = _UNBREAKABLE.match(line.text)
    room = (2 + 0.55 * (word.end() if word else 0)) * em
    full = last.right >= margins[0] - room or any(-room <= last.right - edge <= em for edge in margins[1:])
    if full and last.right - last.left > 8 * em:
        if indented and _STOP_AT_END.search(last.text):
            return "\n\n"
        return (
            " "
            if last.text[-1].isascii() and (last.text[-1].isalpha() or last.text[-1] in ".,") and line.text[0].isascii()
            else ""
        )
    return "\n\n" if indented and not turned else "\n"


def running_text(pages: Sequence[Page]) -> tuple[str, tuple[tuple[int, str], ...]]:
    """The text, and where each page starts in it. A sentence carries on over the turn of a page."""
    pieces: list[str] = []
    places = []
    length = 0
    last: tuple[Line, list[float]] | None = None
    for number, page in enumerate(pages, 1):
        margins = _margins(page)
        for index, line in enumerate(page.lines):
            separator = _separator(last[0], line, last[1], turned=index == 0) if last else ""
            if index == 0:
                places.append((length + len(separator), f"page {number}"))
            pieces += separator, line.text
            length += len(separator) + len(line.text)
            last = line, margins
    return "".join(pieces), tuple(places)
