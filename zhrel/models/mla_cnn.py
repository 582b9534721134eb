from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zhrel.models.embedding import Lexicon
from zhrel.models.inputs import Batch
from zhrel.models.layers import masked_mean, masked_softmax, windows
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task

SHARPNESS = 8.0
"""Turns distances into scores from 0 to 1. It plays no part in training or in the choice of a label."""
COMBINATIONS = ("average", "concatenation", "difference")


@dataclass(frozen=True, kw_only=True)
class MlaCnnSettings(NetworkSettings):
    features: tuple[str, ...] = ("pf1", "pf2")
    feature_size: int = 50
    window: int = 3
    filters: int = 500
    combination: str = "average"
    residual: bool = True
    margin: float = 0.2
    embedding_dropout: float = 0.2
    dropout: float = 0.1
    learning_rate: float = 2e-3
    negative_weight: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("window", "filters", "margin")
        self.require("combination", self.combination in COMBINATIONS, f"one of {', '.join(COMBINATIONS)}")


class MlaCnn(Network):
    """Wang, Cao, de Melo and Liu 2016, Relation Classification via Multi-Level Attention CNNs.

    Attention to each entity weighs the windows, and attention to every relation's embedding pools the convolution.
    The answer is the relation whose embedding lies nearest. A multi-label task has one more embedding, for
    "no relation", and its answer is every relation that lies nearer than that.
    """

    name = "mla-cnn"
    defaults = MlaCnnSettings()

    def __init__(self, task: Task, settings: MlaCnnSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        copies = 2 if settings.combination == "concatenation" else 1
        self.convolution = nn.Linear(copies * settings.window * self.embedding.size, settings.filters)
        count = len(task.labels) + task.multi_label
        self.relations = nn.Parameter(nn.init.orthogonal_(torch.empty(count, settings.filters)))  # W^L
        self.correlation = nn.Linear(settings.filters, settings.filters, bias=False)  # U

    def input_attention(self, words: Tensor, batch: Batch) -> Tensor:
        """α: [B, 2, T], a softmax over each word's inner product with each entity."""
        entities = torch.stack([masked_mean(words, batch.subject), masked_mean(words, batch.object)], 1)
        scale = words.size(-1) ** -0.5 if self.settings.residual else 1.0
        return masked_softmax(scale * entities @ words.transpose(1, 2), batch.mask[:, None])

    def weigh(self, inputs: Tensor, attention: Tensor) -> Tensor:
        """R. The paper's weights sum to 1, which shrinks a long sentence; `residual` adds them to 1 instead."""
        first, second = attention[..., None].unbind(1)
        weights = {
            "average": [(first + second) / 2],
            "concatenation": [first, second],
            "difference": [(first - second) / 2],
        }[self.settings.combination]
        return torch.cat([inputs * (weight + float(self.settings.residual)) for weight in weights], -1)

    def distances(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """δ: [B, relations], with the input attention."""
        inputs = self.embedding(batch)  # [B, T, D]
        attention = self.input_attention(inputs[..., : self.embedding.word_size], batch)
        weighed = self.weigh(windows(inputs, batch.mask, self.settings.window), attention)
        phrases = self.convolution(weighed).tanh()  # R*: [B, T, filters]
        affinity = phrases @ self.correlation(self.relations).T  # G: [B, T, relations]
        pooling = masked_softmax(affinity, batch.mask[..., None], dim=1)  # A^p
        output = (phrases.transpose(1, 2) @ pooling).max(-1).values  # w^O: [B, filters]
        unit = nn.functional.normalize
        cosines = unit(self.dropout(output).float(), dim=-1) @ unit(self.relations, dim=-1).T
        return (2 - 2 * cosines.float()).clamp(min=1e-6).sqrt(), attention

    def forward(self, batch: Batch) -> Output:
        distances, attention = self.distances(batch)
        nearness = distances[:, -1:] - distances[:, :-1] if self.task.multi_label else -distances
        return Output(SHARPNESS * nearness, attention)

    def loss(self, batch: Batch, targets: Tensor) -> Tensor:
        distances, _ = self.distances(batch)
        right = targets.bool()
        if self.task.multi_label:
            beyond = distances[:, :-1] - distances[:, -1:]
            return (self.settings.margin / 2 + torch.where(right, beyond, -beyond)).relu().sum(1).mean()
        # 2 is as far apart as unit vectors lie.
        nearest_wrong = distances.masked_fill(right, 2).min(1).values
        losses = (self.settings.margin + (distances * targets).sum(1) - nearest_wrong).relu()
        return (losses * (targets @ self.label_weights)).mean()
