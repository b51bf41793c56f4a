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


@contextmanager
def progress(task: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Yields `advance(n)`. A terminal gets a bar; a log file gets a line every few seconds."""
    if console.is_terminal and log.isEnabledFor(logging.INFO):
        with Progress(*Progress.get_default_columns(), MofNCompleteColumn(), console=console, transient=True) as bar:
            identifier = bar.add_task(task, total=total)
            yield lambda steps: bar.advance(identifier, steps)
        return
    done, last = 0, time.monotonic()

    def advance(steps: int) -> None:
        nonlocal done, last
        done += steps
        if time.monotonic() - last >= LOG_INTERVAL:
            last = time.monotonic()
            log.info("%s: %s%s", task, f"{done:,}", f" of {total:,}" if total else "")

    yield advance
