"""What no output may replace. Every writer asks here before it does any work."""

import os
import re
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from zhrel.errors import InputError
from zhrel.reading.files import STANDARD_INPUT, SUFFIXES

Inputs = Iterable[str | Path | None]
"""The files and folders that a run reads. `-` is standard input, and what names no file is passed over."""

_HEAD = 2**20
_STRING = r'"(?:[^"\\]|\\.)*+"'


def _lines(line: str) -> str:
    """One line of a note may look like ours by chance, so the first twenty must."""
    return rf"(?:(?>{line}\n)){{20}}|(?:(?>{line}\n)){{1,19}}\Z"


_BEGINNINGS = {
    "text": _lines(r"(?=[^\s#-][^。\r\n]{0,2000}\n).+-[^\W\d][^-\n]*-.+"),
    "table": r"(?:\x1b\[1m)?triple\b.*score.*evidence",
    "jsonl": rf'\{{"source": {_STRING}, "doc": {_STRING}, "subject": \{{"name": ',
    "doccano": rf'\{{"text": {_STRING}, "entities": \[.*\], "relations": \[.*\], "source": {_STRING}, "doc": ',
    "label-studio": rf'\[\n(?:\{{"data": \{{"text": {_STRING}, "source": {_STRING}, "doc": {_STRING}\}}, "pre|\]\n\Z)',
    "csv": '\ufeff"subject","relation","object","subject_type","object_type","qualifiers",',
    "html": r"(?s:<!doctype html>.{0,1000}<title>知识图谱 · zhrel</title>)",
    "graphml": r'<\?xml .*\n<graphml (?s:.{0,3000})<(?:key id="names" for="node"|graph edgedefault="directed" />)',
    "turtle": r"(?:@prefix .*\n)*@prefix \w+: <urn:zhrel:|\n\Z",
    "cypher": "CREATE CONSTRAINT entity_id ",
}
_OTHER_BEGINNINGS = {
    "entities": '\ufeff"decision","name","other",',
    "vectors": r"\d+ \d+\n\S+ (?:-?\d|.{0,400}\ufffd)",
    "answers": _lines(r"[^\t\n]+\t[^\t。\r\n]*"),
}
_LIKE_DOCUMENTS = {"entities", "text", "table", "jsonl", "doccano", "label-studio", "csv", "xlsx", "html", "answers"}


def spare_inputs(targets: Iterable[Path], inputs: Inputs) -> None:
    """Refuses a target that the run reads, under any name, or that lies in a folder which it reads."""
    existing = {_identity(target.stat()): target for target in targets if target.is_file()}
    for source in filter(None, inputs) if existing else ():
        for found in _statuses(source):
            if target := existing.get(_identity(found)):
                what = f"a file in the input folder {source}" if os.path.isdir(source) else f"the input {source}"
                what = "the input that is redirected from it" if source == STANDARD_INPUT else what
                raise InputError(f"{target} would overwrite {what}; write the output somewhere else")


def spare_documents(path: Path, format: str) -> None:
    """`-o notes/*.txt`, with the output's name forgotten, must not cost the first note."""
    could_be_one = format in _LIKE_DOCUMENTS or path.suffix.lower() in SUFFIXES
    if could_be_one and path.is_file() and path.stat().st_size and not _is_ours(path, format):
        raise InputError(
            f"{path} exists, and does not look like zhrel's output; name another file, or give --force to replace it"
        )


def _identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def _statuses(source: str | Path) -> Iterator[os.stat_result]:
    pending: list[str | Path | int] = [0 if source == STANDARD_INPUT else source]
    seen = set()
    while pending:
        with suppress(OSError, ValueError):
            status = os.stat(entry := pending.pop())
            if not stat.S_ISDIR(status.st_mode):
                yield status
            elif _identity(status) not in seen:
                seen.add(_identity(status))
                pending += [inside.path for inside in os.scandir(entry)]


def _is_ours(path: Path, format: str) -> bool:
    with path.open("rb") as file:
        head = file.read(_HEAD).decode(errors="replace")
    if head.startswith("PK\x03\x04"):
        return _is_our_workbook(path)
    beginnings = [_OTHER_BEGINNINGS[format]] if format in _OTHER_BEGINNINGS else _BEGINNINGS.values()
    return any(re.match(beginning, head) for beginning in beginnings)


def _is_our_workbook(path: Path) -> bool:
    # Whatever stops openpyxl, the file is not known to be ours.
    with suppress(Exception), path.open("rb") as file:
        from openpyxl import load_workbook

        book = load_workbook(file, read_only=True)
        header = next(book["facts"].values)[:4]
        return book.sheetnames == ["facts", "entities"] and header == ("subject", "relation", "object", "subject_type")
    return False
