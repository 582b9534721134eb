"""How the user wants files read."""

import io
from dataclasses import dataclass

from zhrel.errors import InputError


@dataclass(frozen=True, slots=True)
class ReadOptions:
    encoding: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    format: str | None = None
    """An extension without its dot, which overrules the file's own."""
    in_parts: bool = False
    """Whether a long text file comes as several `Part`s, so that memory does not grow with it."""

    def __post_init__(self) -> None:
        try:
            io.TextIOWrapper(io.BytesIO(), self.encoding or "utf-8")
        except LookupError:
            raise InputError(f"unknown encoding {self.encoding!r}; try utf-8, gb18030, big5 or utf-16") from None
