"""Chinese text in, knowledge triples out. Importing this package loads no model."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from zhrel.api import extract, load, read, save, to_networkx, to_rows
    from zhrel.errors import ZhrelError
    from zhrel.extraction.extractor import Extractor
    from zhrel.records import Document
    from zhrel.triples import Triple

# Unless this is set before its import, ONNX Runtime keeps a device id and events for upload under the home folder.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__all__ = ["Document", "Extractor", "Triple", "ZhrelError", "extract", "load", "read", "save", "to_networkx", "to_rows"]

_HOMES = {
    "Document": "zhrel.records",
    "Extractor": "zhrel.extraction.extractor",
    "Triple": "zhrel.triples",
    "ZhrelError": "zhrel.errors",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'zhrel' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "zhrel.api")), name)


def __dir__() -> list[str]:
    return __all__
