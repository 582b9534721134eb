"""Annotated sentences as tensors. A layer that a sentence lacks is filled with `IGNORED`."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from scripts.recipes.ltp.corpora import DEPRELS, ENTITY_TAGS, POS, Annotated, Entity
from zhrel.records import Span
from zhrel.runtime.characters import Characters, by_length, padded

IGNORED = -100
SOURCES = ("news", "pd", "cluener", "ud", "silver")
_POS, _DEPRELS, _ENTITY_TAGS = ({tag: i for i, tag in enumerate(tags)} for tags in (POS, DEPRELS, ENTITY_TAGS))


@dataclass(frozen=True)
class Batch:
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


def _layers(sentence: Annotated) -> list[Sequence[int]]:
    spans = sentence.spans or ()
    starts: list[int] = []
    # The treebanks cut words by other standards.
    if sentence.source not in ("ud", "silver") and sentence.pos:
        starts = [0] * len(sentence.text)
        for start, _ in spans:
            starts[start] = 1
    elif sentence.entities:
        starts = _starts_at_names(sentence.entities, len(sentence.text))
    entities = [] if sentence.entities is None else _entity_tags(sentence.entities, spans)
    pos, deprels = [_POS[tag] for tag in sentence.pos or ()], [_DEPRELS[label] for label in sentence.deprels or ()]
    return [starts, [start for start, _ in spans], pos, entities, sentence.heads or (), deprels]


def make_batches(sentences: Sequence[Annotated], characters: Characters, budget: int, device: str) -> list[Batch]:
    def tensor(rows: Sequence[Sequence[int]], width: int) -> Tensor:
        return torch.from_numpy(padded([*rows, [0] * width], IGNORED)[:-1]).to(device)

    batches = []
    for members in by_length([len(sentence.text) for sentence in sentences], budget):
        chosen = [sentences[member] for member in members]
        ids, lengths = characters.encode([sentence.text for sentence in chosen])
        starts, index, pos, entities, heads, deprels = zip(*(_layers(s) for s in chosen), strict=True)
        length, words = ids.shape[1] - 2, max(map(len, index))
        word_index = tensor(index, words)
        batches.append(
            Batch(
                torch.tensor([SOURCES.index(sentence.source) for sentence in chosen], device=device),
                torch.from_numpy(ids).to(device),
                torch.from_numpy(lengths).to(device),
                tensor(starts, length),
                word_index.clamp(min=0),
                word_index >= 0,
                tensor(pos, words),
                tensor(entities, words),
                tensor(heads, words),
                tensor(deprels, words),
            )
        )
    return batches


def tagging_loss(logits: Tensor, gold: Tensor) -> Tensor:
    return cross_entropy(logits.flatten(0, 1), gold.flatten(), reduction="sum")


def tree_loss(arcs: Tensor, labels: Tensor, batch: Batch) -> Tensor:
    padding = ~torch.nn.functional.pad(batch.word_mask, (1, 0), value=True).unsqueeze(1)
    at_heads = labels[:, 1:].take_along_dim(batch.heads.clamp(min=0)[..., None, None], 2).squeeze(2)
    return tagging_loss(arcs[:, 1:].masked_fill(padding, -1e4), batch.heads) + tagging_loss(at_heads, batch.deprels)
