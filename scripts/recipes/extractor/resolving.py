"""Learns the resolver's weights from labelled references, on the mentions that the trained network finds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import torch
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from zhrel.datasets.labelled import Labelled
from zhrel.extraction.coreference.entities import Entity
from zhrel.extraction.coreference.resolver import PERSONAL, Reference, Resolver, cues, name_cues
from zhrel.extraction.pipeline import Pipeline
from zhrel.records import Document

Choice = tuple[list[list[str]], list[bool]]
"""Each option's cues, and whether it is right. The last option is none of the candidates."""


def name_weights(sexes: Mapping[str, str]) -> dict[str, float]:
    vectoriser = DictVectorizer()
    features = vectoriser.fit_transform([dict.fromkeys(name_cues(name), 1) for name in sexes])
    model = LogisticRegression(fit_intercept=False, class_weight="balanced", max_iter=500)
    model.fit(features, [sex == "她" for sex in sexes.values()])
    weights = zip(vectoriser.feature_names_, model.coef_[0].tolist(), strict=True)
    return {cue: round(weight, 2) for cue, weight in weights if abs(weight) >= 0.15}


class _Oracle(Resolver):
    """Answers from the labels where they say, and keeps the question."""

    row: Labelled

    def __init__(self, weights: Mapping[str, float]) -> None:
        super().__init__(weights)
        self.choices: list[Choice] = []

    def _meant(self, reference: Reference) -> list[str] | None:
        row = self.row
        if not reference.word:
            ends = (end for fact in row.facts for end in zip((fact.subject, fact.object), fact.names, strict=True))
            return [name for span, names in ends if span == reference.place for name in names] or None
        if reference.place in row.references:
            return [row.references[reference.place]]
        # Labels mark 他 and 她 once in a sentence, wherever they mean something named.
        start, end = reference.place
        marked = any(row.text[a:b] == row.text[start:end] and abs(a - start) < 120 for a, b in row.references)
        return [] if reference.word in PERSONAL and not marked else None

    def choose(self, reference: Reference, candidates: Sequence[Entity]) -> tuple[Entity | None, float]:
        meant = self._meant(reference)
        if meant is None:
            return None, 0.0
        right = [any(e.key == name or e.key in name.split("·") for name in meant) for e in candidates]
        # Where the span finder cut the name differently, the choice itself was not wrong.
        if not any(right):
            right = [any(e.key in name or name in e.key for name in meant) for e in candidates]
        self.choices.append((cues(reference, candidates, self.weights), [*right, not any(right)]))
        return (candidates[right.index(True)] if any(right) else None), 1.0


def collect_choices(pipeline: Pipeline, rows: Sequence[Labelled], names: Mapping[str, float]) -> list[Choice]:
    oracle, waiting = _Oracle(names), iter(rows)
    oracle.row = next(waiting)
    for finding in replace(pipeline, resolver=oracle).findings(Document(row.text) for row in rows):
        if finding.last:
            oracle.row = next(waiting, oracle.row)
    return oracle.choices


def fit_choices(choices: Sequence[Choice], penalty: float = 1.0) -> dict[str, float]:
    index: dict[str, int] = {}
    widest = max(len(options) for options, _ in choices)
    slots, features = [], []
    right, absent = (
        torch.zeros(len(choices), widest, dtype=torch.bool),
        torch.ones(len(choices), widest, dtype=torch.bool),
    )
    for row, (options, answers) in enumerate(choices):
        right[row, : len(answers)], absent[row, : len(answers)] = torch.tensor(answers), False
        for column, own in enumerate(options):
            features += [index.setdefault(cue, len(index)) for cue in own]
            slots += [row * widest + column] * len(own)
    places, chosen = torch.tensor(slots), torch.tensor(features)
    weights = torch.zeros(len(index), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        scores = torch.zeros(right.numel()).index_add(0, places, weights.index_select(0, chosen)).view_as(right)
        odds = scores.masked_fill(absent, -1e4).log_softmax(1)
        total = penalty * weights.square().sum() - odds.masked_fill(~right, -1e4).logsumexp(1).sum()
        total.backward()
        return total

    optimiser.step(loss)
    return {cue: round(weight, 2) for cue, weight in zip(index, weights.tolist(), strict=True) if abs(weight) >= 0.02}


def accuracy(choices: Iterable[Choice], weights: Mapping[str, float]) -> float:
    hits = []
    for options, right in choices:
        scores = [sum(weights.get(cue, 0.0) for cue in own) for own in options]
        hits.append(right[scores.index(max(scores))])
    return 100 * sum(hits) / len(hits)
