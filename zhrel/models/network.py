"""The base of the neural models. A subclass builds its layers and writes `forward`."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from zhrel.features import pair_features
from zhrel.folder import WEIGHTS
from zhrel.models.base import PairModel, read_vocabulary
from zhrel.models.embedding import Embedding, Lexicon
from zhrel.models.encoder import PretrainedEncoder
from zhrel.models.inputs import Batch, Encoded, Vocabulary, collate, encode
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task
from zhrel.models.word_vectors import WordVectors
from zhrel.records import Pair, Prediction
from zhrel.runtime.stages import torch_device

ENCODER = "encoder"
WORDS_PER_BATCH = 4096


@dataclass(frozen=True, slots=True)
class Output:
    logits: Tensor
    """[B, labels]"""
    attention: Tensor | None = None
    """[B, heads, T]"""


class Network(nn.Module, PairModel):
    defaults: ClassVar[NetworkSettings] = NetworkSettings()
    label_weights: Tensor

    def __init__(self, task: Task, settings: Any, lexicon: Lexicon) -> None:
        super().__init__()
        self.task, self.settings, self.lexicon = task, settings, lexicon
        self.embedding = Embedding(lexicon, settings)
        if lexicon.encoder and settings.frozen_layers:
            lexicon.encoder.freeze(settings.frozen_layers)
        self.dropout = nn.Dropout(settings.dropout)
        weights = [settings.negative_weight if label == task.negative else 1.0 for label in task.labels]
        self.register_buffer("label_weights", torch.tensor(weights), persistent=False)

    def forward(self, batch: Batch) -> Output:
        raise NotImplementedError

    def loss(self, batch: Batch, targets: Tensor) -> Tensor:
        """`targets` is [B, labels], with 1 for each right label."""
        return self.criterion(self(batch).logits, targets, targets @ self.label_weights)

    def criterion(self, logits: Tensor, targets: Tensor, weights: Tensor) -> Tensor:
        """Cross-entropy over a softmax with a weight for each row, or over sigmoids in a multi-label task."""
        if self.task.multi_label:
            return nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum") / len(logits)
        smoothing = self.settings.label_smoothing
        losses = nn.functional.cross_entropy(logits, targets, reduction="none", label_smoothing=smoothing)
        return (losses * weights).mean()

    def activate(self, logits: Tensor) -> Tensor:
        return logits.sigmoid() if self.task.multi_label else logits.softmax(-1)

    @property
    def device(self) -> torch.device:
        return self.label_weights.device

    def encode(self, pair: Pair) -> Encoded:
        features, lexicon = pair_features(pair), self.lexicon
        pieces = lexicon.encoder.pieces(features) if lexicon.encoder else None
        return encode(pair, features, lexicon.vocabulary, lexicon.vectors, pieces)

    def predict(self, pairs: Sequence[Pair]) -> list[Prediction]:
        return self.predict_encoded([self.encode(pair) for pair in pairs])

    @torch.no_grad()
    def predict_encoded(self, rows: Sequence[Encoded], with_attention: bool = True) -> list[Prediction]:
        self.eval()
        predictions = {}
        for indices in _similar_lengths(rows):
            output = self(collate([rows[index] for index in indices], self.device))
            attention = output.attention.tolist() if with_attention and output.attention is not None else None
            for place, (index, scores) in enumerate(zip(indices, self.activate(output.logits).tolist(), strict=True)):
                heads = tuple(tuple(head[: len(rows[index])]) for head in attention[place]) if attention else ()
                predictions[index] = Prediction(dict(zip(self.labels, scores, strict=True)), attention=heads)
        return [predictions[index] for index in range(len(rows))]

    def save(self, folder: Path) -> None:
        vectors, encoder = self.lexicon.vectors, self.lexicon.encoder
        sources = {"vectors": vectors.rows if vectors else None, "encoder": encoder is not None}
        self.describe(folder, {"learned": self.lexicon.vocabulary.to_dict(), **sources})
        # Copies, because cuDNN keeps a recurrent layer's weights in one shared block.
        weights = {name: tensor.cpu().contiguous().clone() for name, tensor in self.state_dict().items()}
        (folder / WEIGHTS).write_bytes(save(weights))
        if encoder:
            encoder.save(folder / ENCODER)

    @classmethod
    def load(cls, folder: Path, task: Task, settings: Any, device: str) -> Self:
        stored, weights = read_vocabulary(folder), load_file(folder / WEIGHTS)
        rows = stored["vectors"]
        lexicon = Lexicon(
            Vocabulary(**stored["learned"]),
            None if rows is None else WordVectors(rows, weights["embedding.words.vectors"].numpy()),
            PretrainedEncoder.untrained(folder / ENCODER) if stored["encoder"] else None,
        )
        network = cls(task, settings, lexicon)
        network.load_state_dict(weights)
        return network.to(torch_device(device)).eval()


def _similar_lengths(rows: Sequence[Encoded]) -> Iterator[list[int]]:
    indices: list[int] = []
    for index in sorted(range(len(rows)), key=lambda index: len(rows[index])):
        if indices and (len(indices) + 1) * len(rows[index]) > WORDS_PER_BATCH:
            yield indices
            indices = []
        indices.append(index)
    if indices:
        yield indices
