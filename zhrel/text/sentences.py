"""Splits a document into sentences."""

import re
from collections.abc import Iterator

from zhrel.records import Sentence
from zhrel.text.normalise import normalise

MAX_SENTENCE = 300
_SENTENCE = re.compile(rf"[^\s。！？][^。！？\r\n]{{0,{MAX_SENTENCE - 4}}}[。！？”]{{0,3}}")


def split_sentences(text: str) -> Iterator[Sentence]:
    """Every sentence, lazily. None is blank, starts or ends with a space, or passes `MAX_SENTENCE` characters."""
    for match in _SENTENCE.finditer(text):
        written = match.group().rstrip()
        if normalise(written).strip():
            opens = match.start() == 0 or text[match.start() - 1] == "\n"
            yield Sentence(normalise(written), written, range(match.start(), match.start() + len(written)), opens)
