"""What a model is asked to tell apart, and the labelled pairs that it learns from."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from zhrel.records import Pair

THRESHOLD = 0.5
_DIRECTION = re.compile(r"\((e1,e2|e2,e1)\)$")


@dataclass(frozen=True, slots=True)
class Task:
    labels: tuple[str, ...]
    language: str = "zh"
    negative: str | None = None
    """The corpus's label for "no relation". A multi-label task leaves it out of `labels`."""
    multi_label: bool = False
    """Whether each label is a yes or no of its own, rather than one choice among all."""

    def decide(self, scores: Mapping[str, float]) -> tuple[str, ...]:
        """The labels that some scores stand for."""
        if self.multi_label:
            return tuple(label for label, score in scores.items() if score >= THRESHOLD)
        return (max(scores, key=scores.__getitem__),)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, fields: Mapping[str, Any]) -> "Task":
        return cls(tuple(fields["labels"]), fields["language"], fields["negative"], fields["multi_label"])


@dataclass(frozen=True, slots=True)
class Example:
    pair: Pair
    labels: tuple[str, ...]


def undirected(label: str) -> str:
    """`Cause-Effect` for `Cause-Effect(e2,e1)`; any other label is itself."""
    return _DIRECTION.sub("", label)


def flipped(label: str) -> str:
    """The label of the same pair read the other way round, for labels that carry SemEval's directions."""
    return _DIRECTION.sub(lambda match: "(e2,e1)" if match[1] == "e1,e2" else "(e1,e2)", label)
