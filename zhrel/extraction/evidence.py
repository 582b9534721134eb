"""The stretch of a document that states a triple, and the others that give it meaning."""

from bisect import bisect_right
from collections.abc import Mapping, Sequence

from zhrel.extraction.coreference.discourse import Meaning
from zhrel.records import Block, Document, Sentence, Span
from zhrel.triples import Context, ContextKind, Evidence

LONGEST_EVIDENCE = 1000
"""Where a name stands further back than this, the evidence is the stating sentence alone."""


def of_sentence(document: Document, sentence: Sentence, ends: Sequence[Meaning]) -> Evidence:
    block = sentence.block
    # A line under a name is its own evidence, and the name is its context.
    start = min(max(end.since, block.start) if end.source and block.kind != "paragraph" else end.since for end in ends)
    start = start if sentence.start >= start >= sentence.end - LONGEST_EVIDENCE else sentence.start
    return of_span(document, block, (start, sentence.end), ends, {}, sentence.start)


def of_span(
    document: Document,
    block: Block,
    span: Span,
    ends: Sequence[Meaning],
    parts: Mapping[ContextKind, Span],
    stated: int,
) -> Evidence:
    """Its place is that of the offset `stated`."""
    text, places = document.text, document.places
    sources = (end.source for end in ends if end.source and not span[0] <= end.source[0] < span[1])
    kinds: dict[Span, ContextKind] = {at: "heading" if at in block.headings else "subject" for at in sources}
    kinds |= {at: kind for kind, at in parts.items()}
    context = tuple(Context(kinds[at], text[slice(*at)], *at) for at in sorted(kinds))
    page = bisect_right(places, stated, key=lambda place: place[0])
    return Evidence(text[slice(*span)], *span, places[page - 1][1] if page else "", context)
