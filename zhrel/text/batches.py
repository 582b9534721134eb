"""Gathers the sentences of many documents into batches, lazily."""

from collections.abc import Iterable, Iterator

from zhrel.records import Document
from zhrel.text.sentences import split_sentences
from zhrel.text.windows import Window, windows

Batch = list[tuple[Document, Window | None, bool]]
"""Each window with its document and whether it is the last there. An empty document has None."""

_CHARACTERS = 16_000
_ITEMS = 1000


def batches(documents: Iterable[Document], reach: int) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for document in documents:
        waiting = windows(split_sentences(document), reach)
        window, last = next(waiting, None), False
        while not last:
            following = next(waiting, None)
            last = following is None
            batch.append((document, window, last))
            size += sum(len(sentence.text) for sentence in window.sentences) if window else 0
            if size >= _CHARACTERS or len(batch) >= _ITEMS:
                yield batch
                batch, size = [], 0
            window = following
    if batch:
        yield batch
