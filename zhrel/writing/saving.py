"""Writes a result to disk whole, or not at all."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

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


def draft(scratch: Path, path: Path, format: str, results: Iterable[Result], identity: Identity) -> list[Path]:
    """Writes, in the folder `scratch`, a file for each of the targets of `path`."""
    if targets(path, format) == [path]:
        with (scratch / "draft").open("wb") as file:
            write(format, results, file, identity)
        return [scratch / "draft"]
    for name, data in bulk_files(graph_of(results, identity)).items():
        (scratch / name).write_bytes(data)
    return [scratch / name for name in BULK_FILES]


def publish(drafts: list[Path], path: Path, format: str) -> None:
    """Moves finished drafts into place, following links and keeping an earlier file's permissions."""
    for finished, target in zip(drafts, targets(path, format) if len(drafts) > 1 else [path], strict=True):
        with finished.open("r+b") as file:
            os.fsync(file.fileno())
        target.parent.mkdir(exist_ok=True)
        if target.exists():
            shutil.copymode(target, finished)
        shutil.move(finished, target.resolve())
