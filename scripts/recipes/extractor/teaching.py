"""Distillation: on any sentence, the student learns the teacher's odds for the mentions and pairs that it finds."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from scripts.recipes.extractor.labels import SCHEMA
from zhrel.folder import VOCABULARY, read_config
from zhrel.joint.inputs import CHARACTER, WORD, chunked
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork
from zhrel.joint.reader import LEAST_MENTION_LOGIT, disjoint_pairs
from zhrel.joint.storage import Tokens, load_network
from zhrel.runtime.characters import UNKNOWN
from zhrel.training.joint.batches import Batch
from zhrel.training.joint.losses import Outputs, run, run_heads, with_unknown_words

_TEMPERATURE = 1.5
_PAIRS_FOR_A_CHARACTER = 2
_STATED = 0.3
_LABELS = Labels(SCHEMA)
_FLAGS, _POINTERS = (
    torch.tensor([[name in relation.qualifiers for name in names] for relation in SCHEMA.relations]).float()
    for names in (_LABELS.flags, _LABELS.pointers)
)
"""[relations, qualifiers]: which has which."""


@dataclass(frozen=True)
class Lesson:
    batch: Batch
    """With the teacher's mentions and pairs."""
    wanted: Outputs
    """In 16 bits."""


class Teacher:
    def __init__(self, folder: Path, students: Tokens) -> None:
        tokens = json.loads((folder / VOCABULARY).read_bytes())
        self._ids = {
            CHARACTER: _ids_among(students["characters"], tokens["characters"], UNKNOWN),
            WORD: _ids_among(["", *students["words"]], ["", *tokens["words"]], 0),
        }
        self._network = load_network(folder, read_config(folder), tokens, quick=True)

    @torch.no_grad()
    def lesson(self, batch: Batch) -> Lesson:
        features = batch.features.clone()
        for column, ids in self._ids.items():
            features[..., column] = ids[features[..., column]]
        encoded = self._network.spans(features, batch.lengths)
        likely = encoded[-1] > LEAST_MENTION_LOGIT
        likely[:, 0, 0] = True  # The omitted subject.
        places = likely.nonzero().numpy()
        subjects, objects = disjoint_pairs(places)
        kept = np.sort(torch.randperm(len(subjects))[: _PAIRS_FOR_A_CHARACTER * batch.words.numel()].numpy())
        layout, slots = chunked(places[subjects[kept], 0])
        arrays = {"places": places, "subjects": subjects[kept][layout], "objects": objects[kept][layout]}
        tensors = {name: torch.from_numpy(x) for name, x in (arrays | {"slots": slots}).items()}
        unread = {name: getattr(batch, name)[:0].clone() for name in ("pointing", "targets", "known")}
        proposed = replace(batch, **tensors, **unread)
        pointing = _odds(run_heads(self._network, proposed, *encoded), _POINTERS) > _STATED
        proposed = replace(proposed, pointing=pointing.any(1).nonzero()[:, 0])
        return Lesson(proposed, _moved(run_heads(self._network, proposed, *encoded), "cpu", torch.half))


def lesson_loss(student: SentenceNetwork, lesson: Lesson, device: str) -> Tensor:
    """The terms and their weights are those of `label_loss`."""
    batch, wanted = lesson.batch.to(device), _moved(lesson.wanted, device, torch.float)
    given = run(student, with_unknown_words(batch))
    sure = wanted.spans[batch.places.unbind(1)].sigmoid()
    outputs = torch.cat([torch.ones_like(wanted.pairs[:, : len(_FLAGS)]), _odds(wanted, _FLAGS)], 1)
    total = _binary(given.spans, wanted.spans, None) + 2 * _binary(given.pairs, wanted.pairs, outputs)
    total += 0.5 * _binary(given.kinds[:, -1], wanted.kinds[:, -1], sure)
    total += 0.5 * _among(given.kinds[:, :-1], wanted.kinds[:, :-1], sure)
    if given.pointers is not None and wanted.pointers is not None:
        pointers = _odds(wanted, _POINTERS)[batch.pointing].repeat_interleave(2, 1)
        total += 0.5 * _among(given.pointers, wanted.pointers, pointers)
    return total * _TEMPERATURE**2 / len(batch.lengths)


def _moved(outputs: Outputs, device: str, kind: torch.dtype) -> Outputs:
    return replace(outputs, **{name: x.to(device, kind) for name, x in vars(outputs).items() if x is not None})


@torch.autocast("cpu", enabled=False)
def _odds(wanted: Outputs, qualifiers: Tensor) -> Tensor:
    """[pairs, qualifiers]: that a pair has a relation which takes the qualifier."""
    return (wanted.pairs[:, : len(qualifiers)].sigmoid() @ qualifiers.to(wanted.pairs.device)).clamp(max=1)


def _ids_among(own: Sequence[str], theirs: Sequence[str], unknown: int) -> Tensor:
    ids = {token: index for index, token in enumerate(theirs)}
    return torch.tensor([ids.get(token, unknown) for token in own])


def _binary(given: Tensor, wanted: Tensor, weights: Tensor | None) -> Tensor:
    return binary_loss(given / _TEMPERATURE, (wanted / _TEMPERATURE).sigmoid(), weights, reduction="sum")


def _among(given: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    return -(((wanted / _TEMPERATURE).softmax(-1) * (given / _TEMPERATURE).log_softmax(-1)).sum(-1) * weights).sum()
