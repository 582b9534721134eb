"""The latest results of browsers that run no scripts, kept in memory for "Why?" and the downloads."""

import secrets
from threading import Lock

from .limits import Refusal
from .work import Work

MAX_RESULTS = 200
MAX_SIZE = 50_000_000
"""In characters, so about 100 MB."""
_RECORD = 500
"""The characters that take as much memory as a triple or an empty document."""


class Results:
    """Forgets the least recently used first. Only whoever holds a result's random key can read it."""

    def __init__(self) -> None:
        self._kept: dict[str, tuple[Work, int]] = {}
        self._lock = Lock()

    def keep(self, result: Work) -> str:
        key = secrets.token_urlsafe(16)
        size = sum(len(found.document.text) + _RECORD * (1 + len(found.coloured) // 2) for found in result.documents)
        with self._lock:
            self._kept[key] = result, size
            while len(self._kept) > 1 and self._full():
                del self._kept[next(iter(self._kept))]
        return key

    def get(self, key: str) -> Work:
        with self._lock:
            if key not in self._kept:
                raise Refusal(410, "This result is no longer kept.", "这份结果已经过期，请重新抽取一次。")
            self._kept[key] = self._kept.pop(key)
            return self._kept[key][0]

    def forget(self, key: str) -> None:
        with self._lock:
            self._kept.pop(key, None)

    def _full(self) -> bool:
        return len(self._kept) > MAX_RESULTS or sum(size for _, size in self._kept.values()) > MAX_SIZE
