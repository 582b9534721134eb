"""How the user wants files read."""

import io
from collections.abc import Callable
from dataclasses import dataclass

from zhrel.errors import InputError
from zhrel.reading import limits
from zhrel.schema import Schema


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    format: str | None = None
    """An extension without its dot, which overrules the file's own."""
    in_parts: bool = False
    """Whether a long text file comes as several `Part`s, so that memory does not grow with it."""
    subject_column: str | None = None
    schema: Schema | None = None
    """A sheet with no text column is read as a table if a header names one of its relations. None: the bundled."""
    most_scans: int = limits.SCANS
    """The pages of one PDF that may need OCR."""
    progress: Callable[[str], None] | None = None
    """Is told of each page before OCR, which takes seconds."""

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, gb18030, big5 or utf-16") from None
