"""A workspace: one folder that keeps every stage's output and what people decided."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from kg.core.files import write_text
from ontologies.errors import EnseigneError, InputError, Message

FORMAT = 2
DEFAULT_WORKSPACE = Path("enseigne-workspace")
LOCK_PATIENCE = 0.5  # seconds: a reader that asks whether a build is running holds the lock for an instant
DISK_FULL = re.compile(r"No space left on device|not enough space on the disk|disk is full|quota exceeded", re.I)


class WorkspaceBusyError(EnseigneError):
    """Another process is building in this workspace."""


@dataclass(frozen=True)
class Workspace:
    """Its paths and its locks. `kg.pipeline.opening.open_workspace` gives one that is ready for use."""

    root: Path
    stage_root: Path | None = None  # for a run on a few firms, whose stages must leave the builds' output alone

    @property
    def marker(self) -> Path:
        return self.root / "workspace.json"

    def format(self) -> int:
        """The format that its marker states."""
        try:
            found = int(json.loads(self.marker.read_text(encoding="utf-8-sig"))["format"])
        except (ValueError, KeyError, TypeError):
            found = 0
        if found < 1:
            raise InputError(f'{self.marker} is damaged. Write {{"format": 1}} in it, which suits any workspace.')
        return found

    def set_format(self, number: int) -> None:
        write_text(self.marker, json.dumps({"format": number}) + "\n")

    def delete(self, *paths: Path) -> None:
        """Windows refuses to delete what a server has open. That is noted, and every command tries again."""
        noted: list[str] = []
        with suppress(OSError):
            noted = self.leftovers.read_text(encoding="utf-8").splitlines()
        doomed = [*paths, *(self.snapshots / name for name in noted if re.fullmatch(r"\w[\w-]*(/\w[\w.-]*)*", name))]
        for path in doomed:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                path.unlink()
        left = sorted({path.relative_to(self.snapshots).as_posix() for path in doomed if path.exists()})
        if left != noted:
            with suppress(OSError):  # a workspace that is only read
                write_text(self.leftovers, "\n".join(left)) if left else self.leftovers.unlink()

    @property
    def decisions(self) -> Path:
        """What people decided, in plain files that every rebuild honours."""
        return self.root / "decisions"

    @property
    def imported_vocabularies(self) -> Path:
        return self.root / "vocabularies"

    @property
    def registry(self) -> Path:
        return (self.stage_root or self.root) / "registry"

    @property
    def websites(self) -> Path:
        return (self.stage_root or self.root) / "websites"

    @property
    def website_answers(self) -> Path:
        return self.websites / "memo.sqlite"

    @property
    def observed(self) -> Path:
        return (self.stage_root or self.root) / "observed"

    @property
    def geocode(self) -> Path:
        return (self.stage_root or self.root) / "geocode"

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

    @property
    def pending_removal(self) -> Path:
        return self.root / "removal.pending.json"

    @property
    def leftovers(self) -> Path:
        return self.snapshots / "LEFTOVERS"

    @property
    def archive_ahead(self) -> Path:
        """Present while the archive holds a crawl that was refused or rolled back."""
        return self.root / "archive.ahead"

    def is_busy(self) -> bool:
        """Whether the build lock is held, by this process too. A workspace that cannot be written counts as busy."""
        from filelock import FileLock

        try:
            with FileLock(self.root / "build.lock", timeout=0):
                return False
        except (OSError, RuntimeError):  # a timeout; or this very thread holds it
            return True

    @contextmanager
    def building(self) -> Iterator[None]:
        """Held while snapshots or archives change. The system frees it if the process dies."""
        from filelock import FileLock, Timeout  # it loads asyncio, which readers can do without

        lock = FileLock(self.root / "build.lock", timeout=LOCK_PATIENCE, is_singleton=True)
        try:
            lock.acquire()
        except Timeout:
            raise WorkspaceBusyError(
                Message("Another build is running in %(folder)s. Try again when it ends.", folder=self.root)
            ) from None
        try:
            yield
        except Exception as error:
            # Each library has its own exception for it, but all quote the system's words.
            if DISK_FULL.search(str(error)):
                raise EnseigneError(
                    Message(
                        "The disk is full (%(cause)s). The published graph is intact: free some space and run it "
                        "again.",
                        cause=error,
                    )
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
