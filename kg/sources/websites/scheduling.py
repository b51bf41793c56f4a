"""Runs many firms' searches at once, each at its own pace, so that none waits for another's slow host."""

import asyncio
import math
import time
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TypeVar

Item = TypeVar("Item")


async def each_of(items: Iterable[Item], work: Callable[[Item], Awaitable[None]], at_once: int) -> None:
    """In order of starting. The first error stops all the others."""
    waiting = iter(items)

    async def take_turns() -> None:
        for item in waiting:
            await work(item)
            await asyncio.sleep(0)  # work that is answered from memory would starve the requests under way

    await together(*(take_turns() for _ in range(at_once)))


async def together(*works: Awaitable[None]) -> None:
    """As `asyncio.TaskGroup`, but an error comes out as itself."""
    tasks = [asyncio.ensure_future(work) for work in works]
    try:
        await asyncio.gather(*tasks)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)


async def now_and_then(action: Callable[[], Awaitable[None]], done: asyncio.Event, pause: float, share: float) -> None:
    """Until `done`. The action takes at most that `share` of the time, however long it grows."""
    took = 0.0
    while True:
        with suppress(TimeoutError):
            await asyncio.wait_for(done.wait(), max(pause, took / share))
        if done.is_set():
            return
        started = time.monotonic()
        await action()
        took = time.monotonic() - started


def seconds_to(deadline: float) -> float | None:
    return None if math.isinf(deadline) else deadline - time.monotonic()
