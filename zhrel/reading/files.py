"""Paths, folders, standard input and uploads, as one stream of documents."""

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from pathlib import Path
from typing import BinaryIO

from zhrel.errors import InputError, MissingExtraError, ZhrelError
from zhrel.reading.decoding import peek
from zhrel.reading.errors import Item, ReadError
from zhrel.reading.kinds import PICTURES, READERS, UNREAD_DOCUMENTS, extension, format_of, has_ocr
from zhrel.reading.options import ReadOptions
from zhrel.records import Document

SUFFIXES = tuple(f".{suffix}" for suffix in READERS)
STANDARD_INPUT = "-"
_PATIENCE = 20
"""A file is given up when this many records fail before one succeeds."""

Report = Callable[[ZhrelError], None]


def is_notice(problem: ZhrelError) -> bool:
    return isinstance(problem, ReadError) and problem.kind == "skipped"


def strictly(problem: ZhrelError) -> None:
    if not is_notice(problem):
        raise problem
    warnings.warn(str(problem), stacklevel=2)


def find_files(paths: Iterable[str | os.PathLike[str]], report: Report = strictly) -> list[str]:
    """The files to read, each once and in order, with folders opened. A missing path is an error at once."""
    files: dict[str, str] = {}
    for path in (os.fspath(given) for given in paths):
        if path != STANDARD_INPUT and not os.path.exists(path):
            raise InputError(f"{path[:200]}: no such file or folder")
        for file in _walk(path, report) if path != STANDARD_INPUT and os.path.isdir(path) else [path]:
            files.setdefault(os.path.realpath(file), file)
    return list(files.values())


def _walk(folder: str, report: Report) -> list[str]:
    found: list[str] = []
    others: list[str] = []
    wanted = {*READERS, *UNREAD_DOCUMENTS}.difference(() if has_ocr() else PICTURES)
    root, seen = Path(folder).resolve(), set()
    for parent, folders, names in os.walk(
        os.path.normpath(folder),
        onerror=lambda error: report(InputError(f"{error.filename}: {error.strerror}")),
        followlinks=True,
    ):
        real = Path(parent).resolve()
        if real in root.parents:
            report(ReadError(f"skipped {parent}: a link to a folder above this one", "skipped"))
        if real in seen or real in root.parents:
            folders.clear()
            continue
        seen.add(real)
        # A browser saves a page's scripts, frames and pictures in NAME_files.
        assets = {f"{Path(name).stem}_files" for name in names if extension(name) in ("html", "htm")}
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in {"__MACOSX", *assets})
        for name in sorted(name for name in names if not name.startswith((".", "~$"))):
            (found if extension(name) in wanted else others).append(os.path.join(parent, name))
    if others:
        listed = ", ".join(others[:5]) + (f" and {len(others) - 5} more" if len(others) > 5 else "")
        pictures = any(extension(name) in PICTURES for name in others)
        hint = f"; {MissingExtraError('reading pictures', 'ocr')}" if pictures else ""
        report(ReadError(f"skipped {listed}: pictures, or other files that are not documents{hint}", "skipped"))
    if not found:
        report(ReadError(f"{folder}: no documents in this folder (zhrel reads {' '.join(SUFFIXES)})", "empty"))
    return found


def read_files(files: Iterable[str], options: ReadOptions, report: Report = strictly) -> Iterator[Document]:
    """Whatever cannot be read goes to `report`; if that returns, reading goes on."""
    for source in files:
        for item in _items_of(source, options):
            if isinstance(item, Document):
                yield item
            else:
                report(item)


def read_bytes(
    data: bytes, name: str, options: ReadOptions | None = None, report: Report = strictly
) -> Iterator[Document]:
    """The documents of a file held in memory. Its format follows `name`."""
    for item in _items(io.BytesIO(data), name, options or ReadOptions()):
        if isinstance(item, Document):
            yield item
        else:
            report(item)


def _items_of(source: str, options: ReadOptions) -> Iterator[Document | ZhrelError]:
    try:
        with open(sys.stdin.fileno(), "rb", closefd=False) if source == STANDARD_INPUT else open(source, "rb") as file:
            yield from _items(file, source, options)
    except ZhrelError as error:
        yield error
    except OSError as error:
        yield InputError(f"{source}: {error.strerror or error}")
    except MemoryError:
        yield ReadError(f"{source}: not enough memory to read it; split it", "too-large")


def _items(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    head, file = peek(file, 1024)
    if not head:
        raise ReadError(f"{source}: the file is empty", "empty")
    module, function = READERS[format_of(source, head, options.format)]
    found, failures = False, 0
    try:
        for item in getattr(import_module(f"zhrel.reading.{module}"), function)(file, source, options):
            if isinstance(item, ReadError):
                failures += not is_notice(item)
                yield item
                if failures == _PATIENCE and not found:
                    raise ReadError(
                        f"{source}: the first {_PATIENCE} records failed, so the rest were left",
                        "record",
                        reason="gave-up",
                    )
            elif item.text and not item.text.isspace():
                found = True
                yield item
    except UnicodeError as error:
        raise ReadError(f"{source}: {error}; check --encoding", "encoding") from None
    if not found and not failures:
        raise ReadError(f"{source}: the file is empty, or holds no text", "empty")
