"""Trains any registered model on analysed pairs."""

import math
import random
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from zhrel.errors import InputError
from zhrel.evaluation.metrics import score
from zhrel.models.base import PairModel
from zhrel.models.embedding import Lexicon
from zhrel.models.encoder import PretrainedEncoder
from zhrel.models.estimator import Estimator
from zhrel.models.inputs import Batch, Encoded, Vocabulary, collate
from zhrel.models.network import Network
from zhrel.models.settings import Settings
from zhrel.models.task import Example, Task
from zhrel.models.word_vectors import WordVectors
from zhrel.runtime.stages import torch_device
from zhrel.training import loop
from zhrel.training.loop import Course, Epoch, History, Plan, Watcher, unwatched

LEAST_BATCHES = 30
"""Small data gets small batches, so that an epoch still makes this many updates."""
SETTLING_STEPS = 200
MAX_GRADIENT = 5.0
_BATCHES_PER_POOL = 20


@dataclass(frozen=True, slots=True)
class Recipe:
    model: type[PairModel]
    settings: Settings
    vectors: WordVectors | None = None
    encoder: str | None = None
    seed: int = 0
    device: str = "cpu"


@dataclass(frozen=True, slots=True)
class Trained:
    model: PairModel
    history: History


def fit(
    recipe: Recipe,
    task: Task,
    train: Sequence[Example],
    dev: Sequence[Example] = (),
    *,
    checkpoint: Path | None = None,
    watch: Watcher = unwatched,
) -> Trained:
    if issubclass(recipe.model, Network):
        network = build_network(recipe, task, train)
        return Trained(network, loop.train(*_course(network, train, dev, recipe.seed), checkpoint, watch))
    if not issubclass(recipe.model, Estimator):
        raise InputError(f"{recipe.model.name} must be a subclass of Network or of Estimator.")
    started = time.perf_counter()
    model = recipe.model.fit(task, recipe.settings, train, recipe.vectors, recipe.seed)
    epoch = Epoch(1, None, score(task, dev, answer(model, dev)).main if dev else None, time.perf_counter() - started)
    return Trained(model, History([epoch], epoch))


def answer(model: PairModel, examples: Sequence[Example]) -> list[tuple[str, ...]]:
    return [model.task.decide(prediction.scores) for prediction in model.predict([e.pair for e in examples])]


def build_network(recipe: Recipe, task: Task, train: Sequence[Example]) -> Network:
    assert issubclass(recipe.model, Network)
    device = torch_device(recipe.device)
    encoder = PretrainedEncoder.pretrained(recipe.encoder) if recipe.encoder else None
    vocabulary = Vocabulary.of([example.pair for example in train], task.language)
    torch.manual_seed(recipe.seed)
    return recipe.model(task, recipe.settings, Lexicon(vocabulary, recipe.vectors, encoder)).to(device)


def target_rows(task: Task, examples: Sequence[Example]) -> Tensor:
    columns = {label: column for column, label in enumerate(task.labels)}
    places = [(row, columns[label]) for row, example in enumerate(examples) for label in example.labels]
    targets = torch.zeros(len(examples), len(columns))
    targets[[row for row, _ in places], [column for _, column in places]] = 1
    return targets


def shuffled_batches(rows: Sequence[Encoded], size: int, shuffler: random.Random) -> list[list[int]]:
    """Random batches of rows of similar length, which waste little on padding."""
    order = shuffler.sample(range(len(rows)), len(rows))
    batches = []
    for start in range(0, len(order), size * _BATCHES_PER_POOL):
        pool = sorted(order[start : start + size * _BATCHES_PER_POOL], key=lambda index: len(rows[index]))
        batches += [pool[first : first + size] for first in range(0, len(pool), size)]
    shuffler.shuffle(batches)
    return batches


def _course(
    network: Network, train: Sequence[Example], dev: Sequence[Example], seed: int
) -> tuple[Course[list[int]], Plan]:
    settings, task, device = network.settings, network.task, network.device
    rows, dev_rows = ([network.encode(example.pair) for example in part] for part in (train, dev))
    targets, size = target_rows(task, train), min(settings.batch_size, max(2, len(train) // LEAST_BATCHES))
    pretrained = set(network.lexicon.encoder.parameters()) if network.lexicon.encoder else set()
    # Under Adam, a decay would soon erase the vector of every word that training seldom or never meets.
    pretrained.update(weight for name, weight in network.named_parameters() if name == "embedding.words.vectors")
    weights = [weight for weight in network.parameters() if weight.requires_grad]
    groups = [
        {
            "params": [w for w in weights if w not in pretrained],
            "lr": settings.learning_rate,
            "weight_decay": settings.l2,
        },
        {"params": [w for w in weights if w in pretrained], "lr": settings.encoder_learning_rate},
    ]

    def loss(indices: list[int]) -> Tensor:
        measure = _adversarial_loss if settings.adversarial else _loss
        return measure(network, collate([rows[index] for index in indices], device), targets[indices].to(device))

    def dev_score() -> float:
        predictions = network.predict_encoded(dev_rows, with_attention=False)
        return score(task, dev, [task.decide(prediction.scores) for prediction in predictions]).main

    optimiser = torch.optim.Adam(groups, fused=device.type in ("cpu", "cuda"))
    course = Course(
        network, optimiser, lambda _, chance: shuffled_batches(rows, size, chance), loss, dev_score if dev else None
    )
    settling = math.ceil(SETTLING_STEPS / math.ceil(len(train) / size))
    return course, Plan(settings.epochs, seed, settings.patience, settling, settings.averaging, MAX_GRADIENT)


def _loss(network: Network, batch: Batch, targets: Tensor) -> Tensor:
    with torch.autocast("cpu", torch.bfloat16, enabled=network.settings.bfloat16):
        return network.loss(batch, targets)


def _adversarial_loss(network: Network, batch: Batch, targets: Tensor) -> Tensor:
    """After a plain pass, a second moves the word vectors the way that hurts most (Miyato et al. 2017)."""
    encoder, probes = network.lexicon.encoder, []
    layer = encoder.transformer.get_input_embeddings() if encoder else network.embedding.words

    def probed(_layer: nn.Module, _inputs: object, words: Tensor) -> Tensor:
        probes.append(torch.zeros_like(words, requires_grad=True))
        return words + probes[-1]

    with layer.register_forward_hook(probed):
        (plain := _loss(network, batch, targets)).backward()
    gradient = probes[0].grad
    assert gradient is not None
    worst = network.settings.adversarial * nn.functional.normalize(gradient.flatten(1), eps=1e-20).view_as(gradient)
    with layer.register_forward_hook(lambda _layer, _inputs, words: words + worst):
        hurt = _loss(network, batch, targets)
    return hurt + (plain - hurt).detach()  # The learning curve shows the plain loss.
