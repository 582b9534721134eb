from dataclasses import dataclass

from torch import nn

from zhrel.models.embedding import Lexicon, PositionIndicators
from zhrel.models.inputs import Batch
from zhrel.models.layers import AttentionPooling, BiRecurrent
from zhrel.models.network import Network, Output
from zhrel.models.settings import NetworkSettings
from zhrel.models.task import Task


@dataclass(frozen=True, kw_only=True)
class AttBlstmSettings(NetworkSettings):
    hidden_size: int = 200
    learning_rate: float = 3e-3
    negative_weight: float = 0.7

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("hidden_size")


class AttBlstm(Network):
    """Zhou et al. 2016, Attention-Based Bidirectional Long Short-Term Memory Networks for Relation Classification.

    Position indicators, a Bi-LSTM with its directions added, and pooling by one learned query.
    """

    name = "att-blstm"
    defaults = AttBlstmSettings()

    def __init__(self, task: Task, settings: AttBlstmSettings, lexicon: Lexicon) -> None:
        super().__init__(task, settings, lexicon)
        self.indicators = PositionIndicators(self.embedding.size)
        self.lstm = BiRecurrent(nn.LSTM, self.embedding.size, settings.hidden_size)
        self.pooling = AttentionPooling(settings.hidden_size, heads=1)
        self.classifier = nn.Linear(settings.hidden_size, len(task.labels))

    def forward(self, batch: Batch) -> Output:
        tokens, mask, places = self.indicators(self.embedding(batch), batch)  # [B, T + 4, D]
        forwards, backwards = self.lstm(tokens, mask)
        sentence, attention = self.pooling(self.dropout(forwards + backwards), mask)  # [B, hidden], [B, 1, T + 4]
        on_words = nn.functional.normalize(attention.gather(2, places[:, None]), p=1, dim=2)  # [B, 1, T]
        return Output(self.classifier(self.dropout(sentence.tanh())), on_words)
