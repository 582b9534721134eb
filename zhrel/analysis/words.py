"""Settles where words and entities start and end, from a model's tags and the user's wishes."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from zhrel.records import Mention, Span

_UNBREAKABLE = re.compile(r"[A-Za-zÀ-ɏ]{2,}|\d+\.\d+|\d{2,}")
_SPACES = re.compile(" +")
_WELL_FORMED = re.compile("S|BI*E")


def cut_words(text: str, starts: NDArray[np.bool_], whole: Sequence[Span] = ()) -> list[Span]:
    """The words that begin where `starts` is true. None holds a space, unless it is one of the `whole` ones."""
    edges = np.append(starts, True)
    for run in _UNBREAKABLE.finditer(text):
        edges[run.start() + 1 : run.end()] = False
    for run in _SPACES.finditer(text):
        edges[run.start() : run.end() + 1] = True
    for start, end in whole:
        edges[start + 1 : end] = False
        edges[start] = edges[end] = True
    edges[0] = True
    return [span for span in pairwise(edges.nonzero()[0].tolist()) if text[span[0]] != " "]


def tagged_entities(tags: Sequence[str], spans: Sequence[Span]) -> tuple[Mention, ...]:
    """The entities that tags such as `B-Ni` mark. A run that is never opened or never closed marks none."""
    runs = _WELL_FORMED.finditer("".join([tag[0] for tag in tags]))
    return tuple(Mention(spans[run.start()][0], spans[run.end() - 1][1], tags[run.end() - 1][2:]) for run in runs)


class Terms:
    """Finds a dictionary's words in a sentence: the leftmost first, and the longest there."""

    def __init__(self, types: Mapping[str, str]) -> None:
        self._types = types
        lengths: dict[str, set[int]] = {}
        for word in types:
            lengths.setdefault(word[0], set()).add(len(word))
        self._lengths = {first: sorted(sizes, reverse=True) for first, sizes in lengths.items()}

    def find(self, text: str) -> list[Mention]:
        if not self._types:
            return []
        inside = {place for run in _UNBREAKABLE.finditer(text) for place in range(run.start() + 1, run.end())}
        found: list[Mention] = []
        for start, character in enumerate(text):
            if start in inside or (found and start < found[-1].end):
                continue
            for end in (start + length for length in self._lengths.get(character, ())):
                if end <= len(text) and end not in inside and text[start:end] in self._types:
                    found.append(Mention(start, end, self._types[text[start:end]]))
                    break
        return found
