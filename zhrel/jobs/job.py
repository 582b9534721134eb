"""One run of `zhrel extract`, from its files to its output."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import BinaryIO

from zhrel.errors import InputError, ZhrelError
from zhrel.folder import extractor_schema
from zhrel.graph.identity import Identity
from zhrel.jobs import steps
from zhrel.jobs.reporting import Reporter
from zhrel.jobs.settings import Models
from zhrel.reading.files import STANDARD_INPUT, is_notice, read_files
from zhrel.reading.given import noting_no_chinese
from zhrel.reading.options import ReadOptions
from zhrel.records import Document
from zhrel.writing.formats import write
from zhrel.writing.lines import Result
from zhrel.writing.saving import draft, publish, targets


class _NothingRead(Exception):
    """Every input failed, and each failure has been reported."""


Work = Callable[[Iterator[Document]], Iterator[steps.Step]]


@dataclass(kw_only=True)
class Job:
    files: list[str]
    reading: ReadOptions
    models: Models
    threshold: float | None
    open: bool
    relations: list[str] | None
    format: str
    identity: Identity
    workers: int
    scheduler: str | None
    reporter: Reporter
    _failed_files: set[str] = field(default_factory=set)

    def to_stream(self, out: BinaryIO) -> None:
        with ExitStack() as stack, suppress(_NothingRead):
            stack.callback(self.reporter.clear)
            write(self.format, self._results(self._work(stack)), out, self.identity)
            out.flush()

    def to_file(self, path: Path, resume: bool) -> None:
        from zhrel.jobs.journal import journal_for

        with suppress(_NothingRead), journal_for(path) as journal, ExitStack() as stack:
            stack.callback(self.reporter.clear)
            journal.begin(self._fingerprint(), resume, self.reporter.say)
            results = self._results(partial(journal.steps, work=self._work(stack)))
            try:
                drafts = draft(journal.folder, path, self.format, results, self.identity)
            except KeyboardInterrupt:
                self.reporter.say("stopped; the same command goes on from here")
                raise
            publish(drafts, self._destination(path), like=path)

    def _destination(self, path: Path) -> Path:
        """An earlier output gives way only to a run that read at least one file without a failure."""
        earlier = any(target.exists() for target in targets(path, self.format))
        if not earlier or len(self._failed_files) < len(self.files):
            return path
        names = (f"{path.stem}.incomplete{number if number > 1 else ''}{path.suffix}" for number in count(1))
        beside = next(other for other in map(path.with_name, names) if not other.exists())
        self.reporter.say(f"{path} is left as it was; what could be read is in {beside}")
        return beside

    def _work(self, stack: ExitStack) -> Work:
        """The models and workers start with the first document, so that a bad input is reported at once."""

        def work(documents: Iterator[Document]) -> Iterator[steps.Step]:
            first = next(documents, None)
            if first is None:
                return
            extractor = self.models.load()
            read_batches = None
            if self.scheduler is not None:
                from zhrel.jobs.cluster import cluster_workers

                read_batches = stack.enter_context(
                    cluster_workers(self.models, self.scheduler, self.open, self.reporter.say)
                )
            elif self.workers > 1:
                from zhrel.jobs.workers import local_workers

                read_batches = stack.enter_context(local_workers(self.models, self.workers, self.open))
            find = partial(
                extractor.pipeline.findings,
                threshold=self.threshold,
                open=self.open,
                relations=self.relations,
                read_batches=read_batches,
            )
            yield from steps.run(find, chain([first], documents))

        return work

    def _documents(self) -> Iterator[Document]:
        def report(source: str, problem: ZhrelError) -> None:
            if not is_notice(problem):
                self._failed_files.add(source)
            self.reporter.problem(problem)

        reading = replace(self.reading, progress=self.reporter.show, schema=extractor_schema(self.models.model))
        for source in self.files:
            yield from noting_no_chinese(read_files([source], reading, partial(report, source)), self.reporter.say)

    def _results(self, work: Work) -> Iterator[Result]:
        anything = False
        for step in work(self._documents()):
            if step.failure:
                self._failed_files.add(step.document.source)
                self.reporter.problem(InputError(step.failure))
            self.reporter.advance(step.document.source, step.characters, step.last and not step.failure)
            anything = anything or bool(step.triples)
            if step.triples or step.last:
                yield step.document, step.triples
        self.reporter.clear()
        if not self.reporter.documents and self.reporter.failures:
            raise _NothingRead
        if not anything:
            self.reporter.say("no triples found" + ("" if self.open else "; try --open, or a lower --threshold"))

    def _fingerprint(self) -> dict[str, str]:
        """The output's format and the aliases are left out: they only act on triples once those are found."""
        options = {"threshold": self.threshold, "open": self.open, "relations": self.relations, **asdict(self.reading)}
        return {
            **self.models.fingerprint(),
            **{f"the option {name.replace('_', ' ')}": repr(value) for name, value in options.items()},
            **{f"the input {file}": _stamp(file) for file in self.files},
        }


def _stamp(file: str) -> str:
    """A pipe has none; the journal's checksums cover what came through it."""
    if file == STANDARD_INPUT or not os.path.isfile(file):
        return "stream"
    status = os.stat(file)
    return f"{status.st_size} {status.st_mtime_ns}"
