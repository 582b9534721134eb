"""Saved triples come without their documents, so the page shows their evidence as the text, one part to a line."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from zhrel.records import Document, Span
from zhrel.triples import Argument, Context, Evidence, Triple

from .work import Reviewed

Stretch = TypeVar("Stretch", Argument, Context, Evidence)
Place = Callable[[int, str], int]
"""Gives the new start of the text at an old one."""


def as_documents(triples: Iterable[Triple], threshold: float) -> Iterator[Reviewed]:
    groups: dict[tuple[str, str, str], list[Triple]] = {}
    for triple in triples:
        groups.setdefault((triple.source, triple.doc, triple.digest), []).append(_with_placed_ends(triple))
    for (source, doc, _), own in groups.items():
        yield _excerpted(source, doc, own, threshold)


def restored(triple: Triple, origins: Sequence[Span]) -> Triple:
    """With the offsets of its true document."""

    def place(start: int, _: str) -> int:
        here, there = origins[bisect_right(origins, start, key=lambda origin: origin[0]) - 1]
        return there + start - here

    return _moved(triple, place) if origins else triple


def _excerpted(source: str, doc: str, triples: list[Triple], threshold: float) -> Reviewed:
    stretches = {(stretch.start, stretch.text) for triple in triples for stretch in _stretches(triple)}
    parts: list[str] = []
    origins: list[Span] = []
    starts: dict[tuple[int, str], int] = {}
    for start, text in sorted(stretches, key=lambda stretch: (stretch[0], -len(stretch[1]))):
        here, there = origins[-1] if parts else (0, 0)
        overlap = parts[-1][start - there :][: len(text)] if parts else ""
        # In an edited file, two stretches may disagree about one place.
        if parts and start - there <= len(parts[-1]) and text.startswith(overlap):
            parts[-1] += text[len(overlap) :]
        else:
            here, there = here + len(parts[-1]) + 1 if parts else 0, start
            parts.append(text)
            origins.append((here, there))
        starts[start, text] = here + start - there
    moved = [_moved(triple, lambda start, text: starts[start, text]) for triple in triples]
    places = tuple(sorted({(triple.evidence.start, triple.evidence.place) for triple in moved}))
    return Reviewed(
        Document("\n".join(parts), source, doc, places),
        [triple for triple in moved if triple.score >= threshold],
        candidates=[triple for triple in moved if triple.score < threshold],
        origins=origins,
    )


def _stretches(triple: Triple) -> list[Argument | Context | Evidence]:
    return [triple.subject, triple.object, triple.evidence, *triple.evidence.context]


def _with_placed_ends(triple: Triple) -> Triple:
    """An end that was typed in by hand has no offsets."""

    def placed(end: Argument) -> Argument:
        at = triple.evidence.text.find(end.text)
        return replace(end, start=triple.evidence.start + at) if end.start == end.end and at >= 0 else end

    return replace(triple, subject=placed(triple.subject), object=placed(triple.object))


def _moved(triple: Triple, place: Place) -> Triple:
    def move(stretch: Stretch) -> Stretch:
        start = place(stretch.start, stretch.text)
        return replace(stretch, start=start, end=start + len(stretch.text))

    evidence = replace(move(triple.evidence), context=tuple(move(part) for part in triple.evidence.context))
    return replace(triple, subject=move(triple.subject), object=move(triple.object), evidence=evidence)
