"""Writes a result to disk whole, or not at all."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from zhrel.errors import InputError
from zhrel.graph.identity import Identity
from zhrel.writing.formats import graph_of, write
from zhrel.writing.lines import Result
from zhrel.writing.neo4j import BULK_FILES, bulk_files


def targets(path: Path, format: str) -> list[Path]:
    """The files that saving to `path` writes: two in a folder for a bulk import, and else the path itself."""
    in_folder = format == "neo4j" and path.suffix.lower() != ".zip" and not path.is_file()
    return [path / name for name in BULK_FILES] if in_folder else [path]


def is_stream(path: Path) -> bool:
    """A device or a pipe, such as /dev/null, is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_output(path: Path, format: str, inputs: Iterable[str | Path]) -> None:
    """Refuses, before any work is done, a path that cannot or must not be written."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}; create it first")
    existing = [target for target in targets(path, format) if target.exists()]
    if any(target.is_dir() for target in existing):
        raise InputError(f"{path} is a folder; give a file's name")
    for source in inputs if existing else ():
        if os.path.exists(source) and any(target.samefile(source) for target in existing):
            raise InputError(f"{path} would overwrite the input {source}; write the output somewhere else")


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block succeeds. It is drafted beside it, or in `scratch`."""
    if is_stream(path):
        with path.open("wb") as stream:
            yield stream
        return
    path = path.resolve()
    draft = scratch / f"draft-{path.name}" if scratch else path.with_name(f".zhrel-{os.urandom(6).hex()}")
    try:
        with draft.open("wb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def save(path: Path, format: str, results: Iterable[Result], identity: Identity, scratch: Path | None = None) -> None:
    if targets(path, format) == [path]:
        with replacing(path, scratch) as file:
            write(format, results, file, identity)
        return
    files = bulk_files(graph_of(results, identity))
    path.mkdir(exist_ok=True)
    with ExitStack() as stack:
        for name, data in files.items():
            stack.enter_context(replacing(path / name, scratch)).write(data)
