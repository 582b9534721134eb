"""Runs PDFium in a process of its own. A few kilobytes can unpack to gigabytes inside it, where nothing can stop it."""

import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Sequence
from contextlib import closing, suppress
from typing import TYPE_CHECKING, Any, BinaryIO

from zhrel.reading import limits
from zhrel.reading.errors import ReadError
from zhrel.reading.pages.page import SHORT_SIDE, Page

if TYPE_CHECKING:
    from PIL.Image import Image

_OVER_LIMIT, _PASSWORD, _DAMAGED = 10, 11, 12


def drawn_pages(file: BinaryIO, source: str) -> Generator[Page, None, None]:
    return _answers(file, source, [])


def pictures(file: BinaryIO, source: str, indices: Sequence[int]) -> Generator["Image", None, None]:
    return _answers(file, source, indices)


def _answers(file: BinaryIO, source: str, to_render: Sequence[int]) -> Generator[Any, None, None]:
    command = [sys.executable, "-P", "-m", __name__, *map(str, to_render)]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))}
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, env=environment) as child:
        assert child.stdin and child.stdout
        number = 1
        try:
            file.seek(0)
            with suppress(BrokenPipeError), child.stdin:
                shutil.copyfileobj(file, child.stdin)
            count = pickle.load(child.stdout)
            limits.at_most(count, limits.PAGES, source, "pages")
            for index in to_render or range(count):
                number = index + 1
                yield pickle.load(child.stdout)
        except (EOFError, pickle.UnpicklingError):
            raise _failure(child.wait(), source, number) from None
        finally:
            child.kill()


def _failure(status: int, source: str, page: int) -> ReadError:
    if status == _PASSWORD:
        return ReadError(f"{source}: the PDF needs a password; save a copy without one", "encrypted")
    if status == _DAMAGED:
        return ReadError(f"{source}: damaged, or not a PDF; open it and save it again")
    limit = f"{limits.PAGE_MEMORY // limits.MB} MB and {limits.PAGE_SECONDS} s"
    why = f"over the limit of {limit} to unpack" if status == _OVER_LIMIT else "too large for memory, or damaged"
    message = f"{source}, page {page}: {why}; split the file, or leave that page out"
    return ReadError(message, "too-large", reason="page", place=f"page {page}")


class _Watch(threading.Thread):
    """Ends the process at a limit. It counts CPU time, so that a busy machine refuses no more than an idle one."""

    def __init__(self) -> None:
        import psutil

        super().__init__(daemon=True)
        self._process = psutil.Process()
        self._most = self._process.memory_info().rss + limits.PAGE_MEMORY
        self._deadline = time.process_time() + limits.PAGE_SECONDS

    def allow(self, seconds: float) -> None:
        self._deadline = min(self._deadline + seconds, time.process_time() + limits.PAGE_SECONDS)

    def run(self) -> None:
        while time.process_time() < self._deadline and self._process.memory_info().rss < self._most:
            time.sleep(0.05)
        os._exit(_OVER_LIMIT)


def _send(message: Any) -> None:
    pickle.dump(message, sys.stdout.buffer)
    sys.stdout.buffer.flush()


def _picture(page: Any) -> "Image":
    width, height = (max(1, side) for side in page.get_size())
    scale = min(SHORT_SIDE / min(width, height), 10 * SHORT_SIDE / max(width, height))
    return page.render(scale).to_pil().convert("RGB")


def _serve(to_render: list[int]) -> None:
    import pypdfium2 as pdfium

    from zhrel.reading.pages.drawing import drawn_page

    data = sys.stdin.buffer.read()
    watch = _Watch()
    watch.start()
    try:
        with closing(pdfium.PdfDocument(data)) as pdf:
            count = len(pdf)
        _send(count)
        # PDFium keeps all that it has parsed until the document is closed.
        # Pages may all share one costly drawing, so the time also follows the size of the file.
        seconds = min(limits.MEAN_PAGE_SECONDS, limits.SECONDS_A_MB * len(data) / limits.MB / max(1, count))
        wanted, at_once = (to_render, 1) if to_render else (range(count), 20)
        for first in range(0, len(wanted), at_once):
            with closing(pdfium.PdfDocument(data)) as pdf:
                for index in wanted[first : first + at_once]:
                    with closing(pdf[index]) as page:
                        _send(_picture(page) if to_render else drawn_page(page))
                    watch.allow(limits.PAGE_SECONDS if to_render else seconds)
    except pdfium.PdfiumError as error:
        sys.exit(_PASSWORD if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD else _DAMAGED)


if __name__ == "__main__":
    _serve(list(map(int, sys.argv[1:])))
