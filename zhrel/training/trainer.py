"""Trains any registered model on analysed pairs."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from zhrel.errors import InputError
from zhrel.models.base import PairModel
from zhrel.models.embedding import Lexicon
from zhrel.models.encoder import PretrainedEncoder
from zhrel.models.estimator import Estimator
from zhrel.models.inputs import Batch, Encoded, Vocabulary, collate
from zhrel.models.network import Network, find_device
from zhrel.models.settings import Settings
from zhrel.models.task import Example, Task
from zhrel.models.word_vectors import WordVectors
from zhrel.training.metrics import score

LEAST_BATCHES = 30
"""Small data gets small batches, so that an epoch still makes this many updates."""
SETTLING_STEPS = 200
"""Earlier epochs are not kept: a small dev set often favours a model that has learned only the commonest label."""
WARM_UP = 0.05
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
class Epoch:
    number: int
    loss: float | None
    dev: float | None
    seconds: float


@dataclass(frozen=True, slots=True)
class Trained:
    model: PairModel
    history: list[Epoch]
    kept: Epoch


Watcher = Callable[[float, Sequence[Epoch]], None]
"""Hears the share of the training that is done, and the epochs so far."""


def fit(
    recipe: Recipe,
    task: Task,
    train: Sequence[Example],
    dev: Sequence[Example] = (),
    *,
    checkpoint: Path | None = None,
    watch: Watcher = lambda share, history: None,
) -> Trained:
    """The model of the epoch that scores best on `dev`, or of the last one. It resumes from `checkpoint`."""
    if issubclass(recipe.model, Network):
        return _Run(build_network(recipe, task, train), train, dev, recipe.seed).finish(checkpoint, watch)
    if not issubclass(recipe.model, Estimator):
        raise InputError(f"{recipe.model.name} must be a subclass of Network or of Estimator.")
    started = time.perf_counter()
    model = recipe.model.fit(task, recipe.settings, train, recipe.vectors, recipe.seed)
    figure = score(task, dev, answer(model, dev)).main if dev else None
    epoch = Epoch(1, None, figure, time.perf_counter() - started)
    return Trained(model, [epoch], epoch)


def answer(model: PairModel, examples: Sequence[Example]) -> list[tuple[str, ...]]:
    return [model.task.decide(prediction.scores) for prediction in model.predict([e.pair for e in examples])]


def build_network(recipe: Recipe, task: Task, train: Sequence[Example]) -> Network:
    assert issubclass(recipe.model, Network)
    device = find_device(recipe.device)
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


@contextmanager
def _shifted(layer: nn.Module, shift: Callable[[Tensor], Tensor]) -> Iterator[None]:
    with layer.register_forward_hook(lambda _layer, _inputs, output: shift(output)):
        yield


class _Run:
    """Adam with a warm-up and a linear decay. What is scored and kept is a running average of the weights."""

    def __init__(self, network: Network, train: Sequence[Example], dev: Sequence[Example], seed: int) -> None:
        self.network, self.settings, self.dev, self.seed = network, network.settings, dev, seed
        self.rows = [network.encode(example.pair) for example in train]
        self.dev_rows = [network.encode(example.pair) for example in dev]
        self.targets = target_rows(network.task, train)
        self.batch_size = min(self.settings.batch_size, max(2, len(train) // LEAST_BATCHES))
        self.steps = math.ceil(len(train) / self.batch_size)

        encoder = network.lexicon.encoder
        pretrained = set(encoder.parameters()) if encoder else set()
        self.weights: list[Tensor] = [weight for weight in network.parameters() if weight.requires_grad]
        groups = [
            {"params": [w for w in self.weights if w not in pretrained], "weight_decay": self.settings.l2},
            {"params": [w for w in self.weights if w in pretrained]},
        ]
        self.optimiser = torch.optim.Adam(groups, fused=network.device.type in ("cpu", "cuda"))
        self.average = [weight.detach().clone() for weight in self.weights]
        self.best = self.average
        self.history: list[Epoch] = []
        self.kept = 0

    def finish(self, checkpoint: Path | None, watch: Watcher) -> Trained:
        if checkpoint and checkpoint.exists():
            self._restore(torch.load(checkpoint, map_location="cpu", weights_only=True))
        while len(self.history) < self.settings.epochs and len(self.history) - self.kept < self.settings.patience:
            started = time.perf_counter()
            loss = self._train_epoch(watch)
            epoch = Epoch(len(self.history) + 1, loss, self._dev_score(), time.perf_counter() - started)
            if self._improves(epoch):
                self.kept, self.best = epoch.number, [weight.clone() for weight in self.average]
            self.history.append(epoch)
            if checkpoint:
                torch.save(self._state(), draft := checkpoint.with_suffix(".draft"))
                draft.replace(checkpoint)
            watch(epoch.number / self.settings.epochs, self.history)
        _assign(self.weights, self.best)
        return Trained(self.network.eval(), self.history, self.history[self.kept - 1])

    def _improves(self, epoch: Epoch) -> bool:
        if epoch.dev is None or self.kept * self.steps < SETTLING_STEPS:
            return True
        return epoch.dev >= (self.history[self.kept - 1].dev or 0)

    def _train_epoch(self, watch: Watcher) -> float:
        done, device = len(self.history), self.network.device
        # Each epoch has a seed of its own, so a resumed run goes on exactly as the killed one would have.
        shuffler = random.Random(f"{self.seed} {done}")
        torch.manual_seed(shuffler.getrandbits(63))
        self.network.train()
        losses = []
        for step, indices in enumerate(shuffled_batches(self.rows, self.batch_size, shuffler), done * self.steps + 1):
            batch = collate([self.rows[index] for index in indices], device)
            losses.append(self._backward(batch, self.targets[indices].to(device, non_blocking=device.type == "cuda")))
            self._update(step)
            watch(step / (self.steps * self.settings.epochs), self.history)
        loss = torch.stack(losses).mean().item()
        if not math.isfinite(loss):
            raise InputError(f"The loss overflowed in epoch {done + 1}. Try a smaller --set learning_rate=….")
        return loss

    def _loss(self, batch: Batch, targets: Tensor) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.settings.bfloat16):
            loss = self.network.loss(batch, targets)
        loss.backward()
        return loss.detach()

    def _backward(self, batch: Batch, targets: Tensor) -> Tensor:
        """With `adversarial`, a second pass moves the word vectors the way that hurts most (Miyato et al. 2017)."""
        self.optimiser.zero_grad()
        if not self.settings.adversarial:
            return self._loss(batch, targets)
        encoder, probes = self.network.lexicon.encoder, []
        layer = encoder.transformer.get_input_embeddings() if encoder else self.network.embedding.words

        def probed(words: Tensor) -> Tensor:
            probes.append(torch.zeros_like(words, requires_grad=True))
            return words + probes[-1]

        with _shifted(layer, probed):
            loss = self._loss(batch, targets)
        gradient = probes[0].grad
        assert gradient is not None
        worst = self.settings.adversarial * nn.functional.normalize(gradient.flatten(1), eps=1e-20).view_as(gradient)
        with _shifted(layer, worst.add):
            self._loss(batch, targets)
        return loss

    @torch.no_grad()
    def _update(self, step: int) -> None:
        share = step / (self.steps * self.settings.epochs + 1)
        rates = (self.settings.learning_rate, self.settings.encoder_learning_rate)
        for group, rate in zip(self.optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        nn.utils.clip_grad_norm_(self.weights, MAX_GRADIENT)
        self.optimiser.step()
        memory = max(1.0, min(self.settings.averaging * self.steps, step / 5))
        torch._foreach_lerp_(self.average, self.weights, 1 / memory)

    def _dev_score(self) -> float | None:
        if not self.dev:
            return None
        current = [weight.detach().clone() for weight in self.weights]
        _assign(self.weights, self.average)
        predictions = self.network.predict_encoded(self.dev_rows, with_attention=False)
        _assign(self.weights, current)
        task = self.network.task
        return score(task, self.dev, [task.decide(prediction.scores) for prediction in predictions]).main

    def _state(self) -> dict[str, Any]:
        return {
            "weights": [weight.detach() for weight in self.weights],
            "average": self.average,
            "best": self.best,
            "optimiser": self.optimiser.state_dict(),
            "history": [asdict(epoch) for epoch in self.history],
            "kept": self.kept,
        }

    def _restore(self, state: dict[str, Any]) -> None:
        _assign(self.weights, state["weights"])
        _assign(self.average, state["average"])
        self.optimiser.load_state_dict(state["optimiser"])
        self.best, self.kept = state["best"], state["kept"]
        self.history = [Epoch(**epoch) for epoch in state["history"]]


@torch.no_grad()
def _assign(weights: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)
