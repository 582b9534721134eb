"""What the network is asked for: the labels, where they are known."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as binary_loss
from torch.nn.functional import cross_entropy

from zhrel.joint.inputs import CHARACTER, WORD
from zhrel.joint.network import SentenceNetwork
from zhrel.runtime.characters import END, UNKNOWN
from zhrel.training.joint.batches import IGNORED, Batch

_IMPOSSIBLE = -5e3


@dataclass(frozen=True)
class Outputs:
    spans: Tensor
    kinds: Tensor
    pairs: Tensor
    pointers: Tensor | None


@dataclass(frozen=True)
class Doubts:
    """The weights of a stretch that is not marked and of a pair that is not related, against 1 for those that are."""

    spans: float = 1.0
    pairs: float = 1.0


NO_DOUBTS = Doubts()


def run(network: SentenceNetwork, batch: Batch) -> Outputs:
    return run_heads(network, batch, *(x.float() for x in network.spans(batch.features, batch.lengths)))


# A CPU compiles a bf16 kernel for every new shape, and no two batches have as many mentions and pairs.
@torch.autocast("cpu", enabled=False)
def run_heads(network: SentenceNetwork, batch: Batch, states: Tensor, memory: Tensor, spans: Tensor) -> Outputs:
    kinds, as_subject, as_object, distances = network.mentions(states, batch.words, batch.places)
    if not len(batch.slots):
        return Outputs(spans, kinds, batch.targets.float(), None)
    logits, vectors, _ = network.pairs(
        memory, batch.words, batch.places, as_subject, as_object, distances, batch.subjects, batch.objects
    )
    pointers = None
    if len(batch.pointing):
        slots = batch.slots[batch.pointing]
        subjects, objects = batch.subjects.flatten()[slots], batch.objects.flatten()[slots]
        rows = batch.places[subjects, 0]
        inputs = states.index_select(0, rows), batch.words[rows], vectors.flatten(0, 1).index_select(0, slots)
        pointers = network.qualifiers(*inputs, distances[subjects], distances[objects])[0]
    return Outputs(spans, kinds, logits.flatten(0, 1).index_select(0, batch.slots), pointers)


def with_unknown_words(batch: Batch) -> Batch:
    """Most names are words never seen, so the network must learn to do without some."""
    features = batch.features.clone()
    characters = features[..., CHARACTER]
    characters.masked_fill_((torch.rand(characters.shape, device=features.device) < 0.01) & (characters > END), UNKNOWN)
    hidden = torch.rand(characters.shape, device=features.device).gather(1, batch.words.clamp(min=0)) < 0.1
    features[..., WORD].masked_fill_(hidden, 0)
    return replace(batch, features=features)


def label_loss(outputs: Outputs, batch: Batch, doubts: Doubts) -> Tensor:
    marked = batch.types != IGNORED
    places = batch.places.unbind(1)
    gold = torch.zeros_like(outputs.spans).index_put_(places, marked.float())
    counted = (outputs.spans > _IMPOSSIBLE) & (batch.spans_known[:, None, None] | (gold > 0))
    counted = counted & torch.ones_like(counted).index_put_(places, ~batch.unsure)
    total = binary_loss(outputs.spans, gold, counted * torch.where(gold > 0, 1.0, doubts.spans), reduction="sum")
    total += 0.5 * cross_entropy(outputs.kinds[:, :-1], batch.types, reduction="sum")
    total += 0.5 * binary_loss(outputs.kinds[:, -1], batch.refers.float(), marked.float(), reduction="sum")

    bags = batch.bags.unsqueeze(1).expand_as(outputs.pairs)
    best = outputs.pairs.scatter_reduce(0, bags, outputs.pairs, "amax").gather(0, bags)
    sizes = torch.zeros_like(outputs.pairs).scatter_add(0, bags, batch.targets.float()).gather(0, bags).clamp(min=1)
    logits, weights = (
        torch.where(batch.targets, best, outputs.pairs),
        torch.where(batch.targets, 1 / sizes, doubts.pairs),
    )
    total += 2 * binary_loss(logits, batch.targets.float(), weights * batch.known, reduction="sum")
    if outputs.pointers is not None:
        total += 0.5 * cross_entropy(outputs.pointers.flatten(0, 1), batch.pointers.flatten(), reduction="sum")
    return total
