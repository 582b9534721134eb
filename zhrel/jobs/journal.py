"""A record of each finished document, from which a killed job goes on.

The output is written afresh from the journal and then from new work, so every format can be resumed.
"""

import json
import os
import shutil
import zlib
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from zhrel.errors import InputError
from zhrel.jobs.settings import differences
from zhrel.jobs.steps import Step
from zhrel.reading.saved import triple_from
from zhrel.records import Document
from zhrel.writing.saving import private_file, private_folder

_START_OVER = "run without --resume to start over"


def _line(value: Any) -> bytes:
    return json.dumps(value, ensure_ascii=False).encode(errors="surrogatepass") + b"\n"


def _whole(line: bytes) -> Any:
    """What a line holds, or None if the job was killed while writing it."""
    try:
        return json.loads(line) if line.endswith(b"\n") else None
    except ValueError:
        return None


def _checksum(document: Document) -> int:
    return zlib.crc32(f"{document.source}\0{document.id}\0{document.text}".encode(errors="surrogatepass"))


class Journal:
    """One line for the job's fingerprint, then one for each document, in the input's order.

    Nothing in it is overwritten until a new document is finished, so a run that cannot start costs no work.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "journal.jsonl"
        self._header, self._matches, self._resume = b"", False, False

    def begin(self, fingerprint: dict[str, str], resume: bool, say: Callable[[str], None]) -> None:
        """A job that matches the journal goes on from it. With `resume`, one that does not is refused."""
        earlier = None
        with suppress(FileNotFoundError), self.path.open("rb") as file:
            earlier = _whole(file.readline())
        self._header, self._matches, self._resume = _line(fingerprint), earlier == fingerprint, resume
        if self._matches:
            say("going on with the unfinished job")
        elif isinstance(earlier, dict):
            changed = ", ".join(differences(earlier, fingerprint)[:5])
            if resume:
                raise InputError(f"cannot resume, for this has changed: {changed}; {_START_OVER}")
            say(f"not going on with the unfinished job, for this has changed: {changed}")
        elif resume:
            say("nothing to resume; starting from the beginning")

    def steps(
        self, documents: Iterable[Document], work: Callable[[Iterator[Document]], Iterator[Step]]
    ) -> Iterator[Step]:
        """The recorded documents' steps, then those that `work` gives for the rest."""
        remaining, end = (yield from self._recorded(iter(documents))) if self._matches else (iter(documents), 0)
        with ExitStack() as stack:
            file = None
            triples: list[dict[str, Any]] = []
            for step in work(remaining):
                triples += (triple.to_dict() for triple in step.triples)
                if step.last:
                    file = file or stack.enter_context(self._open_at(end))
                    file.write(
                        _line({"checksum": _checksum(step.document), "failure": step.failure, "triples": triples})
                    )
                    file.flush()
                    triples = []
                yield step

    def _recorded(self, documents: Iterator[Document]) -> Generator[Step, None, tuple[Iterator[Document], int]]:
        """Returns the documents that are left, and where their entries go."""
        with self.path.open("rb") as file:
            end = len(file.readline())
            while entry := _whole(line := file.readline()):
                document = next(documents, None)
                if document is None or _checksum(document) != entry["checksum"]:
                    if self._resume:
                        raise InputError(f"cannot resume, for the input has changed; {_START_OVER}")
                    return chain([document] if document else [], documents), end
                end += len(line)
                triples = tuple(map(triple_from, entry["triples"]))
                yield Step(document, triples, True, failure=entry["failure"])
        return documents, end

    def _open_at(self, end: int) -> BinaryIO:
        if end:
            os.truncate(self.path, end)
        else:
            private_file(self.path).write_bytes(self._header)
        return self.path.open("ab")


@contextmanager
def journal_for(output: Path) -> Iterator[Journal]:
    """Kept in a folder beside the output, which goes when the job ends or if it fails with nothing done."""
    output = output.resolve()
    folder = output.with_name(f".{output.name}.unfinished")
    private_folder(folder)
    try:
        lock = FileLock(folder / "lock", mode=0o600).acquire(blocking=False)
    except Timeout:
        raise InputError(f"{output}: another zhrel is writing it") from None
    journal = Journal(folder)
    try:
        with lock:
            yield journal
            journal.path.unlink(missing_ok=True)
    finally:
        if not journal.path.exists():
            shutil.rmtree(folder, ignore_errors=True)
