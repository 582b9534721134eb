"""From bytes to text."""

import codecs
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import Any, BinaryIO, TextIO

from zhrel.reading import limits
from zhrel.reading.errors import ReadError

_SAMPLE = 1_000_000
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5hkscs")

# No codec yields a lone surrogate, so one can mark a bad byte until its line is known.
_BAD_BYTE = "\udfff"
_WINDOWS_EURO = re.compile(rb"((?:[^\x80-\xfe]|(?!\xa3\xe1)[\x81-\xfe].?)*+)(?:\x80|\xa3\xe1)?", re.DOTALL)


def _undecoded(error: UnicodeError) -> tuple[str, int]:
    """Windows adds € to GBK and to Big5, where Python's fullest codecs have none."""
    assert isinstance(error, UnicodeDecodeError)
    euro = b"\x80" if error.encoding.startswith("gb") else b"\xa3\xe1" if error.encoding.startswith("big5") else None
    if euro and error.object.startswith(euro, error.start):
        end = error.start + len(euro)
        return "€" + error.object[end : error.end].decode(error.encoding, "zhrel-mark"), max(end, error.end)
    return _BAD_BYTE, error.end


codecs.register_error("zhrel-mark", _undecoded)


class _Replay(io.RawIOBase):
    def __init__(self, head: bytes, rest: BinaryIO) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._head.read(len(buffer)) or self._rest.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)


def peek(file: BinaryIO, size: int) -> tuple[bytes, BinaryIO]:
    """The first bytes, and a file that still holds them. A pipe will do."""
    head = file.read(size)
    if not file.seekable():
        return head, io.BufferedReader(_Replay(head, file))
    file.seek(-len(head), io.SEEK_CUR)
    return head, file


def _detect(data: bytes, examined: int) -> str:
    import chardet

    detect = partial(
        chardet.detect, max_bytes=examined, include_encodings=_ENCODINGS, compat_names=False, no_match_encoding="utf-8"
    )
    found = detect(data)
    if found["confidence"] < 0.5 and (b"\x80" in data or b"\xa3\xe1" in data):
        # chardet rules out a codec that fails on one byte, so it is not shown Windows' €.
        found = detect(_WINDOWS_EURO.sub(rb"\1", data))
    return found["encoding"] or "utf-8"


def check(text: str, source: str, encoding: str, line: int = 1) -> str:
    """`text`, which starts on that line, unless it shows that the bytes were not text in that encoding."""
    if (bad := text.find(_BAD_BYTE)) >= 0:
        line += text.count("\n", 0, bad)
        raise ReadError(
            f"{source}, line {line}: not valid {encoding} text; "
            "name the encoding with --encoding (gb18030, big5, utf-16-le), or save the file as UTF-8",
            "encoding",
            place=f"line {line}",
        )
    if "\0" in text:
        raise ReadError(f"{source}: binary data, not text; if it is UTF-16, add --encoding utf-16-le", "binary")
    return text


def open_text(file: BinaryIO, encoding: str | None) -> tuple[TextIO, str]:
    """A stream of text with its line ends as they are, and its encoding's name. Pass what it gives to `check`."""
    head, file = peek(file, _SAMPLE + 4)
    encoding = encoding or _detect(head, _SAMPLE)
    return io.TextIOWrapper(file, encoding, errors="zhrel-mark", newline=""), encoding


def decode(data: bytes, source: str, encoding: str | None = None) -> str:
    encoding = encoding or _detect(data, len(data) + 1)
    return check(data.decode(encoding, "zhrel-mark"), source, encoding).removeprefix("\ufeff")


def read_lines(file: BinaryIO, source: str, encoding: str | None, longest: int = limits.RECORD) -> Iterator[str]:
    text, encoding = open_text(file, encoding)
    for number, line in enumerate(iter(lambda: text.readline(longest + 1), ""), 1):
        check(line, source, encoding, number)
        if len(line) > longest:
            raise ReadError(f"{source}, line {number}: over the limit of {longest:,} characters", "too-large")
        # Files joined with `cat` have a byte order mark each.
        yield line.removeprefix("\ufeff")
