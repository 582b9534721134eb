"""Drafts to correct in doccano: a line for each sentence, with its entities and relations."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Any, BinaryIO

from zhrel.records import Document
from zhrel.text.sentences import split_sentences
from zhrel.triples import Triple
from zhrel.writing.escaping import as_json
from zhrel.writing.lines import Result


def write_doccano(results: Iterable[Result], out: BinaryIO) -> None:
    """A sentence with no triple is a draft too: it may hold a missed fact, and else it teaches where there is none."""
    for document, group in groupby(results, key=lambda result: result[0]):
        triples = [triple for _, found in group for triple in found]
        out.write(
            "".join(f"{as_json(_draft(document, *passage))}\n" for passage in _passages(document, triples)).encode()
        )
        out.flush()


def _passages(document: Document, triples: Sequence[Triple]) -> Iterator[tuple[int, int, list[Triple]]]:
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


def _draft(document: Document, start: int, end: int, triples: Sequence[Triple]) -> dict[str, Any]:
    types = {(end.start, end.end): end.type for triple in triples for end in (triple.subject, triple.object)}
    ids = {span: number for number, span in enumerate(sorted(types), 1)}
    links = dict.fromkeys(
        (ids[t.subject.start, t.subject.end], ids[t.object.start, t.object.end], t.relation) for t in triples
    )
    return {
        "text": document.text[start:end],
        "entities": [
            {"id": number, "label": types[span], "start_offset": span[0] - start, "end_offset": span[1] - start}
            for span, number in ids.items()
        ],
        "relations": [
            {"id": number, "from_id": subject, "to_id": obj, "type": relation}
            for number, (subject, obj, relation) in enumerate(links, 1)
        ],
        "source": document.source,
        "doc": document.id,
    }
