"""Runs the pipeline on a few firms, and publishes them beside the others, whose sites are not visited again."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from kg.build.pipeline import Edition
from kg.build.recipe import Recipe
from kg.build.sites import Sites
from kg.crawl.archive import instant
from kg.enrich.sources import Sources
from kg.graph.snapshots import Snapshot
from kg.graph.tables import Frames
from kg.registry import Registry
from kg.spreadsheets import write_table
from kg.vocabularies import ensure_imported
from kg.websites.links import read_links
from kg.websites.proven import add_proven
from kg.workspace import Workspace

Pair = tuple[str | None, str]  # a SIREN and a site


def extend(sources: Sources, recipe: Recipe, firms: Registry, added: Sequence[str], leads: Iterable[Pair]) -> Snapshot:
    """Searches for the sites of `firms`. `added` are the SIRENs and SIRETs that later builds must keep."""
    annex, previous, sirens = sources.annex, sources.snapshot, set(firms.firms["siren"])
    workspace = Workspace(annex.root)
    if previous is None:
        ensure_imported(sources.settings, workspace)
    own_leads = _written(annex.websites / "leads.csv", [*leads, *_links(sources.settings.lead_files, sirens)])
    trusted = _written(annex.websites / "trusted.csv", _links(recipe.websites[::-1], sirens))
    settings = sources.settings.model_copy(update={"lead_files": own_leads})
    narrowed = recipe.model_copy(update={"registry": (), "websites": tuple(trusted)})
    edition = Edition.start(annex, settings, narrowed, instant(sources.since))
    edition.gather(firms)
    found = edition.frames["sites"].filter(status="found")
    add_proven(workspace, settings, found.select("siren", "site", "source").iter_rows())
    if previous:
        _add_to(previous, edition)
    edition.sites = Sites(replace(edition.sites.job, since=None), edition.sites.visits)
    edition.recipe = recipe
    _remember(workspace, added)
    return edition.publish()


def _links(files: Iterable[Path], sirens: Collection[str]) -> list[Pair]:
    """The rows of the workspace's lists that concern these firms; the others would be reported as strays."""
    links = (link for path in files for link in read_links(path, anonymous=True))
    return [(link.siren, link.site) for link in links if not link.fault and link.siren in sirens]


def _written(path: Path, pairs: list[Pair]) -> list[Path]:
    write_table(path, pl.DataFrame(pairs, {"siren": pl.String, "site": pl.String}, orient="row"), excel=False)
    return [path] if pairs else []


def _add_to(previous: Snapshot, edition: Edition) -> None:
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
    had_site = pl.col("siren").is_in(before["sites"].filter(status="found")["siren"].implode())
    tells = (pl.col("status") == "found") | (~had_site & (pl.col("status") != "not-searched"))
    additions["sites"] = fresh["sites"].filter(is_new | tells)
    before = before | {"sites": before["sites"].join(additions["sites"], on="siren", how="anti")}
    return {name: pl.concat([rows, additions[name]]) for name, rows in before.items()}


def _remember(workspace: Workspace, added: Sequence[str]) -> None:
    """In the recipe of an interrupted build too, since that one takes the other's place when it is resumed."""
    for path in (workspace.root / "recipe.json", *workspace.root.glob("recipe.pending.json")):
        recipe = Recipe.load(path)
        recipe.model_copy(update={"sirens": tuple(dict.fromkeys([*recipe.sirens, *added]))}).save(path)
