"""How a name is compared, and how an id is made."""

import hashlib
import json
import re

from zhrel.text.normalise import normalise

_SPACE_BY_CHINESE = re.compile(r" (?=[^\x00-ɏ])|(?<=[^\x00-ɏ]) ")


def stable_id(*parts: str | int) -> str:
    """The same in every run and release: users' databases hold these."""
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def name_key(name: str) -> str:
    key = " ".join(normalise(name).casefold().split())
    key = _SPACE_BY_CHINESE.sub("", key) if " " in key else key
    return key[1:-1] if key.startswith("《") and key.endswith("》") and key.count("《") == 1 else key
