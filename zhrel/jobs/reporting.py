"""What a run tells the user on standard error, and its exit status."""

import shutil
import sys
import time

from zhrel.errors import ZhrelError
from zhrel.reading.files import is_notice
from zhrel.writing.lines import one_line

PARTLY_DONE = 3
_QUIET_START = 3.0


class Reporter:
    """Progress is one line that is redrawn if `redraw`, and else a new line now and then, as a log wants it."""

    def __init__(self, redraw: bool = False, quiet: bool = False) -> None:
        self.documents = self.characters = self.failures = 0
        self._redraw, self._quiet, self._drawn = redraw, quiet, False
        self._start = time.monotonic()
        self._due = self._start + _QUIET_START

    def say(self, message: str) -> None:
        self.clear()
        print(f"zhrel: {one_line(message)}", file=sys.stderr, flush=True)

    def problem(self, problem: ZhrelError) -> None:
        self.failures += not is_notice(problem)
        self.say(str(problem))

    def advance(self, source: str, characters: int, finished: bool) -> None:
        self.characters += characters
        self.documents += finished
        rate = self.characters / max(1, time.monotonic() - self._start)
        self.show(f"{self.documents:,} documents done, {self.characters:,} characters ({rate:,.0f}/s), in {source}")

    def show(self, status: str) -> None:
        now = time.monotonic()
        if now < self._due or self._quiet:
            return
        if self._redraw:
            from rich.cells import set_cell_size

            sys.stderr.write("\r" + set_cell_size(one_line(status), shutil.get_terminal_size().columns - 1))
            sys.stderr.flush()
            self._drawn, self._due = True, now + 0.2
        else:
            self.say(status)
            self._due = now + 15

    def clear(self) -> None:
        if self._drawn:
            sys.stderr.write("\r" + " " * (shutil.get_terminal_size().columns - 1) + "\r")
            self._drawn = False

    def status(self) -> int:
        """0 if all was read, 1 if nothing was, and `PARTLY_DONE` in between."""
        if self.failures and self.documents:
            self.say(f"{self.failures:,} failed, as named above; {self.documents:,} done")
            return PARTLY_DONE
        return 1 if self.failures else 0
