"""Loads word vectors from a file or a spaCy package."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from zhrel.analysis.english import spacy_with
from zhrel.errors import InputError
from zhrel.models.word_vectors import WordVectors
from zhrel.text.normalise import normalise

SPREAD = 0.4
_SPACY_NAME = re.compile(r"[a-z]{2,3}_[a-z]+_[a-z]+_[a-z]+")
_SCALE_SAMPLE = 20_000


def load_vectors(source: str, encoding: str | None = None) -> WordVectors:
    """A word2vec file (text or binary), a GloVe file, or the name of a spaCy package such as en_core_web_lg."""
    if Path(source).is_file():
        words, table = _from_file(source, encoding or "utf-8")
    elif _SPACY_NAME.fullmatch(source):
        words, table = _from_spacy(source)
    else:
        raise InputError(f"{source}: no such file of word vectors, and not the name of a spaCy package.")
    if not table.size or not np.isfinite(table).all() or not table.any():
        raise InputError(f"{source}: holds no usable word vectors.")
    rows: dict[str, int] = {}
    for word, row in words:
        rows.setdefault(word if word.isascii() else normalise(word), row + 1)
    # One scale for every source, so that one learning rate suits them all.
    scaled = np.zeros((len(table) + 1, table.shape[1]), dtype=np.float16)
    np.multiply(table, SPREAD / np.sqrt(np.square(table[:_SCALE_SAMPLE]).mean()), out=scaled[1:], casting="same_kind")
    return WordVectors(rows, scaled)


def _from_file(path: str, encoding: str) -> tuple[Iterable[tuple[str, int]], np.ndarray]:
    from gensim.models import KeyedVectors
    from gensim.utils import open as open_compressed

    # gensim would take a relative path with a colon in it for an address.
    local = str(Path(path).resolve())
    try:
        with open_compressed(local, "rb") as file:
            header, start = file.readline(2**20), file.read(4096)
        counted = re.fullmatch(rb"\s*\d+\s+\d+\s*", header.removeprefix(codecs.BOM_UTF8))
        binary = bool(counted and re.search(rb"[\x00-\x08\x0e-\x1f]", start))
        vectors = KeyedVectors.load_word2vec_format(
            local, binary=binary, no_header=not counted, encoding="utf-8-sig" if encoding == "utf-8" else encoding
        )
    except (ValueError, EOFError, TypeError, LookupError, MemoryError) as error:
        raise InputError(
            f"{path}: not word2vec or GloVe vectors in {encoding} ({str(error)[:120]}). "
            "Each line is a word and its numbers, with spaces between."
        ) from error
    return vectors.key_to_index.items(), vectors.vectors


def _from_spacy(package: str) -> tuple[Iterable[tuple[str, int]], np.ndarray]:
    # The vocabulary alone: a whole pipeline may need a tokenizer that is not installed.
    spacy = spacy_with(package, "Loading these vectors")
    vocabulary = spacy.Vocab().from_disk(next(spacy.util.get_package_path(package).glob("*/vocab")))
    words = ((vocabulary.strings[key], int(row)) for key, row in vocabulary.vectors.key2row.items())
    return words, vocabulary.vectors.data
