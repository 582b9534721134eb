"""A record of each finished document, from which a killed job goes on.

The output is written afresh from the journal and then from new work, so every format can be resumed.
"""

import json
import shutil
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from zhrel.errors import InputError
from zhrel.jobs.settings import differences
from zhrel.jobs.steps import Step
from zhrel.records import Document
from zhrel.triples import Argument, Evidence, Triple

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


def _triple(fields: dict[str, Any]) -> Triple:
    parts: dict[str, Any] = {end: Argument(**fields[end]) for end in ("subject", "object")}
    parts["evidence"] = Evidence(**fields["evidence"])
    return Triple(**fields | parts)


class Journal:
    """One line for the job's fingerprint, then one for each document, in the input's order."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.path = folder / "journal.jsonl"
        self.holds_work = self.path.exists()

    def begin(self, fingerprint: dict[str, str], resume: bool, say: Callable[[str], None]) -> None:
        earlier = None
        if self.holds_work:
            with self.path.open("rb") as file:
                earlier = _whole(file.readline())
        if resume and isinstance(earlier, dict):
            if changed := differences(earlier, fingerprint):
                raise InputError(f"cannot resume, for this has changed: {', '.join(changed[:5])}; {_START_OVER}")
            return
        if resume:
            say("nothing to resume; starting from the beginning")
        elif earlier:
            say("starting over, though an unfinished job was here; --resume is what continues one")
        self.holds_work = False
        self.path.write_bytes(_line(fingerprint))

    def steps(
        self, documents: Iterable[Document], work: Callable[[Iterator[Document]], Iterator[Step]]
    ) -> Iterator[Step]:
        """The recorded documents' steps, then those that `work` gives for the rest."""
        remaining = iter(documents)
        with self.path.open("r+b") as file:
            end = len(file.readline())
            while entry := _whole(line := file.readline()):
                document = next(remaining, None)
                if document is None or _checksum(document) != entry["checksum"]:
                    raise InputError(f"cannot resume, for the input has changed; {_START_OVER}")
                end += len(line)
                yield Step(document, tuple(map(_triple, entry["triples"])), True, failure=entry["failure"])
            file.seek(end)
            file.truncate()
            triples: list[dict[str, Any]] = []
            for step in work(remaining):
                triples += (triple.to_dict() for triple in step.triples)
                if step.last:
                    file.write(
                        _line({"checksum": _checksum(step.document), "failure": step.failure, "triples": triples})
                    )
                    file.flush()
                    triples, self.holds_work = [], True
                yield step


@contextmanager
def journal_for(output: Path) -> Iterator[Journal]:
    """Kept in a folder beside the output, which goes when the job ends or if it fails with nothing done."""
    output = output.resolve()
    folder = output.with_name(f".{output.name}.unfinished")
    folder.mkdir(exist_ok=True)
    try:
        lock = FileLock(folder / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{output}: another zhrel is writing it") from None
    journal = Journal(folder)
    try:
        with lock:
            yield journal
        journal.holds_work = False
    finally:
        if not journal.holds_work:
            shutil.rmtree(folder, ignore_errors=True)
