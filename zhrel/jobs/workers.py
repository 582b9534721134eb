"""Hands batches of sentences to other processes. Documents, pronouns and order stay with the caller."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import lru_cache
from typing import TYPE_CHECKING

from zhrel.errors import ModelError, ZhrelError
from zhrel.jobs.settings import Models, differences
from zhrel.records import Reading

if TYPE_CHECKING:
    from zhrel.extraction.extractor import Extractor
    from zhrel.extraction.pipeline import ReadBatches

_LOADING = threading.Lock()


@lru_cache(maxsize=2)
def _extractor(models: Models, expected: tuple[tuple[str, str], ...]) -> "Extractor":
    if expected and (changed := differences(dict(expected), models.fingerprint())):
        raise ModelError(
            f"a worker's {' and '.join(changed)} differs from this machine's or is missing; "
            "give every worker the same zhrel, and the same files at the same paths"
        )
    return models.load()


def read_batch(models: Models, expected: tuple[tuple[str, str], ...], texts: list[str], open: bool) -> list[Reading]:
    """A worker's task. Its first call loads the models, once it has checked them against `expected`."""
    with _LOADING:
        extractor = _extractor(models, expected)
    return extractor.pipeline.read(texts, open)


def in_order(
    submit: Callable[[list[str]], "Future[list[Reading]]"], batches: Iterator[list[str]], slots: Callable[[], int]
) -> Iterator[list[Reading]]:
    """Keeps about two batches in flight for each slot, so that no worker waits and memory stays flat."""
    flying: deque[Future[list[Reading]]] = deque()
    try:
        for batch in batches:
            flying.append(submit(batch))
            while len(flying) > 2 * slots():
                yield flying.popleft().result()
        while flying:
            yield flying.popleft().result()
    finally:
        for future in flying:
            future.cancel()


def _start_worker(threads: int) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", str(threads))
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    """A pool's workers would wait for ever on a parent that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


@contextmanager
def local_workers(models: Models, count: int, open: bool) -> Iterator["ReadBatches"]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(count, context, _start_worker, (max(1, cores // count),)) as pool:

        def read_batches(batches: Iterator[list[str]]) -> Iterator[list[Reading]]:
            try:
                yield from in_order(
                    lambda texts: pool.submit(read_batch, models, (), texts, open), batches, lambda: count
                )
            except BrokenProcessPool:
                raise ZhrelError("a worker process died, perhaps for want of memory; try fewer --workers") from None

        yield read_batches
