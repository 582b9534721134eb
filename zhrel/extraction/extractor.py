"""The public face of the pipeline."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from zhrel.arguments import PATH, expect
from zhrel.extraction.pipeline import load_pipeline
from zhrel.reading.given import Input, given_documents
from zhrel.triples import Triple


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
        self.pipeline = load_pipeline(model, ltp=ltp, dictionary=dictionary, segmenter=segmenter, device=device)

    @property
    def relations(self) -> tuple[str, ...]:
        """The relations that the model knows."""
        return tuple(self.pipeline.schema.by_name)

    @property
    def threshold(self) -> float:
        """The least score that a triple needs by default."""
        return self.pipeline.threshold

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
        documents = given_documents(texts, self.pipeline.schema)
        findings = self.pipeline.findings(documents, threshold=threshold, open=open, relations=relations)
        return (triple for finding in findings for triple in finding.triples)
