"""Text files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from zhrel.reading import limits
from zhrel.reading.decoding import check, decode, open_text
from zhrel.reading.errors import Item
from zhrel.reading.options import ReadOptions
from zhrel.records import Document

PART = 1_000_000
"""The most characters in a part."""
_CUTS = tuple(
    re.compile(f"(?s:.*){cut}") for cut in (r"\n[ \t\r]{0,20}\n", r"[。！？]”?\r?\n", "\n", "[。！？]”?", r"[，；\s]")
)


@dataclass(frozen=True, slots=True)
class Part(Document):
    """A stretch of a text file, which begins at offset `start` of the whole."""

    start: int = 0

    def digest(self) -> str:
        """The parts of a file are one document."""
        return ""


def read(file: BinaryIO, source: str, options: ReadOptions) -> Iterator[Item]:
    if not options.in_parts:
        data = limits.within(file, source, limits.WHOLE_TEXT).read()
        yield Document(decode(data, source, options.encoding), source, source)
        return
    stream, encoding = open_text(file, options.encoding)
    text, start, line = stream.read(PART + 1).removeprefix("\ufeff"), 0, 1
    while text := text + stream.read(PART + 1 - len(text)):
        end = _cut(text) if len(text) > PART else len(text)
        yield Part(check(text[:end], source, encoding, line), source, source, start=start)
        text, start, line = text[end:], start + end, line + text.count("\n", 0, end)


def _cut(text: str) -> int:
    """The last end of a paragraph in the second half or, failing that, the next best place."""
    return next((match.end() for cut in _CUTS if (match := cut.match(text, PART // 2, PART))), PART)
