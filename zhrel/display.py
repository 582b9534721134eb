"""Notes and progress bars, on standard error."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

Item = TypeVar("Item")


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def progress_bar(what: str) -> Iterator[Callable[[float], None]]:
    """Gives a function to call with the share that is done. Only a terminal shows the bar."""
    columns = (TextColumn(what, markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(what, total=1)
        yield lambda share: bar.update(task, completed=share)


def tracked(what: str, items: Sequence[Item]) -> Iterator[Item]:
    with progress_bar(what) as advance:
        for done, item in enumerate(items):
            advance(done / len(items))
            yield item
