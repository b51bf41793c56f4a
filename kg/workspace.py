"""A workspace: one folder that keeps every stage's output and what people decided."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from kg.files import write_text
from ontologies.errors import EnseigneError, InputError

FORMAT = 1
DEFAULT_WORKSPACE = Path("enseigne-workspace")
DISK_FULL = re.compile(r"No space left on device|not enough space on the disk|disk is full|quota exceeded", re.I)


class WorkspaceBusyError(EnseigneError):
    """Another process is building in this workspace."""


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, root: Path | str = DEFAULT_WORKSPACE, *, create: bool = False) -> "Workspace":
        workspace = cls(Path(root).resolve())
        marker = workspace.root / "workspace.json"
        if not marker.exists():
            if not create:
                raise InputError(f"{root} is not a workspace. Run `enseigne build` first, or pick one with -w.")
            write_text(marker, json.dumps({"format": FORMAT}) + "\n")
        try:
            found = int(json.loads(marker.read_text(encoding="utf-8"))["format"])
        except (ValueError, KeyError, TypeError):
            raise InputError(f'{marker} is damaged: it should read {{"format": {FORMAT}}}.') from None
        if found > FORMAT:
            raise InputError(f"{root} has the newer format {found}; this release reads {FORMAT}. Upgrade Enseigne.")
        return workspace

    @property
    def decisions(self) -> Path:
        """What people decided, in plain files that every rebuild honours."""
        return self.root / "decisions"

    @property
    def imported_vocabularies(self) -> Path:
        return self.root / "vocabularies"

    @property
    def registry(self) -> Path:
        return self.root / "registry"

    @property
    def websites(self) -> Path:
        return self.root / "websites"

    @property
    def observed(self) -> Path:
        return self.root / "observed"

    @property
    def geocode(self) -> Path:
        return self.root / "geocode"

    @property
    def snapshots(self) -> Path:
        return self.root / "snapshots"

    @property
    def discovery(self) -> Path:
        return self.root / "discovery"

    @property
    def private(self) -> Path:
        """What `enrich` keeps about lists that are not published."""
        return self.root / "enrich"

    @contextmanager
    def building(self) -> Iterator[None]:
        """Held while snapshots or archives change. The system frees it if the process dies."""
        from filelock import FileLock, Timeout  # it loads asyncio, which readers can do without

        lock = FileLock(self.root / "build.lock", timeout=0, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise WorkspaceBusyError(f"Another build is running in {self.root}. Try again when it ends.") from None
        try:
            yield
        except Exception as error:
            # Each library has its own exception for it, but all quote the system's words.
            if DISK_FULL.search(str(error)):
                raise EnseigneError(
                    f"The disk is full ({error}). The published graph is intact: free some space and run it again."
                ) from error
            raise
        finally:
            lock.release()

    @contextmanager
    def deciding(self) -> Iterator[None]:
        """Held around each read-change-write of a decisions file, so that two editors lose nothing."""
        from filelock import FileLock

        with FileLock(self.root / "decisions.lock", is_singleton=True):
            yield
