"""Runs the pipeline on a few firms of a list. No other firm's site is visited."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import polars as pl

from kg.core.clock import instant
from kg.core.tabular.writing import write_table
from kg.core.workspace import Workspace
from kg.curation.corrections import corrections
from kg.curation.site_lists import read_links
from kg.graph.tables import Frames, empty
from kg.pipeline.annotation import attach_facts
from kg.pipeline.run import BuildRun
from kg.pipeline.sites import Sites
from kg.sources.registry import Registry
from kg.sources.websites.history import add_proven, proven_before
from kg.tools.enrich.sources import FirmLookup
from kg.vocabularies import ensure_imported
from ontologies.vocabulary import Vocabulary

Pair = tuple[str | None, str]  # a SIREN and a site


def edition_for(sources: FirmLookup, sirens: Collection[str], leads: Iterable[Pair], **settings: object) -> BuildRun:
    """Ready to gather these firms, with what the workspace's own lists and memory say of them."""
    annex, workspace = sources.annex, Workspace(sources.annex.root)
    if sources.snapshot is None:
        ensure_imported(sources.settings, workspace)
    lead_files = _written(annex.websites / "leads.csv", [*leads, *_links(sources.settings.lead_files, sirens, annex)])
    trusted = _written(annex.websites / "trusted.csv", _links(sources.recipe.websites[::-1], sirens, annex))
    proven = proven_before(workspace, sources.settings)
    known = ((siren, lead.site, lead.source) for siren in sirens for lead in proven.get(siren, ()))
    add_proven(annex, sources.settings, known)
    narrowed = sources.recipe.model_copy(update={"registry": (), "websites": tuple(trusted)})
    own = sources.settings.model_copy(update={**settings, "lead_files": lead_files})
    return BuildRun.start(annex, own, narrowed, instant(sources.since))


def search_privately(
    sources: FirmLookup, firms: Registry, due: Registry, leads: Iterable[Pair], opened: datetime
) -> tuple[Frames, Vocabulary]:
    """The tables of `firms`, under today's corrections. Those that are not `due` keep the verdict that is held."""
    annex, held, sirens = sources.annex, sources.held, set(due.firms["siren"])
    # A cluster's workers could not reach the private folder.
    edition = edition_for(sources, sirens, leads, storage=str(annex.private), scheduler=None)
    held.save(annex, edition.vocabulary)  # before any page is, so that `review` knows whose the pages are
    if sirens:
        edition.gather(due)
        fresh = edition.frames["sites"]
        held.verdicts = pl.concat([held.verdicts.join(fresh, on="siren", how="anti"), fresh])
        held.save(annex, edition.vocabulary)
    frames = {"firms": firms.firms, "establishments": firms.establishments, "managers": firms.managers}
    frames |= {
        "sites": held.verdicts_of(firms.firms["siren"]),
        "facts": empty("facts"),
        "addresses": empty("addresses"),
    }
    sites = Sites(replace(edition.sites.job, since=instant(opened)), edition.sites.visits)
    attach_facts(frames, sites, edition.vocabulary, annex, corrections(annex, edition.vocabulary), edition.watch)
    return frames, edition.vocabulary


def tells_more(verdicts: pl.DataFrame, earlier: pl.DataFrame) -> pl.DataFrame:
    """The new verdicts, less those that say less than the earlier one on the same firm."""
    is_new = ~pl.col("siren").is_in(earlier["siren"].implode())
    had_site = pl.col("siren").is_in(earlier.filter(status="found")["siren"].implode())
    return verdicts.filter(is_new | (pl.col("status") == "found") | (~had_site & (pl.col("status") != "not-searched")))


def _links(files: Iterable[Path], sirens: Collection[str], workspace: Workspace) -> list[Pair]:
    """The rows of the workspace's lists that concern these firms; the others would be reported as strays."""
    links = (link for path in files for link in read_links(path, workspace, anonymous=True))
    return [(link.siren, link.site) for link in links if not link.fault and link.siren in sirens]


def _written(path: Path, pairs: list[Pair]) -> list[Path]:
    write_table(path, pl.DataFrame(pairs, {"siren": pl.String, "site": pl.String}, orient="row"), excel=False)
    return [path] if pairs else []
