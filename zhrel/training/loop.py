"""The one training loop: a warm-up and a linear decay, a running average of the weights, and a checkpoint."""

import math
import random
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

import torch
from torch import Tensor, nn

from zhrel.errors import InputError

BatchT = TypeVar("BatchT")
WARM_UP = 0.05


@dataclass(frozen=True)
class Course(Generic[BatchT]):
    """All that a kind of model adds to the loop."""

    network: nn.Module
    optimiser: torch.optim.Optimizer
    """Each group's rate is its peak."""
    batches: Callable[[int, random.Random], Sequence[BatchT]]
    """Those of an epoch, counted from 0. They must depend on nothing but these two."""
    loss: Callable[[BatchT], Tensor]
    dev_score: Callable[[], float] | None = None


@dataclass(frozen=True, slots=True)
class Plan:
    epochs: int
    seed: int = 0
    patience: float = math.inf
    """How many epochs may pass with no gain on dev."""
    settling: int = 0
    """No epoch before this one is kept: a small dev set favours a model that has learned only the commonest label."""
    averaging: float = 0.0
    """How many epochs the running average remembers. It is what is scored and kept."""
    max_gradient: float = 1.0


@dataclass(frozen=True, slots=True)
class Epoch:
    number: int
    loss: float | None
    dev: float | None
    seconds: float


@dataclass(frozen=True, slots=True)
class History:
    epochs: Sequence[Epoch]
    kept: Epoch


Watcher = Callable[[float, Sequence[Epoch]], None]
"""Hears the share of the training that is done, and the epochs so far."""


def unwatched(share: float, epochs: Sequence[Epoch]) -> None:
    pass


def train(course: Course[Any], plan: Plan, checkpoint: Path | None = None, watch: Watcher = unwatched) -> History:
    """Leaves the network with the weights of its best epoch on dev, or of the last. It resumes from `checkpoint`."""
    run = _Run(course, plan)
    if checkpoint and checkpoint.exists():
        run.restore(torch.load(checkpoint, map_location="cpu", weights_only=True))
    while len(run.epochs) < plan.epochs and len(run.epochs) - run.kept < plan.patience:
        run.add_epoch(watch)
        if checkpoint:
            torch.save(run.state(), draft := checkpoint.with_suffix(".draft"))
            draft.replace(checkpoint)
        watch(len(run.epochs) / plan.epochs, run.epochs)
    _assign(run.weights, run.best)
    course.network.eval()
    return History(run.epochs, run.epochs[run.kept - 1])


class _Run:
    def __init__(self, course: Course[Any], plan: Plan) -> None:
        self.course, self.plan = course, plan
        self.peaks = [group["lr"] for group in course.optimiser.param_groups]
        self.weights: list[Tensor] = [weight for group in course.optimiser.param_groups for weight in group["params"]]
        self.best = self.average = _copied(self.weights)
        self.epochs: list[Epoch] = []
        self.kept = 0

    def add_epoch(self, watch: Watcher) -> None:
        started, done = time.perf_counter(), len(self.epochs)
        # Each epoch has a seed of its own, so a resumed run goes on exactly as the killed one would have.
        chance = random.Random(f"{self.plan.seed} {done}")
        torch.manual_seed(chance.getrandbits(63))
        self.course.network.train()
        batches, losses = self.course.batches(done, chance), []
        for step, batch in enumerate(batches, done * len(batches) + 1):
            self.course.optimiser.zero_grad()
            (loss := self.course.loss(batch)).backward()
            losses.append(loss.detach())
            self._update(step, len(batches))
            watch(step / (len(batches) * self.plan.epochs), self.epochs)
        if not math.isfinite(mean := torch.stack(losses).mean().item()):
            raise InputError(f"The loss overflowed in epoch {done + 1}. Try a smaller --set learning_rate=….")
        dev = self._dev_score()
        self.epochs.append(Epoch(done + 1, mean, dev, time.perf_counter() - started))
        if dev is None or self.kept < max(1, self.plan.settling) or dev >= (self.epochs[self.kept - 1].dev or 0):
            self.kept, self.best = done + 1, _copied(self.average)

    @torch.no_grad()
    def _update(self, step: int, steps_in_an_epoch: int) -> None:
        share = step / (steps_in_an_epoch * self.plan.epochs + 1)
        for group, peak in zip(self.course.optimiser.param_groups, self.peaks, strict=True):
            group["lr"] = peak * min(share / WARM_UP, (1 - share) / (1 - WARM_UP))
        nn.utils.clip_grad_norm_(self.weights, self.plan.max_gradient)
        self.course.optimiser.step()
        memory = max(1.0, min(self.plan.averaging * steps_in_an_epoch, step / 5))
        torch._foreach_lerp_(self.average, self.weights, 1 / memory)

    def _dev_score(self) -> float | None:
        if not self.course.dev_score:
            return None
        current = _copied(self.weights)
        _assign(self.weights, self.average)
        self.course.network.eval()
        score = self.course.dev_score()
        _assign(self.weights, current)
        return score

    def state(self) -> dict[str, Any]:
        return {
            "weights": [weight.detach() for weight in self.weights],
            "average": self.average,
            "best": self.best,
            "optimiser": self.course.optimiser.state_dict(),
            "epochs": [asdict(epoch) for epoch in self.epochs],
            "kept": self.kept,
        }

    def restore(self, state: dict[str, Any]) -> None:
        _assign(self.weights, state["weights"])
        _assign(self.average, state["average"])
        self.course.optimiser.load_state_dict(state["optimiser"])
        self.best, self.kept = state["best"], state["kept"]
        self.epochs = [Epoch(**epoch) for epoch in state["epochs"]]


def _copied(weights: Sequence[Tensor]) -> list[Tensor]:
    return [weight.detach().clone() for weight in weights]


@torch.no_grad()
def _assign(weights: Sequence[Tensor], values: Sequence[Tensor]) -> None:
    for weight, value in zip(weights, values, strict=True):
        weight.copy_(value)
