from dataclasses import dataclass

import torch
from torch import nn

from zhrel.models.embedding import Lexicon, PositionIndicators
from zhrel.models.inputs import Batch
from zhrel.models.layers import AttentionPooling, BiRecurrent, masked_mean, select
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task


@dataclass(frozen=True, kw_only=True)
class MultiheadSettings(NetworkSettings):
    features: tuple[str, ...] = ("pf1", "pf2", "dp_name", "dp_par", "dep", "on_path")
    hidden_size: int = 300
    heads: int = 4
    markers: bool = True
    entities: bool = True
    embedding_dropout: float = 0.4
    label_smoothing: float = 0.1
    negative_weight: float = 0.7
    adversarial: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("hidden_size", "heads")
        self.require("heads", self.hidden_size % self.heads == 0, f"a divisor of hidden_size ({self.hidden_size})")


class Multihead(Network):
    """Liu, Gao, Yu and Guo, 基于Multi-head Attention和Bi-LSTM的实体关系分类.

    A Bi-LSTM reads each word with its positions and its place in the tree. Each of k heads projects the states
    to d / k dimensions and pools them with a query of its own; the heads are joined and mapped to one vector.
    """

    name = "multihead"
    defaults = MultiheadSettings()

    def __init__(self, task: Task, settings: MultiheadSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        size = settings.hidden_size
        self.indicators = PositionIndicators(self.embedding.size) if settings.markers else None
        self.lstm = BiRecurrent(nn.LSTM, self.embedding.size, size)
        # The k projections side by side.
        self.projections = nn.Linear(size, size, bias=False)
        self.pooling = AttentionPooling(size, settings.heads)
        self.join = nn.Linear(3 * size if settings.entities else size, size)
        self.classifier = nn.Linear(size, len(task.labels))

    def forward(self, batch: Batch) -> Output:
        tokens, mask, places = self.embedding(batch), batch.mask, None
        if self.indicators:
            tokens, mask, places = self.indicators(tokens, batch)
        forwards, backwards = self.lstm(tokens, mask)
        states = self.dropout(forwards + backwards)  # [B, T, d]
        heads, attention = self.pooling(self.projections(states), mask)  # [B, d], [B, k, T]
        if places is not None:
            states = select(states, places)
            attention = nn.functional.normalize(select(attention.transpose(1, 2), places), p=1).transpose(1, 2)
        if self.settings.entities:
            heads = torch.cat([heads, masked_mean(states, batch.subject), masked_mean(states, batch.object)], -1)
        sentence = self.join(heads).relu()  # [B, d]
        return Output(self.classifier(self.dropout(sentence)), attention)
