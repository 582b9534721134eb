"""Runs PDFium in a process of its own. A few kilobytes can unpack to gigabytes inside it, where nothing can stop it."""

import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Generator
from contextlib import closing, suppress
from typing import Any, BinaryIO

from zhrel.reading import limits
from zhrel.reading.errors import ReadError
from zhrel.reading.pages.page import Page

_OVER_LIMIT, _PASSWORD, _DAMAGED = 10, 11, 12


def drawn_pages(file: BinaryIO, source: str) -> Generator[Page, None, None]:
    command = [sys.executable, "-P", "-m", __name__]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as child:
        assert child.stdin and child.stdout
        done = 0
        try:
            with suppress(BrokenPipeError), child.stdin:
                shutil.copyfileobj(file, child.stdin)
            count = pickle.load(child.stdout)
            if count > limits.PAGES:
                raise ReadError(f"{source}: over the limit of {limits.PAGES:,} pages; split it", "too-large")
            while done < count:
                yield pickle.load(child.stdout)
                done += 1
        except (EOFError, pickle.UnpicklingError):
            raise _failure(child.wait(), source, done + 1) from None
        finally:
            child.kill()


def _failure(status: int, source: str, page: int) -> ReadError:
    if status == _PASSWORD:
        return ReadError(f"{source}: the PDF needs a password; save a copy without one", "encrypted")
    if status == _DAMAGED:
        return ReadError(f"{source}: damaged, or not a PDF; open it and save it again")
    limit = f"{limits.PAGE_MEMORY // limits.MB} MB and {limits.PAGE_SECONDS} s"
    why = f"over the limit of {limit} to unpack a page" if status == _OVER_LIMIT else "too large for memory, or damaged"
    return ReadError(f"{source}, page {page}: {why}; save a copy without that page", "too-large")


class _Watch(threading.Thread):
    """Ends the process at a limit. It counts CPU time, so that a busy machine refuses no more than an idle one."""

    def __init__(self) -> None:
        import psutil

        super().__init__(daemon=True)
        self._process = psutil.Process()
        self._most = self._process.memory_info().rss + limits.PAGE_MEMORY
        self._deadline = time.process_time() + limits.PAGE_SECONDS

    def turn_page(self) -> None:
        self._deadline = min(self._deadline + limits.MEAN_PAGE_SECONDS, time.process_time() + limits.PAGE_SECONDS)

    def run(self) -> None:
        while time.process_time() < self._deadline and self._process.memory_info().rss < self._most:
            time.sleep(0.05)
        os._exit(_OVER_LIMIT)


def _send(message: Any) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _serve() -> None:
    import pypdfium2 as pdfium

    from zhrel.reading.pages.drawing import Drawing

    data = sys.stdin.buffer.read()
    watch = _Watch()
    watch.start()
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            count = len(pdf)
        _send(count)
        # PDFium keeps all that it has parsed until the document is closed.
        for first in range(0, count, 20):
            with closing(pdfium.PdfDocument(data)) as pdf:
                for index in range(first, min(first + 20, count)):
                    with closing(pdf[index]) as page:
                        _send(Drawing(page).page())
                    watch.turn_page()
    except pdfium.PdfiumError as error:
        sys.exit(_PASSWORD if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD else _DAMAGED)


if __name__ == "__main__":
    _serve()
