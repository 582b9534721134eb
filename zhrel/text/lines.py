"""Tells the line breaks that end a paragraph from those that only wrap it at a fixed width."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from zhrel.records import Span
from zhrel.text.marks import DATED, NUMBERED, bare_field_name, field_name

_BREAKS = "\r\n\v\f\x85\u2028\u2029"
_LINE = re.compile(rf"([^{_BREAKS}]*)(?:\r{{0,2}}\n|[{_BREAKS}]|\Z)")
_VISIBLE = re.compile(r"\S")
_STOP = re.compile(r"[。｡！？]")
_ENDS_IN_STOP = re.compile(r"(?:[。｡！？!?…]|[一-鿿][.．])[”’」』）)\"]*(?:\[\d+\])*\Z")
_ITEM = re.compile(rf"[#*>|]|{NUMBERED.pattern}", re.VERBOSE)
_YEAR = re.compile(r"(?:19|20)\d\d ?年")
_PAUSE = re.compile("[，。；]")
_PROSE = re.compile("[。；].|，.*，.")
_SECTION = re.compile("(?:第|[（(]?[一二三四五六七八九十])[^。]*")
_LATIN_WORD = re.compile(r"[!-~]*")
_UP_TO_SPACE = re.compile(r"\S*")
_NEVER_LAST = "，,、《（(“「"
_NEVER_FIRST = "，,、。；》）)"

_NARROWEST = 8
_WIDEST = 200
"""The characters that a wrapped line may have."""
_CONVINCING = 20
"""A single line this long is more likely wrapped than a heading."""
_PAGE = range(54, 110)
"""The columns that a line across a printed page has."""
_LOOK_AHEAD = 100
_LONGEST_RUN = 5000


@dataclass(frozen=True, slots=True)
class Passage:
    """Lines that read as one, without the space around them."""

    lines: list[Span]
    opens: bool = True
    """Whether it opens a paragraph."""

    @property
    def span(self) -> Span:
        return self.lines[0][0], self.lines[-1][1]


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    shown: str
    """Without the space around it. Of a line too long to be wrapped, only both ends."""
    indent: str
    after_blank: bool
    tabbed: bool
    """Whether tabs part it into cells."""

    @property
    def length(self) -> int:
        return len(self.indent) + self.end - self.start

    @property
    def columns(self) -> int:
        text = self.indent + self.shown
        return 2 * len(text) - len(text.encode("ascii", "ignore"))

    @property
    def stopped(self) -> bool:
        return bool(_ENDS_IN_STOP.search(self.shown[-20:]))


def _lines(text: str, span: Span) -> Iterator[_Line]:
    after_blank = True
    for match in _LINE.finditer(text, *span):
        first, end = match.span(1)
        visible = _VISIBLE.search(text, first, end)
        if not visible:
            after_blank = True
            continue
        start = visible.start()
        while text[end - 1].isspace():
            end -= 1
        shown = (
            text[start:end] if end - start <= 2 * _WIDEST else text[start : start + _WIDEST] + text[end - _WIDEST : end]
        )
        item = "\t" in shown and _ITEM.match(shown)
        tabbed = "\t" in (shown[item.end() :].lstrip() if item else shown) or text.startswith("\t", end)
        yield _Line(start, end, shown, text[first:start], after_blank, tabbed)
        after_blank = False


def _fills(line: _Line, width: _Line, carried: int = 0) -> bool:
    """Whether `line` reaches the margin that `width` does, in characters or as printed."""
    slack = 1 + width.length // 16
    return line.length + carried >= width.length - slack or line.columns + carried >= width.columns - 2 * slack


def _same_width(one: _Line, other: _Line) -> bool:
    return _fills(one, other) and _fills(other, one)


def _may_follow(last: _Line, line: _Line) -> bool:
    indented = "\u3000" in line.indent or "\t" in line.indent or len(line.indent) > len(last.indent) + 1
    item = _ITEM.match(line.shown) and last.shown[-1] != "、"
    if line.after_blank or indented or item or last.shown[0] in "#|" or last.tabbed or line.tabbed:
        return False
    return not (_career(last, line) or _form(last, line))


def _career(last: _Line, line: _Line) -> bool:
    """Dated lines are often of one width and have no stops, yet each stands alone."""
    entry = bool(DATED.match(last.shown)) and not _PROSE.search(last.shown)
    if DATED.match(line.shown):
        ended = entry or last.shown[-1] in "；;" or not _PAUSE.search(last.shown)
        return ended or (line.shown[4:5] != "年" and last.shown[-1] not in "（(于从自")
    if (
        _YEAR.match(line.shown)
        and _YEAR.match(last.shown)
        and (last.shown[-1] in "；;" or not _PROSE.search(last.shown))
    ):
        return True
    cut_short = last.shown[-1] in _NEVER_LAST or last.shown.count("（") > last.shown.count("）")
    return entry and not cut_short and not (last.shown[4:5] == "年" and last.columns in _PAGE and line.stopped)


def _form(last: _Line, line: _Line) -> bool:
    if field_name(last.shown):
        return bool(field_name(line.shown)) or (last.columns < _PAGE.start and not _PAUSE.search(last.shown))
    named = field_name(line.shown) or (bare_field_name(last.shown) and bare_field_name(line.shown))
    return bool(named) and not _PAUSE.search(last.shown)


def _broken_off(last: _Line, line: _Line, seen: bool) -> bool:
    """Text copied from a PDF has most of its lines joined already, so the rest share their margin with no neighbour.

    Once such a break has been `seen`, the line before one may be of any greater length.
    """
    if (
        last.stopped
        or last.shown[-1] in "；;：:》」）"
        or not (last.columns in _PAGE or (seen and last.columns > _PAGE[0]))
    ):
        return False
    if _YEAR.match(line.shown) and not _STOP.search(last.shown) and last.shown[-1] not in "于自至在从和及":
        return False
    if _ITEM.match(last.shown) and (_SECTION.fullmatch(last.shown) or not _PAUSE.search(last.shown)):
        return False
    goes_on = _STOP.search(line.shown) or line.shown[-1] in "；：" or (line.columns in _PAGE and "，" in line.shown)
    return bool(goes_on and re.search("[，。；、]", last.shown))


def _is_section(line: _Line) -> bool:
    return bool(_ITEM.match(line.shown) and _SECTION.fullmatch(line.shown)) and not _PAUSE.search(line.shown)


def _continues(run: list[_Line], line: _Line) -> bool:
    last = run[-1]
    ended = last.stopped and line.shown[0] not in "”’」』"
    if ended or not _may_follow(last, line) or not _NARROWEST <= run[0].length <= _WIDEST:
        return False
    if len(run) == 1 and _is_section(last) and _PAUSE.search(line.shown):
        return False
    # A line stops short when the next word does not fit; to a program that breaks at spaces, Chinese is one long word.
    at_space = len(run) > 1 and (last.shown[-1].isascii() or line.shown[0].isascii())
    word = (_UP_TO_SPACE if at_space else _LATIN_WORD).match(line.shown)
    carried = word.end() if word else 0
    return _fills(last, line, carried) and _fills(last, run[0], carried)


def _runs(text: str, span: Span) -> Iterator[list[_Line]]:
    """Lines shaped like wrapped text: all but the last reach one margin, and end in mid-sentence."""
    run: list[_Line] = []
    for line in _lines(text, span):
        if run and not (len(run) < _LONGEST_RUN and _continues(run, line)):
            yield run
            run = []
        run.append(line)
    if run:
        yield run


def _surely_wrapped(run: list[_Line]) -> bool:
    """Lines of one width could be a list, but not when a sentence ends in the middle of one."""
    return len(run) > 2 and any(_STOP.search(line.shown) for line in run[:-1])


def _wrapped(run: list[_Line], margin: _Line | None) -> bool:
    first, last = run[0], run[-1]
    if len(run) == 1 or (len(run) == 2 and _ITEM.match(first.shown) and _SECTION.fullmatch(first.shown)):
        return False
    if _surely_wrapped(run) or (margin and _same_width(first, margin)):
        return True
    if len(run) > 2:
        return last.stopped or bool(_STOP.search(last.shown)) or last.shown[-1] in ".．"
    if _STOP.search(first.shown):
        return last.stopped or bool(_STOP.search(last.shown))
    if margin and not _fills(first, margin):
        return False
    return last.stopped and (first.length >= _CONVINCING or 2 * last.length <= first.length + 1)


def passages(text: str, span: Span) -> Iterator[Passage]:
    """Each run of lines that read as one, in a stretch of the text."""
    margin = next((run[0] for run in islice(_runs(text, span), _LOOK_AHEAD) if _surely_wrapped(run)), None)
    spans: list[Span] = []
    opens, seen = True, False
    last: _Line | None = None
    for run in _runs(text, span):
        wrapped = _wrapped(run, margin)
        if _surely_wrapped(run):
            margin = run[0]
        for index, line in enumerate(run):
            if last and not (wrapped and index):
                at_margin = bool(margin and _same_width(last, margin))
                broken = _broken_off(last, line, seen or bool(margin))
                cut_short = broken or last.shown[-1] in _NEVER_LAST or line.shown[0] in _NEVER_FIRST
                follows = (cut_short or at_margin) and _may_follow(last, line)
                seen |= broken and follows
                if not (follows and cut_short and len(spans) < _LONGEST_RUN):
                    yield Passage(spans, opens)
                    spans = []
                    # A sentence may end just at the margin, in the middle of its paragraph.
                    opens = not (follows and at_margin)
            spans.append((line.start, line.end))
            last = line
    if spans:
        yield Passage(spans, opens)


def whole_line(text: str, start: int, end: int) -> Span:
    """With the space around it, in which a table's empty cells are."""
    while start and text[start - 1].isspace() and text[start - 1] not in _BREAKS:
        start -= 1
    while end < len(text) and text[end].isspace() and text[end] not in _BREAKS:
        end += 1
    return start, end


def trimmed(text: str, start: int, end: int) -> Span:
    piece = text[start:end]
    start = end - len(piece.lstrip())
    return start, start + len(piece.strip())
