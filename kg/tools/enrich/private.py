"""What `enrich` keeps of the lists that it does not publish: a cache in one folder, dropped whole."""

import json
import shutil
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import polars as pl

from kg.core.files import replacing, write_text
from kg.core.workspace import Workspace
from kg.graph.snapshots import Snapshot
from kg.graph.tables import empty
from kg.pipeline.attempt import RESUMABLE_FOR
from kg.sources.registry import Registry
from kg.sources.registry.combining import FRAMES, no_firms
from ontologies.vocabulary import Vocabulary

STARTED = "registry/started"  # marks a run in its stages' folder until it ends
Name = tuple[str, str | None, str | None]  # with its town and postcode
Match = tuple[str, str | None, float | None]  # a SIREN, a SIRET and their confidence


@dataclass
class Held:
    """The firms of earlier lists. They are laid out as a snapshot, so that corrections can be checked against them."""

    records: Registry = field(default_factory=no_firms)
    verdicts: pl.DataFrame = field(default_factory=lambda: empty("sites"))
    names: dict[Name, Match] = field(default_factory=dict)

    @classmethod
    def of(cls, workspace: Workspace) -> "Held":
        kept = Snapshot(workspace.private)
        try:
            names = {tuple(name): tuple(match) for name, match in json.loads(kept.manifest_path.read_bytes())}
            frames: dict[str, Any] = {name: pl.read_parquet(kept.tables.path(name), glob=False) for name in FRAMES}
            return cls(Registry(**frames), kept.tables.read("sites"), names)
        except (FileNotFoundError, ValueError, pl.exceptions.PolarsError):  # none yet, or damaged: all is redone
            return cls()

    def save(self, workspace: Workspace, vocabulary: Vocabulary) -> None:
        kept = Snapshot(workspace.private)
        for name in FRAMES:
            with replacing(kept.tables.path(name)) as scratch:
                getattr(self.records, name).write_parquet(scratch)
        kept.tables.write("sites", self.verdicts)
        vocabulary.save(kept.vocabulary_path)
        write_text(kept.manifest_path, json.dumps(list(self.names.items())))

    def verdicts_of(self, sirens: Collection[str]) -> pl.DataFrame:
        return self.verdicts.filter(pl.col("siren").is_in(list(sirens)))


def opened_at(workspace: Workspace) -> datetime:
    """Since when the folder has been filling. It is emptied first if that is too long ago."""
    drop_if_old(workspace)
    if not (marker := workspace.private / "opened").exists():
        write_text(marker, "")
    return _written(marker)


def drop_if_old(workspace: Workspace) -> None:
    """An interrupted run keeps it for as long as it may be resumed."""
    markers = (workspace.private / "opened", workspace.private / STARTED)
    if not any(path.exists() and datetime.now(UTC) - _written(path) < RESUMABLE_FOR for path in markers):
        drop(workspace)


def drop(workspace: Workspace) -> None:
    if workspace.private.exists():
        shutil.rmtree(workspace.private)


def _written(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)
