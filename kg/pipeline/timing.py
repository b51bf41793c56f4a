"""How long each stage of a build took."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from kg.core.progress import log


class Stopwatch:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        log.debug("Stage: %s", stage)
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(self.seconds.get(stage, 0) + time.perf_counter() - start, 2)
