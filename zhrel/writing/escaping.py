"""Text that must pass through a format which cannot hold every character."""

import json
import re
from typing import Any

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_UNSAFE_IN_JSON = re.compile("[\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_ENCODER = json.JSONEncoder(ensure_ascii=False, check_circular=False)


def printable(text: str) -> str:
    return _NOT_IN_XML.sub(lambda match: " " if match[0].isspace() else "\ufffd", text)


def as_json(value: Any) -> str:
    """Readable JSON on one line, which XML and UTF-8 can hold and which loses nothing."""
    return _UNSAFE_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", _ENCODER.encode(value))


def flattened(fields: dict[str, Any]) -> dict[str, Any]:
    """GraphML and GEXF have no lists, so those become JSON. Gephi shows `label`."""
    flat = {
        name: printable(value) if type(value) is str else as_json(value) if type(value) is list else value
        for name, value in fields.items()
    }
    return flat | {"label": flat.get("name") or flat.get("relation", "")}
