"""Publishes a few firms of a list beside the others, whose sites are not visited again."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import polars as pl

from kg.core.urls import is_local
from kg.core.workspace import Workspace
from kg.curation.site_pins import Decisions
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Frames
from kg.pipeline.attempt import saved_recipe
from kg.pipeline.recipe import Recipe
from kg.pipeline.run import BuildRun
from kg.pipeline.sites import Sites
from kg.sources.registry import Registry
from kg.sources.websites.history import add_proven
from kg.tools.enrich.searching import Pair, edition_for, tells_more
from kg.tools.enrich.sources import FirmLookup


def extend(sources: FirmLookup, firms: Registry, added: Sequence[str], leads: Iterable[Pair]) -> Snapshot:
    """Searches for the sites of `firms`. `added` are the SIRENs and SIRETs that later builds must keep."""
    workspace, sirens = Workspace(sources.annex.root), set(firms.firms["siren"])
    edition = edition_for(sources, sirens, leads)
    edition.gather(firms)
    by_hand = Decisions.of(workspace).added
    edition.sites.read(site for siren in sirens for site in by_hand.get(siren, ()) if not is_local(site))
    found = edition.frames["sites"].filter(status="found")
    add_proven(workspace, sources.settings, found.select("siren", "site", "source").iter_rows())
    if sources.snapshot:
        _add_to(sources.snapshot, edition)
    edition.sites = Sites(replace(edition.sites.job, since=None), edition.sites.visits)
    edition.recipe = saved_recipe(workspace)
    _remember(workspace, added)
    return edition.publish()


def _add_to(previous: Snapshot, edition: BuildRun) -> None:
    fresh, news = edition.frames, edition.manifest
    edition.take_over(previous)
    edition.frames = _merged(edition.frames, fresh)
    for key in ("sources", "outages"):
        edition.manifest[key] = [
            *edition.manifest[key],
            *(new for new in news[key] if new not in edition.manifest[key]),
        ]
    if edition.settings.search_provider:
        # An unproven search result leaves the archive, and may have been the site of a firm that was not searched.
        theirs = edition.frames["sites"].filter(status="found")["site"].drop_nulls()
        edition.sites.read(site for site in theirs if edition.sites.job.archive.visit(site) is None)


def _merged(before: Frames, fresh: Frames) -> Frames:
    """A firm that was there keeps its records, and takes the new verdict on its site unless it says less."""
    is_new = ~pl.col("siren").is_in(before["firms"]["siren"].implode())
    additions = {name: rows.filter(is_new) for name, rows in fresh.items()}
    additions["establishments"] = fresh["establishments"].join(before["establishments"], on="siret", how="anti")
    additions["sites"] = tells_more(fresh["sites"], before["sites"])
    before = before | {"sites": before["sites"].join(additions["sites"], on="siren", how="anti")}
    return {name: pl.concat([rows, additions[name]]) for name, rows in before.items()}


def _remember(workspace: Workspace, added: Sequence[str]) -> None:
    """In the recipe of an interrupted build too, since that one takes the other's place when it is resumed."""
    for path in (workspace.root / "recipe.json", *workspace.root.glob("recipe.pending.json")):
        recipe = Recipe.load(path)
        recipe.model_copy(update={"sirens": tuple(dict.fromkeys([*recipe.sirens, *added]))}).save(path)
