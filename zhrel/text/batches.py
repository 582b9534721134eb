"""Gathers the sentences of many documents into batches, lazily."""

from collections.abc import Iterable, Iterator

from zhrel.records import Document, Sentence
from zhrel.text.sentences import split_sentences

Batch = list[tuple[Document, Sentence | None, bool]]
"""Each sentence with its document and whether it is the last there. An empty document has None."""

_CHARACTERS = 16_000
_ITEMS = 1000


def batches(documents: Iterable[Document]) -> Iterator[Batch]:
    batch: Batch = []
    size = 0
    for document in documents:
        sentences = split_sentences(document)
        sentence, last = next(sentences, None), False
        while not last:
            following = next(sentences, None)
            last = following is None
            batch.append((document, sentence, last))
            size += len(sentence.text) if sentence else 0
            if size >= _CHARACTERS or len(batch) >= _ITEMS:
                yield batch
                batch, size = [], 0
            sentence = following
    if batch:
        yield batch
