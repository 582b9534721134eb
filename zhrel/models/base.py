"""The contract that every relation model meets."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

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

    def save(self, folder: Path) -> None:
        """Writes the config and the weights into a folder that exists."""
