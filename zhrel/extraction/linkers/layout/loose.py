"""Tables that have lost their grid, as in text copied from a PDF: a cell on each line, or cells run together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from zhrel.extraction.linkers.layout.cells import Cell
from zhrel.extraction.names import ORGANISATION
from zhrel.records import Block, Mention, Span
from zhrel.text.marks import is_label
from zhrel.text.normalise import normalise_lines

_REACH = 2500
"""How far above a row its header may stand."""
_BELOW = 300
_NAME_HEADER = re.compile(
    r"(?:(?:股东|发起人|合伙人|出资人|子公司|关联方) ?(?:姓名|名称)|姓 ?名"
    r"|股东(?=\s?(?:持股[数比]|出资[额金])))(?:[/或](?:姓名|名称))?"
)
_MAY_HAVE_HEADER = re.compile(r"姓 ?名|名[称稱]|股[东東]\s?[持出]")
_ENDS_TABLE = re.compile(
    r"。|如下|[合总] ?计|\n *(?:[一二三四五六七八九十]+、|\([一二三四五六七八九十\d]+\)|\d+、|注 ?\d?:)"
)
_WORD = re.compile(r"(?<!\S)[一-鿿] [一-鿿](?!\S)|\S+(?:\s\(\S{1,5}\))?")
_DETAIL = re.compile(r"\s*(职[务位]|(?:与[一-鿿]{2,4}|关联)关系)")
_FIGURE = re.compile(r"\s*(?:[\d-]|货币|现金|净资产|$)")
_TWO_LINES = re.compile(r"^([^\s\d]\S{5,})\n(?=([^\s\d]\S*)$)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class LooseRow:
    cells: list[Cell]
    """Its name is the first."""
    header: Span


def loose_rows(text: str, block: Block, names: Sequence[Mention]) -> Iterator[LooseRow]:
    """One for each name of the block that stands under a header. Only a stop or a total ends such a table."""
    top = max(0, block.start - _REACH)
    top = max(top, text.rfind("。", top, block.start))
    if block.end - block.start > _REACH or not _MAY_HAVE_HEADER.search(text, top, block.end):
        return
    plain = normalise_lines(text[top : block.end + _BELOW])
    if not _NAME_HEADER.search(plain):
        return
    start, end = block.start - top, block.end - top
    spans = _unwrapped(plain, (start, end), [(name.start - top, name.end - top) for name in names])
    ends = [found.end() for found in _ENDS_TABLE.finditer(plain, 0, end)]
    for name, following in zip(spans, [*(span[0] for span in spans[1:]), end], strict=False):
        header = _NAME_HEADER.search(plain, max((at for at in ends if at <= name[0]), default=0), name[0])
        if header and not re.search(r":|,\D", plain[header.end() : name[0]]):
            cells = _by_words(plain, header, name) or _run_together(plain, header, name, following)
            if cells is not None:
                placed = [Cell((a + top, b + top), label) for (a, b), label in [(name, header[0]), *cells]]
                last = plain.find(cells[-1][1], header.end(), name[0]) if cells else -1
                until = last + len(cells[-1][1]) if last > 0 else header.end()
                yield LooseRow(placed, (header.start() + top, until + top))


def _unwrapped(plain: str, block: Span, names: Sequence[Span]) -> list[Span]:
    """The block's names, with one that runs over two lines taken whole, at its first."""
    line_above = plain.rfind("\n", 0, max(0, block[0] - 1)) + 1
    for found in _TWO_LINES.finditer(plain, line_above):
        if found.start() >= block[1]:
            break
        first, second = found.groups()
        cut = first.count("(") > first.count(")") or not (ORGANISATION.search(first) or is_label(first))
        if cut and len(second) < len(first) and ORGANISATION.search(first + second):
            whole = found.start(), found.end() + len(second)
            names = [name for name in names if name[1] <= whole[0] or whole[1] <= name[0]]
            names = sorted([*names, whole]) if whole[0] >= block[0] else names
    return list(names)


def _by_words(plain: str, header: re.Match[str], name: Span) -> list[tuple[Span, str]]:
    """Where spaces or line breaks part the cells, the words after the name follow the headers after its own."""
    if not all(plain[at : at + 1].isspace() for at in (header.end(), name[0] - 1, name[1])):
        return []
    labels = []
    for word in _WORD.finditer(plain, header.end(), name[0]):
        if not is_label(word[0]):
            break
        labels.append(word[0].replace(" ", ""))
    return [(word.span(), label) for label, word in zip(labels, _WORD.finditer(plain, name[1]), strict=False)]


def _run_together(plain: str, header: re.Match[str], name: Span, following: int) -> list[tuple[Span, str]] | None:
    """Figures that touch cannot be told apart, but a post or a relationship after the name can be read."""
    if detail := _DETAIL.match(plain, header.end()):
        words = re.compile(r"\s*([^\d\s-]+)").match(plain, name[1], following)
        return [(words.span(1), detail[1])] if words else None
    return [] if _FIGURE.match(plain[name[1] : following]) and plain[name[0] - 1] not in "(、-" else None
