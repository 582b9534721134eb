"""Shares the models among requests. Short and long jobs run in separate lanes, so that neither waits for the other."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from threading import BoundedSemaphore
from typing import TypeVar

from flask import request

from zhrel.records import Document

from . import limits

T = TypeVar("T")

_TURN = 32


class Lane:
    """A few threads, and room for so many requests at a time, running or waiting."""

    def __init__(self, threads: int, requests: int) -> None:
        self._threads = ThreadPoolExecutor(threads)
        self._room = BoundedSemaphore(requests)

    def run(self, job: Iterator[T]) -> list[T]:
        """All that a lazy job yields. Jobs take turns, and one whose client has left is dropped."""
        if not self._room.acquire(blocking=False):
            raise limits.Refusal(
                503, "Too many requests are waiting. Try again shortly.", "正在排队的请求太多，请过一会儿再试。"
            )
        try:
            client_left = request.environ.get("waitress.client_disconnected", lambda: False)
            done: list[T] = []
            while not client_left():
                turn = self._threads.submit(lambda: list(islice(job, _TURN))).result()
                done += turn
                if len(turn) < _TURN:
                    return done
            raise limits.Refusal(400, "The client closed the connection.", "连接已经断开。")
        finally:
            self._room.release()

    def call(self, job: Callable[[], T]) -> T:
        return self.run(step() for step in [job])[0]


class Lanes:
    def __init__(self) -> None:
        self.short = Lane(2, limits.SHORT_REQUESTS)
        self.long = Lane(1, limits.LONG_REQUESTS)

    def for_documents(self, documents: Sequence[Document]) -> Lane:
        characters = sum(len(document.text) for document in documents)
        limits.check_size(characters, len(documents))
        return self.short if characters <= limits.SHORT_CHARACTERS else self.long

    def for_file(self, size: int) -> Lane:
        return self.short if size <= limits.SHORT_FILE else self.long
