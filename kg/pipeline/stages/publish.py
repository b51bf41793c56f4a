"""Tables in, a checked and published snapshot out."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from typing import Any

import polars as pl

from kg.core.cache import Cache, file_digest, per_user
from kg.core.clock import timestamp
from kg.core.files import data_folder, write_text
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals, recorrected
from kg.graph.changes import changed_firms, count_changes
from kg.graph.snapshots import (
    PERSONAL_STORE,
    DamagedSnapshotError,
    Snapshot,
    new_snapshot,
    pointed_snapshot,
    prune,
    publish,
)
from kg.graph.statistics import FILE_NAME as STATISTICS_FILE
from kg.graph.store import change_between, patch_store, write_store
from kg.graph.tables import DISCLOSURE_VERSION, SCHEMAS, Frames, Tables
from kg.graph.triples.render import TripleRenderer, renderer_of
from kg.graph.validation import changed_concepts, validate_concepts, validate_sample
from kg.pipeline.timing import Stopwatch
from kg.search.indexing.writer import write_index
from ontologies.errors import EnseigneError, Message
from ontologies.vocabulary import Vocabulary

VALIDATED_FIRMS = 300
PATCHED_SHARE = 0.1  # past this share of changed firms, loading afresh is quicker than patching


class InvalidGraphError(EnseigneError):
    """The new graph breaks its shapes, so it was not published."""


def sound_snapshot(workspace: Workspace) -> Snapshot | None:
    """The published snapshot, if there is one and its files are whole."""
    if (snapshot := pointed_snapshot(workspace)) is None:
        return None
    try:
        snapshot.check_intact()
    except DamagedSnapshotError as error:
        log.warning("The published snapshot is damaged, so nothing of it is reused. %s", error)
        return None
    return snapshot


def publish_frames(
    workspace: Workspace,
    frames: Frames,
    vocabulary: Vocabulary,
    manifest: dict[str, Any],
    *,
    originals: Originals | None,
    previous: Snapshot | None,
    settings: Settings,
    afresh: bool,
    watch: Stopwatch,
) -> Snapshot:
    """Empties `frames`, so that their memory is free while the store loads."""
    made_with = {"release": version("enseigne"), "vocabulary": vocabulary.fingerprint, "disclosure": DISCLOSURE_VERSION}
    manifest = {"built": timestamp(), "previous": previous and previous.origin, **manifest, **made_with}
    with _drafting(workspace, settings.keep_snapshots) as snapshot:
        with watch("tables"):
            for name in SCHEMAS:
                snapshot.tables.write(name, frames.pop(name))
            _write_discovered(workspace, settings, snapshot.tables, manifest["base_uri"])
            if originals:
                originals.save(snapshot)
            vocabulary.save(snapshot.vocabulary_path)
            counts = _counts(snapshot.tables)
            changed = changed_firms(previous.tables, snapshot.tables) if previous else pl.Series(dtype=pl.String)
            changes = previous and asdict(count_changes(previous.tables, snapshot.tables, changed))
            if previous:  # a correction may change a page's text alone
                changed = (
                    changed.append(pl.Series(list(recorrected(previous, snapshot)), dtype=pl.String)).unique().sort()
                )
        alike = previous and all(previous.manifest.get(key) == manifest[key] for key in (*made_with, "base_uri"))
        source = previous if alike and not afresh and len(changed) <= PATCHED_SHARE * counts["firms"] else None
        renderer = TripleRenderer(snapshot.tables, vocabulary, manifest["base_uri"])
        with watch("store"):
            counts["triples"] = _write_stores(snapshot, renderer, source, changed, settings.jobs)
        with watch("index"):
            write_index(snapshot, source, changed)
        with watch("validation"):
            _validate(snapshot, renderer, changed if source else renderer.sirens())
            _validate_vocabulary(previous, snapshot, vocabulary, settings)
        manifest |= {"counts": counts, "changes": changes, "patched": source is not None, "seconds": watch.seconds}
        statuses = snapshot.table("sites").group_by("status").len().sort("status").collect()
        stalest = snapshot.table("sites").select(pl.col("stale_since").min()).collect().item()
        snapshot.seal(manifest | {"statuses": dict(statuses.iter_rows()), "stale_since": stalest})
    return snapshot


@contextmanager
def _drafting(workspace: Workspace, keep: int) -> Iterator[Snapshot]:
    prune(workspace, keep)
    snapshot = new_snapshot(workspace)
    try:
        yield snapshot
        publish(workspace, snapshot)
    except BaseException:
        shutil.rmtree(snapshot.folder, ignore_errors=True)  # on a full disk, this gives the room back
        raise
    prune(workspace, keep)


def _write_discovered(workspace: Workspace, settings: Settings, tables: Tables, base: str) -> None:
    if not workspace.discovery.exists():
        return
    from kg.sources.discovery.triples import published_lines  # slow to load, and most workspaces have no use for it

    owners = dict(tables.read("sites").filter(status="found").select("url", "siren").iter_rows())
    if lines := published_lines(workspace, settings, base, owners):
        write_text(tables.discovered, "".join(lines))


def _write_stores(
    snapshot: Snapshot, renderer: TripleRenderer, source: Snapshot | None, changed: pl.Series, jobs: int
) -> int:
    """Returns the number of public triples."""
    public = snapshot.store_path()
    if source is None:
        triples = write_store(public, renderer, jobs)
    else:
        removed, added = change_between(renderer_of(source), renderer, changed)
        patch_store(public, source.store_path(), removed, added)
        triples = source.manifest["counts"]["triples"] - len(removed) + len(added)
        shutil.copy(source.folder / STATISTICS_FILE, snapshot.folder)  # estimates, which a small patch leaves true
    removed, added = renderer.personal_change()
    if len(added):
        patch_store(snapshot.folder / PERSONAL_STORE, public, removed, added)
    return triples


def _validate(snapshot: Snapshot, renderer: TripleRenderer, sirens: pl.Series) -> None:
    firms = [f"{renderer.base}id/company/{siren}" for siren in sirens]
    report = validate_sample(snapshot.store_path(personal=True), firms, VALIDATED_FIRMS)
    if not report.conforms:
        raise InvalidGraphError(
            Message("The new graph was not published, and the previous one stands. %(report)s", report=report)
        )


def _validate_vocabulary(previous: Snapshot | None, snapshot: Snapshot, after: Vocabulary, settings: Settings) -> None:
    """A flaw in one concept is no reason to withhold every firm."""
    old, new = (each and file_digest(each.vocabulary_path) for each in (previous, snapshot))
    if old == new:
        return

    def faults() -> bytes:
        report = validate_concepts(after, changed_concepts(previous.vocabulary() if previous else None, after))
        return b"" if report.conforms else str(report).encode()

    shapes = (data_folder("shapes") / "vocabulary.ttl").read_text(encoding="utf-8")
    entry = Cache.of(validate_concepts.__module__, shapes, old, new)
    if found := per_user(settings.cache_dir, "vocabulary-checks", entry, faults):
        log.warning("The vocabulary has faults; `enseigne vocab check` details them. %s", found.decode())


def _counts(tables: Tables) -> dict[str, int]:
    rows = {name: tables.scan(name) for name in ("firms", "establishments", "facts")}
    rows["placed"] = rows["establishments"].drop_nulls("lon")
    rows["websites"] = tables.scan("sites").filter(status="found")
    rows["websites_read"] = rows["websites"].drop_nulls("digest").filter(pl.col("stale_since").is_null())
    rows["websites_stale"] = tables.scan("sites").drop_nulls("stale_since")
    rows["websites_withheld"] = tables.scan("sites").drop_nulls("withheld")
    return {name: frame.select(pl.len()).collect().item() for name, frame in rows.items()}
