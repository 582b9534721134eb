from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zhrel.models.embedding import Lexicon
from zhrel.models.inputs import Batch, edges
from zhrel.models.layers import masked_max, masked_mean, select, windows
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task


@dataclass(frozen=True, kw_only=True)
class CnnSettings(NetworkSettings):
    features: tuple[str, ...] = ("pf1", "pf2", "on_path", "dp_name")
    feature_size: int = 64
    window: int = 3
    filters: int = 800
    hidden_size: int = 200
    lexical: bool = True
    embedding_dropout: float = 0.25
    dropout: float = 0.4
    learning_rate: float = 1e-3
    label_smoothing: float = 0.1
    negative_weight: float = 0.7
    adversarial: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("window", "filters", "hidden_size")


def lexical_features(words: Tensor, batch: Batch) -> Tensor:
    """[B, 6 × D]: each entity's mean vector, the word to its left and the word to its right."""
    padded = nn.functional.pad(words * batch.mask[..., None], (0, 0, 1, 1))  # word i is now at i + 1
    features = []
    for entity in (batch.subject, batch.object):
        first, end = edges(entity)
        features += [masked_mean(words, entity), select(padded, torch.cat([first, end + 1], 1)).flatten(1)]
    return torch.cat(features, -1)


class Cnn(Network):
    """Zeng et al. 2014, Relation Classification via Convolutional Deep Neural Network.

    Sentence features from a convolution and a max over time, joined to lexical features (less WordNet's hypernyms).
    """

    name = "cnn"
    defaults = CnnSettings()

    def __init__(self, task: Task, settings: CnnSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        self.convolution = nn.Linear(settings.window * self.embedding.size, settings.filters)
        self.hidden = nn.Linear(settings.filters, settings.hidden_size)
        lexical_size = 6 * self.embedding.word_size if settings.lexical else 0
        self.classifier = nn.Linear(settings.hidden_size + lexical_size, len(task.labels))

    def forward(self, batch: Batch) -> Output:
        inputs = self.embedding(batch)  # [B, T, D]
        local = self.convolution(windows(inputs, batch.mask, self.settings.window))  # [B, T, filters]
        features = self.hidden(self.dropout(masked_max(local, batch.mask))).tanh()  # [B, hidden]
        if self.settings.lexical:
            lexical = lexical_features(inputs[..., : self.embedding.word_size], batch)
            features = torch.cat([features, self.dropout(lexical)], -1)
        return Output(self.classifier(features))
