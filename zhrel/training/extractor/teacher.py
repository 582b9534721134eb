"""The same network with BERT in place of the Bi-LSTM. It only ever teaches."""

from collections.abc import Sequence

from torch import Tensor, nn

from zhrel.joint.inputs import CHARACTER
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork, Sizes
from zhrel.training.bert import CharacterBert


class _BertEncoder(nn.Module):
    def __init__(self, bert: CharacterBert) -> None:
        super().__init__()
        self.bert, self.dropout = bert, nn.Dropout(0.1)

    def forward(self, features: Tensor, lengths: Tensor) -> Tensor:
        # At the scale of the Bi-LSTM's states, which the heads are made for.
        return self.dropout(self.bert(features[..., CHARACTER])) * 0.4  # type: ignore[no-any-return]


def new_teacher(name: str, characters: Sequence[str], labels: Labels) -> SentenceNetwork:
    bert = CharacterBert(name, characters)
    return SentenceNetwork(_BertEncoder(bert), bert.width, labels, Sizes(pair=512, head=96))
