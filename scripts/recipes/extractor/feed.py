"""A stage's batches, made ahead of the training. How many processes make them changes none."""

import multiprocessing
import random
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
import torch

from scripts.recipes.extractor.labels import SCHEMA
from scripts.recipes.extractor.variants import Variants
from zhrel.analysis.analyser import Analyser
from zhrel.datasets.labelled import Labelled
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.joint.storage import Tokens
from zhrel.runtime.stages import Array
from zhrel.text.sentences import MAX_SENTENCE
from zhrel.training.joint.batches import Batch, make_batch

Shard = list[list[Array]]
_FOR_VARIANTS = 150_000
_forked: "Feed"


class Feed:
    def __init__(self, tokens: Tokens, stage: Mapping[str, Any], mixed: Sequence[Labelled], seed: str) -> None:
        self._stage, self._mixed, self._seed, self._analyser = stage, mixed, seed, Analyser()
        self._vocabulary, self._labels = Vocabulary(**tokens), Labels(SCHEMA)
        self._variants = Variants(list(islice((row for row in mixed if row.mentions), _FOR_VARIANTS)))
        self._in_a_shard: int = stage.get("shard", 10)
        """How many batches one process makes at a time, from sentences sorted by length."""
        characters = sum(len(sentence.text) for sentence in mixed)
        self._in_an_epoch = max(1, round(characters / (stage["epochs"] * self._in_a_shard * stage["batch"])))
        self._shards = self._in_an_epoch * stage["epochs"]
        self._stream: Iterator[list[Array]] | None = None

    def batches(self, workers: int, device: str, epoch: int) -> list[Callable[[], Batch]]:
        """Epochs are asked for in turn, and so are their batches."""
        numbers = range(epoch * self._in_an_epoch, self._shards)
        stream = self._stream = self._stream or chain.from_iterable(self._made(numbers, workers))
        return [lambda: Batch(*map(torch.from_numpy, next(stream))).to(device)] * (self._in_an_epoch * self._in_a_shard)

    def _made(self, numbers: range, workers: int) -> Iterator[Shard]:
        if workers == 1:
            yield from map(self.shard, numbers)
            return
        global _forked
        _forked = self
        with ProcessPoolExecutor(workers, multiprocessing.get_context("fork")) as pool:
            under_way = deque(pool.submit(_shard, number) for number in numbers[: 3 * workers])
            for number in numbers[3 * workers :]:
                under_way.append(pool.submit(_shard, number))
                yield under_way.popleft().result()
            yield from (future.result() for future in under_way)

    def shard(self, number: int) -> Shard:
        chance, own = random.Random(f"{self._seed} shard {number}"), self._mixed[number :: self._shards]
        varied = [self._variants.vary(sentence, chance) for sentence in own]
        lists = int(self._stage.get("lists", 0) / self._shards + chance.random())
        varied += (self._variants.parallel_lists(None, chance) for _ in range(lists))
        rows = sorted((row for row in varied if row.text.strip() and len(row.text) <= MAX_SENTENCE), key=_length)
        analyses = self._analyser.analyse([row.text for row in rows])
        passed = np.cumsum([_length(row) for row in rows])
        edges = np.searchsorted(passed, np.linspace(0, passed[-1], self._in_a_shard + 1), "right").clip(max=len(rows))
        cuts = (slice(min(start, len(rows) - 1), max(end, start + 1)) for start, end in pairwise(edges))
        made = (make_batch(rows[cut], analyses[cut], self._vocabulary, self._labels, chance) for cut in cuts)
        shard = [[tensor.numpy() for tensor in vars(batch).values()] for batch in made]
        return chance.sample(shard, len(shard))


def _length(row: Labelled) -> int:
    return len(row.text)


def _shard(number: int) -> Shard:
    return _forked.shard(number)
