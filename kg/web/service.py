"""What a running server holds: its workspace, its workers and the snapshot that it serves."""

import threading
from functools import partial
from urllib.parse import urlsplit

from kg.core.http import is_loopback
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.graph import export
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.sparql.jobs import QueryTarget, source_for
from kg.sparql.pool import WorkerPool
from kg.web.dump import Dump
from ontologies.errors import EnseigneError


def is_public(settings: Settings, base_uri: str) -> bool:
    """Whether people on other machines may be reaching this server."""
    hosts = (settings.host, urlsplit(base_uri).hostname or "")
    return settings.public or settings.proxies > 0 or not all(map(is_loopback, hosts))


class ServedSnapshot:
    """One snapshot, as it is served."""

    def __init__(self, snapshot: Snapshot, settings: Settings) -> None:
        snapshot.check_intact()
        self.snapshot = snapshot
        self.public = is_public(settings, snapshot.base_uri)
        self.path_prefix = urlsplit(snapshot.base_uri).path.rstrip("/")
        self.sources: dict[bool, QueryTarget] = {
            personal: source_for(snapshot, settings, personal=personal) for personal in (False, True)
        }
        self._publish_personal = settings.publish_personal
        self._dump: Dump | None = None
        self._starting_dump = threading.Lock()

    def dump(self) -> Dump:
        """Rendering starts at the first call, and again after a failure."""
        with self._starting_dump:
            if self._dump is None or self._dump.failed:
                self._dump = Dump(partial(export.dump, self.snapshot, self._publish_personal))
            return self._dump

    def search_fault(self) -> str | None:
        """Why search cannot work, if it cannot. Only the first sound call takes time."""
        from kg.search.index import open_index

        try:
            open_index(self.snapshot).load()
        except EnseigneError as error:
            log.error("Search cannot work: %s", error)
            return str(error)
        return None


class Service:
    def __init__(self, workspace: Workspace, settings: Settings, bound_to_host: bool = False) -> None:
        self.workspace, self.settings, self.bound_to_host = workspace, settings, bound_to_host
        self.signed_in: set[str] = set()  # the sessions' ids
        self._served = ServedSnapshot(current_snapshot(workspace), settings)
        self._pointer = workspace.snapshots / "CURRENT"
        self._seen: tuple[int, int] | None = None
        self._switching = threading.Lock()
        self.pool = WorkerPool(settings.query_workers, settings.query_timeout, settings.query_memory)

    def served(self) -> ServedSnapshot:
        """The published snapshot, or the last sound one."""
        try:
            status = self._pointer.stat()
            if (seen := (status.st_ino, status.st_mtime_ns)) != self._seen:
                with self._switching:
                    self._switch()
                    self._seen = seen
        except OSError:
            pass  # Windows refuses a file while it is being replaced; the next request looks again
        return self._served

    def _switch(self) -> None:
        try:
            if (snapshot := current_snapshot(self.workspace)) != self._served.snapshot:
                self._served = ServedSnapshot(snapshot, self.settings)
                log.info("Now serving snapshot %s.", snapshot.id)
        except EnseigneError as error:
            log.warning("Still serving snapshot %s: %s", self._served.snapshot.id, error)
