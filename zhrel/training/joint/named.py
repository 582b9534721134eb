"""Output layers whose weights come from their labels' names, so that a new label starts near those named alike."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork
from zhrel.text.normalise import normalise

ANY = "any"
_DROPOUT = 0.25
_UNLIKELY = -6.0
Cues = dict[str, float]


def whole(name: str) -> str:
    return f"is {normalise(name).lower()}"


def _parts(role: str, names: Iterable[str]) -> Cues:
    """Chinese characters and their pairs. Single letters mean nothing, so a name in letters counts only whole."""
    parts = [
        part
        for name in (normalise(name).lower() for name in names)
        for part in ([name] if name.isascii() else [*name, *map("".join, pairwise(name))])
    ]
    return {f"{role} {part}": 1 / len(parts) for part in parts}


class NamedLinear(nn.Module):
    """A label's weights and bias are the sum of those of its cues."""

    shares: Tensor
    """[labels, cues]"""

    def __init__(self, labels: Sequence[Cues], width: int) -> None:
        super().__init__()
        self.cues = {cue: index for index, cue in enumerate(dict.fromkeys(cue for label in labels for cue in label))}
        shares = torch.tensor([[label.get(cue, 0.0) for cue in self.cues] for label in labels])
        self.register_buffer("shares", shares, persistent=False)
        self.table = nn.Parameter(torch.zeros(len(self.cues), width + 1))
        self._droppable = [index for cue, index in self.cues.items() if cue != ANY]
        self.dropout = 0.0

    def forward(self, inputs: Tensor) -> Tensor:
        kept = torch.ones_like(self.table[:, :1])
        if self.training and self.dropout:
            kept[self._droppable] = (torch.rand_like(kept) > self.dropout)[self._droppable].to(kept.dtype)
        rows = self.shares @ (self.table * kept)
        return nn.functional.linear(inputs, rows[:, :-1], rows[:, -1])

    @torch.no_grad()
    def take(self, known: Mapping[str, Tensor]) -> None:
        for cue in self.cues.keys() & known.keys():
            self.table[self.cues[cue]] = known[cue]

    @torch.no_grad()
    def plain(self) -> nn.Linear:
        rows = self.shares @ self.table
        layer = nn.Linear(rows.shape[1] - 1, len(rows))
        layer.load_state_dict({"weight": rows[:, :-1], "bias": rows[:, -1]})
        return layer


def name_outputs(network: SentenceNetwork, labels: Labels, forgetful: bool = False) -> dict[str, NamedLinear]:
    """Replaces the network's two output layers. `forgetful` ones learn to do without some cues, as a new name must."""
    relations = [
        {ANY: 1.0, whole(r.name): 1.0} | _parts("has", [r.name]) | _parts("from", r.subjects) | _parts("to", r.objects)
        for r in labels.schema.relations
    ]
    kinds = [{whole(name): 1.0} | _parts("has", [name]) for name in labels.types]
    layers = {
        "output": NamedLinear([*relations, *({f"flag {flag}": 1.0} for flag in labels.flags)], network.sizes.pair),
        "kinds": NamedLinear([*kinds, {"refers": 1.0}], network.sizes.pair),
    }
    layers["output"].take({ANY: torch.tensor([0.0] * network.sizes.pair + [_UNLIKELY])})
    for name, layer in layers.items():
        layer.dropout = _DROPOUT * forgetful
        setattr(network, name, layer)
    return layers


def unname_outputs(network: SentenceNetwork) -> None:
    for name, layer in list(network.named_children()):
        if isinstance(layer, NamedLinear):
            setattr(network, name, layer.plain())
