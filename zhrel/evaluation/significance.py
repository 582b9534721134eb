"""Whether a difference in F1 is real: a paired bootstrap over sentences."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import bootstrap

from zhrel.evaluation.metrics import OTHER, is_semeval, score, total
from zhrel.evaluation.triples import Outcome, triple_scores
from zhrel.models.task import Example, Task, undirected

Counts = NDArray[np.float32]
"""[sentences, classes, 2]: twice the right answers, and the answers plus the gold labels. F1 is their ratio."""
_RESAMPLES = 2000


@dataclass(frozen=True, slots=True)
class Difference:
    first: float
    second: float
    low: float
    high: float
    """The 95% interval of `first - second`."""

    @property
    def real(self) -> bool:
        return self.low > 0 or self.high < 0

    def __str__(self) -> str:
        return f"{self.first - self.second:+.1f} ({self.low:+.1f} to {self.high:+.1f})"


def pair_counts(task: Task, examples: Sequence[Example], answers: Sequence[str], direction: bool = True) -> Counts:
    """For the corpus's own metric. The rows of a sentence are drawn together."""
    sentences: dict[str, list[tuple[Example, str]]] = defaultdict(list)
    for example, answer in zip(examples, answers, strict=True):
        sentences[example.pair.analysis.text].append((example, answer))
    if not is_semeval(task):
        scored = (score(task, [e for e, _ in rows], [(a,) for _, a in rows]) for rows in sentences.values())
        tallies = (total(scores.relations.values()) for scores in scored)
        return np.array([[[2 * t.right, t.predicted + t.gold]] for t in tallies], np.float32)
    classes = sorted({undirected(example.labels[0]) for example in examples} - {OTHER})
    counts = np.zeros((len(sentences), len(classes), 2), np.float32)
    for number, rows in enumerate(sentences.values()):
        for example, answer in rows:
            truth = example.labels[0]
            right = truth == answer if direction else undirected(truth) == undirected(answer)
            for label in filter(classes.__contains__, map(undirected, (truth, answer))):
                counts[number, classes.index(label)] += right, 1
    return counts


def triple_counts(judged: Iterable[Sequence[Outcome]]) -> Counts:
    tallies = (total(triple_scores([row]).relations.values()) for row in judged)
    return np.array([[[2 * t.right, t.predicted + t.gold]] for t in tallies], np.float32)


def compare(first: Sequence[Counts], second: Sequence[Counts]) -> Difference:
    """Each side's F1 is the mean of its runs. The interval is for the draw of sentences, and not of seeds."""
    sides = [np.stack(runs, 1) for runs in (first, second)]  # [sentences, runs, classes, 2]
    everything = np.arange(len(sides[0]))

    def figures(drawn: NDArray[np.int64]) -> list[float]:
        times = np.bincount(drawn, minlength=len(everything)).astype(np.float32)
        sums = (np.tensordot(times, side, 1) for side in sides)
        return [float(100 * (one[..., 0] / one[..., 1].clip(min=1)).mean()) for one in sums]

    result = bootstrap(
        (everything,),
        lambda drawn: np.subtract.reduce(figures(drawn)),
        n_resamples=_RESAMPLES,
        batch=50,
        vectorized=False,
        method="percentile",
        random_state=0,
    )
    ours, theirs = figures(everything)
    return Difference(ours, theirs, *map(float, result.confidence_interval))
