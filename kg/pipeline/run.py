"""The runs of the pipeline, each a list of stages. Stages cache their work, so a rerun redoes only what changed."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import polars as pl

from kg.core.clock import instant
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Pending, Snapshot, current_snapshot, find_snapshot, point_to, snapshot_before
from kg.pipeline.attempt import Attempt, attempting, recording_outcome, remember_firms, saved_recipe
from kg.pipeline.context import Cleaning, CorrectedTables, Provenance, RunContext, TableSet
from kg.pipeline.history import is_intact, is_readable, readable_snapshots, record_changes, sound_snapshot
from kg.pipeline.interim import Interim, drop_interim
from kg.pipeline.recipe import Recipe
from kg.pipeline.removal import drop_pages, finish, request_restrictions, sites_of
from kg.pipeline.stages import correct, decide, gather, infer, observe, publish, registry
from kg.pipeline.stages.guard import ShrinkGuard
from kg.sources.open_lists import check_settings
from kg.sources.registry import Registry
from kg.sources.registry.loading import check_registry
from kg.sources.websites.history import add_proven, proven_before
from kg.vocabularies.official.importing import ensure_imported
from ontologies.errors import EnseigneError, InputError

ListedLeads = Sequence[tuple[str, str]]  # each a SIREN and a site


def build(
    workspace: Workspace,
    settings: Settings,
    more: Recipe | None = None,
    *,
    replace: bool = False,
    allow_shrink: bool = False,
) -> Snapshot:
    """Adds to the workspace's recipe, or replaces it, then builds and publishes a snapshot."""
    with workspace.building(), recording_outcome(workspace):
        with _then_removing(workspace, settings), attempting(workspace, more or Recipe(), replace) as attempt:
            _build(workspace, settings, attempt, allow_shrink)
        registry.drop_replies(workspace.registry)
        return current_snapshot(workspace)


def _build(workspace: Workspace, settings: Settings, attempt: Attempt, allow_shrink: bool) -> None:
    recipe, kept = attempt.recipe, readable_snapshots(workspace)
    check_settings(settings)
    if not attempt.resumed and (recipe.live or not recipe.registry):
        check_registry(registry.selection_of(recipe), settings)
    ensure_imported(settings, workspace)
    run = RunContext.start(workspace, settings, recipe, sound_snapshot(workspace), instant(attempt.since))

    with run.watch("registry"):
        firms = registry.select_firms(run)
        left = registry.find_departures(run, firms, kept)
    restricted = Restrictions.of(firms.firms, firms.establishments) | left.restricted
    request_restrictions(workspace, settings, restricted)
    guard = None if allow_shrink else ShrinkGuard.of(run, kept if attempt.only_adds else [], restricted.firms)
    if guard:
        guard.check_firms(firms)
        if guard.published and left.unknown:  # the services work, so their silence is an answer
            request_restrictions(workspace, settings, Restrictions(left.unknown))

    their_sites = sites_of(kept, set(left.sole_traders))
    draft = _draft(run, *_gather_showing(run, _placed(run, firms), guard), guard)
    del firms  # the store needs the memory
    snapshot = _publish(run, draft)
    workspace.archive_ahead.unlink(missing_ok=True)
    if left.sole_traders:
        drop_pages(workspace, run.sites.job.archive, their_sites, snapshot)


@contextmanager
def _then_removing(workspace: Workspace, settings: Settings) -> Iterator[None]:
    """A restriction reaches the published graph even when the build that learned of it fails."""
    try:
        yield
    except Exception:
        if workspace.pending_removal.exists():
            try:
                finish(workspace, settings)
            except (EnseigneError, OSError) as error:
                log.warning("A removal is unfinished, and the next command tries again: %s", error)
        raise
    if workspace.pending_removal.exists():
        finish(workspace, settings)


def republish(workspace: Workspace, settings: Settings) -> Snapshot:
    """A new snapshot of the same firms and archived pages, under today's vocabulary and decisions. No crawl."""
    with workspace.building():
        previous = current_snapshot(workspace)
        previous.check_intact()
        run = RunContext.start(workspace, settings, saved_recipe(workspace), previous, since=None)
        return _publish(run, _draft(run, *gather.carried_from(previous)))


def start_aside(
    workspace: Workspace, settings: Settings, recipe: Recipe, sirens: Collection[str], since: str
) -> RunContext:
    """A run on a few firms, in the workspace's `stage_root`. It starts from the sites that builds proved for them."""
    check_settings(settings)
    proven = proven_before(Workspace(workspace.root), settings)
    known = ((siren, lead.site, lead.source) for siren in sirens for lead in proven.get(siren, ()))
    add_proven(workspace, settings, known)
    return RunContext.start(workspace, settings, recipe, previous=None, since=since)


def search_firms(run: RunContext, firms: Registry, leads: ListedLeads) -> pl.DataFrame:
    """The verdict on each firm's site, as rows of the sites table. Nothing is published."""
    tables, _ = _gather(run, _placed(run, firms), leads, partial=True)
    return tables.sites


def add_firms(
    aside: RunContext, previous: Snapshot | None, firms: Registry, leads: ListedLeads, numbers: Sequence[str]
) -> Snapshot:
    """Publishes a few firms beside the others, whose sites are not visited again. Later builds keep these `numbers`.

    The caller holds the build lock.
    """
    workspace = Workspace(aside.workspace.root)
    run = replace(aside, workspace=workspace, recipe=saved_recipe(workspace), previous=previous)
    firms = _placed(run, firms)  # in the builds' own cache, since they will need these points
    tables, provenance = gather.joined_to_graph(run, *_gather(aside, firms, leads, partial=True))
    remember_firms(workspace, numbers)
    draft = _draft(run.fetching_since(None), tables, provenance)
    del tables  # the store needs the memory
    return _publish(run, draft)


def _placed(run: RunContext, firms: Registry) -> Registry:
    """Less what is forgotten, which no cache may learn of, and with points for their establishments."""
    with run.watch("geocode"):
        return gather.place_establishments(run, registry.without(run.forgotten, firms))


def _gather_showing(run: RunContext, firms: Registry, guard: ShrinkGuard | None) -> tuple[TableSet, Provenance]:
    """A first build publishes the registry at once, then the sites as they are proven."""
    interim = Interim.of(run, firms, lambda aside, tables, provenance: _draft(aside, tables, provenance, guard))
    if not interim:
        return _gather(run, firms)
    with run.watch("interim"):
        interim.show_registry()
    try:
        return _gather(run, firms, interim=interim)
    except InputError:
        interim.withdraw()
        raise


def _gather(
    run: RunContext, firms: Registry, leads: ListedLeads = (), *, partial: bool = False, interim: Interim | None = None
) -> tuple[TableSet, Provenance]:
    """The stages that ask the outside world about firms. `partial`: they are only a few of the workspace's."""
    with run.watch("lists"):
        listings = gather.consult_lists(run, firms)
    with run.watch("websites"):
        show = (lambda sites: interim.show(listings, sites)) if interim else None
        verdicts = gather.find_sites(run, firms, listings, leads, partial, show)
    return gather.assemble(run, firms, listings, verdicts)


def annotate(run: RunContext, tables: TableSet) -> CorrectedTables:
    """The stages that add what the sites say and what people decided."""
    tables = correct.screen(run, tables)
    with run.watch("websites"):
        decided = decide.decide_sites(run, tables)
    with run.watch("facts"):
        tables = observe.attach_facts(run, tables, decided)
        return correct.apply_corrections(run, tables, decided)


def _draft(
    run: RunContext, tables: TableSet, provenance: Provenance, guard: ShrinkGuard | None = None
) -> publish.Draft:
    """The stages that complete the tables and write them. No table outlives this function."""
    if pending := Pending.of(run.workspace):
        tables = tables.mapped(Restrictions(pending.firms, pending.establishments).applied_to)
    tables, held = correct.set_aside(run, tables)
    graph = annotate(run, tables)
    with run.watch("geocode"):
        graph = infer.place_addresses(run, graph)
    with run.watch("facts"):
        graph = infer.classify_firms(run, graph)
    graph += held
    if guard:
        guard.check_sites(graph.tables.sites)
    with run.watch("tables"):
        # A patched store keeps, in its files, what it no longer shows.
        return publish.draft_snapshot(run, graph, provenance, may_patch=pending is None)


def _publish(run: RunContext, draft: publish.Draft) -> Snapshot:
    snapshot = publish.publish_draft(run.workspace, run.settings, draft, run.watch)
    drop_interim(run)
    if run.workspace.pending_removal.exists():
        return snapshot  # the removal counts the changes, once it has cleaned the earlier snapshot
    return record_changes(run.workspace, run.settings, snapshot, known=(run.previous, draft.changed))


def rollback(workspace: Workspace, settings: Settings, name: str | None = None) -> Snapshot:
    """Publishes again the snapshot of that name, or the previous one."""
    with workspace.building():
        if workspace.pending_removal.exists():
            finish(workspace, settings)
        current = current_snapshot(workspace)
        target = find_snapshot(workspace, name) if name else snapshot_before(workspace, current)
        if target is None:
            raise InputError("There is no earlier snapshot to go back to.")
        if target.origin == current.origin:
            raise InputError(f"{name} is the published graph already.")
        if not is_readable(target):
            raise InputError(f"Snapshot {target.id} is damaged. Name another: `enseigne status` lists them.")
        if (draft := _draft_if_needed(workspace, settings, target)) is None:
            point_to(workspace, target)
            return target
        return record_changes(workspace, settings, publish.publish_draft(workspace, settings, draft))


def _draft_if_needed(workspace: Workspace, settings: Settings, target: Snapshot) -> publish.Draft | None:
    """A copy under today's corrections and removals; None if the snapshot can be served as it is."""
    stored, cleaning = TableSet.of(target), Cleaning(Forgotten.of(workspace))
    graph = correct.recorrect(CorrectedTables(stored, Originals.of(target)), workspace, target.vocabulary())
    tables = cleaning.tables(graph.tables)
    workspace.archive_ahead.touch()
    is_current = target.has_stores and target.manifest.get("rendering_rules") == publish.rendering_rules()
    if is_intact(target) and is_current and _alike(tables, stored):
        return None
    return publish.draft_copy(workspace, settings, target, CorrectedTables(tables, cleaning.originals(graph.originals)))


def _alike(tables: TableSet, others: TableSet) -> bool:
    pairs = zip(tables.by_name().values(), others.by_name().values(), strict=True)
    return all(rows.hash_rows().sort().equals(other.hash_rows().sort()) for rows, other in pairs)
