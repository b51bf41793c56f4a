"""Runs tasks in other processes, here or on a Dask cluster, and outlives a worker's death."""

import asyncio
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import AbstractContextManager, AsyncExitStack, contextmanager
from typing import TypeVar

from loky import get_reusable_executor

from kg.core.settings import Settings
from ontologies.errors import InputError, ServiceError

Task = TypeVar("Task")
Result = TypeVar("Result")
# Long enough to last between rounds of crawling; finite, so that the workers of a killed build leave too.
IDLE_SECONDS = 60
CONNECT_SECONDS = 15
CLUSTER_TASKS = 100  # handed to a cluster at once
ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


@contextmanager
def _local_executor(jobs: int) -> Iterator[tuple[Executor, type[BaseException]]]:
    """An executor, and the error by which it reports a dead worker."""
    pool = get_reusable_executor(jobs, timeout=IDLE_SECONDS, env=ONE_THREAD)
    try:
        yield pool, BrokenExecutor
    except BaseException:
        pool.shutdown(kill_workers=True)
        raise


@contextmanager
def _cluster_executor(address: str) -> Iterator[tuple[Executor, type[BaseException]]]:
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


def _executor(settings: Settings) -> AbstractContextManager[tuple[Executor, type[BaseException]]]:
    return _cluster_executor(settings.scheduler) if settings.scheduler else _local_executor(settings.jobs)


class Workers:
    """`run_tasks` for an event loop, whose tasks come one by one. Its executor lasts until `stack` closes."""

    def __init__(self, settings: Settings, stack: AsyncExitStack) -> None:
        self.settings, self.stack = settings, stack
        self._room = CLUSTER_TASKS if settings.scheduler else 2 * settings.jobs
        self._places, self._alone = asyncio.Semaphore(self._room), asyncio.Lock()
        self._started: tuple[Executor, type[BaseException]] | None = None

    async def run(self, work: Callable[[Task], Result], task: Task) -> Result | None:
        """None if the task kills its worker when run alone."""
        async with self._places:
            if (result := await self._attempt(work, task)) is not None:
                return result
        async with self._alone, AsyncExitStack() as taken:
            for _ in range(self._room):
                await taken.enter_async_context(self._places)
            return await self._attempt(work, task)

    async def _attempt(self, work: Callable[[Task], Result], task: Task) -> Result | None:
        started = self._started = self._started or self.stack.enter_context(_executor(self.settings))
        executor, death = started
        try:
            # A pool does not take well to the cancelling of a task that it has been handed.
            return await asyncio.shield(asyncio.wrap_future(executor.submit(work, task)))
        except death:
            if self._started is started and not self.settings.scheduler:
                self._started = None  # one death breaks a whole pool
            return None


def run_tasks(
    work: Callable[[Task], Result], tasks: Sequence[Task], settings: Settings
) -> Iterator[tuple[Task, Result | None]]:
    """Each task with its result, as they finish; None for a task that killed its worker when run alone."""
    waiting, suspects = dict(enumerate(tasks)), list[int]()
    while waiting:
        numbers = [suspects.pop(0)] if suspects else list(waiting)
        with _executor(settings) as (executor, death):
            futures = {executor.submit(work, waiting[number]): number for number in numbers}
            for future in as_completed(futures):
                number = futures.pop(future)  # or every result would stay in memory until the last
                if not isinstance(future.exception(), death):
                    yield waiting.pop(number), future.result()
                elif len(numbers) == 1:
                    yield waiting.pop(number), None
        if len(numbers) > 1:
            # One death breaks a whole pool. Tasks start in order, so the culprit is among the first unfinished.
            suspects = list(waiting)[: settings.jobs]
