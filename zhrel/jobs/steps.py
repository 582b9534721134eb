"""Runs the extractor over a stream of documents, so that one which fails does not take the rest with it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from zhrel.errors import ZhrelError
from zhrel.reading.plain import Part
from zhrel.records import Document
from zhrel.triples import Argument, Context, Evidence, Triple

if TYPE_CHECKING:
    from zhrel.extraction.pipeline import Finding

Find = Callable[[Iterable[Document]], Iterator["Finding"]]
_Placed = TypeVar("_Placed", Argument, Context, Evidence)


@dataclass(frozen=True, slots=True)
class Step:
    """The next triples of a document. Every document ends with exactly one step that is `last`."""

    document: Document
    triples: tuple[Triple, ...]
    last: bool
    characters: int = 0
    """How much text was read for this step."""
    failure: str = ""


def _step(finding: "Finding") -> Step:
    document, triples = finding.document, finding.triples
    if isinstance(document, Part) and document.start:
        triples = tuple(_moved(triple, document.start) for triple in triples)
    return Step(document, triples, finding.last, len(finding.sentence.text) if finding.sentence else 0)


def _moved(triple: Triple, by: int) -> Triple:
    def moved(part: _Placed) -> _Placed:
        return replace(part, start=part.start + by, end=part.end + by)

    evidence = replace(moved(triple.evidence), context=tuple(map(moved, triple.evidence.context)))
    return replace(triple, subject=moved(triple.subject), object=moved(triple.object), evidence=evidence)


def run(find: Find, documents: Iterable[Document]) -> Iterator[Step]:
    """A batch mixes documents, so when one fails, those under way are taken again singly to see whose fault it is."""
    remaining = iter(documents)
    under_way: deque[Document] = deque()
    given = 0  # findings of the first document under way that have been passed on
    input_failed = False

    def feed() -> Iterator[Document]:
        nonlocal input_failed
        try:
            for document in remaining:
                under_way.append(document)
                yield document
        except Exception:
            input_failed = True
            raise

    while True:
        try:
            for finding in find(feed()):
                given += 1
                if finding.last:
                    under_way.popleft()
                    given = 0
                yield _step(finding)
            return
        except (ZhrelError, MemoryError):
            raise
        except Exception:
            if input_failed or not under_way:
                raise
        while under_way:
            yield from _alone(find, under_way.popleft(), given)
            given = 0


def _alone(find: Find, document: Document, skip: int) -> Iterator[Step]:
    try:
        yield from map(_step, islice(find([document]), skip, None))
    except (ZhrelError, MemoryError):
        raise
    except Exception as error:
        name = document.source if document.id == document.source else f"{document.source}, document {document.id}"
        yield Step(document, (), True, failure=f"{name}: extraction failed ({type(error).__name__}: {error})")
