"""A document's blocks: those that its format marks, and those that its lines show by their numbers, colons and tabs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise

from zhrel.records import Block, BlockKind, Document, Span
from zhrel.text.lines import Passage, passages, trimmed, whole_line
from zhrel.text.marks import BULLET, DATED, FIELD, NUMBERED, bare_field_name, field_name, is_label, number_level
from zhrel.text.tables import Table, cut_row

# A bare line is the title or the lowest of headings.
_ARABIC = number_level("1、")
_UNNUMBERED = BULLET + 1

_LONGEST_HEADING = 40
_LONGEST_NUMBERED = 60
_LONGEST_LEAD_IN = 300
_MOST_CELLS = 1000
_NOT_IN_HEADING = re.compile(r"[。｡！？!?；;，,]|[.．…：:]\Z")
_STATES_A_FACT = re.compile(r"\d\.\d\d|\d%\Z|\d{6}|[届次].*(?:代表|委员)\Z|\A[现曾历]任.{8}|\A.\Z|\s\s\S{2,}\s\s")
_SENTENCE = re.compile(r"[。｡；;]|[.．…，,]\Z|，.*，")
_HASHES = re.compile("#{1,6}(?= )")
_NEXT_FIELD = re.compile(rf"(?:(?<=[\s；;|｜])|(?P<close>(?<=[，,。\d）)])))(?={FIELD.pattern})")
_LEADS_IN = re.compile(r"[：:]\Z|(?:如下|下表|下列|以下)[^，。]{0,12}。?\Z|\A附?表 ?[\d一二三四五六七八九十]")
_TABLE_NOTE = re.compile(
    r"[（(]?(?:金额|金額|货币)?[单單]位\s?[：:]\s?(?:人民币|新[台臺]幣)?[^，。]{0,2}[元股%].{0,20}|[√□☑]\s?适用.{0,10}"
)

Piece = tuple[Block, Passage | None]
"""A block and, if it is running text, its lines."""


def blocks(document: Document | str) -> Iterator[Block]:
    """Every block, lazily and in order."""
    return (block for block, _ in blocks_with_passages(Document(document) if isinstance(document, str) else document))


def blocks_with_passages(document: Document) -> Iterator[tuple[Block, Iterable[Passage]]]:
    """Each block with the runs of lines that its sentences are cut from."""
    text = document.text
    above: list[Block] = []
    headings: tuple[Span, ...] = ()
    lead_in: Span | None = None
    leading_level = 0
    last: Block | None = None
    for block, passage in _classified(text, _pieces(document)):
        kind, span = block.kind, (block.start, block.end)
        if kind == "heading" or 0 < block.level < BULLET:
            above = [heading for heading in above if heading.level < block.level]
            headings = tuple((heading.start, heading.end) for heading in above)
        if kind in ("heading", "paragraph") or 0 < block.level <= leading_level:
            earlier, lead_in, leading_level = lead_in, None, 0
        if last and last.kind == "item" and kind != "heading" and BULLET <= last.level < block.level:
            lead_in, leading_level = (last.start, last.end), last.level
        last = block
        if headings or lead_in or document.subject:
            block = replace(block, headings=headings, lead_in=lead_in, subject=block.subject or document.subject)
        yield block, [passage] if passage else _cell_passages(text, block)
        if kind == "heading":
            above.append(block)
            headings = (*headings, span)
        elif kind == "paragraph" and _TABLE_NOTE.fullmatch(text, *span):
            # A table's unit stands between it and its lead-in.
            lead_in = earlier[0] if earlier and block.end - earlier[0] < _LONGEST_LEAD_IN else block.start, block.end
        elif kind in ("paragraph", "item") and (found := _lead_in(text, block, caption=passage is None)):
            lead_in, leading_level = found, block.level


def _lead_in(text: str, block: Block, caption: bool) -> Span | None:
    start = max(block.start, block.end - _LONGEST_LEAD_IN)
    start = max(start, *(text.rfind(stop, start, block.end - 1) + 1 for stop in "。！？"))
    cue = _LEADS_IN.search(text[start : block.end]) or (caption and start == block.start)
    return trimmed(text, start, block.end) if cue else None


def _cell_passages(text: str, block: Block) -> Iterator[Passage]:
    spans = dict.fromkeys(block.cells) if block.kind in ("header", "row") else [(block.start, block.end)]
    for start, end in spans:
        if block.start <= start < end:
            if text[start:end].replace("\t", "").isprintable():
                yield Passage([(start, end)], opens=start == block.start)
            else:
                yield from passages(text, (start, end))


def _pieces(document: Document) -> Iterator[Piece]:
    """The format's blocks, and each passage between them as a paragraph or a row."""
    text, done = document.text, 0
    for marked in chain(document.layout, [None]):
        until = marked.start if marked else len(text)
        if done < until and (until - done > 9 or not text[done:until].isspace()):
            yield from _unmarked(text, (done, until))
        if marked and marked.kind in ("heading", "item"):
            for passage in passages(text, (marked.start, marked.end)):
                yield Block(marked.kind, *passage.span, marked.level), passage
        elif marked:
            yield marked, None
        done = marked.end if marked else until


def _unmarked(text: str, span: Span) -> Iterator[Piece]:
    in_table = False
    for passage, following in pairwise(chain(passages(text, span), [None])):
        assert passage
        row = _row(text, passage)
        if row and not in_table:
            # A tab may also follow a number or a date, indent a paragraph, or stray into prose.
            cells = [text[start:end] for start, end in row.cells if start < end]
            listed = len(cells) == 2 and (NUMBERED.fullmatch(cells[0]) or DATED.match(cells[0] + " 年"))
            alone = not (following and _row(text, following))
            stray = (alone and "。" in cells[-1]) or cells[0][-1] in "，。、；"
            stray = stray and not is_label(cells[0])
            row = None if len(cells) == 1 or listed or stray or all(map(field_name, cells)) else row
        elif (
            row and row.cells[-1] == (row.start, row.end) and len(row.cells) == 2 and "。" in text[row.start : row.end]
        ):
            row = None
        in_table = bool(row)
        yield (row, None) if row else (Block("paragraph", *passage.span), passage)


def _row(text: str, passage: Passage) -> Block | None:
    start, end = passage.span
    if text[start] == text[end - 1] == "|":
        separator, line = "|", (start + 1, end - 1)
    else:
        separator, line = "\t", whole_line(text, start, end)
    if len(passage.lines) > 1 or not 0 < text.count(separator, *line) < _MOST_CELLS:
        return None
    row = cut_row(text, *line, separator)
    return row if any(start < end for start, end in row.cells) else None


def _classified(text: str, pieces: Iterator[Piece]) -> Iterator[Piece]:
    table = Table(text)
    last: Block | None = None
    for piece, following in pairwise(chain(pieces, [None])):
        assert piece
        block, passage = piece
        after = following[0] if following else None
        found: Iterable[Piece] = [piece]
        if block.kind in ("header", "row"):
            found = ((each, None) for each in table.read(block, after if after and after.cells else None))
        elif passage and block.kind != "heading":
            found = _fields(text, passage, block.level) or [(_line(text, block, last, after), passage)]
        for each in found:
            last = each[0]
            yield each
        if passage and last:
            # A page's running head may stand in the middle of a table.
            if last.level in (0, _UNNUMBERED) and last.end - last.start < 30 and text[last.end - 1] not in "：:。":
                table.interrupt()
            else:
                table.close()
        elif block.kind in ("paragraph", "field"):
            table.close()


def _level(text: str, block: Block) -> int:
    """By the number that the line begins with or, as in Word, that the format gives it."""
    return number_level(text, block.start, block.end) or block.level


def _line(text: str, block: Block, last: Block | None, after: Block | None) -> Block:
    """Running text as a heading, an item or a paragraph."""
    level, length = _level(text, block), block.end - block.start
    line = text[block.start : min(block.end, block.start + 2 * _LONGEST_NUMBERED)]
    introduced = bool(last and text[last.end - 1] in "：:")
    listing = bool(last and last.kind == "item" and last.level == level)
    kind: BlockKind = "paragraph"
    if hashes := _HASHES.match(line):
        kind, level = "heading", hashes.end()
    elif level >= BULLET or (DATED.match(line) and length <= _LONGEST_LEAD_IN):
        kind = "item"
    elif level:
        # With nothing under it, a short numbered line is one of a list.
        sibling = not after or _level(text, after) == level
        listed = (sibling or listing) if level >= _ARABIC else sibling and (introduced or listing)
        titled = length <= _LONGEST_NUMBERED and not _SENTENCE.search(line) and line[-1] not in "：:"
        kind = "heading" if titled and not listed else "item"
    elif length <= _LONGEST_HEADING and not _NOT_IN_HEADING.search(line) and not _TABLE_NOTE.fullmatch(line):
        if name := bare_field_name(line):
            spans = (block.start, block.start + name.end(1)), trimmed(text, block.start + name.end(), block.end)
            return Block("field", block.start, block.end, cells=spans)
        if _LEADS_IN.search(line):
            kind = "paragraph"
        elif last and (introduced or (listing and last.end - last.start < 20 and block.start - last.end < 2)):
            kind = "item"
        elif after and not (last and (_STATES_A_FACT.search(line) or _interrupts(text, block, last, after))):
            kind, level = "heading", _UNNUMBERED if last else 0
    return block if kind == "paragraph" else Block(kind, block.start, block.end, level)


def _interrupts(text: str, block: Block, last: Block, after: Block) -> bool:
    """Whether a bare line, such as a page's running head, stands in the middle of a table or a sentence."""
    if last.kind == "row":
        return after.kind == "row" and block.end - block.start < 10
    ending = text[max(last.start, last.end - _LONGEST_NUMBERED) : last.end]
    unfinished = last.kind == "paragraph" and "，" in ending and ending[-1].isalnum()
    return (
        unfinished
        and after.kind == "paragraph"
        and not _level(text, after)
        and text.count("\n", last.end, after.start) == 2
    )


def _fields(text: str, passage: Passage, marked_level: int) -> list[Piece]:
    """The fields of a `名称：值` line, which may hold several."""
    start, end = passage.span
    first = field_name(text[start : min(end, start + 200)])
    if not first or _TABLE_NOTE.fullmatch(text, start, end):
        return []
    names = [(start, (start + first.start(1), start + first.end(1)), start + first.end())]
    for edge in _NEXT_FIELD.finditer(text, names[0][2], min(end, start + 2000)):
        name = FIELD.match(text, edge.start())
        value = text[names[-1][2] : edge.start()]
        inside = value.count("（") + value.count("(") > value.count("）") + value.count(")")
        if name and value.strip() and not inside and (edge["close"] is None or is_label(name[1])):
            names.append((name.start(), name.span(1), name.end()))
    found: list[Piece] = []
    for (begins, name_span, value_start), ends in zip(names, [*(name[0] for name in names[1:]), end], strict=True):
        begins, ends = trimmed(text, begins, ends)
        value_span = trimmed(text, value_start, value_start + len(text[value_start:ends].rstrip("，,；;。|｜ ")))
        lines = [(max(a, begins), min(b, ends)) for a, b in passage.lines if a < ends and begins < b]
        level = number_level(text, begins, ends) or marked_level
        block = Block("field", begins, ends, level, (name_span, value_span))
        found.append((block, Passage(lines, passage.opens and not found)))
    return found
