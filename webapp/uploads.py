"""Reads uploaded files: documents to extract from, and triples that were saved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice

from zhrel.errors import ZhrelError
from zhrel.reading.errors import ReadError
from zhrel.reading.files import read_bytes
from zhrel.reading.options import ReadOptions
from zhrel.reading.saved import read_triples
from zhrel.records import Document
from zhrel.triples import Triple

from . import limits
from .lanes import Lanes
from .problems import Problem, in_chinese


@dataclass
class Uploads:
    documents: list[Document] = field(default_factory=list)
    saved: list[Triple] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    """One for each file, page or row that could not be read."""

    def read(self, data: bytes, name: str, options: ReadOptions, lanes: Lanes) -> None:
        def report(problem: ZhrelError) -> None:
            self.problems.append(in_chinese(problem, name))
            limits.check_size(0, len(self.problems))

        lane = lanes.for_file(len(data))
        try:
            try:
                self.documents += lane.run(self._within_limits(read_bytes(data, name, options, report=report)))
            except ReadError as error:
                if error.facts.get("reason") != "triples":
                    raise
                triples = read_triples(BytesIO(data), name, say=lambda _: None)
                self.saved += lane.run(islice(triples, limits.MAX_SAVED + 1))
                limits.check_saved(len(self.saved))
        except ZhrelError as error:
            report(error)

    def _within_limits(self, documents: Iterable[Document]) -> Iterator[Document]:
        characters = sum(len(document.text) for document in self.documents)
        for count, document in enumerate(documents, len(self.documents) + 1):
            characters += len(document.text)
            limits.check_size(characters, count)
            yield document
