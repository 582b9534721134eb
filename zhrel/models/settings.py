"""A model's settings: a frozen dataclass whose fields `zhrel train --set NAME=VALUE` changes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from zhrel.errors import InputError

FEATURES = ("pf1", "pf2", "dp_name", "dp_par", "dep", "pos", "dp_offset", "on_path")
_SWITCHES = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


@dataclass(frozen=True, kw_only=True)
class Settings:
    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if isinstance(value, int | float) and not 0 <= value < math.inf:
                raise InputError(f"The setting {field.name} must be a number of at least 0, not {value}.")

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A copy with other values, which may be given as text."""
        names = [field.name for field in fields(self)]
        if unknown := [name for name in changes if name not in names]:
            raise InputError(f"This model has no setting {unknown[0]}. Its settings: {', '.join(names)}.")
        return replace(self, **{name: _like(getattr(self, name), name, value) for name, value in changes.items()})

    def require(self, name: str, valid: bool, expected: str) -> None:
        if not valid:
            raise InputError(f"The setting {name} must be {expected}, not {getattr(self, name)}.")

    def require_positive(self, *names: str) -> None:
        for name in names:
            self.require(name, getattr(self, name) > 0, "above 0")


def _like(default: Any, name: str, value: Any) -> Any:
    if not isinstance(value, str):
        return tuple(value) if isinstance(value, list) else value
    try:
        if isinstance(default, bool):
            return _SWITCHES[value.lower()]
        if isinstance(default, tuple):
            kind = type(default[0]) if default else str
            return tuple(kind(item.strip()) for item in value.split(",") if item.strip())
        return type(default)(value)
    except (KeyError, ValueError):
        raise InputError(f"The setting {name} takes a value like {default!r}, not {value!r}.") from None


@dataclass(frozen=True, kw_only=True)
class NetworkSettings(Settings):
    """What every network has. docs/models.md explains each."""

    features: tuple[str, ...] = ()
    feature_size: int = 32
    word_size: int = 100
    tuned_vectors: bool = False
    word_dropout: float = 0.1
    embedding_dropout: float = 0.3
    dropout: float = 0.3

    epochs: int = 30
    patience: int = 10
    batch_size: int = 50
    learning_rate: float = 2e-3
    encoder_learning_rate: float = 3e-5
    frozen_layers: int = 0
    l2: float = 1e-5
    label_smoothing: float = 0.0
    negative_weight: float = 1.0
    averaging: float = 2.0
    adversarial: float = 0.0
    bfloat16: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require("features", set(self.features) <= set(FEATURES), f"among {', '.join(FEATURES)}")
        self.require_positive("feature_size", "epochs", "patience", "batch_size", "learning_rate", "negative_weight")
        for name in ("word_dropout", "embedding_dropout", "dropout", "label_smoothing"):
            self.require(name, getattr(self, name) < 1, "under 1")
