"""The contract that every relation model meets."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, ClassVar, Protocol, Self

from zhrel.folder import VOCABULARY, Kind, write_config
from zhrel.models.settings import Settings
from zhrel.models.task import Task
from zhrel.records import Pair, Prediction


class RelationModel(Protocol):
    """Names the relation between two mentions of an analysed sentence."""

    @property
    def labels(self) -> Sequence[str]: ...

    @property
    def language(self) -> str:
        """`zh` or `en`."""

    def predict(self, pairs: Sequence[Pair]) -> list[Prediction]:
        """One prediction for each pair, the same alone or in a batch."""


class PairModel(ABC):
    """A relation model that `zhrel train` can make: a `Network`, or an `Estimator` that fits itself."""

    name: ClassVar[str]
    defaults: ClassVar[Settings]
    task: Task
    settings: Any

    @property
    def labels(self) -> Sequence[str]:
        return self.task.labels

    @property
    def language(self) -> str:
        return self.task.language

    @abstractmethod
    def predict(self, pairs: Sequence[Pair]) -> list[Prediction]: ...

    @abstractmethod
    def save(self, folder: Path) -> None:
        """Writes the config and the weights into a folder that exists."""

    @classmethod
    @abstractmethod
    def load(cls, folder: Path, task: Task, settings: Any, device: str) -> Self: ...

    def describe(self, folder: Path, vocabulary: Mapping[str, Any]) -> None:
        """Writes the config, from which the registry rebuilds the task and the settings, and the vocabulary."""
        config = {"kind": Kind.CLASSIFIER, "model": self.name, **self.task.to_dict(), "settings": asdict(self.settings)}
        write_config(folder, config)
        (folder / VOCABULARY).write_text(json.dumps(vocabulary, ensure_ascii=False), encoding="utf-8")


def read_vocabulary(folder: Path) -> dict[str, Any]:
    return json.loads((folder / VOCABULARY).read_bytes())
