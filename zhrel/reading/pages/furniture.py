"""Running heads, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Sequence

from zhrel.reading.pages.page import Line, Page, bands

_MARGIN = 64
"""The body seldom comes closer than this to the top or the bottom of a page."""
_NUMBER = re.compile(r"\d{1,9}")
_PAGE_NUMBER = re.compile(r"[-—–·]?(?:第#[页頁][,，/]?(?:共#[页頁])?|(?:page)?#(?:(?:/|of)#)?|[ivx]{1,5})[-—–·]?", re.I)


def drop_furniture(pages: Sequence[Page]) -> None:
    """It is outermost, stands apart from the body, and recurs at one height with at most its page number changed."""
    stacks = [bands(page.lines) for page in pages]
    marks = [
        [_marks(band, number, page) if page.at_edge(band[0]) else set() for band in stack]
        for number, (page, stack) in enumerate(zip(pages, stacks, strict=True))
    ]
    seen = Counter(mark for page in marks for mark in set().union(*page))
    least = 2 if len(pages) < 8 else 3
    for page, stack, own in zip(pages, stacks, marks, strict=True):
        dropped: set[int] = set()
        for step in (1, -1):
            inwards = list(zip(stack, own, strict=True))[::step]
            running: list[Line] = []
            for at, (band, keys) in enumerate(inwards):
                numbered = _PAGE_NUMBER.fullmatch(_NUMBER.sub("#", _text(band))) and len(band) < 4
                if not keys or not (numbered or any(seen[key] >= least for key in keys)):
                    break
                running += band
                apart = (
                    at + 1 == len(inwards) or abs(inwards[at + 1][0][0].bottom - band[0].bottom) > 2.6 * band[0].size
                )
                if numbered or page.at_edge(band[0], _MARGIN / page.height) or (apart and "：" not in _text(band)):
                    dropped.update(map(id, running))
        page.lines = [line for line in page.lines if id(line) not in dropped]


def _text(band: list[Line]) -> str:
    return "".join("".join(line.text for line in band).split())


def _marks(band: list[Line], number: int, page: Page) -> set[tuple[str, int]]:
    text = _text(band)
    if "。" in text or len(text) > 200:
        return set()
    counted = (f"{text[: n.start()]}<{int(n[0]) - number}>{text[n.end() :]}" for n in _NUMBER.finditer(text))
    height = min(band[0].bottom, band[0].bottom - page.height, key=abs)
    return {(each, int(height // 6) + step) for each in (text, *counted) for step in (0, 1)}
