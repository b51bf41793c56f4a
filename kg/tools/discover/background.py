"""Crawls that the server runs beside its requests. One that dies with the server resumes like any other."""

import threading
from pathlib import Path

from kg.core.progress import log
from kg.core.workspace import WorkspaceBusyError
from kg.sources.discovery.session import Session
from kg.tools.discover.running import conclude, crawl
from ontologies.errors import EnseigneError

_threads: dict[Path, threading.Thread] = {}
_starting = threading.Lock()


def is_busy(inquiry: Session) -> bool:
    thread = _threads.get(inquiry.folder)
    return bool(thread and thread.is_alive()) or inquiry.is_running


def start(inquiry: Session, max_pages: int, max_seconds: float | None, *, monitor: bool) -> None:
    def work() -> None:
        with Session(inquiry.workspace, inquiry.settings, inquiry.name) as own:
            try:
                own.update()
                crawl(own, max_pages, max_seconds, monitor=monitor)
                conclude(own)
            except (EnseigneError, OSError) as error:
                log.warning("The crawl of %s stopped. %s", own.name, error)
                own.journal.put("error", str(error))

    with _starting:
        if is_busy(inquiry):
            raise WorkspaceBusyError(f"The profile {inquiry.name} is already being crawled.")
        for name in ("error", "progress", "stop"):
            inquiry.journal.put(name, None)
        _threads[inquiry.folder] = thread = threading.Thread(target=work, daemon=True)
        thread.start()
