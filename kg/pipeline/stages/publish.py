"""Tables in, a checked and published snapshot out.

It takes two steps, so that no table is in memory while the store loads: a draft holds the tables, and the stores and
the index are then rendered from its files.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from importlib.metadata import version
from typing import Any

import polars as pl

from kg.core.cache import Cache, file_digest, per_user, rules
from kg.core.clock import timestamp
from kg.core.files import data_folder, write_text
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals, keeps_originals, recorrected
from kg.graph.concepts import with_declared_codes
from kg.graph.iris import firm_iri
from kg.graph.snapshots import Snapshot, new_snapshot, point_to
from kg.graph.store import write_stores
from kg.graph.tables import Tables
from kg.graph.triples.render import TripleRenderer, renderer_of
from kg.graph.validation import changed_concepts, validate_concepts, validate_sample
from kg.pipeline.context import CorrectedTables, Provenance, RunContext, Stopwatch, TableSet
from kg.pipeline.history import changed_firms, count_changes, is_interim, prune_history
from kg.pipeline.stages.observe import observation_rules
from kg.search.indexing import write_index
from kg.sources.geocode.ban import BAN_SOURCE
from kg.sources.websites.verdicts import is_waiting
from ontologies.errors import EnseigneError, Message
from ontologies.vocabulary import Vocabulary

VALIDATED_FIRMS = 300
PATCHED_SHARE = 0.1  # past this share of changed firms, loading afresh is quicker than patching
# A snapshot is patched only if these entries of its manifest are the new one's too.
MADE_WITH = ("observation_rules", "rendering_rules", "vocabulary", "base_uri")
NO_FIRMS = pl.Series(dtype=pl.String)


class InvalidGraphError(EnseigneError):
    """The new graph breaks its shapes, so it was not published."""


@dataclass(frozen=True)
class Draft:
    """A snapshot that has only its tables. Nobody sees it, and the next run deletes it, until it is sealed."""

    snapshot: Snapshot
    manifest: dict[str, Any]
    vocabulary: Vocabulary
    previous: Snapshot | None
    changed: pl.Series  # the firms that differ from `previous`
    may_patch: bool = False

    @property
    def patched_from(self) -> Snapshot | None:
        """The previous snapshot, if a copy of its stores and index needs only a few firms changed."""
        if not (self.may_patch and self.previous):
            return None
        alike = all(self.previous.manifest.get(key) == self.manifest[key] for key in MADE_WITH)
        few = len(self.changed) <= PATCHED_SHARE * self.manifest["counts"]["firms"]
        return self.previous if alike and few else None


def rendering_rules() -> str:
    """A hash of all the code and data that lead from tables to stores and an index."""
    return rules(write_stores.__module__, write_index.__module__)


def draft_snapshot(run: RunContext, graph: CorrectedTables, provenance: Provenance, *, may_patch: bool) -> Draft:
    """Writes a run's tables."""
    tables, recipe = graph.tables, run.recipe
    follows_interim = is_interim(run.previous)
    previous = run.previous and (run.previous.manifest["previous"] if follows_interim else run.previous.origin)
    manifest = {"built": timestamp(), "previous": previous, **asdict(provenance)}
    manifest |= {"base_uri": recipe.base, "recipe": recipe.shown(), "observation_rules": observation_rules()}
    geocoded = tables.establishments["ban_id"].count() or tables.addresses["ban_id"].count()
    if geocoded and BAN_SOURCE not in provenance.sources:
        manifest["sources"] = [*provenance.sources, BAN_SOURCE]
    vocabulary = with_declared_codes(run.vocabulary, tables.firms, tables.establishments)
    draft = _write_draft(run.workspace, run.settings, tables, graph.originals, vocabulary, manifest, run.previous)
    uncounted = {"changes": None} if follows_interim else {}  # that snapshot is about to go
    return replace(draft, manifest=draft.manifest | uncounted, may_patch=may_patch)


def draft_copy(workspace: Workspace, settings: Settings, source: Snapshot, edited: CorrectedTables) -> Draft:
    """Writes a snapshot's own tables again, edited. It needs no page, file or service, so nothing can hold it up.

    The copy takes the source's place in history. Its stores are new, with no trace of what was edited out.
    """
    manifest = source.manifest | {"origin": source.origin}
    originals = edited.originals if keeps_originals(source) else None
    return _write_draft(workspace, settings, edited.tables, originals, source.vocabulary(), manifest, source)


def _write_draft(
    workspace: Workspace,
    settings: Settings,
    tables: TableSet,
    originals: Originals | None,
    vocabulary: Vocabulary,
    manifest: dict[str, Any],
    previous: Snapshot | None,
) -> Draft:
    prune_history(workspace, settings)
    with _deleted_on_failure(new_snapshot(workspace)) as snapshot:
        for name, rows in tables.by_name().items():
            snapshot.tables.write(name, rows)
        _write_discovered(workspace, settings, snapshot.tables, manifest["base_uri"])
        if originals:
            originals.save(snapshot)
        vocabulary.save(snapshot.vocabulary_path)
        changed, changes = NO_FIRMS, None
        if previous:
            changed = changed_firms(previous.tables, snapshot.tables)
            changes = count_changes(previous.tables, snapshot.tables, changed)
            # A correction may change a page's text alone.
            changed = pl.concat([changed, pl.Series(list(recorrected(previous, snapshot)), dtype=pl.String)])
        manifest = manifest | _made_now() | _tallies(snapshot.tables)
    manifest |= {"vocabulary": vocabulary.fingerprint, "changes": changes}
    return Draft(snapshot, manifest, vocabulary, previous, changed.unique().sort())


def publish_draft(workspace: Workspace, settings: Settings, draft: Draft, watch: Stopwatch | None = None) -> Snapshot:
    """Renders its stores and its index, checks them, and makes it the published snapshot."""
    watch, source = watch or Stopwatch(), draft.patched_from
    with _deleted_on_failure(draft.snapshot) as snapshot:
        renderer = TripleRenderer(snapshot.tables, draft.vocabulary, draft.manifest["base_uri"])
        with watch("store"):
            triples = write_stores(snapshot, renderer, source, draft.changed, settings.jobs)
        with watch("index"):
            write_index(snapshot, source, draft.changed, settings.cache_dir)
        with watch("validation"):
            _validate(snapshot, renderer, draft.changed if source else renderer.sirens())
            _validate_vocabulary(draft.previous, snapshot, draft.vocabulary, settings)
        counts = draft.manifest["counts"] | {"triples": triples}
        snapshot.seal(draft.manifest | {"counts": counts, "patched": source is not None, "seconds": watch.seconds})
        point_to(workspace, snapshot)
    prune_history(workspace, settings)
    return snapshot


def render_again(snapshot: Snapshot, settings: Settings) -> None:
    """Gives a snapshot that has its tables and manifest, but no stores or index, those that today's rules render."""
    triples = write_stores(snapshot, renderer_of(snapshot), None, NO_FIRMS, settings.jobs)
    write_index(snapshot, None, NO_FIRMS, settings.cache_dir)
    snapshot.seal(snapshot.manifest | _made_now() | {"counts": snapshot.manifest["counts"] | {"triples": triples}})


def _made_now() -> dict[str, str]:
    return {"release": version("enseigne"), "rendering_rules": rendering_rules()}


@contextmanager
def _deleted_on_failure(snapshot: Snapshot) -> Iterator[Snapshot]:
    try:
        yield snapshot
    except BaseException:
        shutil.rmtree(snapshot.folder, ignore_errors=True)  # on a full disk, this gives the room back
        raise


def _write_discovered(workspace: Workspace, settings: Settings, tables: Tables, base: str) -> None:
    if not workspace.discovery.exists():
        return
    from kg.sources.discovery.triples import published_lines  # slow to load, and most workspaces have no use for it

    owners = dict(tables.read("sites").filter(status="found").select("url", "siren").iter_rows())
    if lines := published_lines(workspace, settings, base, owners):
        write_text(tables.discovered, "".join(lines))


def _validate(snapshot: Snapshot, renderer: TripleRenderer, sirens: pl.Series) -> None:
    firms = [firm_iri(renderer.base, siren) for siren in sirens]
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


def _tallies(tables: Tables) -> dict[str, Any]:
    """The manifest's counts of rows."""
    sites = tables.scan("sites")
    rows = {name: tables.scan(name) for name in ("firms", "establishments", "facts")}
    rows["placed"] = rows["establishments"].drop_nulls("lon")
    rows["websites"] = sites.filter(status="found")
    rows["websites_read"] = rows["websites"].drop_nulls("digest").filter(pl.col("stale_since").is_null())
    rows["websites_stale"] = sites.drop_nulls("stale_since")
    rows["websites_withheld"] = sites.drop_nulls("withheld")
    rows["waiting"] = sites.filter(is_waiting())
    return {
        "counts": {name: frame.select(pl.len()).collect().item() for name, frame in rows.items()},
        "statuses": dict(sites.group_by("status").len().sort("status").collect().iter_rows()),
        "stale_since": sites.select(pl.col("stale_since").min()).collect().item(),
    }
