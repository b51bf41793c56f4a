"""From format 1. Snapshots get today's columns and rule on personal data, and the published one today's triples.

Saved vocabularies get the relations between trades, which were in the code, and discovery's crawls today's stems.
"""

import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import polars as pl

from kg.core import files
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Snapshot, all_snapshots, pointed_snapshot
from kg.graph.tables import SCHEMAS
from kg.pipeline.history import is_readable, readable_snapshots
from kg.pipeline.migrations.disclosure import reviewed
from kg.pipeline.removal import request_restrictions
from kg.pipeline.stages.publish import render_again
from ontologies.rdf.statements import Statement
from ontologies.vocabulary import Vocabulary, load_vocabulary

RENDERED = ("store", "store-personal", "index")


def migrate(workspace: Workspace, settings: Settings) -> None:
    """Each snapshot keeps its identifier, so that pins and the history hold."""
    drafts = workspace.root / "upgrade"
    _finish_swaps(workspace, drafts)
    published = pointed_snapshot(workspace)
    for snapshot in all_snapshots(workspace):
        if is_readable(snapshot) and _tables_are_whole(snapshot):
            _draft(snapshot, Snapshot(drafts / snapshot.id), settings, render=snapshot == published)
            files.replace(snapshot.folder, drafts / f"{snapshot.id}.old")
            _finish_swaps(workspace, drafts)
        else:
            log.warning("Snapshot %s is damaged, and cannot be upgraded. The next build does without it.", snapshot.id)
            workspace.delete(snapshot.vocabulary_path)  # so that nothing serves or reads it as if it were upgraded
    if workspace.discovery.exists():
        from kg.pipeline.migrations.stems import restem_crawls  # it loads spaCy

        restem_crawls(workspace, settings)
    _request_restrictions(workspace, settings)


def _tables_are_whole(snapshot: Snapshot) -> bool:
    try:
        for name in SCHEMAS:
            snapshot.tables.read(name)
    except pl.exceptions.PolarsError:
        return False
    return True


def _draft(old: Snapshot, new: Snapshot, settings: Settings, render: bool) -> None:
    """Only the published snapshot needs a store and an index: `rollback` renders another's."""
    shutil.copytree(old.folder, new.folder, ignore=shutil.ignore_patterns(*RENDERED))
    lax = "personal_page" not in pl.read_parquet_schema(old.tables.path("facts"))
    tables = reviewed(old.tables) if lax else {name: old.tables.read(name) for name in SCHEMAS}
    for name, rows in tables.items():
        new.tables.write(name, rows)
    if not (vocabulary := Vocabulary.load(old.vocabulary_path)).relations:
        replace(vocabulary, relations=_shipped_relations()).save(new.vocabulary_path)
    new.seal(old.manifest)
    if render:
        render_again(new, settings)


@cache
def _shipped_relations() -> list[Statement]:
    return load_vocabulary().relations


def _finish_swaps(workspace: Workspace, drafts: Path) -> None:
    """An old snapshot is moved aside only once its draft is whole. Any other draft is the remains of a kill."""
    for old in drafts.glob("*.old"):
        if (draft := old.with_suffix("")).exists():
            files.replace(draft, workspace.snapshots / draft.name)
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
