"""The connection to a Dask scheduler."""

from collections.abc import Iterator
from concurrent.futures import Executor
from contextlib import contextmanager

from ontologies.errors import InputError, ServiceError

CONNECT_SECONDS = 15


@contextmanager
def cluster_executor(address: str) -> Iterator[tuple[Executor, type[BaseException]]]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask: install Enseigne with its `cluster` extra.") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServiceError(f"The Dask scheduler at {address} could not be reached: {error}") from None
    with client:
        yield client.get_executor(pure=False), KilledWorker
