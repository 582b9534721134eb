from dataclasses import dataclass

import torch
from torch import Tensor, nn

from zhrel.models.embedding import Lexicon
from zhrel.models.inputs import Batch
from zhrel.models.layers import BiRecurrent, masked_max, masked_softmax
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task


@dataclass(frozen=True, kw_only=True)
class AggcnSettings(NetworkSettings):
    features: tuple[str, ...] = ("pf1", "pf2", "pos", "on_path")
    lstm_size: int = 150
    hidden_size: int = 120
    blocks: int = 2
    heads: int = 3
    sublayers: tuple[int, ...] = (2, 4)
    batch_size: int = 40
    learning_rate: float = 2.5e-3
    label_smoothing: float = 0.1
    negative_weight: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("lstm_size", "hidden_size", "blocks", "heads")
        divisors = f"hidden_size ({self.hidden_size})"
        self.require("heads", self.hidden_size % self.heads == 0, f"a divisor of {divisors}")
        divide = all(count > 0 and self.hidden_size % count == 0 for count in self.sublayers)
        self.require("sublayers", bool(self.sublayers) and divide, f"divisors of {divisors}")


def tree_adjacency(batch: Batch) -> Tensor:
    """[B, 1, T, T]: the whole tree, undirected."""
    numbers = torch.arange(1, batch.heads.size(1) + 1, device=batch.heads.device)
    to_head = batch.heads[..., None] == numbers
    return (to_head | to_head.transpose(1, 2)).float()[:, None]


class AttentionGuide(nn.Module):
    """Ã: a fully connected graph for each head, softmax(Q Wq (K Wk)ᵀ / √d)."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        # A bias on the keys would cancel in the softmax.
        self.queries, self.keys = nn.Linear(size, size), nn.Linear(size, size, bias=False)

    def forward(self, nodes: Tensor, mask: Tensor) -> Tensor:
        queries, keys = (
            layer(nodes).unflatten(-1, (self.heads, -1)).transpose(1, 2) for layer in (self.queries, self.keys)
        )
        scores = queries @ keys.transpose(2, 3) * queries.size(-1) ** -0.5
        return masked_softmax(scores, mask[:, None, None])  # [B, heads, T, T]


class DenseGraphConvolution(nn.Module):
    """A densely connected layer for each of N graphs, and their linear combination.

    Each of the L sublayers is size / L wide, and reads the input with the output of every sublayer before it.
    """

    def __init__(self, size: int, sublayers: int, graphs: int, dropout: float) -> None:
        super().__init__()
        width = size // sublayers
        inputs = [size + width * index for index in range(sublayers)]
        self.weights = nn.ParameterList(torch.empty(graphs, n, width).uniform_(-(n**-0.5), n**-0.5) for n in inputs)
        self.biases = nn.ParameterList(torch.zeros(graphs, 1, width) for _ in inputs)
        self.combination = nn.Linear(graphs * size, size)
        self.dropout = nn.Dropout(dropout)

    def forward(self, nodes: Tensor, adjacency: Tensor) -> Tensor:
        looped = adjacency + torch.eye(nodes.size(1), device=nodes.device)
        averaging = looped / looped.sum(-1, keepdim=True)  # [B, N, T, T]
        seen = [nodes[:, None].expand(-1, adjacency.size(1), -1, -1)]  # g: [B, N, T, size + …]
        for weight, bias in zip(self.weights, self.biases, strict=True):
            messages = torch.einsum("bnti,nio->bnto", torch.cat(seen, -1), weight)
            seen.append(self.dropout((averaging @ messages + bias).relu()))
        outputs = torch.cat(seen[1:], -1) + seen[0]  # [B, N, T, size]
        return self.combination(outputs.transpose(1, 2).flatten(2))


class Aggcn(Network):
    """Guo, Zhang and Lu 2019, Attention Guided Graph Convolutional Networks for Relation Extraction.

    After a Bi-LSTM, the first block convolves over the dependency tree, and each later one over graphs
    that attention draws.
    """

    name = "aggcn"
    defaults = AggcnSettings()

    def __init__(self, task: Task, settings: AggcnSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        size = settings.hidden_size
        self.lstm = BiRecurrent(nn.LSTM, self.embedding.size, settings.lstm_size)
        self.nodes = nn.Linear(2 * settings.lstm_size, size)
        self.guides = nn.ModuleList(AttentionGuide(size, settings.heads) for _ in range(settings.blocks - 1))
        self.layers = nn.ModuleList(
            DenseGraphConvolution(size, sublayers, settings.heads if block else 1, settings.dropout)
            for block in range(settings.blocks)
            for sublayers in settings.sublayers
        )
        self.aggregate = nn.Linear(len(self.layers) * size, size)
        self.hidden = nn.Linear(3 * size, size)
        self.classifier = nn.Linear(size, len(task.labels))

    def forward(self, batch: Batch) -> Output:
        nodes = self.nodes(self.dropout(torch.cat(self.lstm(self.embedding(batch), batch.mask), -1)))  # [B, T, size]
        adjacency, outputs = tree_adjacency(batch), []
        for index, layer in enumerate(self.layers):
            block, place = divmod(index, len(self.settings.sublayers))
            if block and not place:
                adjacency = self.guides[block - 1](nodes, batch.mask)
            nodes = layer(nodes, adjacency)
            outputs.append(nodes)
        states = self.aggregate(torch.cat(outputs, -1))  # [B, T, size]
        context = batch.mask & ~batch.subject & ~batch.object
        pooled = torch.cat([masked_max(states, words) for words in (context, batch.subject, batch.object)], -1)
        return Output(self.classifier(self.hidden(self.dropout(pooled)).relu()))
