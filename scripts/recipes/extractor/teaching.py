"""Distillation: on any sentence, the student learns the teacher's odds for the mentions and pairs that it finds."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss

from scripts.recipes.extractor.labels import SCHEMA
from zhrel.folder import VOCABULARY, read_config
from zhrel.joint.inputs import CHARACTER, WORD, chunked
from zhrel.joint.labels import Labels
from zhrel.joint.reader import LEAST_MENTION_LOGIT, disjoint_pairs
from zhrel.joint.storage import load_network
from zhrel.runtime.characters import UNKNOWN
from zhrel.training.joint.batches import Batch
from zhrel.training.joint.losses import NO_DOUBTS, Outputs, label_loss, run_heads, with_unknown_words
from zhrel.training.joint.student import Student

_TEMPERATURE = 1.5
_OF_THE_LABELS = 0.5
_PAIRS_FOR_A_CHARACTER = 2
_STATED = 0.3


class Teaching:
    def __init__(self, teacher: Path, student: Student, device: str) -> None:
        tokens = json.loads((teacher / VOCABULARY).read_bytes())
        self._ids = {
            CHARACTER: _ids_among(student.tokens["characters"], tokens["characters"], UNKNOWN).to(device),
            WORD: _ids_among(["", *student.tokens["words"]], ["", *tokens["words"]], 0).to(device),
        }
        self._teacher, self._student = load_network(teacher, read_config(teacher), tokens).to(device), student.network
        labels = Labels(SCHEMA)
        self._flags, self._pointers = (
            torch.tensor([[name in r.qualifiers for name in names] for r in SCHEMA.relations], device=device).float()
            for names in (labels.flags, labels.pointers)
        )
        """[relations, qualifiers]: which has which."""

    def loss(self, make: Callable[[], Batch]) -> Tensor:
        batch = make()
        proposed, wanted = self._lesson(batch)
        encoded = [x.float() for x in self._student.spans(with_unknown_words(batch).features, batch.lengths)]
        labelled = label_loss(run_heads(self._student, batch, *encoded), batch, NO_DOUBTS)
        taught = self._gap(run_heads(self._student, proposed, *encoded), wanted, proposed)
        return (_OF_THE_LABELS * labelled + taught) / len(batch.lengths)

    @torch.no_grad()
    def _lesson(self, batch: Batch) -> tuple[Batch, Outputs]:
        features = batch.features.clone()
        for column, ids in self._ids.items():
            features[..., column] = ids[features[..., column]]
        states, memory, spans = (x.float() for x in self._teacher.spans(features, batch.lengths))
        likely = spans > LEAST_MENTION_LOGIT
        likely[:, 0, 0] = True  # The omitted subject.
        places = likely.nonzero().cpu().numpy()
        subjects, objects = disjoint_pairs(places)
        kept = np.sort(torch.randperm(len(subjects))[: _PAIRS_FOR_A_CHARACTER * batch.words.numel()].numpy())
        layout, slots = chunked(places[subjects[kept], 0])
        arrays = {"places": places, "subjects": subjects[kept][layout], "objects": objects[kept][layout]}
        tensors = {name: torch.from_numpy(x).to(spans.device) for name, x in (arrays | {"slots": slots}).items()}
        proposed = replace(batch, **tensors, pointing=batch.pointing[:0], targets=batch.targets[:0])
        pointing = self._odds(run_heads(self._teacher, proposed, states, memory, spans), self._pointers) > _STATED
        proposed = replace(proposed, pointing=pointing.any(1).nonzero()[:, 0])
        return proposed, run_heads(self._teacher, proposed, states, memory, spans)

    def _odds(self, wanted: Outputs, qualifiers: Tensor) -> Tensor:
        """[pairs, qualifiers]: that a pair has a relation which takes the qualifier."""
        return (wanted.pairs[:, : len(qualifiers)].sigmoid() @ qualifiers).clamp(max=1)

    def _gap(self, given: Outputs, wanted: Outputs, batch: Batch) -> Tensor:
        """The terms and their weights are those of `label_loss`."""
        sure, flags = wanted.spans[batch.places.unbind(1)].sigmoid(), self._odds(wanted, self._flags)
        outputs = torch.cat([torch.ones_like(wanted.pairs[:, : len(self._flags)]), flags], 1)
        total = _binary(given.spans, wanted.spans, None) + 2 * _binary(given.pairs, wanted.pairs, outputs)
        total += 0.5 * _binary(given.kinds[:, -1], wanted.kinds[:, -1], sure)
        total += 0.5 * _among(given.kinds[:, :-1], wanted.kinds[:, :-1], sure)
        if given.pointers is not None and wanted.pointers is not None:
            pointers = self._odds(wanted, self._pointers)[batch.pointing].repeat_interleave(2, 1)
            total += 0.5 * _among(given.pointers, wanted.pointers, pointers)
        return total * _TEMPERATURE**2


def _ids_among(own: Sequence[str], theirs: Sequence[str], unknown: int) -> Tensor:
    ids = {token: index for index, token in enumerate(theirs)}
    return torch.tensor([ids.get(token, unknown) for token in own])


def _binary(given: Tensor, wanted: Tensor, weights: Tensor | None) -> Tensor:
    return binary_loss(given / _TEMPERATURE, (wanted / _TEMPERATURE).sigmoid(), weights, reduction="sum")


def _among(given: Tensor, wanted: Tensor, weights: Tensor) -> Tensor:
    return -(((wanted / _TEMPERATURE).softmax(-1) * (given / _TEMPERATURE).log_softmax(-1)).sum(-1) * weights).sum()
