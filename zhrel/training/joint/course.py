"""The once-per-sentence network's batches, loss and dev score."""

import json
import math
import random
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

from zhrel.analysis.analyser import Analyser
from zhrel.datasets.labelled import Labelled
from zhrel.datasets.mentions import with_repeats
from zhrel.evaluation.triples import judge, triple_scores
from zhrel.extraction.coreference.resolver import Resolver
from zhrel.extraction.pipeline import joint_pipeline
from zhrel.folder import DEFAULT_MODEL, RESOLVER, VOCABULARY, read_config
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork, Sizes
from zhrel.joint.reader import SentenceReader
from zhrel.joint.storage import Tokens, load_network, new_network, save_network
from zhrel.records import Analysis
from zhrel.runtime.characters import SPECIAL_TOKENS, by_length
from zhrel.runtime.stages import TorchStages, torch_device
from zhrel.schema import Schema
from zhrel.training import loop
from zhrel.training.joint.batches import Batch, make_batch
from zhrel.training.joint.losses import label_loss, run, with_unknown_words
from zhrel.training.loop import Course, History, Plan, Watcher

_DEFAULT_STEPS = 600
_LEAST_STEPS_IN_AN_EPOCH = 24
_BUDGET = 1500
_PATIENCE = 6
_OUTPUTS = ("kinds.", "output.")


def frequent_words(analyses: Iterable[Analysis], most: int) -> list[str]:
    """People's names are left out: their characters say all that can be learned."""
    counts = Counter(word for a in analyses for word, tag in zip(a.words, a.pos, strict=True) if tag != "nh")
    return [word for word, times in counts.most_common(most) if times > 1]


class Student:
    """A network with all that it takes to feed it and to score it."""

    def __init__(
        self, network: SentenceNetwork, schema: Schema, tokens: Tokens, analyser: Analyser, device: str
    ) -> None:
        self.network, self.schema, self.tokens = network.to(torch_device(device)), schema, tokens
        self.analyser, self._device = analyser, device
        self._vocabulary, self._labels = Vocabulary(**tokens), Labels(schema)

    def batches(
        self, sentences: Sequence[Labelled], analyses: Sequence[Analysis], budget: int, chance: random.Random
    ) -> list[Callable[[], Batch]]:
        """Each is made when its turn comes, as an epoch of them would fill the memory."""

        def later(group: list[int]) -> Callable[[], Batch]:
            chosen = [sentences[index] for index in group], [analyses[index] for index in group]
            return lambda: make_batch(*chosen, self._vocabulary, self._labels, chance).to(self._device)

        order = chance.sample(range(len(sentences)), len(sentences))
        groups = by_length([len(sentences[index].text) for index in order], budget)
        return [later([order[place] for place in group]) for group in chance.sample(groups, len(groups))]

    def loss(self, make: Callable[[], Batch]) -> Tensor:
        batch = make()
        return label_loss(run(self.network, with_unknown_words(batch)), batch) / len(batch.lengths)

    def f1(self, rows: Sequence[Labelled]) -> float:
        reader = SentenceReader(self.schema, self._vocabulary, TorchStages(self.network, self._device))
        resolver = Resolver(json.loads((DEFAULT_MODEL / RESOLVER).read_bytes()))
        return triple_scores(judge(joint_pipeline(self.analyser, reader, resolver), rows)).main


@dataclass(frozen=True)
class OwnExtractor:
    """A user's own types and relations, learned from the bundled weights or from nothing."""

    schema: Schema
    sentences: Sequence[Labelled]
    dev: Sequence[Labelled]
    analyser: Analyser
    epochs: int | None = None
    from_bundled: bool = True
    device: str = "cpu"

    def learn(self, seed: int, folder: Path, work: Path, watch: Watcher) -> History:
        sentences = [with_repeats(sentence) for sentence in self.sentences]
        analyses = self.analyser.analyse([sentence.text for sentence in sentences])
        torch.manual_seed(seed)
        student = self._student(analyses)
        # A small file is cut into small batches, so that an epoch still has enough steps.
        size = sum(len(sentence.text) + 2 for sentence in sentences)
        budget = max(100, min(_BUDGET, size // _LEAST_STEPS_IN_AN_EPOCH))
        repeats = math.ceil(_LEAST_STEPS_IN_AN_EPOCH / math.ceil(size / budget))
        epochs = self.epochs or max(8, math.ceil(_DEFAULT_STEPS * budget / (size * repeats)))
        named = list(student.network.named_parameters())
        groups = [
            {
                "params": [w for name, w in named if not name.startswith(_OUTPUTS)],
                "lr": 1e-3 if self.from_bundled else 3e-3,
            },
            {"params": [w for name, w in named if name.startswith(_OUTPUTS)], "lr": 6e-3},
        ]
        course = Course(
            student.network,
            torch.optim.AdamW(groups, fused=True),
            lambda _, chance: [b for _ in range(repeats) for b in student.batches(sentences, analyses, budget, chance)],
            student.loss,
            (lambda: student.f1(self.dev)) if self.dev else None,
        )
        history = loop.train(course, Plan(epochs, seed, _PATIENCE), work / "sentences.pt", watch)
        save_network(student.network, self.schema, student.tokens, folder)
        shutil.copyfile(DEFAULT_MODEL / RESOLVER, folder / RESOLVER)
        return history

    def _student(self, analyses: Sequence[Analysis]) -> Student:
        if self.from_bundled:
            tokens = json.loads((DEFAULT_MODEL / VOCABULARY).read_bytes())
            bundled = load_network(DEFAULT_MODEL, read_config(DEFAULT_MODEL), tokens)
            network = new_network(self.schema, tokens, bundled.sizes)
            shared = {k: v for k, v in bundled.state_dict().items() if not k.startswith((*_OUTPUTS, "pointers."))}
            network.load_state_dict(shared, strict=False)
        else:
            characters = sorted({character for analysis in analyses for character in analysis.text})
            tokens = {"characters": [*SPECIAL_TOKENS, *characters], "words": frequent_words(analyses, 20_000)}
            network = new_network(self.schema, tokens, Sizes(layers=1))
        return Student(network, self.schema, tokens, self.analyser, self.device)
