"""What the two ways of running an LTP model have in common."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from ltp_extension.algorithms import eisner
from numpy.typing import NDArray

from zhrel.records import Analysis, Span

Cut = Callable[[int, NDArray[np.bool_]], list[Span]]
"""From a text's index, and whether the model starts a word at each of its characters, to its words."""


class Parser(Protocol):
    def fits(self, text: str) -> bool:
        """Whether the model can read all of a text at once."""

    def parse(self, texts: Sequence[str], cut: Cut) -> list[Analysis]:
        """Every task from one pass of the encoder. No text is blank."""


def best_tree(arcs: NDArray[np.float32], words: int) -> list[int]:
    """The best projective tree with one root, from [dependent, head] scores with the root at 0."""
    scores = arcs[: words + 1, : words + 1].copy()
    scores[0, 1:] = -np.inf
    np.fill_diagonal(scores, -np.inf)
    heads: list[int] = scores[1:].argmax(1).tolist()
    return heads if _is_projective_tree(heads) else eisner(scores.ravel().tolist(), [words + 1], True)[0]


def _is_projective_tree(heads: Sequence[int]) -> bool:
    """Reduces neighbours as a shift-reduce parser would. Most trees pass, and skip the cubic search."""
    waiting = [0] * (len(heads) + 1)
    for head in heads:
        waiting[head] += 1
    stack: list[int] = []
    for word in range(1, len(heads) + 1):
        while stack:
            top = stack[-1]
            if heads[top - 1] == word and not waiting[top]:
                waiting[word] -= 1
            elif heads[word - 1] == top and not waiting[word]:
                waiting[top] -= 1
                word = top
            else:
                break
            stack.pop()
        stack.append(word)
    return len(stack) == 1 and heads[stack[0] - 1] == 0
