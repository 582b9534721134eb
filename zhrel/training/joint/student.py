"""The once-per-sentence network's batches, loss and dev score."""

import json
import random
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from torch import Tensor

from zhrel.analysis.analyser import Analyser
from zhrel.datasets.labelled import Labelled
from zhrel.evaluation.triples import judge, triple_scores
from zhrel.extraction.coreference.resolver import Resolver
from zhrel.extraction.pipeline import Pipeline, joint_pipeline
from zhrel.folder import DEFAULT_MODEL, RESOLVER
from zhrel.joint.inputs import Vocabulary
from zhrel.joint.labels import Labels
from zhrel.joint.network import SentenceNetwork
from zhrel.joint.reader import SentenceReader
from zhrel.joint.storage import Tokens
from zhrel.records import Analysis
from zhrel.runtime.characters import by_length
from zhrel.runtime.stages import TorchStages, torch_device
from zhrel.schema import Schema
from zhrel.training.joint.batches import Batch, make_batch
from zhrel.training.joint.losses import NO_DOUBTS, Doubts, label_loss, run, with_unknown_words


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

    def loss(self, make: Callable[[], Batch], doubts: Doubts = NO_DOUBTS) -> Tensor:
        batch = make()
        return label_loss(run(self.network, with_unknown_words(batch)), batch, doubts) / len(batch.lengths)

    def f1(self, rows: Sequence[Labelled]) -> float:
        return triple_scores(judge(self.pipeline(), rows)).main

    def pipeline(self) -> Pipeline:
        reader = SentenceReader(self.schema, self._vocabulary, TorchStages(self.network, self._device))
        resolver = Resolver(json.loads((DEFAULT_MODEL / RESOLVER).read_bytes()))
        return joint_pipeline(self.analyser, reader, resolver)
