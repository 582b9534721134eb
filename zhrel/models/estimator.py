"""The base of models that fit in one call, with no epochs."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from zhrel.models.base import PairModel
from zhrel.models.task import Example, Task

if TYPE_CHECKING:
    from zhrel.models.word_vectors import WordVectors


class Estimator(PairModel):
    @classmethod
    @abstractmethod
    def fit(
        cls, task: Task, settings: Any, examples: Sequence[Example], vectors: "WordVectors | None", seed: int
    ) -> Self: ...
