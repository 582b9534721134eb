"""Cuts a text wherever a highlight may begin or end.

A browser counts UTF-16 units and rewrites line ends, so it never counts here: each piece carries its offset.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from zhrel.triples import Argument, Triple

# A browser lays out only the blocks in view. One ends with a line if it can, else with a sentence.
_BLOCK = re.compile(r".{2000}(?:[^\n]{0,2000}\n|[^。]{0,2000}。?)", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Piece:
    start: int
    text: str
    type: str | None
    """The type of the mention that it lies in, if any."""
    opens_block: bool


def cut(text: str, triples: Sequence[Triple], mentions: Iterable[Argument] = ()) -> list[Piece]:
    """The whole text in order, such that every mention and every piece of evidence is a run of whole pieces."""
    ends = (end for triple in triples for end in (triple.subject, triple.object))
    types = {(mention.start, mention.end): mention.type for mention in (*mentions, *ends)}
    spans = [*types, *((triple.evidence.start, triple.evidence.end) for triple in triples)]
    blocks = {block.end() for block in _BLOCK.finditer(text)}
    edges = sorted({0, len(text), *blocks, *(edge for span in spans for edge in span)})
    number = {edge: index for index, edge in enumerate(edges)}
    painted: list[str | None] = [None] * len(edges)
    # Longest first, so that a name inside another keeps its own colour.
    for start, end in sorted(types, key=lambda span: span[0] - span[1]):
        painted[number[start] : number[end]] = [types[start, end]] * (number[end] - number[start])
    return [Piece(start, text[start:end], painted[number[start]], start in blocks) for start, end in pairwise(edges)]
