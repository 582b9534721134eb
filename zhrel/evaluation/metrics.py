"""Scores, from 0 to 100, and each corpus's own metric."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass

from zhrel.models.task import Example, Task, undirected

OTHER = "Other"


@dataclass(frozen=True, slots=True)
class Tally:
    right: int
    predicted: int
    gold: int

    @property
    def precision(self) -> float:
        return 100 * self.right / max(self.predicted, 1)

    @property
    def recall(self) -> float:
        return 100 * self.right / max(self.gold, 1)

    @property
    def f1(self) -> float:
        return 200 * self.right / max(self.predicted + self.gold, 1)


def tallies(right: Iterable[str], predicted: Iterable[str], gold: Iterable[str]) -> dict[str, Tally]:
    counts = [Counter(labels) for labels in (right, predicted, gold)]
    return {label: Tally(*(count[label] for count in counts)) for label in sorted({*counts[1], *counts[2]})}


def total(parts: Collection[Tally]) -> Tally:
    return Tally(sum(t.right for t in parts), sum(t.predicted for t in parts), sum(t.gold for t in parts))


def semeval_tallies(gold: Sequence[str], predicted: Sequence[str | None], direction: bool = True) -> dict[str, Tally]:
    """For each relation of the key but Other. With `direction`, a flipped answer is wrong. None is no answer."""
    answered = [(truth, answer) for truth, answer in zip(gold, predicted, strict=True) if answer is not None]
    right = [t for t, answer in answered if (t == answer if direction else undirected(t) == undirected(answer))]
    counted = tallies(*(map(undirected, labels) for labels in (right, (answer for _, answer in answered), gold)))
    return {label: tally for label, tally in counted.items() if tally.gold and label != OTHER}


def macro_f1(counted: dict[str, Tally]) -> float:
    return sum(tally.f1 for tally in counted.values()) / max(len(counted), 1)


@dataclass(frozen=True, slots=True)
class Scores:
    figures: dict[str, float]
    """By name. The first is the corpus's own metric."""
    relations: dict[str, Tally]

    @property
    def metric(self) -> str:
        return next(iter(self.figures))

    @property
    def main(self) -> float:
        return self.figures[self.metric]


def is_semeval(task: Task) -> bool:
    """Whether the labels are SemEval's, with directions or without, whatever layout they came in."""
    relations = set(map(undirected, task.labels)) - {OTHER}
    named = {"Cause-Effect", "Component-Whole", "Entity-Destination"} <= relations
    return not task.multi_label and task.negative == OTHER and (named or not relations <= set(task.labels))


def _key(example: Example) -> Hashable:
    return example.pair.analysis.text, example.pair.subject.span, example.pair.object.span


def accepted_labels(examples: Sequence[Example]) -> list[tuple[str, ...]]:
    """For each example, the labels of every row with the same sentence and pair."""
    merged: dict[Hashable, dict[str, None]] = {}
    for example in examples:
        merged.setdefault(_key(example), {}).update(dict.fromkeys(example.labels))
    return [tuple(merged[_key(example)]) for example in examples]


def score(task: Task, examples: Sequence[Example], answers: Sequence[tuple[str, ...]]) -> Scores:
    if is_semeval(task):
        return _semeval(task, [example.labels[0] for example in examples], [answer[0] for answer in answers])
    # Rows with the same sentence and pair are one item, as in the published scores of FinRE and SanWen.
    items = dict(zip(map(_key, examples), zip(accepted_labels(examples), answers, strict=True), strict=True)).values()
    right, predicted, gold, exact = [], [], [], 0
    for accepted, answer in items:
        truth = [label for label in accepted if label != task.negative]
        said = [label for label in answer if label != task.negative]
        hits = [label for label in said if label in truth]
        right += hits
        predicted += said
        gold += truth if task.multi_label else hits or truth[:1]
        exact += set(said) == set(truth) if task.multi_label else answer[0] in accepted
    counted = tallies(right, predicted, gold)
    without = f" without {task.negative}" if task.negative else ""
    figures = {
        f"micro-F1{without}": total(counted.values()).f1,
        f"macro-F1{without}": macro_f1({label: tally for label, tally in counted.items() if tally.gold}),
        "accuracy": 100 * exact / max(len(items), 1),
    }
    return Scores(figures, counted)


def _semeval(task: Task, gold: Sequence[str], predicted: Sequence[str]) -> Scores:
    directed = any(undirected(label) != label for label in task.labels)
    counted = semeval_tallies(gold, predicted, directed)
    official = {"SemEval official macro-F1 (with direction)": macro_f1(counted)} if directed else {}
    ten_classes = macro_f1(semeval_tallies(gold, predicted, direction=False))
    right = sum((t if directed else undirected(t)) == answer for t, answer in zip(gold, predicted, strict=True))
    figures = {"10-class macro-F1 (direction ignored)": ten_classes, "accuracy": 100 * right / max(len(gold), 1)}
    return Scores(official | figures, counted)
