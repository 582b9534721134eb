from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors.numpy import load_file, save
from scipy import sparse, special

from zhrel.features import Features, pair_features
from zhrel.folder import WEIGHTS
from zhrel.models.base import read_vocabulary
from zhrel.models.estimator import Estimator
from zhrel.models.paths import head_word, shortest_path
from zhrel.models.settings import Settings
from zhrel.models.task import Example, Task
from zhrel.models.word_vectors import WordVectors
from zhrel.records import Pair, Prediction

SHARPNESS = 4.0
"""Turns margins into scores from 0 to 1. They rank the labels, but are not calibrated."""


@dataclass(frozen=True, kw_only=True)
class SvmSettings(Settings):
    c: float = 0.05
    window: int = 2
    vector_weight: float = 2.0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require_positive("c")


def _between(features: Features) -> range:
    return range(min(features.subject[1], features.object[1]), max(features.subject[0], features.object[0]))


def named_features(pair: Pair, features: Features, window: int, language: str) -> Iterator[str]:
    words = [word.lower() for word in features.words]
    between = _between(features)
    nested = pair.subject.start < pair.object.end and pair.object.start < pair.subject.end
    lengths = [mention.end - mention.start for mention in (pair.subject, pair.object)]
    order = f"nested{lengths[0] > lengths[1]}" if nested else "12" if features.subject < features.object else "21"
    yield f"order={order}"
    yield f"gap={order} {min(len(between), 10)}"
    yield f"types={pair.subject.type} {pair.object.type}"
    heads = [head_word(features, entity) for entity in (features.subject, features.object)]
    yield f"tags={order} {features.pos[heads[0]]} {features.pos[heads[1]]}"
    for role, (first, end), head in zip(("e1", "e2"), (features.subject, features.object), heads, strict=True):
        yield f"{role}.head={words[head]}"
        yield f"{role}.arc={features.dp_name[head]}"
        yield f"{role}.ending={words[head][-1 if language == 'zh' else -3 :]}"
        yield from (f"{role}.word={word}" for word in words[first:end])
        if language == "zh":
            yield from (f"{role}.character={character}" for character in "".join(words[first:end]))
        for step in range(1, window + 1):
            yield f"{role}.-{step}={words[first - step] if first >= step else ''}"
            yield f"{role}.+{step}={words[end + step - 1] if end + step <= len(words) else ''}"
    middle = [words[index] for index in between]
    yield f"middle={order} {' '.join(middle)}"
    yield f"middle.tags={order} {' '.join(features.pos[index][0] for index in between)}"
    yield from (f"between={order} {word}" for word in middle)
    yield from (f"between.stem={order} {word[: 1 if language == 'zh' else 5]}" for word in middle)
    yield from (f"between.bigram={order} {left} {right}" for left, right in pairwise(middle))
    yield from (f"sentence={word}" for word in words)
    path = shortest_path(features)
    inner = [words[index] for index in path.words[1:-1]]
    yield f"path.arcs={' '.join(path.arcs)}"
    yield f"path.words={order} {' '.join(inner)}"
    yield from (f"path.word={order} {word}" for word in inner)
    for word, (before, after) in zip(inner, pairwise(path.arcs), strict=True):
        yield f"path.step={before} {word} {after}"


def vector_features(features: Features, vectors: WordVectors) -> np.ndarray:
    """The direction of each entity's vectors, of the words between them, and of the path's inner words."""
    groups = (
        range(*features.subject),
        range(*features.object),
        _between(features),
        shortest_path(features).words[1:-1],
    )
    rows = ([vectors.row(features.words[index]) for index in group] for group in groups)
    sums = np.array([vectors.table[group].sum(0, dtype=np.float32) for group in rows])
    return (sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-6)).ravel()


class Svm(Estimator):
    """The feature-based line of Kambhatla 2004 and Che et al.: a linear SVM for each label against the rest.

    It reads the words in and around the entities, their types and order, and the dependency path.
    """

    name = "svm"
    defaults = SvmSettings()
    weights: np.ndarray
    """[features, labels]"""
    biases: np.ndarray

    def __init__(self, task: Task, settings: SvmSettings, names: Sequence[str], vectors: WordVectors | None) -> None:
        self.task, self.settings, self.vectors = task, settings, vectors
        self.columns = {name: column for column, name in enumerate(names)}

    def matrix(self, pairs: Sequence[Pair]) -> sparse.csr_matrix:
        columns: list[int] = []
        starts, dense = [0], []
        for pair in pairs:
            features = pair_features(pair)
            names = named_features(pair, features, self.settings.window, self.language)
            columns += sorted({self.columns[name] for name in names if name in self.columns})
            starts.append(len(columns))
            if self.vectors:
                dense.append(self.settings.vector_weight * vector_features(features, self.vectors))
        named = sparse.csr_matrix((np.ones(len(columns)), columns, starts), (len(pairs), len(self.columns)))
        return sparse.hstack([named, sparse.csr_matrix(np.array(dense))], "csr") if dense else named

    @classmethod
    def fit(
        cls, task: Task, settings: Any, examples: Sequence[Example], vectors: WordVectors | None, seed: int
    ) -> Self:
        from sklearn.svm import LinearSVC

        pairs = [example.pair for example in examples]
        counts = Counter(
            name
            for pair in pairs
            for name in set(named_features(pair, pair_features(pair), settings.window, task.language))
        )
        model = cls(task, settings, sorted(name for name, count in counts.items() if count > 1), vectors)
        matrix = model.matrix(pairs)
        model.weights = np.zeros((matrix.shape[1], len(task.labels)), dtype=np.float32)
        model.biases = np.zeros(len(task.labels), dtype=np.float32)
        for index, label in enumerate(task.labels):
            holds = [label in example.labels for example in examples]
            if len(set(holds)) == 1:
                model.biases[index] = 1 if holds[0] else -1
                continue
            machine = LinearSVC(C=settings.c, dual=True, tol=1e-2, max_iter=5000, random_state=seed).fit(matrix, holds)
            model.weights[:, index], model.biases[index] = machine.coef_[0], machine.intercept_[0]
        return model

    def predict(self, pairs: Sequence[Pair]) -> list[Prediction]:
        if not pairs:
            return []
        margins = SHARPNESS * (self.matrix(pairs) @ self.weights + self.biases)
        scores = special.expit(margins) if self.task.multi_label else special.softmax(margins, axis=1)
        return [Prediction(dict(zip(self.labels, row, strict=True))) for row in scores.tolist()]

    def save(self, folder: Path) -> None:
        self.describe(folder, {"features": list(self.columns), "vectors": self.vectors.rows if self.vectors else None})
        table = {"vectors": self.vectors.table} if self.vectors else {}
        (folder / WEIGHTS).write_bytes(save({"weights": self.weights, "biases": self.biases, **table}))

    @classmethod
    def load(cls, folder: Path, task: Task, settings: Any, device: str) -> Self:
        stored, arrays = read_vocabulary(folder), load_file(folder / WEIGHTS)
        vectors = None if stored["vectors"] is None else WordVectors(stored["vectors"], arrays["vectors"])
        model = cls(task, settings, stored["features"], vectors)
        model.weights, model.biases = arrays["weights"], arrays["biases"]
        width = len(model.columns) + (4 * vectors.table.shape[1] if vectors else 0)
        if model.weights.shape != (width, len(task.labels)):
            raise ValueError("the weights do not fit the features and labels")
        return model
