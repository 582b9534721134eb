"""Pretrained word vectors, as a model keeps them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import islice

import numpy as np


@dataclass(frozen=True, slots=True, eq=False)
class WordVectors:
    rows: Mapping[str, int]
    """Each word's row of `table`, commonest word first. Words may share a row."""
    table: np.ndarray
    """In half precision. Row 0 is zeros, for words with no vector."""

    def row(self, word: str) -> int:
        return self.rows.get(word) or self.rows.get(word.lower(), 0)

    def cut(self, words: Iterable[str], commonest: int = 0) -> "WordVectors":
        """The vectors of some words, and of the commonest others."""
        kept = dict(islice(self.rows.items(), commonest))
        kept |= {word: row for word in sorted(set(words)) if (row := self.row(word))}
        moved = {row: index for index, row in enumerate(sorted({0, *kept.values()}))}
        return WordVectors({word: moved[row] for word, row in kept.items()}, self.table[list(moved)])
