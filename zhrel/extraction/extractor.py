"""The one pipeline behind the command line, the web app and the Python API."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from numbers import Real
from pathlib import Path

from zhrel.analysis.analyser import Analyser
from zhrel.arguments import PATH, expect, names
from zhrel.errors import InputError
from zhrel.extraction.assembly import Assembler
from zhrel.extraction.discourse import clear_mentions
from zhrel.extraction.explanation import Explanation, explain
from zhrel.extraction.open_triples import open_links
from zhrel.extraction.readers import load_reader
from zhrel.extraction.resolver import Resolver
from zhrel.reading.given import Input, given_documents
from zhrel.records import Document, Reading, Sentence, Span
from zhrel.runtime.threads import map_ahead
from zhrel.text.batches import Batch, batches
from zhrel.text.normalise import without_stop
from zhrel.triples import Argument, Triple


@dataclass(frozen=True, slots=True)
class Finding:
    """What one sentence gave. A document with no sentence gives one empty finding."""

    document: Document
    sentence: Sentence | None
    mentions: tuple[Argument, ...]
    triples: tuple[Triple, ...]
    last: bool
    """True when the document ends here."""


ReadBatches = Callable[[Iterator[list[str]]], Iterator[list[Reading]]]
"""Applies `Extractor._read` to each batch of sentences, in order and lazily, wherever it likes."""


class Extractor:
    """Finds triples in Chinese text. It loads its models once, and threads may share it.

    `model` is a folder that `zhrel train` wrote, and `ltp` a hub name or a folder in LTP's format; both default
    to the bundled ones. `dictionary` is a file in jieba's format, and `segmenter` is `ltp` or `jieba`.
    """

    def __init__(
        self,
        model: str | Path | None = None,
        *,
        ltp: str | Path | None = None,
        dictionary: str | Path | None = None,
        segmenter: str = "ltp",
        device: str = "cpu",
    ) -> None:
        for name, path in (("model", model), ("ltp", ltp), ("dictionary", dictionary)):
            expect(path, PATH | None, f"a str or a Path as {name}")
        self._reader = load_reader(model, device)
        self._resolver = Resolver(self._reader.resolver)
        self._analyser = Analyser(ltp, dictionary=dictionary, segmenter=segmenter, device=device)

    @property
    def relations(self) -> tuple[str, ...]:
        """The relations that the model knows."""
        return tuple(relation.name for relation in self._reader.schema.relations)

    @property
    def threshold(self) -> float:
        """The least score that a triple needs by default."""
        return self._reader.threshold

    def extract(
        self,
        texts: Input | Iterable[Input],
        *,
        threshold: float | None = None,
        open: bool = False,
        relations: Collection[str] | None = None,
    ) -> list[Triple]:
        """The triples of one text or several, in reading order."""
        return list(self.stream(texts, threshold=threshold, open=open, relations=relations))

    def stream(
        self,
        texts: Input | Iterable[Input],
        *,
        threshold: float | None = None,
        open: bool = False,
        relations: Collection[str] | None = None,
    ) -> Iterator[Triple]:
        """As `extract`, but lazily. Among several bare strings, a triple's `doc` is its text's index."""
        findings = self._findings(given_documents(texts), threshold=threshold, open=open, relations=relations)
        return (triple for finding in findings for triple in finding.triples)

    def _findings(
        self,
        documents: Iterable[Document],
        *,
        threshold: float | None = None,
        open: bool = False,
        relations: Collection[str] | None = None,
        read_batches: ReadBatches | None = None,
    ) -> Iterator[Finding]:
        """Checks the options at once; reads lazily."""
        expect(threshold, Real | None, "a number from 0 to 1 as threshold")
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"the threshold must be between 0 and 1, not {threshold}")
        wanted = None if relations is None else names(relations, "relations")
        if not open and (unknown := sorted((wanted or set()) - set(self.relations))):
            raise InputError(f"the model has no relation {', '.join(unknown)}. It knows: {' '.join(self.relations)}")
        least = threshold if threshold is not None else 0.0 if open else self.threshold
        return self._assembled(
            documents, least, wanted, read_batches or partial(map_ahead, partial(self._read, open=open))
        )

    def _assembled(
        self, documents: Iterable[Document], threshold: float, wanted: set[str] | None, read_batches: ReadBatches
    ) -> Iterator[Finding]:
        under_way: deque[Batch] = deque()

        def texts() -> Iterator[list[str]]:
            for batch in batches(documents):
                under_way.append(batch)
                yield [without_stop(sentence.text) for _, sentence, _ in batch if sentence]

        relations = {relation.name: relation for relation in self._reader.schema.relations}
        assembler = None
        for readings in map(iter, read_batches(texts())):
            for document, sentence, last in under_way.popleft():
                assembler = assembler or Assembler(document, self._reader, self._resolver, relations)
                found = assembler.assemble(sentence, next(readings), threshold, wanted) if sentence else ((), ())
                yield Finding(document, sentence, *found, last)
                assembler = None if last else assembler

    def _read(self, texts: Sequence[str], open: bool = False) -> list[Reading]:
        """All the models' work for some normalised sentences. It keeps no state."""
        analyses = self._analyser.analyse(texts)
        if not open:
            return self._reader.read(analyses)
        readings = self._reader.finder.read(analyses, linked=False)
        return [replace(r, links=tuple(open_links(r.analysis, clear_mentions(r.mentions)))) for r in readings]

    def _explain(self, text: str, subject: Span, obj: Span) -> Explanation:
        return explain(self._analyser, self._reader.classifier, text, subject, obj)
