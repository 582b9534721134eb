"""The same batches on a Dask cluster, which does the scheduling and the retries."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from zhrel.errors import InputError, MissingExtraError, ZhrelError
from zhrel.jobs.settings import Models
from zhrel.jobs.workers import in_order, read_batch
from zhrel.records import Reading

if TYPE_CHECKING:
    from zhrel.extraction.pipeline import ReadBatches

_RETRIES = 2


@contextmanager
def cluster_workers(models: Models, address: str, open: bool, say: Callable[[str], None]) -> Iterator["ReadBatches"]:
    try:
        from distributed import Client
    except ImportError:
        raise MissingExtraError("--scheduler", "cluster") from None
    # Dask logs a traceback for what is reported here in a line.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    if not address.strip():
        raise InputError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address} ({error}); start one with: dask scheduler") from None
    models = models.absolute()
    expected = tuple(models.fingerprint().items())

    def submit(texts: list[str]) -> Any:
        return client.submit(read_batch, models, expected, texts, open, pure=False, retries=_RETRIES)

    def slots() -> int:
        return max(1, sum(client.nthreads().values()))

    def read_batches(batches: Iterator[list[str]]) -> Iterator[list[Reading]]:
        try:
            yield from in_order(submit, batches, slots)
        except ImportError as error:
            raise ZhrelError(f"a worker lacks a package ({error}); install zhrel on every worker") from None
        except Exception as error:
            if isinstance(error, OSError | CancelledError) or client.status != "running":
                raise ZhrelError(f"the scheduler at {address} was lost, or cancelled the job ({error})") from None
            raise

    with client:
        if not client.nthreads():
            say(f"waiting for a worker; start one with: dask worker {address}")
        yield read_batches
