"""Progress and messages, on standard error."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

log = logging.getLogger("enseigne")
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

LOG_INTERVAL = 10.0
SPEED_WINDOW = 600  # seconds of progress that a bar's estimate rests on
TELLING_SHARE, TELLING_STEPS = 0.2, 500  # before either is done, work under way makes an estimate far too long
SECONDS_IN = {"d": 86_400, "h": 3600, "min": 60, "s": 1}


@contextmanager
def progress(task: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(n)`. A terminal gets a bar; a log file gets a line every few seconds."""
    if console.is_terminal and log.isEnabledFor(logging.INFO):
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        with Progress(*columns, console=console, transient=True, speed_estimate_period=SPEED_WINDOW) as bar:
            identifier = bar.add_task(task, total=total)
            yield lambda steps: bar.advance(identifier, steps)
        return
    done = 0
    started = last = time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, last
        done += steps
        if time.monotonic() - last >= LOG_INTERVAL:
            last = time.monotonic()
            left = ""
            if total and done >= min(total * TELLING_SHARE, TELLING_STEPS):
                left = f", about {duration((last - started) * (total - done) / done)} left"
            log.info("%s: %s%s%s", task, f"{done:,}", f" of {total:,}" if total else "", left)

    yield advance


def duration(seconds: float) -> str:
    """In the largest unit of which it makes two."""
    unit = next((unit for unit, length in SECONDS_IN.items() if seconds >= 2 * length), "s")
    return f"{max(0, seconds) / SECONDS_IN[unit]:.0f} {unit}"
