"""Drafts to correct in doccano: a line for each sentence, with its entities and relations."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, count, groupby
from typing import Any, BinaryIO

from zhrel.records import Document, Span
from zhrel.triples import Argument, Triple
from zhrel.writing.escaping import as_json
from zhrel.writing.lines import Result
from zhrel.writing.passages import passages


def write_doccano(results: Iterable[Result], out: BinaryIO) -> None:
    """A sentence with no triple is a draft too: it may hold a missed fact, and else it teaches where there is none."""
    # Some versions of doccano look an entity's id up among those of all the lines.
    ids = count(1)
    for document, group in groupby(results, key=lambda result: result[0]):
        triples = [triple for _, found in group for triple in found]
        out.write(
            "".join(f"{as_json(_draft(document, *passage, ids))}\n" for passage in passages(document, triples)).encode()
        )
        out.flush()


def _spans(triples: Sequence[Triple]) -> dict[Argument, Span]:
    """A phrase that overlaps another mention, as 青云科技总裁林小雨 does 青云科技, is narrowed to its name."""
    spans = {end: (end.start, end.end) for triple in triples for end in (triple.subject, triple.object)}
    depth = Counter(offset for span in set(spans.values()) for offset in range(*span))
    for end, span in spans.items():
        if any(depth[offset] > 1 for offset in range(*span)) and (at := end.text.rfind(end.name)) >= 0:
            spans[end] = end.start + at, end.start + at + len(end.name)
    return spans


def _labels(triples: Sequence[Triple]) -> tuple[dict[Span, str], list[tuple[Span, Span, str]]]:
    """By default doccano drops overlapping spans, and with them their relations. So the better triple stays."""
    spans, types, taken, links = _spans(triples), dict[Span, str](), set[int](), set()
    for triple in sorted(triples, key=lambda triple: -triple.score):
        subject, obj = spans[triple.subject], spans[triple.object]
        new = [offset for span in (subject, obj) if span not in types for offset in range(*span)]
        if taken.isdisjoint(new) and len(set(new)) == len(new):
            taken.update(new)
            types.setdefault(subject, triple.subject.type)
            types.setdefault(obj, triple.object.type)
            links.add((subject, obj, triple.relation))
    return types, sorted(links)


def _draft(document: Document, start: int, end: int, triples: Sequence[Triple], ids: Iterator[int]) -> dict[str, Any]:
    text, (types, links) = document.text[start:end], _labels(triples)
    # doccano counts UTF-16 units, of which an emoji or a rare character takes two.
    units = [0, *accumulate(1 + (character > "\uffff") for character in text)]
    numbers = {span: next(ids) for span in sorted(types)}
    return {
        "text": text,
        "entities": [
            {
                "id": number,
                "label": types[span],
                "start_offset": units[span[0] - start],
                "end_offset": units[span[1] - start],
            }
            for span, number in numbers.items()
        ],
        "relations": [
            {"id": next(ids), "from_id": numbers[subject], "to_id": numbers[obj], "type": relation}
            for subject, obj, relation in links
        ],
        "source": document.source,
        "doc": document.id,
    }
