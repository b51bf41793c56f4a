"""A removal that is under way. It is on record before anything changes, so that a kill cannot lose it."""

import json
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path

from kg.core.files import write_text
from kg.core.workspace import Workspace
from ontologies.errors import EnseigneError, Message


class RemovalPendingError(EnseigneError):
    """The snapshot may still show what was forgotten."""

    status = 503

    def __init__(self) -> None:
        super().__init__(Message("A removal is under way, and the graph is withheld until it ends. Try again shortly."))


@dataclass(frozen=True)
class Pending:
    snapshots: list[str] = field(default_factory=list)  # those to clean
    withheld: list[str] = field(default_factory=list)  # those that nobody may read meanwhile
    entries: list[list[str]] = field(default_factory=list)  # kinds and values for the list of what is forgotten
    firms: list[str] = field(default_factory=list)  # newly restricted
    establishments: list[str] = field(default_factory=list)
    sites: list[str] = field(default_factory=list)  # of those firms, should a build prune the snapshots that tell
    storage: str | None = None

    @classmethod
    def of(cls, workspace: Workspace) -> "Pending | None":
        return cls._read(workspace.pending_removal)

    @classmethod
    def _read(cls, path: Path) -> "Pending | None":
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
