"""Layers whose values stay between -1 and 1, so that 8 bits hold them on a scale that no batch can move."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence


class BoundedEmbedding(nn.Embedding):
    def reset_parameters(self) -> None:
        nn.init.normal_(self.weight, std=0.2)

    def forward(self, ids: Tensor) -> Tensor:
        return torch.tanh(super().forward(ids))


class OverStates(nn.Linear):
    """Reads a Bi-LSTM's states, which are bounded too."""


class SharedDropout(nn.Dropout):
    """One mask for all of a sentence's positions: drawing one for each costs a tenth of a CPU's training time."""

    def forward(self, states: Tensor) -> Tensor:
        return states * super().forward(torch.ones_like(states[:, :1])) if self.training else states


class BiLSTM(nn.Module):
    """Stacked layers over bounded inputs. Padding reaches neither direction, and comes out as zeros."""

    def __init__(self, inputs: int, units: int, layers: int, dropout: float) -> None:
        super().__init__()
        between = dropout if layers > 1 else 0.0
        self.lstm = nn.LSTM(inputs, units, layers, batch_first=True, bidirectional=True, dropout=between)
        self.between = SharedDropout(between)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        if inputs.device.type == "cpu":
            return self._reversing_by_hand(inputs, lengths)
        packed = pack_padded_sequence(inputs, lengths.cpu(), batch_first=True, enforce_sorted=False)
        return pad_packed_sequence(self.lstm(packed)[0], batch_first=True, total_length=inputs.shape[1])[0]

    def _reversing_by_hand(self, states: Tensor, lengths: Tensor) -> Tensor:
        """Packed sequences miss the CPU's fused kernels, which are several times faster."""
        steps, lstm = torch.arange(states.shape[1]), self.lstm
        real = steps < lengths.unsqueeze(1)
        backwards = torch.where(real, lengths.unsqueeze(1) - 1 - steps, steps)
        zeros = [torch.zeros(1, len(states), lstm.hidden_size)] * 2

        def run(inputs: Tensor, weights: Any) -> Tensor:
            return torch.lstm(inputs, zeros, weights, True, 1, 0.0, self.training, False, True)[0]

        for layer in range(lstm.num_layers):
            states = self.between(states) if layer else states
            ahead, behind = lstm.all_weights[2 * layer : 2 * layer + 2]
            states = torch.cat([run(states, ahead), pick(run(pick(states, backwards), behind), backwards)], -1)
        return states * real.unsqueeze(2)


def pick(states: Tensor, positions: Tensor) -> Tensor:
    """[batch, length, width] at [batch, count] positions gives [batch, count, width]."""
    rows = torch.arange(states.shape[0], device=states.device).unsqueeze(1) * states.shape[1]
    return nn.functional.embedding(positions + rows, states.flatten(0, 1))
