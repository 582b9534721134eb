"""The relation models, and what a model of your own is built from. Importing this package loads no torch."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zhrel.models.embedding import Lexicon
    from zhrel.models.inputs import Batch
    from zhrel.models.network import Network, Output
    from zhrel.models.registry import register
    from zhrel.models.settings import NetworkSettings
    from zhrel.models.task import Task

__all__ = ["Batch", "Lexicon", "Network", "NetworkSettings", "Output", "Task", "register"]

_HOMES = dict(zip(__all__, ("inputs", "embedding", "network", "settings", "network", "task", "registry"), strict=True))


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'zhrel.models' has no attribute {name!r}")
    return getattr(import_module(f"zhrel.models.{_HOMES[name]}"), name)
