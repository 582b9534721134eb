"""Tells each character which known words and names cover it. A small network cannot memorise the rare ones."""

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad

LENGTHS = range(2, 8)
CLASSES = 32
"""What a string can be known as, where 0 is unknown."""
SLOTS, CHECKS = 1_000_003, 1021
"""One remainder of a string's hash gives its slot, and another tells it from the other strings of that slot."""
_MULTIPLIER = 1_299_709
_COVERS = [(length, offset) for length in LENGTHS for offset in range(length)]


def string_hashes(ids: Tensor) -> Tensor:
    """[batch, length] characters give [batch, length, lengths]: the strings that start at each."""
    hashes = [ids]
    for length in LENGTHS:
        following = pad(ids, (0, length - 1))[:, length - 1 :]
        hashes.append((hashes[-1] * _MULTIPLIER + following) % (SLOTS * CHECKS))
    return torch.stack(hashes[1:], -1)


class Lexicon(nn.Module):
    table: Tensor
    """Each slot's check × `CLASSES` + class."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("table", torch.zeros(SLOTS, dtype=torch.int16))
        self.vectors = nn.Parameter(torch.randn(len(_COVERS) * CLASSES, width) * 0.3)
        self.vectors.data[::CLASSES] = 0

    def forward(self, ids: Tensor) -> Tensor:
        hashes = string_hashes(ids)
        classes = self.table[hashes % SLOTS].long() - hashes % CHECKS * CLASSES
        classes = pad(classes * ((classes > 0) & (classes < CLASSES)), (0, 0, LENGTHS[-1], 0))
        cells = torch.tensor([(LENGTHS[-1] - offset) * len(LENGTHS) + LENGTHS.index(n) for n, offset in _COVERS])
        starts = torch.arange(ids.shape[1]).unsqueeze(1) * len(LENGTHS)
        covering = classes.flatten(1)[:, (starts + cells).to(ids.device)]  # [batch, length, covers]
        rows = covering + torch.arange(len(_COVERS), device=ids.device) * CLASSES
        return embedding(rows, self.vectors).sum(2).tanh()
