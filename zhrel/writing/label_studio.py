"""Drafts to correct in Label Studio: an array with a task for each sentence, and what was found as its prediction."""

from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

from zhrel.records import Document, Span
from zhrel.triples import Triple
from zhrel.writing.escaping import as_json
from zhrel.writing.lines import Result
from zhrel.writing.passages import passages


def write_tasks(results: Iterable[Result], out: BinaryIO) -> None:
    before = "["
    for document, triples in results:
        # A triple that was added to a saved file by hand may have no offsets.
        placed = [t for t in triples if t.subject.start < t.subject.end and t.object.start < t.object.end]
        for passage in passages(document, placed):
            out.write(f"{before}\n{as_json(_task(document, *passage))}".encode())
            before = ","
        out.flush()
    out.write(b"[\n]\n" if before == "[" else b"\n]\n")


def _task(document: Document, start: int, end: int, triples: Sequence[Triple]) -> dict[str, Any]:
    types: dict[Span, str] = {}
    # The editor keeps only the first arrow from one region to another, so that one has all their relations.
    arrows: dict[tuple[Span, Span], set[str]] = {}
    for triple in sorted(triples, key=lambda triple: -triple.score):
        subject, obj = (triple.subject.start, triple.subject.end), (triple.object.start, triple.object.end)
        types.setdefault(subject, triple.subject.type)
        types.setdefault(obj, triple.object.type)
        arrows.setdefault((subject, obj), set()).add(triple.relation)
    ids = {span: f"e{number}" for number, span in enumerate(sorted(types), 1)}
    regions = [
        {
            "id": name,
            "from_name": "label",
            "to_name": "text",
            "type": "labels",
            "value": {"start": a - start, "end": b - start, "text": document.text[a:b], "labels": [types[a, b]]},
        }
        for (a, b), name in ids.items()
    ]
    relations = [
        {"from_id": ids[subject], "to_id": ids[obj], "type": "relation", "direction": "right", "labels": sorted(names)}
        for (subject, obj), names in sorted(arrows.items())
    ]
    # Tasks can be sorted by their score, so that the most doubtful are corrected first.
    score = {"score": round(min(triple.score for triple in triples), 4)} if triples else {}
    return {
        "data": {"text": document.text[start:end], "source": document.source, "doc": document.id},
        "predictions": [{"model_version": "zhrel", **score, "result": [*regions, *relations]}],
    }
