"""Work that outlasts a web request: it runs in a thread, and pages come back for its result."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future
from typing import Generic, TypeVar

Result = TypeVar("Result")
Advance = Callable[[int], None]


class Task(Generic[Result]):
    def __init__(self, work: Callable[[Advance], Result]) -> None:
        self.steps = 0
        self.future: Future[Result] = Future()
        threading.Thread(target=self._run, args=[work], daemon=True).start()

    def _run(self, work: Callable[[Advance], Result]) -> None:
        try:
            self.future.set_result(work(self._advance))
        except BaseException as error:  # raised again in the request that asks for the result
            self.future.set_exception(error)

    def _advance(self, steps: int) -> None:
        self.steps += steps


class Tasks(Generic[Result]):
    """One task for each key. Only the latest few results are kept."""

    def __init__(self, kept: int) -> None:
        self._kept, self._lock = kept, threading.Lock()
        self._tasks: dict[Hashable, Task[Result]] = {}

    def get(self, key: Hashable) -> Task[Result] | None:
        return self._tasks.get(key)

    def start(self, key: Hashable, work: Callable[[Advance], Result], again: bool = False) -> Task[Result]:
        """The task under way or done, unless it failed or is wanted `again`."""
        with self._lock:
            task = self._tasks.pop(key, None)
            if task is None or (task.future.done() and (again or task.future.exception())):
                task = Task(work)
            for old in [other for other, each in self._tasks.items() if each.future.done()][: -self._kept]:
                del self._tasks[old]
            self._tasks[key] = task
            return task
