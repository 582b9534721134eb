from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zhrel.models.embedding import Lexicon, embedding_table
from zhrel.models.inputs import Batch
from zhrel.models.layers import masked_max, reversal, select
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task, flipped, undirected


@dataclass(frozen=True, kw_only=True)
class BrcnnSettings(NetworkSettings):
    features: tuple[str, ...] = ("pos",)
    hidden_size: int = 200
    arc_size: int = 50
    filters: int = 200
    forward_share: float = 0.65
    dropout: float = 0.4
    learning_rate: float = 3e-3
    negative_weight: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("hidden_size", "arc_size", "filters")
        self.require("forward_share", self.forward_share <= 1, "from 0 to 1")


class Rcnn(nn.Module):
    """One direction: an LSTM for the words, another for the arcs, and a convolution over (word, arc, word)."""

    def __init__(self, word_size: int, settings: BrcnnSettings) -> None:
        super().__init__()
        self.word_lstm = nn.LSTM(word_size, settings.hidden_size, batch_first=True)
        self.arc_lstm = nn.LSTM(settings.arc_size, settings.arc_size, batch_first=True)
        self.convolution = nn.Linear(2 * settings.hidden_size + settings.arc_size, settings.filters)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(self, words: Tensor, arcs: Tensor, arc_mask: Tensor) -> Tensor:
        words, arcs = self.word_lstm(words)[0], self.arc_lstm(arcs)[0]
        units = torch.cat([words[:, :-1], arcs, words[:, 1:]], -1)  # [B, P - 1, 2 × hidden + arc]
        return self.dropout(masked_max(self.convolution(self.dropout(units)).tanh(), arc_mask))  # [B, filters]


class Brcnn(Network):
    """Cai, Zhang and Wang 2016, Bidirectional Recurrent Convolutional Neural Network for Relation Classification.

    One network reads the shortest dependency path, and another the reversed path, whose label is flipped.
    A label with no direction in its name, or whose opposite the corpus lacks, is its own flip.
    """

    name = "brcnn"
    defaults = BrcnnSettings()
    flips: Tensor
    relations: Tensor

    def __init__(self, task: Task, settings: BrcnnSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        labels = task.labels
        flips = [labels.index(flipped(label) if flipped(label) in labels else label) for label in labels]
        names = sorted(set(map(undirected, labels)))
        relations = [[float(undirected(label) == name) for name in names] for label in labels]
        self.register_buffer("flips", torch.tensor(flips), persistent=False)
        self.register_buffer("relations", torch.tensor(relations), persistent=False)
        self.arcs = embedding_table(lexicon.vocabulary.size("arc"), settings.arc_size, padding=0)
        self.forwards, self.backwards = (Rcnn(self.embedding.size, settings) for _ in range(2))
        self.forward_classifier, self.backward_classifier = (nn.Linear(settings.filters, len(labels)) for _ in range(2))
        self.undirected_classifier = nn.Linear(2 * settings.filters, len(names))

    def read_paths(self, batch: Batch) -> tuple[Tensor, Tensor]:
        words = select(self.embedding(batch), batch.path)  # [B, P, D]
        arc_mask = batch.path_mask[:, 1:]
        return (
            self.forwards(words, self.arcs(batch.arcs), arc_mask),
            self.backwards(select(words, reversal(batch.path_mask)), self.arcs(batch.reversed_arcs), arc_mask),
        )

    def forward(self, batch: Batch) -> Output:
        forwards, backwards = self.read_paths(batch)
        mixed = torch.lerp(
            self.activate(self.backward_classifier(backwards))[:, self.flips],
            self.activate(self.forward_classifier(forwards)),
            self.settings.forward_share,
        )
        return Output(mixed.logit(1e-7) if self.task.multi_label else mixed.log())

    def loss(self, batch: Batch, targets: Tensor) -> Tensor:
        forwards, backwards = self.read_paths(batch)
        both = torch.cat([forwards, backwards], -1)
        weights = targets @ self.label_weights
        return (
            self.criterion(self.forward_classifier(forwards), targets, weights)
            + self.criterion(self.backward_classifier(backwards), targets[:, self.flips], weights)
            + self.criterion(self.undirected_classifier(both), (targets @ self.relations).clamp(max=1), weights)
        )
