"""Why a file, or a part of one, was not read."""

from collections.abc import Sequence
from typing import Literal

from zhrel.errors import InputError
from zhrel.records import Document

Kind = Literal[
    "empty",
    "encoding",
    "binary",
    "picture",
    "scanned",
    "old-format",
    "unsupported",
    "encrypted",
    "damaged",
    "column",
    "record",
    "too-large",
    "skipped",
]


class ReadError(InputError):
    """`kind` lets a caller word the error itself. `skipped` is only a notice: the part held no text to read."""

    def __init__(self, message: str, kind: Kind = "damaged", columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.kind = kind
        self.columns = tuple(columns)


Item = Document | ReadError
"""A reader yields an error that it can read on from, and raises one that it cannot."""
