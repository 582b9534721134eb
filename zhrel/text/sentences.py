"""Splits a document into sentences."""

import re
from collections.abc import Iterator, Sequence

from zhrel.records import Block, Document, Sentence, Span
from zhrel.text.blocks import blocks_with_passages
from zhrel.text.dots import is_stop
from zhrel.text.noise import noise
from zhrel.text.normalise import normalise, without_radicals

MAX_SENTENCE = 300
_LONGEST_TITLE = 100

_CLOSERS = r"""[”’」』）)】"']{0,4}(?:\[\d{1,3}\]){0,5}"""
_MARK = re.compile(
    rf"""
      《(?:[^《》]|《[^《》]{{0,40}}》){{0,{_LONGEST_TITLE}}}》 | 〈[^〈〉]{{0,40}}〉   # no sentence ends in a title,
    | [（(][^（）()]{{0,80}}[^（）()。][）)]                                        # in an aside,
    | (?<![：:，,])[“「][^“”「」。]{{0,20}}[”」]                                    # or in a quoted phrase
    | (?P<stop>
        (?: [。｡！？] | (?<![A-Za-z])[!?](?![A-Za-z0-9]) | [!?](?=\s)
          | (?<=[a-z]{{4}})\.(?=\s[A-Z])
        ) [。｡！？!?]{{0,8}}+ (?>{_CLOSERS}) (?![，,、])
      )
    | (?P<dot> (?<![.．])[.．] (?![.．。]) (?>{_CLOSERS}) (?![，,、]) )
    | (?P<semicolon>[；;]) | (?P<comma>，|(?<!\d),) | (?P<gap>[、：\s])
    """,
    re.VERBOSE,
)
_LETTER = re.compile("[A-Za-zÀ-ɏ]")


def split_sentences(document: Document | str) -> Iterator[Sentence]:
    """Every sentence, lazily. None is blank, starts or ends with a space, or passes `MAX_SENTENCE` characters.

    A sentence lies in one block, and in a table in one cell.
    """
    document = Document(document) if isinstance(document, str) else document
    text = document.text
    for block, passages in blocks_with_passages(document):
        for passage in passages:
            if len(passage.lines) == 1:
                yield from _sentences(text, range(len(text)), *passage.span, block, passage.opens)
            else:
                joined, places = _join(text, passage.lines)
                yield from _sentences(joined, places, 0, len(joined), block, passage.opens)


def _join(text: str, lines: list[Span]) -> tuple[str, list[int]]:
    """Wrapped lines as one, with each character's offset. Only words in Latin letters need a space between them."""
    pieces: list[str] = []
    offsets: list[int] = []
    for start, end in lines:
        if pieces and _LETTER.match(text[start]) and (_LETTER.match(pieces[-1][-1]) or pieces[-1][-1] in ".,"):
            pieces.append(" ")
            offsets.append(start - 1)
        pieces.append(text[start:end])
        offsets.extend(range(start, end))
    return "".join(pieces), offsets


def _sentences(
    passage: str, offsets: Sequence[int], first: int, last: int, block: Block, opens: bool
) -> Iterator[Sentence]:
    start = first
    while start < last:
        end = _sentence_end(passage, start, last)
        written, places = without_radicals(passage[start:end]), offsets[start:end]
        if dropped := noise(written):
            places = [place for index, place in enumerate(places) if index not in dropped]
            written = "".join(character for index, character in enumerate(written) if index not in dropped)
        text = normalise(written)
        if trimmed := text.strip():
            left = len(text) - len(text.lstrip())
            kept = slice(left, left + len(trimmed))
            yield Sentence(trimmed, written[kept], places[kept], block, opens)
            opens = False
        start = end


def _sentence_end(passage: str, start: int, last: int) -> int:
    """The first stop. Failing one within reach, the strongest pause, the later the better."""
    limit = start + MAX_SENTENCE
    pauses: dict[str, int] = {}
    for mark in _MARK.finditer(passage, start, min(last, limit + _LONGEST_TITLE)):
        if mark.end() > limit:
            if mark.start() > start + MAX_SENTENCE // 3:
                pauses.setdefault("gap", mark.start())
            break
        if mark.lastgroup == "stop" or (mark.lastgroup == "dot" and is_stop(passage, mark.start(), start, last)):
            return mark.end()
        if mark.lastgroup and mark.end() > start + MAX_SENTENCE // 3:
            pauses[mark.lastgroup] = mark.end()
    if last <= limit:
        return last
    return pauses.get("semicolon") or pauses.get("comma") or pauses.get("gap") or limit
