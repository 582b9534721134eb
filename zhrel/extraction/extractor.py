"""The one pipeline behind the command line, the web app and the Python API."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from zhrel.analysis.analyser import Analyser
from zhrel.errors import InputError
from zhrel.extraction.discourse import Discourse
from zhrel.extraction.explanation import Explanation, explain
from zhrel.extraction.open_triples import open_links
from zhrel.extraction.readers import load_reader
from zhrel.records import Document, Reading, Sentence, Span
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
        self._reader = load_reader(model, device)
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
        texts: str | Document | Iterable[str | Document],
        *,
        threshold: float | None = None,
        open: bool = False,
        relations: Collection[str] | None = None,
    ) -> list[Triple]:
        """The triples of one text or several, in reading order."""
        return list(self.stream(texts, threshold=threshold, open=open, relations=relations))

    def stream(
        self,
        texts: str | Document | Iterable[str | Document],
        *,
        threshold: float | None = None,
        open: bool = False,
        relations: Collection[str] | None = None,
    ) -> Iterator[Triple]:
        """As `extract`, but lazily. Among several bare strings, a triple's `doc` is its text's index."""
        findings = self._findings(_documents(texts), threshold=threshold, open=open, relations=relations)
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
        raise NotImplementedError

    def _read(self, texts: Sequence[str], open: bool = False) -> list[Reading]:
        """All the models' work for some normalised sentences. It keeps no state."""
        raise NotImplementedError

    def _explain(self, text: str, subject: Span, obj: Span) -> Explanation:
        raise NotImplementedError
