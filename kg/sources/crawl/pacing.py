"""Whose turn it is: one request at a time to a host, and a few at a time to the server that many hosts share."""

import asyncio
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

REMEMBERED = 5000  # hosts, or servers, besides those in use


class Paced(Protocol):
    @property
    def in_use(self) -> bool: ...


Entry = TypeVar("Entry", bound=Paced)


class Recent(Generic[Entry]):
    """A `defaultdict` that forgets its oldest idle entries, since a build may meet a million hosts."""

    def __init__(self, make: Callable[[], Entry]) -> None:
        self._make = make
        self._entries: OrderedDict[str, Entry] = OrderedDict()

    def __getitem__(self, key: str) -> Entry:
        if key not in self._entries:
            if len(self._entries) >= REMEMBERED:
                self._forget_one()
            self._entries[key] = self._make()
        self._entries.move_to_end(key)
        return self._entries[key]

    def _forget_one(self) -> None:
        if (idle := next((key for key, entry in self._entries.items() if not entry.in_use), None)) is not None:
            del self._entries[idle]


@dataclass
class HostPace:
    """`www` and scheme variants are one host, so they share one pace."""

    delay: float
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    last: float = float("-inf")  # when its last reply ended
    closed_until: float = float("-inf")

    @property
    def wait(self) -> float:
        return max(max(self.last + self.delay, self.closed_until) - time.monotonic(), 0)

    @property
    def in_use(self) -> bool:
        return self.turn.locked() or self.wait > 0


class ServerPace:
    """A server address gets no more than `at_once` hosts' traffic, however many it holds."""

    def __init__(self, at_once: int, delay: float) -> None:
        self._places, self._interval = asyncio.Semaphore(at_once), delay / at_once
        self._next_start, self._requests = float("-inf"), 0

    @property
    def in_use(self) -> bool:
        return self._requests > 0

    @asynccontextmanager
    async def turn(self) -> AsyncIterator[float]:
        """Gives the seconds that were waited, which are not the host's fault."""
        came = time.monotonic()
        self._requests += 1
        try:
            async with self._places:
                start = max(time.monotonic(), self._next_start)
                self._next_start = start + self._interval
                await asyncio.sleep(start - time.monotonic())
                yield time.monotonic() - came
        finally:
            self._requests -= 1
