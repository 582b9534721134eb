"""One run of the joint network on a user's sentences."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import torch

from zhrel.analysis.analyser import Analyser
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.mentions import with_repeats
from zhrel.folder import STARTS
from zhrel.joint.network import Sizes
from zhrel.joint.storage import new_network
from zhrel.runtime.characters import SPECIAL_TOKENS
from zhrel.schema import Schema
from zhrel.training import loop
from zhrel.training.joint.batches import Batch
from zhrel.training.joint.losses import Doubts
from zhrel.training.joint.named import unname_outputs
from zhrel.training.joint.start import load_start
from zhrel.training.joint.student import Student, frequent_words
from zhrel.training.joint.variety import Variety
from zhrel.training.loop import Course, History, Plan, Watcher

_STEPS_IN_AN_EPOCH = 12
_BATCH = 300, 1000
"""The least and the most characters."""
_SMALL = 60_000
_SWAPS, _JOINS = 0.3, 0.1
_OUTPUT_RATE = 3e-3
_OUTPUTS = ("kinds.", "output.")


@dataclass(frozen=True)
class Method:
    start: Path | None
    """None for random weights."""
    epochs: int
    rate: float
    doubts: Doubts


def method_for(start: str | None, sentences: Sequence[Labelled], complete: bool, epochs: int | None) -> Method:
    small = sum(len(sentence.text) for sentence in sentences) < _SMALL
    # Even careful labels miss some mentions, and a network that has seen few is shy of new ones.
    doubts = Doubts(spans=0.5, pairs=1.0 if complete else 0.5)
    if start is None:
        return Method(None, epochs or (40 if small else 12), 3e-3, doubts)
    return Method(STARTS / start, epochs or (7 if small else 3 if start == "accurate" else 5), 1.5e-3, doubts)


@dataclass(frozen=True)
class Tuning:
    schema: Schema
    method: Method
    analyser: Analyser
    device: str = "cpu"

    def run(
        self,
        sentences: Sequence[Labelled],
        seed: int,
        checkpoint: Path | None,
        watch: Watcher,
        dev_score: Callable[[Student], float] | None = None,
    ) -> tuple[Student, History]:
        method, sentences = self.method, [with_repeats(sentence) for sentence in sentences]
        torch.manual_seed(seed)
        student = self._student(sentences)
        variety = Variety(sentences, _SWAPS, _JOINS if self.schema.reach else 0)
        # A small file is cut into small batches and read several times, so that an epoch still has enough steps.
        size = sum(len(sentence.text) + 2 for sentence in sentences)
        budget = max(_BATCH[0], min(_BATCH[1], size // _STEPS_IN_AN_EPOCH))
        repeats = max(1, round(_STEPS_IN_AN_EPOCH / min(len(sentences), math.ceil(size / budget))))

        def batches(_: int, chance: random.Random) -> list[Callable[[], Batch]]:
            varied = [row for _ in range(repeats) for row in variety.varied(chance)]
            return student.batches(varied, self.analyser.analyse([one.text for one in varied]), budget, chance)

        loss = partial(student.loss, doubts=method.doubts)
        course = Course(
            student.network, self._optimiser(student), batches, loss, dev_score and partial(dev_score, student)
        )
        history = loop.train(
            course, Plan(method.epochs, seed, settling=method.epochs // 2, averaging=1), checkpoint, watch
        )
        unname_outputs(student.network)
        return student, history

    def _student(self, sentences: Sequence[Labelled]) -> Student:
        texts = [sentence.text for sentence in sentences]
        if self.method.start:
            network, tokens = load_start(self.method.start, self.schema, texts)
        else:
            words = frequent_words(self.analyser.analyse(texts), 20_000)
            tokens = {"characters": [*SPECIAL_TOKENS, *sorted(set("".join(texts)))], "words": words}
            network = new_network(self.schema, tokens, Sizes(layers=1))
        return Student(network, self.schema, tokens, self.analyser, self.device)

    def _optimiser(self, student: Student) -> torch.optim.Optimizer:
        named = [(name, weight) for name, weight in student.network.named_parameters() if weight.requires_grad]
        groups = [
            {"params": [weight for name, weight in named if not name.startswith(_OUTPUTS)], "lr": self.method.rate},
            {"params": [weight for name, weight in named if name.startswith(_OUTPUTS)], "lr": _OUTPUT_RATE},
        ]
        return torch.optim.AdamW(groups, fused=True)
