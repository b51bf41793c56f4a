"""Firms that kept snapshots hold and the registry no longer selects. Some of them have asked to be hidden."""

import shutil
from dataclasses import dataclass, field
from datetime import datetime

import polars as pl

from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Snapshot
from kg.pipeline.recipe import Recipe
from kg.pipeline.registry_stage import listed_by_services, listed_in_files
from kg.sources.registry import Registry
from kg.sources.registry.loading import RECHERCHE
from ontologies.errors import ServiceError

MOST_LOOKED_UP = 5000  # one request each; past that, the stock files are the quicker way


@dataclass(frozen=True)
class Departures:
    sole_traders: list[str] = field(default_factory=list)
    restricted: Restrictions = field(default_factory=Restrictions)
    unknown: list[str] = field(default_factory=list)  # sole traders of whom the services have no record at all


def departures(
    snapshots: list[Snapshot],
    registry: Registry,
    recipe: Recipe,
    workspace: Workspace,
    settings: Settings,
    since: datetime,
) -> Departures:
    """Looks them up by SIREN: a search leaves restricted people out, and a selection leaves closed ones out."""
    held = [
        snapshot.table("firms").filter(~pl.col("restricted")).select("siren", "sole_trader") for snapshot in snapshots
    ]
    folder = workspace.registry / "departed"
    left = pl.concat(held).unique().collect().join(registry.firms, on="siren", how="anti") if held else None
    if left is None or left.is_empty():
        shutil.rmtree(folder, ignore_errors=True)
        return Departures()
    people = sorted(set(left.filter("sole_trader")["siren"]))
    in_files = listed_in_files(recipe, sorted(set(left["siren"])), folder, settings)
    restricted, unknown = Restrictions.of(in_files.firms, in_files.establishments), []
    if people and (recipe.live or not recipe.registry):
        from_stock = registry.sources and RECHERCHE not in registry.sources
        if settings.registry_route != "search" and (from_stock or len(people) > MOST_LOOKED_UP):
            settings = settings.model_copy(update={"registry_route": "stock"})
        try:
            found = listed_by_services(people, folder, settings, since)
        except ServiceError as error:
            log.warning("%s The next build asks again whether the sole traders who left are restricted.", error)
        else:
            restricted |= Restrictions.of(found.firms, found.establishments)
            unknown = sorted(set(people) - {*found.firms["siren"], *in_files.firms["siren"]})
    return Departures(people, restricted, unknown)
