"""Annotated sentences as tensors. A layer that a sentence lacks is filled with `IGNORED`."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy
from zhrel.training.steps import BatchT

from scripts.recipes.ltp.corpora import DEPRELS, ENTITY_TAGS, POS, Annotated, Entity
from zhrel.records import Span
from zhrel.runtime.characters import Characters, by_length, padded

IGNORED = -100
SOURCES = ("news", "pd", "cluener", "ud", "silver", "raw")
_POS, _DEPRELS, _ENTITY_TAGS = ({tag: i for i, tag in enumerate(tags)} for tags in (POS, DEPRELS, ENTITY_TAGS))


@dataclass(frozen=True)
class Batch:
    members: list[int]
    sources: Tensor
    ids: Tensor
    lengths: Tensor
    starts: Tensor
    word_index: Tensor
    word_mask: Tensor
    pos: Tensor
    entities: Tensor
    heads: Tensor
    deprels: Tensor


def _entity_tags(entities: Sequence[Entity], units: Sequence[Span]) -> list[int]:
    tags = [0] * len(units)
    firsts, lasts = ({span[side]: index for index, span in enumerate(units)} for side in (0, 1))
    for start, end, kind in entities:
        if start in firsts and end in lasts:
            inner = lasts[end] - firsts[start] - 1
            places = "S" if inner < 0 else "B" + "I" * inner + "E"
            tags[firsts[start] : lasts[end] + 1] = [_ENTITY_TAGS[f"{place}-{kind}"] for place in places]
    return tags


def _starts_at_names(entities: Sequence[Entity], length: int) -> list[int]:
    """All that a corpus of entities says of words: one starts at each edge, and a short person's name is whole."""
    starts = [IGNORED] * (length + 1)
    for start, end, kind in entities:
        if kind == "Nh" and end - start <= 3:
            starts[start:end] = [0] * (end - start)
        if end - start > 1:
            starts[start] = starts[end] = 1
    return starts[:-1]


def _layers(sentence: Annotated, entities_on_words: bool) -> list[Sequence[int]]:
    spans = sentence.spans or [(0, len(sentence.text))]
    starts: list[int] = []
    # The treebanks cut words by other standards.
    if sentence.spans and sentence.source not in ("ud", "silver") and sentence.pos:
        starts = [0] * len(sentence.text)
        for start, _ in spans:
            starts[start] = 1
    elif sentence.entities:
        starts = _starts_at_names(sentence.entities, len(sentence.text))
    entities: list[int] = []
    if sentence.entities is not None:
        units = spans if entities_on_words else [(i, i + 1) for i in range(len(sentence.text))]
        entities = _entity_tags(sentence.entities, units)
    pos, deprels = [_POS[tag] for tag in sentence.pos or ()], [_DEPRELS[label] for label in sentence.deprels or ()]
    return [starts, [start for start, _ in spans], pos, entities, sentence.heads or (), deprels]


def make_batches(
    sentences: Sequence[Annotated], characters: Characters, budget: int, device: str, *, entities_on_words: bool
) -> list[Batch]:
    def tensor(rows: Sequence[Sequence[int]], width: int) -> Tensor:
        return torch.from_numpy(padded([*rows, [0] * width], IGNORED)[:-1]).to(device)

    batches = []
    for members in by_length([len(sentence.text) for sentence in sentences], budget):
        chosen = [sentences[member] for member in members]
        ids, lengths = characters.encode([sentence.text for sentence in chosen])
        starts, index, pos, entities, heads, deprels = zip(
            *(_layers(s, entities_on_words) for s in chosen), strict=True
        )
        length, words = ids.shape[1] - 2, max(map(len, index))
        word_index = tensor(index, words)
        batches.append(
            Batch(
                members,
                torch.tensor([SOURCES.index(sentence.source) for sentence in chosen], device=device),
                torch.from_numpy(ids).to(device),
                torch.from_numpy(lengths).to(device),
                tensor(starts, length),
                word_index.clamp(min=0),
                word_index >= 0,
                tensor(pos, words),
                tensor(entities, words if entities_on_words else length),
                tensor(heads, words),
                tensor(deprels, words),
            )
        )
    return batches


def endless(batches: Sequence[BatchT]) -> Iterator[BatchT]:
    while True:
        yield from random.sample(batches, len(batches))


def tagging_loss(logits: Tensor, gold: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), gold.flatten(), reduction="sum")


def possible_arcs(arcs: Tensor, batch: Batch) -> Tensor:
    """[batch, words, 1 + words] scores of each word's head, with padding ruled out."""
    return arcs[:, 1:].masked_fill(~torch.nn.functional.pad(batch.word_mask, (1, 0), value=True).unsqueeze(1), -1e4)


def labels_at(labels: Tensor, heads: Tensor) -> Tensor:
    return labels[:, 1:].take_along_dim(heads.clamp(min=0)[..., None, None], 2).squeeze(2)


def tree_loss(arcs: Tensor, labels: Tensor, batch: Batch) -> Tensor:
    heads = tagging_loss(possible_arcs(arcs, batch), batch.heads)
    return heads + tagging_loss(labels_at(labels, batch.heads), batch.deprels)
