"""The one pipeline behind the command line, the web app, the Python API and training."""

import json
import re
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from numbers import Real
from pathlib import Path

from zhrel.analysis.analyser import Analyser
from zhrel.arguments import expect, names
from zhrel.errors import InputError, ModelError
from zhrel.extraction.assembly import Assembler
from zhrel.extraction.calibration import Calibration
from zhrel.extraction.coreference.resolver import Resolver
from zhrel.extraction.explanation import Explanation, explain
from zhrel.extraction.linkers import BlockLinker, Linker
from zhrel.extraction.linkers.joint import JointLinker
from zhrel.extraction.linkers.layout.linker import LayoutLinker
from zhrel.extraction.linkers.open import OpenLinker
from zhrel.extraction.linkers.pairwise import PairLinker
from zhrel.extraction.parting import by_sentence
from zhrel.folder import MENTIONS, RESOLVER, Kind, check_analyser, loading, locate, read_config
from zhrel.joint.reader import SentenceReader
from zhrel.models.base import RelationModel
from zhrel.models.registry import load_model
from zhrel.records import Document, Reading, Sentence, Span
from zhrel.runtime.threads import map_ahead
from zhrel.schema import Schema
from zhrel.text.batches import Batch, batches
from zhrel.text.normalise import without_stop
from zhrel.text.windows import Window
from zhrel.triples import Argument, Triple

_HELD_SENTENCES = 500
"""A block's sentences wait for its last one, but no more than these."""
_LETTER = re.compile(r"[^\W\d]")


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
"""Applies `Pipeline.read` to each batch of sentences, in order and lazily, wherever it likes."""
_Read = tuple[Document, Sentence | None, Reading | None, bool]


@dataclass
class Pipeline:
    analyser: Analyser
    schema: Schema
    linkers: Sequence[Linker]
    resolver: Resolver
    classifier: RelationModel
    """Whose attention explains a triple."""
    open_linkers: Sequence[Linker] = ()
    block_linkers: Sequence[BlockLinker] = ()
    """They need a document's text and run no model, so they run here and not in the workers."""
    calibration: Calibration = field(default_factory=Calibration)
    threshold: float = 0.5

    def findings(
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
        known = self.schema.by_name
        if not open and (unknown := sorted((wanted or set()) - known.keys())):
            raise InputError(f"the model has no relation {', '.join(unknown)}. It knows: {' '.join(known)}")
        least = threshold if threshold is not None else 0.0 if open else self.threshold
        read_batches = read_batches or partial(map_ahead, partial(self.read, open=open))
        read = _read(batches(documents, 0 if open else self.schema.reach), read_batches)
        return self._assembled(read, least, wanted, () if open else self.block_linkers)

    def read(self, texts: Sequence[str], open: bool = False) -> list[Reading]:
        """All the models' work for some normalised sentences. It keeps no state."""
        readings = [Reading(analysis, (), ()) for analysis in self.analyser.analyse(texts)]
        for linker in self.open_linkers if open else self.linkers:
            readings = linker.link(readings)
        return readings

    def explain(self, text: str, subject: Span, obj: Span) -> Explanation:
        return explain(self.analyser, self.classifier, text, subject, obj, self.schema.reach)

    def _assembled(
        self, read: Iterable[_Read], threshold: float, wanted: set[str] | None, linkers: Sequence[BlockLinker]
    ) -> Iterator[Finding]:
        assembler = None
        block: list[tuple[Sentence, Reading | None]] = []

        def findings(document: Document, last: bool) -> Iterator[Finding]:
            assert assembler
            for (sentence, _), found in zip(block, assembler.assemble(block, threshold, wanted), strict=True):
                yield Finding(document, sentence, *found, last and sentence is block[-1][0])
            block.clear()

        for document, sentence, reading, last in read:
            if sentence is None:
                yield Finding(document, None, (), (), last)
                continue
            if block and (sentence.block is not block[0][0].block or len(block) == _HELD_SENTENCES):
                yield from findings(document, False)
            assembler = assembler or Assembler(document, self.schema, self.resolver, self.calibration, linkers)
            block.append((sentence, reading))
            if last:
                yield from findings(document, True)
                assembler = None


def _read(batched: Iterable[Batch], read_batches: ReadBatches) -> Iterator[_Read]:
    """The models read a text once in a batch, and never a cell that is only a number."""
    under_way: deque[tuple[Batch, list[str]]] = deque()

    def text_of(window: Window | None) -> str:
        sentence = window.joined() if window else None
        number = sentence and sentence.block.kind in ("row", "header") and not _LETTER.search(sentence.text)
        return without_stop(sentence.text) if sentence and not number else ""

    def texts() -> Iterator[list[str]]:
        for batch in batched:
            under_way.append((batch, [text_of(window) for _, window, _ in batch]))
            yield list(dict.fromkeys(filter(None, under_way[-1][1])))

    for readings in read_batches(texts()):
        batch, sent = under_way.popleft()
        by_text = dict(zip(dict.fromkeys(filter(None, sent)), readings, strict=True))
        for (document, window, last), text in zip(batch, sent, strict=True):
            if window is None:
                yield document, None, None, last
                continue
            for sentence, reading in by_sentence(window, by_text.get(text)):
                yield document, sentence, reading, last and sentence is window.sentences[-1]


def joint_pipeline(analyser: Analyser, reader: SentenceReader, resolver: Resolver) -> Pipeline:
    open_linkers = JointLinker(reader, linked=False), OpenLinker(reader.schema)
    return Pipeline(
        analyser, reader.schema, [JointLinker(reader)], resolver, reader, open_linkers, [LayoutLinker(reader.schema)]
    )


def load_pipeline(
    model: str | Path | None = None,
    *,
    ltp: str | Path | None = None,
    dictionary: str | Path | None = None,
    segmenter: str = "ltp",
    device: str = "cpu",
) -> Pipeline:
    folder = locate(model)
    config = read_config(folder)
    if config.get("language") != "zh":
        raise ModelError(f"{folder}: extraction needs a Chinese model. Use this one with `zhrel classify`.")
    if config["kind"] == Kind.CLASSIFIER:
        raise ModelError(
            f"{folder}: this model names the relation of a marked pair, and cannot find entities. "
            "Use it with `zhrel classify`, or train it again with --extractor."
        )
    check_analyser(folder, ltp)
    joint = folder if config["kind"] == Kind.JOINT else folder / MENTIONS
    reader, scoring = SentenceReader.load(joint, device), read_config(joint)
    analyser = Analyser(ltp, dictionary=dictionary, segmenter=segmenter, device=device)
    with loading(joint):
        pipeline = joint_pipeline(analyser, reader, Resolver(json.loads((joint / RESOLVER).read_bytes())))
        slope, intercept = map(float, scoring.get("calibration", (1, 0)))
        discounts = {name: float(discount) for name, discount in scoring.get("discounts", {}).items()}
        pipeline.calibration, pipeline.threshold = Calibration(slope, intercept, discounts), float(scoring["threshold"])
    if config["kind"] == Kind.PAIRWISE:
        pipeline.classifier = load_model(folder, device)
        pipeline.linkers = [JointLinker(reader, linked=False), PairLinker(pipeline.classifier, reader.schema)]
    return pipeline
