"""Has the pipeline search for the sites of a list's firms. No other firm's site is visited."""

from collections.abc import Sequence
from datetime import datetime

import polars as pl

from kg.core.clock import instant
from kg.core.settings import Settings
from kg.graph.snapshots import Snapshot
from kg.pipeline.context import RunContext, TableSet
from kg.pipeline.run import ListedLeads, add_firms, annotate, search_firms, start_aside
from kg.pipeline.stages.gather import tells_more
from kg.sources.registry import Registry
from kg.sources.registry.combining import only
from kg.tools.enrich.lookup import FirmLookup
from kg.vocabularies.official.importing import ensure_imported
from ontologies.vocabulary import Vocabulary


def search_and_publish(sources: FirmLookup, firms: Registry, leads: ListedLeads, added: Sequence[str]) -> Snapshot:
    """The new snapshot. `added` are the SIRENs and SIRETs that later builds must keep."""
    run = _start(sources, set(firms.firms["siren"]), sources.settings)
    return add_firms(run, sources.snapshot, firms, leads, added)


def search_privately(
    sources: FirmLookup, firms: Registry, due: set[str], leads: ListedLeads, shown: pl.DataFrame, opened: datetime
) -> tuple[pl.DataFrame, pl.DataFrame, Vocabulary]:
    """The verdicts on `firms` that tell more than those `shown`, and their facts. Only the `due` are searched."""
    workspace, held = sources.workspace, sources.held
    # A cluster's workers could not reach the private folder.
    settings = sources.settings.model_copy(update={"storage": str(workspace.private), "scheduler": None})
    run = _start(sources, due, settings)
    held.save(workspace, run.vocabulary)  # before any page is, so that `review` knows whose the pages are
    if due:
        fresh = search_firms(run, only(firms, due), leads)
        held.verdicts = pl.concat([held.verdicts.join(fresh, on="siren", how="anti"), fresh])
        held.save(workspace, run.vocabulary)
    tables = TableSet(firms.firms, firms.establishments, firms.managers, held.verdicts_of(firms.firms["siren"]))
    tables = annotate(run.fetching_since(instant(opened)), tables).tables
    return tells_more(tables.sites, shown), tables.facts, run.vocabulary


def _start(sources: FirmLookup, sirens: set[str], settings: Settings) -> RunContext:
    if sources.snapshot is None:
        ensure_imported(settings, sources.workspace)
    return start_aside(sources.workspace, settings, sources.recipe, sirens, instant(sources.since))
