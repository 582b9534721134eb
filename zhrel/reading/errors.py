"""Why a file, or a part of one, was not read."""

from collections.abc import Sequence
from typing import Any, Literal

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
    """`kind` and `facts` let a caller word the error itself. `skipped` is only a notice: the part held no text to read.

    Among the facts, `reason` narrows the kind, and `place` is written as an evidence's is. An error of a column has the
    `option` to set, the name that is `missing`, and `choices`: a value for the option beside each of `columns`.
    """

    def __init__(self, message: str, kind: Kind = "damaged", columns: Sequence[str] = (), **facts: Any) -> None:
        super().__init__(message)
        self.kind = kind
        self.columns = tuple(columns)
        self.facts = facts


Item = Document | ReadError
"""A reader yields an error that it can read on from, and raises one that it cannot."""
