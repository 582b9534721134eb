"""Layers that several models share. B is the batch, T the words, and `mask` is true on real words."""

import torch
from torch import Tensor, nn


def masked_softmax(scores: Tensor, mask: Tensor, dim: int = -1) -> Tensor:
    return scores.masked_fill(~mask, torch.finfo(scores.dtype).min).softmax(dim)


def masked_max(states: Tensor, mask: Tensor) -> Tensor:
    """[B, T, D] to [B, D]: each dimension's largest value among the masked words, or 0 if there are none."""
    largest = states.masked_fill(~mask[..., None], torch.finfo(states.dtype).min).max(1).values
    return largest.masked_fill(~mask.any(1, keepdim=True), 0)


def masked_mean(states: Tensor, mask: Tensor) -> Tensor:
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True).clamp(min=1)


def select(states: Tensor, indices: Tensor) -> Tensor:
    """[B, T, D] at [B, N] gives [B, N, D]."""
    return states.gather(1, indices[..., None].expand(-1, -1, states.size(-1)))


def reversal(mask: Tensor) -> Tensor:
    """The indices that reverse each sequence and leave its padding at the end."""
    steps = torch.arange(mask.size(1), device=mask.device)
    return torch.where(mask, mask.sum(1, keepdim=True) - 1 - steps, steps)


def windows(states: Tensor, mask: Tensor, width: int) -> Tensor:
    """[B, T, D] to [B, T, width × D]: each word joined to its neighbours, with zeros past the sentence's ends."""
    padded = nn.functional.pad(states * mask[..., None], (0, 0, (width - 1) // 2, width // 2))
    return torch.cat([padded[:, shift : shift + states.size(1)] for shift in range(width)], -1)


class BiRecurrent(nn.Module):
    """A recurrent layer in each direction. Padding comes last in both, so it reaches no real word.

    Reversing by hand lets torch use its fused CPU kernels, which packed sequences do not.
    """

    def __init__(self, cell: type[nn.LSTM] | type[nn.RNN], input_size: int, hidden_size: int) -> None:
        super().__init__()
        self.forwards = cell(input_size, hidden_size, batch_first=True)
        self.backwards = cell(input_size, hidden_size, batch_first=True)

    def forward(self, inputs: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        order = reversal(mask)
        return self.forwards(inputs)[0], select(self.backwards(select(inputs, order))[0], order)


class AttentionPooling(nn.Module):
    """Zhou et al.'s pooling, once for each head: α = softmax(wᵀ tanh(H)) and r = H αᵀ, on the head's slice of H."""

    def __init__(self, size: int, heads: int) -> None:
        super().__init__()
        if size % heads:
            raise ValueError(f"the number of heads ({heads}) must divide the hidden size ({size})")
        self.queries = nn.Parameter(torch.randn(heads, size // heads) * (size // heads) ** -0.5)

    def forward(self, states: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """[B, T, D] to the joined heads [B, D] and their weights [B, heads, T]."""
        slices = states.unflatten(-1, tuple(self.queries.shape))  # [B, T, heads, D / heads]
        weights = masked_softmax((slices.tanh() * self.queries).sum(-1), mask[..., None], dim=1)  # [B, T, heads]
        return (weights[..., None] * slices).sum(1).flatten(1), weights.transpose(1, 2)
