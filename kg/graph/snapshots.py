"""Snapshots: complete, immutable versions of the graph, and the pointer to the published one."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields
from datetime import UTC, date, datetime
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kg.core.files import write_text
from kg.core.workspace import Workspace
from ontologies.errors import EnseigneError, InputError, Message

if TYPE_CHECKING:
    import polars as pl

    from kg.graph.tables import Tables
    from ontologies.vocabulary import Vocabulary

ID_SUFFIX_LENGTH = 4
PERSONAL_STORE = "store-personal"


class NoSnapshotError(InputError):
    """Nothing has been published yet."""


class DamagedSnapshotError(EnseigneError):
    """A snapshot's files are not those that its build wrote."""


def _damaged(path: Path) -> DamagedSnapshotError:
    return DamagedSnapshotError(Message("%(path)s is missing or cut. Run `enseigne build` again.", path=path))


class RemovalPendingError(EnseigneError):
    """The snapshot may still show what was forgotten."""

    status = 503

    def __init__(self) -> None:
        super().__init__(Message("A removal is under way, and the graph is withheld until it ends. Try again shortly."))


@dataclass(frozen=True)
class Snapshot:
    """A folder of tables, stores and an index, with its manifest."""

    folder: Path

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def manifest_path(self) -> Path:
        """Written last: a folder without it is the remains of an interrupted build."""
        return self.folder / "manifest.json"

    @cached_property
    def manifest(self) -> dict[str, Any]:
        try:
            return dict(json.loads(self.manifest_path.read_text(encoding="utf-8")))
        except (FileNotFoundError, ValueError):
            raise _damaged(self.manifest_path) from None

    @property
    def base_uri(self) -> str:
        return str(self.manifest["base_uri"])

    @property
    def origin(self) -> str:
        """The snapshot that a build made: this one, unless it is a cleaned copy that took another's place."""
        return str(self.manifest.get("origin", self.id))

    @property
    def built_on(self) -> date:
        return datetime.fromisoformat(self.manifest["built"]).date()

    def store_path(self, personal: bool = False) -> Path:
        """Personal data lives in a store of its own, so that no query can reach it from the public one."""
        with_personal = self.folder / PERSONAL_STORE
        return with_personal if personal and with_personal.is_dir() else self.folder / "store"

    @property
    def has_stores(self) -> bool:
        """An old snapshot that a removal has cleaned keeps its tables only."""
        return any(name.startswith("store/") for name in self.manifest["files"])

    @property
    def index_path(self) -> Path:
        return self.folder / "index"

    @property
    def vocabulary_path(self) -> Path:
        return self.folder / "vocabulary.json"

    @property
    def tables(self) -> "Tables":
        from kg.graph.tables import Tables

        return Tables(self.folder / "tables")

    def table(self, name: str) -> "pl.LazyFrame":
        return self.tables.scan(name)

    def vocabulary(self) -> "Vocabulary":
        return self._vocabulary

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from ontologies.vocabulary import Vocabulary

        return Vocabulary.load(self.vocabulary_path)

    def file_sizes(self) -> dict[str, int]:
        files = (path for path in self.folder.rglob("*") if path.is_file())
        return {
            path.relative_to(self.folder).as_posix(): path.stat().st_size
            for path in files
            if not path.name.startswith(("LOG", "LOCK", ".")) and path != self.manifest_path
        }

    def check_intact(self) -> None:
        found = self.file_sizes()
        for name, size in self.manifest["files"].items():
            if found.get(name) != size:
                raise _damaged(self.folder / name)

    def seal(self, manifest: dict[str, Any]) -> None:
        self.amend({**manifest, "files": self.file_sizes()})

    def amend(self, manifest: dict[str, Any]) -> None:
        write_text(self.manifest_path, json.dumps(manifest, indent=1) + "\n")

    def keep_only(self, workspace: Workspace, paths: list[Path]) -> None:
        """Deletes its other files, and seals it again."""
        sizes = {path.relative_to(self.folder).as_posix(): path.stat().st_size for path in paths}
        self.amend(self.manifest | {"files": sizes})
        kept = {self.manifest_path, *paths, *(path.parent for path in paths)}
        folders = {path.parent for path in paths}
        workspace.delete(*(path for folder in folders for path in folder.iterdir() if path not in kept))


@dataclass(frozen=True)
class Pending:
    """A removal that is under way. It is on record before anything changes, so that a kill cannot lose it."""

    snapshots: list[str] = field(default_factory=list)  # those to clean
    withheld: list[str] = field(default_factory=list)  # those that nobody may read meanwhile
    entries: list[list[str]] = field(default_factory=list)  # kinds and values for the list of what is forgotten
    firms: list[str] = field(default_factory=list)  # newly restricted
    establishments: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)  # of those firms, should a build prune the snapshots that tell
    storage: str | None = None

    @classmethod
    def of(cls, workspace: Workspace) -> "Pending | None":
        path = workspace.pending_removal
        try:
            return cls(**json.loads(path.read_text(encoding="utf-8")))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise EnseigneError(f"{path} is damaged. Delete it, and run `enseigne forget` again.") from None

    def record(self, workspace: Workspace) -> None:
        """Adds to any that is unfinished. The caller holds the build lock."""
        merged, before = asdict(self), Pending.of(workspace) or Pending()
        for name in (each.name for each in fields(self) if each.name != "storage"):
            merged[name] += getattr(before, name)
        write_text(workspace.pending_removal, json.dumps(merged | {"storage": self.storage or before.storage}))


def is_withheld(workspace: Workspace, snapshot_id: str) -> bool:
    pending = Pending.of(workspace)
    return pending is not None and snapshot_id in pending.withheld


def pointed_snapshot(workspace: Workspace) -> Snapshot | None:
    """For those who write. Readers take `current_snapshot`, which an unfinished removal withholds."""
    try:
        return Snapshot(workspace.snapshots / (workspace.snapshots / "CURRENT").read_text(encoding="utf-8").strip())
    except FileNotFoundError:
        return None


def current_snapshot(workspace: Workspace) -> Snapshot:
    if (snapshot := pointed_snapshot(workspace)) is None:
        raise NoSnapshotError(f"{workspace.root} holds no graph yet. Run `enseigne build`.")
    return _unless_withheld(workspace, snapshot)


def _unless_withheld(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    if is_withheld(workspace, snapshot.id):
        raise RemovalPendingError
    return snapshot


def all_snapshots(workspace: Workspace) -> list[Snapshot]:
    """The complete ones, oldest first."""
    return [Snapshot(path.parent) for path in sorted(workspace.snapshots.glob("*/manifest.json"))]


def _by_origin(workspace: Workspace) -> dict[str, Snapshot]:
    """Oldest first, and for each the latest copy."""
    found = {}
    for snapshot in all_snapshots(workspace):
        with suppress(DamagedSnapshotError):
            found[snapshot.origin] = snapshot
    return dict(sorted(found.items()))


def snapshot_before(workspace: Workspace, snapshot: Snapshot) -> Snapshot | None:
    """The one that it replaced, which after a rollback is not the last one built. Failing that, the nearest."""
    earlier = {origin: other for origin, other in _by_origin(workspace).items() if origin < snapshot.origin}
    return earlier.get(snapshot.manifest.get("previous") or "") or earlier.get(max(earlier, default=""))


def new_snapshot(workspace: Workspace) -> Snapshot:
    folder = workspace.snapshots / f"{datetime.now(UTC):%Y%m%dT%H%M%S%f}-{uuid.uuid4().hex[:ID_SUFFIX_LENGTH]}"
    folder.mkdir(parents=True)
    return Snapshot(folder)


def point_to(workspace: Workspace, snapshot: Snapshot) -> None:
    write_text(workspace.snapshots / "CURRENT", snapshot.id + "\n")


def pins(workspace: Workspace) -> dict[str, str]:
    """Names that people gave to snapshots, which keeps them from pruning."""
    path = workspace.decisions / "pinned-snapshots.json"
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig"))) if path.exists() else {}
    except (ValueError, TypeError) as error:
        raise InputError(f"{path} should map names to snapshots: {error}.") from None


def pin(workspace: Workspace, name: str, snapshot: Snapshot | None) -> None:
    """Pins the snapshot under that name; None frees the name."""
    with workspace.deciding():
        pinned = {key: value for key, value in pins(workspace).items() if key != name}
        if snapshot:
            pinned[name] = snapshot.id
        write_text(workspace.decisions / "pinned-snapshots.json", json.dumps(pinned, indent=1, sort_keys=True) + "\n")


def find_snapshot(workspace: Workspace, name: str) -> Snapshot:
    """By pinned name or by identifier."""
    pinned = pins(workspace)
    known = {snapshot.id: snapshot for snapshot in all_snapshots(workspace)}
    if (found := (_by_origin(workspace) | known).get(pinned.get(name, name))) is None:
        raise InputError(f"No snapshot is called {name}. There are: {', '.join([*pinned, *known]) or 'none'}.")
    return _unless_withheld(workspace, found)


def prune(workspace: Workspace, keep: int) -> None:
    """Removes old snapshots and the remains of interrupted builds. The caller holds the build lock."""
    latest = [snapshot.id for snapshot in reversed(_by_origin(workspace).values())]
    if current := pointed_snapshot(workspace):
        with suppress(DamagedSnapshotError):
            before = snapshot_before(workspace, current)
            latest = [before.id, *latest] if before else latest
        latest = [current.id, *latest]
    kept = {*list(dict.fromkeys(latest))[:keep], *pins(workspace).values()}
    for folder in workspace.snapshots.glob("*/"):
        if folder.name not in kept:
            discard(workspace, Snapshot(folder))


def discard(workspace: Workspace, snapshot: Snapshot) -> None:
    if snapshot == pointed_snapshot(workspace):
        (workspace.snapshots / "CURRENT").unlink()
    with suppress(PermissionError):  # someone is reading it; it is among the leftovers
        snapshot.manifest_path.unlink(missing_ok=True)
    workspace.delete(snapshot.folder)
