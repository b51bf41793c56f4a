"""Crawls that the server runs beside its requests. One that dies with the server resumes like any other."""

import threading
from pathlib import Path

from kg.core.i18n import languages, translate
from kg.core.progress import log
from kg.core.workspace import WorkspaceBusyError
from kg.sources.discovery.session import Session
from kg.tools.discover.running import conclude, crawl
from ontologies.errors import EnseigneError, Message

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
                stopped = Message("The crawl of %(name)s stopped. %(cause)s", name=own.name, cause=error)
                log.warning("%s", stopped)
                own.journal.put("failure", {lang: translate(stopped, lang) for lang in languages()})

    with _starting:
        if is_busy(inquiry):
            raise WorkspaceBusyError(Message("The profile %(name)s is already being crawled.", name=inquiry.name))
        for name in ("failure", "progress", "stop"):
            inquiry.journal.put(name, None)
        _threads[inquiry.folder] = thread = threading.Thread(target=work, daemon=True)
        thread.start()
