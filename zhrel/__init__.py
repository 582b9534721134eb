"""Chinese text in, knowledge triples out. Importing this package loads no model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zhrel.errors import ZhrelError
    from zhrel.extraction.extractor import Extractor
    from zhrel.triples import Triple

__all__ = ["Extractor", "Triple", "ZhrelError"]

_HOMES = {
    "Extractor": "zhrel.extraction.extractor",
    "Triple": "zhrel.triples",
    "ZhrelError": "zhrel.errors",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'zhrel' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
