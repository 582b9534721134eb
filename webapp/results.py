"""The page's latest results, kept in memory so that "Why?" and a download need not read the text again."""

import secrets
from collections.abc import Sequence
from threading import Lock

from zhrel.records import Document
from zhrel.triples import Triple

from .limits import Refusal

MAX_RESULTS = 200
MAX_SIZE = 50_000_000
"""In characters, so about 100 MB."""
_RECORD = 500
"""The characters that take as much memory as a triple or an empty document."""

Result = Sequence[tuple[Document, Sequence[Triple]]]


class Results:
    """Forgets the least recently used first. Only whoever holds a result's random key can read it."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Result, int]] = {}
        self._lock = Lock()

    def keep(self, result: Result) -> str:
        key = secrets.token_urlsafe(16)
        size = sum(len(document.text) + _RECORD * (1 + len(triples)) for document, triples in result)
        with self._lock:
            self._kept[key] = result, size
            while len(self._kept) > 1 and self._full():
                del self._kept[next(iter(self._kept))]
        return key

    def get(self, key: str) -> Result:
        with self._lock:
            if key not in self._kept:
                raise Refusal(410, "This result is no longer kept.", "这份结果已经过期，请重新抽取一次。")
            self._kept[key] = self._kept.pop(key)
            return self._kept[key][0]

    def _full(self) -> bool:
        return len(self._kept) > MAX_RESULTS or sum(size for _, size in self._kept.values()) > MAX_SIZE
