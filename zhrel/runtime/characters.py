"""Turns sentences into padded arrays of character ids."""

import sys
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Ids = NDArray[np.int64]
SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]")
PAD, UNKNOWN, START, END = range(4)


class Characters:
    def __init__(self, tokens: Sequence[str]) -> None:
        self._ids = np.full(sys.maxunicode + 1, UNKNOWN, np.int32)
        first = len(SPECIAL_TOKENS)
        self._ids[[ord(token) for token in tokens[first:]]] = np.arange(first, len(tokens))

    def encode(self, texts: Sequence[str]) -> tuple[Ids, Ids]:
        """[texts, longest + 2] ids, each text between a start and an end token, and the lengths with those two."""
        lengths = np.array([len(text) + 2 for text in texts])
        ids = np.zeros((len(texts), lengths.max()), np.int64)
        codes = np.frombuffer("".join(texts).encode("utf-32-le", "surrogatepass"), np.uint32)
        ids[:, 1:][np.arange(ids.shape[1] - 1) < lengths[:, None] - 2] = self._ids[codes]
        ids[:, 0] = START
        ids[np.arange(len(texts)), lengths - 1] = END
        return ids, lengths


def padded(rows: Sequence[Sequence[int]], filler: int = 0) -> Ids:
    array = np.full((len(rows), max(1, *map(len, rows))), filler, np.int64)
    for index, row in enumerate(rows):
        array[index, : len(row)] = row
    return array


def by_length(lengths: Sequence[int], budget: int) -> list[list[int]]:
    """Indices in groups of like length, each within a budget of padded characters."""
    groups: list[list[int]] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not groups or (len(groups[-1]) + 1) * (lengths[index] + 2) > budget:
            groups.append([])
        groups[-1].append(index)
    return groups
