"""A ninth model, in a file of your own.

zhrel train --plugin examples/entity_bag.py --model entity-bag --train examples/relations.csv --out bag
zhrel evaluate --plugin examples/entity_bag.py bag examples/relations.csv
"""

from dataclasses import dataclass

import torch
from torch import nn

from zhrel.models import Batch, Lexicon, Network, NetworkSettings, Output, Task, register


@dataclass(frozen=True, kw_only=True)
class BagSettings(NetworkSettings):
    features: tuple[str, ...] = ("pf1", "pf2")
    hidden_size: int = 200


@register
class EntityBag(Network):
    """The mean vector of the subject, of the object and of the sentence, through one hidden layer."""

    name = "entity-bag"
    defaults = BagSettings()

    def __init__(self, task: Task, settings: BagSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        self.hidden = nn.Linear(3 * self.embedding.size, settings.hidden_size)
        self.classifier = nn.Linear(settings.hidden_size, len(task.labels))

    def forward(self, batch: Batch) -> Output:
        words = self.embedding(batch)  # [B, T, D]
        groups = torch.stack([batch.subject, batch.object, batch.mask], 1).float()  # [B, 3, T]
        means = groups @ words / groups.sum(-1, keepdim=True)  # [B, 3, D]
        return Output(self.classifier(self.dropout(self.hidden(means.flatten(1)).relu())))
