"""From format 1: snapshots get today's columns and rule on personal data, and the published one today's triples."""

import shutil
from pathlib import Path

import polars as pl

from kg.core.files import replace
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Snapshot, all_snapshots, pointed_snapshot
from kg.graph.store import write_stores
from kg.graph.tables import SCHEMAS
from kg.graph.triples.render import renderer_of
from kg.pipeline.history import is_readable, readable_snapshots
from kg.pipeline.migrations.disclosure import reviewed
from kg.pipeline.removal.run import request_restrictions
from kg.search.indexing.writer import write_index

RENDERED = ("store", "store-personal", "index")


def migrate(workspace: Workspace, settings: Settings) -> None:
    """Each snapshot keeps its identifier, so that pins and the history hold."""
    drafts = workspace.root / "upgrade"
    _finish_swaps(workspace, drafts)
    published = pointed_snapshot(workspace)
    for snapshot in all_snapshots(workspace):
        if is_readable(snapshot):
            _draft(snapshot, Snapshot(drafts / snapshot.id), settings, render=snapshot == published)
            replace(snapshot.folder, drafts / f"{snapshot.id}.old")
            _finish_swaps(workspace, drafts)
        else:
            log.warning("Snapshot %s is damaged, so it is left as it is.", snapshot.id)
    _request_restrictions(workspace, settings)


def _draft(old: Snapshot, new: Snapshot, settings: Settings, render: bool) -> None:
    """Only the published snapshot needs a store and an index: `rollback` renders another's."""
    shutil.copytree(old.folder, new.folder, ignore=shutil.ignore_patterns(*RENDERED))
    lax = "personal_page" not in pl.read_parquet_schema(old.tables.path("facts"))
    for name in SCHEMAS:
        new.tables.write(name, reviewed(old.tables, name) if lax else old.tables.read(name))
    manifest = old.manifest
    if render:
        everything = pl.Series(dtype=pl.String)
        manifest["counts"]["triples"] = write_stores(new, renderer_of(new), None, everything, settings.jobs)
        write_index(new, None, everything)
    new.seal(manifest)


def _finish_swaps(workspace: Workspace, drafts: Path) -> None:
    """An old snapshot is moved aside only once its draft is whole. Any other draft is the remains of a kill."""
    for old in drafts.glob("*.old"):
        if (draft := old.with_suffix("")).exists():
            replace(draft, workspace.snapshots / draft.name)
    if drafts.exists():
        shutil.rmtree(drafts)


def _request_restrictions(workspace: Workspace, settings: Settings) -> None:
    """Format 1 left a firm named in the snapshots from before it objected."""
    snapshots, found = readable_snapshots(workspace), Restrictions()
    for position, snapshot in enumerate(snapshots):
        restricted = Restrictions.of(snapshot.tables.read("firms"), snapshot.tables.read("establishments"))
        found |= restricted.unmet_in(snapshots[:position])
    if found:
        request_restrictions(workspace, settings, found)
