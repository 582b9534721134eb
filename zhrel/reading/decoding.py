"""From bytes to text."""

import codecs
import io
from typing import BinaryIO, TextIO

from zhrel.errors import InputError

_SAMPLE = 200_000
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs"]


def check_encoding(encoding: str | None) -> None:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding or "utf-8")
    except LookupError:
        raise InputError(f"unknown encoding {encoding!r}; try utf-8, gb18030, big5 or utf-16") from None


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    import chardet

    encoding = encoding or chardet.detect(data)["encoding"] or "utf-8"
    try:
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        raise InputError(f"{source}: not valid {encoding} text; name its encoding with --encoding") from None
