"""Runs tasks in other processes, here or on a Dask cluster, and outlives a worker's death."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, as_completed
from contextlib import contextmanager
from typing import TypeVar

from loky import ProcessPoolExecutor

from kg.settings import Settings

Task = TypeVar("Task")
Result = TypeVar("Result")
IDLE_SECONDS = 10  # so that the workers of a killed build leave too


@contextmanager
def _executor(settings: Settings, jobs: int) -> Iterator[tuple[Executor, type[BaseException]]]:
    """An executor, and the error by which it reports a dead worker."""
    if settings.scheduler:
        from kg.build.cluster import cluster_executor

        with cluster_executor(settings.scheduler) as connected:
            yield connected
        return
    pool = ProcessPoolExecutor(jobs, timeout=IDLE_SECONDS, env={"POLARS_MAX_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"})
    try:
        yield pool, BrokenExecutor
    finally:
        pool.shutdown(kill_workers=True)


def run_tasks(
    work: Callable[[Task], Result], tasks: Sequence[Task], settings: Settings
) -> Iterator[tuple[Task, Result | None]]:
    """Each task with its result, as they finish; None for a task that killed its worker when run alone."""
    waiting, suspects = dict(enumerate(tasks)), list[int]()
    while waiting:
        numbers = [suspects.pop(0)] if suspects else list(waiting)
        with _executor(settings, min(settings.jobs, len(numbers))) as (executor, death):
            futures = {executor.submit(work, waiting[number]): number for number in numbers}
            for future in as_completed(futures):
                if not isinstance(future.exception(), death):
                    yield waiting.pop(futures[future]), future.result()
                elif len(numbers) == 1:
                    yield waiting.pop(futures[future]), None
        if len(numbers) > 1:
            # One death breaks a whole pool. Tasks start in order, so the culprit is among the first unfinished.
            suspects = list(waiting)[: settings.jobs]
