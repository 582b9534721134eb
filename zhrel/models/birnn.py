from dataclasses import dataclass

from torch import nn

from zhrel.models.embedding import Lexicon, PositionIndicators
from zhrel.models.inputs import Batch
from zhrel.models.layers import BiRecurrent, masked_max
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task


@dataclass(frozen=True, kw_only=True)
class BirnnSettings(NetworkSettings):
    hidden_size: int = 400
    learning_rate: float = 1.5e-3
    negative_weight: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("hidden_size")


class Birnn(Network):
    """Zhang and Wang 2015, Relation Classification via Recurrent Neural Network.

    Position indicators, a plain RNN in each direction with the states added, and a max over time.
    """

    name = "birnn"
    defaults = BirnnSettings()

    def __init__(self, task: Task, settings: BirnnSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        self.indicators = PositionIndicators(self.embedding.size)
        self.rnn = BiRecurrent(nn.RNN, self.embedding.size, settings.hidden_size)
        self.classifier = nn.Linear(settings.hidden_size, len(task.labels))

    def forward(self, batch: Batch) -> Output:
        tokens, mask, _ = self.indicators(self.embedding(batch), batch)  # [B, T + 4, D]
        forwards, backwards = self.rnn(tokens, mask)
        sentence = masked_max(forwards + backwards, mask)  # [B, hidden]
        return Output(self.classifier(self.dropout(sentence)))
