"""Turns among the tasks of one event loop."""

import asyncio
from weakref import WeakValueDictionary


class KeyedLocks:
    """`async with locks[key]:`. A lock that no task holds or awaits takes no memory."""

    def __init__(self) -> None:
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def __getitem__(self, key: str) -> asyncio.Lock:
        return self._locks.setdefault(key, asyncio.Lock())
