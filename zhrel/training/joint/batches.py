"""Analysed rows as tensors: candidate mentions and pairs, with what is known about each."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np
import torch
from torch import Tensor

from zhrel.datasets.labelled import Fact, Labelled
from zhrel.joint.inputs import Vocabulary, chunked, mention_places
from zhrel.joint.labels import Labels
from zhrel.records import BETWEEN_SENTENCES, OMITTED, Analysis, Mention, Span
from zhrel.training.joint.guesses import SELDOM_MARKED, guesses

IGNORED = -100
_NEGATIVE_PAIRS = 48
"""For a sentence, and two more for each of its facts."""
_OPPOSITE = {"妻子": "丈夫", "丈夫": "妻子"}


@dataclass(frozen=True)
class Batch:
    features: Tensor
    lengths: Tensor
    words: Tensor
    places: Tensor
    """[mentions, 3]"""
    types: Tensor
    """`IGNORED` for a guess and for the omitted subject."""
    refers: Tensor
    unsure: Tensor
    """[mentions]: guesses that may be mentions."""
    spans_known: Tensor
    """[sentences]"""
    subjects: Tensor
    """[chunks, size]"""
    objects: Tensor
    slots: Tensor
    """[pairs]: where each lies in the chunks."""
    targets: Tensor
    """[pairs, outputs]"""
    known: Tensor
    bags: Tensor
    """[pairs]: pairs in one bag name the same two things, and one of them is enough to state a fact."""
    pointing: Tensor
    """[pairs with qualifiers]"""
    pointers: Tensor
    """[pairs with qualifiers, 2 × qualifiers]"""

    def to(self, device: str) -> "Batch":
        return Batch(*(getattr(self, item.name).to(device, non_blocking=True) for item in fields(self)))


@dataclass
class _Pair:
    subject: int
    object: int
    bag: int
    negative: bool
    """Whether the row's silence about this pair means anything."""
    outputs: dict[int, bool | None] = field(default_factory=dict)
    pointers: dict[int, Span] = field(default_factory=dict)


def _candidates(row: Labelled, analysis: Analysis) -> list[Mention]:
    """The omitted subject, the row's mentions, then the guesses that touch none of them."""
    taken = {place for mention in row.mentions for place in range(*mention.span)}
    free = {guess.span: guess for guess in guesses(analysis) if taken.isdisjoint(range(*guess.span))}
    return [OMITTED, *row.mentions, *free.values()]


def _both_ways(row: Labelled, labels: Labels) -> list[Fact]:
    mirrored = [
        Fact(
            f.object,
            f.relation,
            f.subject,
            f.qualifiers and {k: _OPPOSITE.get(str(v), v) for k, v in f.qualifiers.items()},
            f.optional,
        )
        for f in row.facts
        if labels.symmetric[labels.relations[f.relation]]
    ]
    return [*mirrored, *row.facts]


def _label(pair: _Pair, fact: Fact, exact: bool, row: Labelled, labels: Labels) -> None:
    output = labels.relations[fact.relation]
    if fact.optional or (row.placed and not exact):
        pair.outputs.setdefault(output, None)
        return
    pair.outputs[output] = True
    if exact and fact.qualifiers is not None:
        for name in labels.schema.relations[output].qualifiers:
            key, _, fixed = name.partition("=")
            value = fact.qualifiers.get(key)
            if fixed:
                pair.outputs[labels.flags[name]] = value is not None and row.value(value) == fixed
            else:
                pair.pointers[labels.pointers[name]] = (value[0] + 1, value[1]) if isinstance(value, tuple) else (0, 0)


def _pairs(row: Labelled, mentions: Sequence[Mention], labels: Labels, chance: random.Random) -> list[_Pair]:
    stated: dict[tuple[str, str], list[Fact]] = {}
    for fact in _both_ways(row, labels):
        stated.setdefault((row.name(fact.subject).lower(), row.name(fact.object).lower()), []).append(fact)
    denied: dict[tuple[Span, Span], dict[int, bool | None]] = {}
    for fact in row.denied:
        if fact.relation in labels.relations:
            denied.setdefault((fact.subject, fact.object), {})[labels.relations[fact.relation]] = False
    in_a_fact = {name for names in stated for name in names}
    spans = [mention.span for mention in mentions]
    names = [row.name(span).lower() for span in spans]
    lines = [row.text.count(BETWEEN_SENTENCES, 0, start) for start, _ in spans]
    marked, reach = len(row.mentions), labels.reaches.max()
    bags: dict[object, int] = {}
    related: list[tuple[int, int]] = []
    unrelated: list[tuple[int, int]] = []
    for i, first in enumerate(spans):
        for j, second in enumerate(spans):
            near = not (i and j) or abs(lines[i] - lines[j]) <= reach
            if near and i != j and (first[1] <= second[0] or second[1] <= first[0]):
                (related if (names[i], names[j]) in stated or (first, second) in denied else unrelated).append((i, j))
    pairs: list[_Pair] = []
    negatives = _NEGATIVE_PAIRS * (1 + max(lines)) + 2 * len(row.facts)
    for i, j in sorted(related + chance.sample(unrelated, min(len(unrelated), negatives))):
        # A corpus of names says nothing of pronouns, and gives an omitted subject no fact that a name has.
        vague = any(mentions[end].refers and end > marked for end in (i, j)) and not row.placed
        vague |= not row.placed and 0 in (i, j) and names[i + j] not in in_a_fact
        pair = _Pair(i, j, bags.setdefault((i, j) if row.placed else (names[i], names[j]), len(pairs)), not vague)
        pair.outputs.update(denied.get((spans[i], spans[j]), {}))
        for fact in stated.get((names[i], names[j]), ()):
            _label(pair, fact, (fact.subject, fact.object) == (spans[i], spans[j]), row, labels)
        pairs.append(pair)
    return pairs


def make_batch(
    rows: Sequence[Labelled],
    analyses: Sequence[Analysis],
    vocabulary: Vocabulary,
    labels: Labels,
    chance: random.Random,
) -> Batch:
    inputs = vocabulary.encode(analyses)
    mentions = [_candidates(row, analysis) for row, analysis in zip(rows, analyses, strict=True)]
    pairs = [_pairs(row, found, labels, chance) for row, found in zip(rows, mentions, strict=True)]
    targets = np.zeros((sum(map(len, pairs)), labels.outputs), bool)
    known = np.zeros_like(targets)
    kinds: list[tuple[int, bool, bool]] = []
    ends: list[tuple[int, int, int, int]] = []
    pointers: dict[int, list[int]] = {}
    for number, (row, found, own) in enumerate(zip(rows, mentions, pairs, strict=True)):
        first_mention, first_pair = len(kinds), len(ends)
        for index, mention in enumerate(found):
            marked = 0 < index <= len(row.mentions)
            unsure = not marked and (not row.placed or mention.type in SELDOM_MARKED)
            kinds.append((labels.types[mention.type] if marked else IGNORED, mention.refers, unsure))
        labelled = [row.relations is None or name in row.relations for name in labels.relations]
        known[first_pair : first_pair + len(own), : len(labelled)] = np.outer([p.negative for p in own], labelled)
        for index, pair in enumerate(own, first_pair):
            ends.append((number, first_mention + pair.subject, first_mention + pair.object, first_pair + pair.bag))
            for output, value in pair.outputs.items():
                targets[index, output], known[index, output] = bool(value), value is not None
            if pair.pointers:
                slots = range(max(1, len(labels.pointers)))
                pointers[index] = [edge for slot in slots for edge in pair.pointers.get(slot, (IGNORED, IGNORED))]
    sentences, subjects, objects, bags = np.array(ends, np.int64).reshape(-1, 4).T
    types, refers, doubtful = np.array(kinds, np.int64).T
    layout, flat = chunked(sentences)
    arrays = (
        *(inputs.features, inputs.lengths, inputs.words, mention_places(mentions), types, refers > 0, doubtful > 0),
        np.array([row.all_mentions for row in rows]),
        *(subjects[layout], objects[layout], flat, targets, known, bags),
        np.array(list(pointers), np.int64),
        np.array(list(pointers.values()), np.int64),
    )
    return Batch(*(torch.from_numpy(np.ascontiguousarray(array)) for array in arrays))
