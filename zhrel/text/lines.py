"""Tells the line breaks that end a paragraph from those that only wrap it at a fixed width."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from zhrel.records import Span

_BREAKS = "\r\n\v\f\x85\u2028\u2029"
_LINE = re.compile(rf"([^{_BREAKS}]*)(?:\r{{0,2}}\n|[{_BREAKS}]|\Z)")
_VISIBLE = re.compile(r"\S")
_STOP = re.compile(r"[。｡！？]")
_ENDS_IN_STOP = re.compile(r"(?:[。｡！？!?…]|[一-鿿][.．])[”’」』）)\"]*(?:\[\d+\])*\Z")
_ITEM = re.compile(
    r"[#*•●■◆▪>|]|[-–] |\d{1,2}[.．、](?!\d)|[（(][\d一二三四五六七八九十]{1,3}[)）]"
    r"|[一二三四五六七八九十]{1,3}、|[①-⑳]"
    r"|第[\d一二三四五六七八九十百]{1,5}[章节節条條]\s"
)
_LATIN_WORD = re.compile(r"[!-~]*")
_UP_TO_SPACE = re.compile(r"\S*")
_NEVER_LAST = "，,、《（(“「"
_NEVER_FIRST = "，,、。；》）)"

_NARROWEST = 8
_WIDEST = 200
"""The characters that a wrapped line may have."""
_CONVINCING = 20
"""A single line this long is more likely wrapped than a heading."""
_LOOK_AHEAD = 100
_LONGEST_RUN = 5000


@dataclass(frozen=True, slots=True)
class _Line:
    start: int
    end: int
    shown: str
    """Without the space around it. Of a line too long to be wrapped, only both ends."""
    indent: str
    after_blank: bool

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


def _lines(text: str) -> Iterator[_Line]:
    after_blank = True
    for match in _LINE.finditer(text):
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
        yield _Line(start, end, shown, text[first:start], after_blank)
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
    return not (line.after_blank or indented or item or last.shown[0] in "#|")


def _continues(run: list[_Line], line: _Line) -> bool:
    last = run[-1]
    ended = last.stopped and line.shown[0] not in "”’」』"
    if ended or not _may_follow(last, line) or not _NARROWEST <= run[0].length <= _WIDEST:
        return False
    # A line stops short when the next word does not fit; to a program that breaks at spaces, Chinese is one long word.
    at_space = len(run) > 1 and (last.shown[-1].isascii() or line.shown[0].isascii())
    word = (_UP_TO_SPACE if at_space else _LATIN_WORD).match(line.shown)
    carried = word.end() if word else 0
    return _fills(last, line, carried) and _fills(last, run[0], carried)


def _runs(text: str) -> Iterator[list[_Line]]:
    """Lines shaped like wrapped text: all but the last reach one margin, and end in mid-sentence."""
    run: list[_Line] = []
    for line in _lines(text):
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
    if len(run) == 1:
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


def passages(text: str) -> Iterator[tuple[list[Span], bool]]:
    """Each run of lines that read as one, as its lines' spans, and whether it opens a paragraph."""
    margin = next((run[0] for run in islice(_runs(text), _LOOK_AHEAD) if _surely_wrapped(run)), None)
    spans: list[Span] = []
    opens = True
    last: _Line | None = None
    for run in _runs(text):
        wrapped = _wrapped(run, margin)
        if _surely_wrapped(run):
            margin = run[0]
        for index, line in enumerate(run):
            if last and not (wrapped and index):
                follows = _may_follow(last, line)
                cut_short = last.shown[-1] in _NEVER_LAST or line.shown[0] in _NEVER_FIRST
                if not (follows and cut_short and len(spans) < _LONGEST_RUN):
                    yield spans, opens
                    spans = []
                    # A sentence may end just at the margin, in the middle of its paragraph.
                    opens = not (follows and margin and _same_width(last, margin))
            spans.append((line.start, line.end))
            last = line
    if spans:
        yield spans, opens
