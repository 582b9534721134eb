"""The inputs of Liu et al.'s model for each word: word, PF1, PF2, DP_NAME, DP_PAR and DEP."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from zhrel.records import Analysis, Mention, Pair, Span

CORE, CHILD, OTHER = "S", "C", "O"


@dataclass(frozen=True, slots=True)
class Features:
    words: tuple[str, ...]
    pos: tuple[str, ...]
    pf1: tuple[int, ...]
    pf2: tuple[int, ...]
    dp_name: tuple[str, ...]
    dp_par: tuple[int, ...]
    dep: tuple[str, ...]
    subject: Span
    """The subject's words, as indices."""
    object: Span


def pair_features(pair: Pair) -> Features:
    analysis = fit_words(pair)
    subject, obj = word_range(analysis, pair.subject), word_range(analysis, pair.object)
    count = len(analysis.spans)
    return Features(
        words=tuple(analysis.words),
        pos=analysis.pos,
        pf1=distances(count, subject),
        pf2=distances(count, obj),
        dp_name=analysis.deprels,
        dp_par=analysis.heads,
        dep=core_roles(analysis.heads),
        subject=subject,
        object=obj,
    )


def distances(count: int, entity: Span) -> tuple[int, ...]:
    """Each word's signed distance to an entity's words, and 0 within them."""
    first, end = entity
    return tuple(min(index - first, 0) + max(index - end + 1, 0) for index in range(count))


def core_roles(heads: Sequence[int]) -> tuple[str, ...]:
    """Whether each word is the core predicate, its child, or neither."""
    return tuple(CORE if head == 0 else CHILD if heads[head - 1] == 0 else OTHER for head in heads)


def word_range(analysis: Analysis, mention: Mention) -> Span:
    """The indices of the words that a mention touches."""
    first = bisect_right(analysis.spans, mention.start, key=lambda span: span[1])
    return first, bisect_left(analysis.spans, mention.end, key=lambda span: span[0])


def fit_words(pair: Pair) -> Analysis:
    """The pair's analysis with words cut at both mentions' edges, so that each mention is a run of whole words.

    The last piece of a cut word keeps its place in the tree, as Chinese compounds end in their head.
    """
    analysis = pair.analysis
    edges = sorted({*pair.subject.span, *pair.object.span})
    pieces = [
        list(pairwise([start, *(edge for edge in edges if start < edge < end), end])) for start, end in analysis.spans
    ]
    moved = [0]
    for word in pieces:
        moved.append(moved[-1] + len(word))
    if moved[-1] == len(pieces):
        return analysis
    pos: list[str] = []
    heads: list[int] = []
    deprels: list[str] = []
    for index, word in enumerate(pieces):
        cuts = len(word) - 1
        pos += [analysis.pos[index]] * len(word)
        heads += [moved[index + 1]] * cuts + [moved[analysis.heads[index]]]
        deprels += ["ATT"] * cuts + [analysis.deprels[index]]
    spans = tuple(piece for word in pieces for piece in word)
    return replace(analysis, spans=spans, pos=tuple(pos), heads=tuple(heads), deprels=tuple(deprels))
