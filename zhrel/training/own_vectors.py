"""Trains word2vec on a user's text."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from zhrel.display import progress_bar, say
from zhrel.errors import InputError
from zhrel.records import Document
from zhrel.text.sentences import split_sentences
from zhrel.writing.saving import private_file, publish, scratch_beside

_ENGLISH_WORD = re.compile(r"\w+|[^\w\s]")


def _sentences(documents: Iterable[Document], dictionary: Path | None) -> Iterator[list[str]]:
    import jieba

    from zhrel.reading.dictionary import read_dictionary

    jieba.setLogLevel(logging.WARNING)
    segmenter = jieba.Tokenizer()
    for word in read_dictionary(dictionary) if dictionary else ():
        segmenter.add_word(word)
    for document in documents:
        for sentence in split_sentences(document.text):
            words = _ENGLISH_WORD.findall(sentence.text) if sentence.text.isascii() else segmenter.cut(sentence.text)
            yield [part for word in words for part in word.split()]


def train_vectors(
    documents: Iterable[Document],
    out: Path,
    *,
    size: int,
    epochs: int,
    min_count: int,
    seed: int,
    workers: int,
    dictionary: Path | None = None,
) -> int:
    """Writes skip-gram vectors in word2vec's format, binary if `out` ends in .bin, and gives the number of words."""
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec
    from gensim.models.word2vec import LineSentence

    class Epochs(CallbackAny2Vec):
        done = 0

        def on_epoch_end(self, model: Word2Vec) -> None:
            self.done += 1
            advance(self.done / epochs)

    with scratch_beside(out) as scratch:
        say("cutting the text into words")
        # On disk, so that the text is cut once and need not fit in memory.
        with (cut := private_file(scratch / "words")).open("w", encoding="utf-8") as file:
            file.writelines(" ".join(words) + "\n" for words in _sentences(documents, dictionary))
        model = Word2Vec(vector_size=size, min_count=min_count, sg=1, seed=seed, workers=workers)
        model.build_vocab(LineSentence(str(cut)))
        if len(model.wv) < 2:
            raise InputError(f"Too few words occur {min_count} times. Give more text, or a lower --min-count.")
        with progress_bar("training vectors") as advance:
            model.train(LineSentence(str(cut)), total_examples=model.corpus_count, epochs=epochs, callbacks=[Epochs()])
        draft = private_file(scratch / f"draft{out.suffix}")
        model.wv.save_word2vec_format(str(draft), binary=".bin" in out.suffixes)
        publish([draft], out)
    return len(model.wv)
