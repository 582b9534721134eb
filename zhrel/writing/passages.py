"""What a labelling tool shows as one item."""

from collections.abc import Iterator, Sequence

from zhrel.records import Document
from zhrel.text.sentences import split_sentences
from zhrel.triples import Triple


def passages(document: Document, triples: Sequence[Triple]) -> Iterator[tuple[int, int, list[Triple]]]:
    """The sentences, joined where a triple reaches from one into another."""
    stretches: list[tuple[int, int, list[Triple]]] = [(s.start, s.end, []) for s in split_sentences(document.text)]
    stretches += [(min(t.subject.start, t.object.start), max(t.subject.end, t.object.end), [t]) for t in triples]
    first, last, held = 0, 0, list[Triple]()
    for start, end, found in sorted(stretches, key=lambda stretch: stretch[0]):
        if start >= last:
            if last:
                yield first, last, held
            first, held = start, []
        last = max(last, end)
        held += found
    if last:
        yield first, last, held
