"""Writes a result to disk whole or not at all, and for no more readers than the file that it replaces had."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from zhrel.errors import InputError
from zhrel.graph.identity import Identity
from zhrel.writing.formats import graph_of, write
from zhrel.writing.guard import Inputs, spare_documents, spare_inputs
from zhrel.writing.lines import Result
from zhrel.writing.neo4j import BULK_FILES, bulk_files


def targets(path: Path, format: str) -> list[Path]:
    """The files that saving to `path` writes: two in a folder for a bulk import, and else the path itself."""
    in_folder = format == "neo4j" and path.suffix.lower() != ".zip" and not path.is_file()
    return [path / name for name in BULK_FILES] if in_folder else [path]


def is_stream(path: Path) -> bool:
    """A device or a pipe, such as /dev/null, is written to and never replaced."""
    return path.exists() and not path.is_file() and not path.is_dir()


def check_output(path: Path, format: str, inputs: Inputs, force: bool) -> None:
    """Refuses, before any work is done, a path that cannot or must not be written. `force` never frees an input."""
    if not path.absolute().parent.is_dir():
        raise InputError(f"{path}: there is no folder {path.parent}; create it first")
    if any(target.is_dir() for target in targets(path, format)):
        raise InputError(f"{path} is a folder; give a file's name")
    spare_inputs(targets(path, format), inputs)
    if not force:
        spare_documents(path, format)


def private_file(path: Path) -> Path:
    """A new, empty file that only its owner can read."""
    path.unlink(missing_ok=True)
    path.touch(0o600)
    return path


def private_folder(path: Path) -> None:
    path.mkdir(0o700, exist_ok=True)
    if (mode := path.stat().st_mode) & 0o077:
        # A FAT drive has no modes to set.
        with suppress(PermissionError):
            path.chmod(mode & ~0o077)


def copy_access(old: Path, new: Path) -> None:
    """Gives `new` the mode and access lists of `old` and, where the system lets us, its owner and group."""
    status = old.stat()
    for owner in (status.st_uid, -1) if hasattr(os, "chown") else ():
        with suppress(OSError):
            os.chown(new, owner, status.st_gid)
    with suppress(PermissionError):
        shutil.copystat(old, new)
        os.utime(new)
        if new.stat().st_gid != status.st_gid:
            # The group's rights were not meant for our group, which gets what others have.
            new.chmod(status.st_mode & ~stat.S_IRWXG | (status.st_mode & stat.S_IRWXO) << 3)


def draft(scratch: Path, path: Path, format: str, results: Iterable[Result], identity: Identity) -> list[Path]:
    """Writes, in the folder `scratch`, a file for each of the targets of `path`."""
    if targets(path, format) == [path]:
        with private_file(scratch / "draft").open("wb") as file:
            write(format, results, file, identity)
        return [scratch / "draft"]
    for name, data in bulk_files(graph_of(results, identity)).items():
        private_file(scratch / name).write_bytes(data)
    return [scratch / name for name in BULK_FILES]


def publish(drafts: list[Path], path: Path, like: Path | None = None) -> None:
    """Moves finished drafts into place, following links. They are as private as `like`, or as what they replace."""
    like, in_folder = like or path, len(drafts) > 1
    if in_folder and not path.exists():
        path.mkdir()
        if like != path:
            copy_access(like, path)
    for finished in drafts:
        target, old = (path / finished.name, like / finished.name) if in_folder else (path, like)
        with finished.open("r+b") as file:
            os.fsync(file.fileno())
        if not old.exists():
            # Any new file shows the mode that the user's umask asks for.
            (old := finished.with_name("new")).touch()
        copy_access(old, finished)
        shutil.move(finished, target.resolve())


@contextmanager
def scratch_beside(path: Path) -> Iterator[Path]:
    """A private folder on the same disk, from which a draft moves into place in one step."""
    with TemporaryDirectory(prefix=".zhrel-", dir=path.resolve().parent) as scratch:
        yield Path(scratch)


def write_whole(path: Path, data: bytes) -> None:
    if is_stream(path):
        path.write_bytes(data)
        return
    with scratch_beside(path) as scratch:
        private_file(scratch / "draft").write_bytes(data)
        publish([scratch / "draft"], path)
