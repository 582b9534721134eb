"""Tables that have lost their grid, as in text copied from a PDF: a cell on each line, or cells run together."""

import re
from collections.abc import Iterator, Sequence

from zhrel.extraction.linkers.layout.cells import Cell
from zhrel.records import Block, Mention
from zhrel.text.marks import is_label
from zhrel.text.normalise import normalise

_REACH = 2500
"""How far above a row its header may stand."""
_NAME_HEADER = re.compile(
    r"(?:(?:股东|发起人|合伙人|出资人|子公司|关联方) ?(?:姓名|名称)|姓 ?名"
    r"|股东(?= ?(?:持股[数比]|出资[额金])))(?:[/或](?:姓名|名称))?"
)
_ENDS_TABLE = re.compile(
    r"。|如下|[合总] ?计|\n *(?:[一二三四五六七八九十]+、|\([一二三四五六七八九十\d]+\)|\d+、|注 ?\d?:)"
)
_WORD = re.compile(r"(?<![一-鿿])[一-鿿] [一-鿿](?![一-鿿])|\S+(?:\s\(\S{1,5}\))?")
_DETAIL = re.compile("职[务位]|(?:与[一-鿿]{2,4}|关联)关系")
_FIGURE = re.compile(r"\s*(?:[\d-]|货币|现金|净资产|$)")


def _plain(text: str) -> str:
    return "\n".join(map(normalise, text.split("\n")))


def loose_rows(text: str, block: Block, names: Sequence[Mention]) -> Iterator[tuple[list[Cell], Cell]]:
    """For each name that stands under a header, its cells and its own. Only a stop or a total ends such a table."""
    if (
        not names
        or block.end - block.start > _REACH
        or ("。" in text[block.start : names[0].end + 30] and block.kind == "item")
    ):
        return
    top = max(0, block.start - _REACH)
    top = max(top, text.rfind("。", top, block.start))
    if not re.search("名|股东", text[top : names[-1].start]):
        return
    plain = _plain(text[top : block.end + 200])
    for index, name in enumerate(names):
        start, end = name.start - top, name.end - top
        since = max((found.end() for found in _ENDS_TABLE.finditer(plain, 0, start)), default=0)
        header = _NAME_HEADER.search(plain, since, start)
        if not header or re.search(r"[:]|,\D", plain[header.end() : start]):
            continue
        own = Cell(name.span, header[0].replace(" ", ""))
        following = names[index + 1].start - top if index + 1 < len(names) else block.end - top
        if cells := _by_words(plain, header, (start, end), top) or _run_together(
            plain, header, (start, end), following, top
        ):
            yield [own, *filter(None, cells)], own


def _by_words(plain: str, header: re.Match[str], name: tuple[int, int], top: int) -> list[Cell | None]:
    """Where spaces or line breaks part the cells, the words after the name follow the headers after its own."""
    if not (plain[header.end()].isspace() and plain[name[0] - 1].isspace() and plain[name[1] : name[1] + 1].isspace()):
        return []
    labels = []
    for word in _WORD.finditer(plain, header.end(), name[0]):
        if not is_label(word[0]):
            break
        labels.append(word[0].replace(" ", ""))
    words = _WORD.finditer(plain, name[1])
    return [Cell((top + word.start(), top + word.end()), label) for label, word in zip(labels, words, strict=False)]


def _run_together(
    plain: str, header: re.Match[str], name: tuple[int, int], following: int, top: int
) -> list[Cell | None]:
    """Figures that touch cannot be told apart, but a post or a relationship after the name can be read."""
    before, after = plain[name[0] - 1], plain[name[1] : following]
    if detail := _DETAIL.match(plain[header.end() : header.end() + 12].lstrip()):
        words = re.match(r"\s*([^\d\s-]+)", after)
        return [Cell((top + name[1] + words.start(1), top + name[1] + words.end()), detail[0])] if words else []
    return [None] if _FIGURE.match(after) and before not in "(、-" else []
