"""The registry of a recipe. Files are read again only when they or the selection changed."""

import json
import shutil
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from kg.core.files import replacing, write_text
from kg.core.http import reachable
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Snapshot
from kg.graph.tables import empty
from kg.pipeline.recipe import AREA, Recipe
from kg.sources.registry import Registry, Selection, load_registry
from kg.sources.registry.cleaning.values import with_former_codes
from kg.sources.registry.loading import RECHERCHE
from kg.sources.registry.summary import FileSummary, Summary
from ontologies.errors import ServiceError

FRAMES = ("firms", "establishments", "managers", "firm_addresses")
VERSION = 2  # of the way that files are read


def file_version(path: Path) -> dict[str, Any]:
    status = path.stat()
    return {"file": path.name, "bytes": status.st_size, "modified": status.st_mtime}


def registry_of(
    recipe: Recipe, folder: Path, settings: Settings, since: datetime, previous: Snapshot | None
) -> Registry:
    """`folder` is the workspace's `registry`. Listed firms only ever add to the selected ones."""
    registry = _gathered(recipe, folder, settings, since, previous)
    if previous is None:
        return registry
    return replace(
        registry,
        firms=with_former_codes(registry.firms, previous.table("firms"), "siren"),
        establishments=with_former_codes(registry.establishments, previous.table("establishments"), "siret"),
    )


def _gathered(recipe: Recipe, folder: Path, settings: Settings, since: datetime, previous: Snapshot | None) -> Registry:
    selected, workspace = _selected(recipe, folder, settings, since, previous), Workspace(folder.parent)
    if not recipe.sirens:
        return selected
    forgotten = Forgotten.of(workspace).sirens
    others = [number for number in absent(recipe.sirens, selected) if number[:9] not in forgotten]
    listed = listed_in_files(recipe, others, folder / "listed", settings)
    asked = others if recipe.live else absent(others, listed)
    if services_reachable(settings):
        listed = joined(listed_by_services(asked, folder / "listed", settings, since), listed)
    elif asked and previous:
        listed = joined(listed, published(previous, {number[:9] for number in asked}))
    # Their counts are left out: the rows of a file are accounted for once.
    return joined(selected, replace(listed if recipe.include_closed else still_open(listed), summary=Summary()))


def selection_of(recipe: Recipe) -> Selection:
    return Selection(**recipe.model_dump(include={*AREA, "naf"}), include_closed=bool(recipe.include_closed))


def services_reachable(settings: Settings) -> bool:
    by_stock = settings.registry_route == "stock"
    return reachable(settings.stock_units_url if by_stock else settings.registry_search_url, settings)


def no_firms() -> Registry:
    return Registry(empty("firms"), empty("establishments"), empty("managers"))


def listed_in_files(recipe: Recipe, numbers: Sequence[str], folder: Path, settings: Settings) -> Registry:
    if not (recipe.registry and numbers):
        return no_firms()
    return _from_files(recipe, Selection(sirens=numbers), folder / "files", settings)


def listed_by_services(numbers: Sequence[str], folder: Path, settings: Settings, since: datetime) -> Registry:
    return load_registry([], Selection(sirens=numbers), folder, settings, since=since) if numbers else no_firms()


def published(snapshot: Snapshot, sirens: Collection[str]) -> Registry:
    wanted = pl.Series(list(sirens), dtype=pl.String)
    firms, establishments, managers = (snapshot.tables.read(name, wanted) for name in FRAMES[:3])
    return Registry(firms, establishments, managers, sources=snapshot.manifest["sources"])


def absent(numbers: Sequence[str], registry: Registry) -> list[str]:
    """Those of the SIRENs and SIRETs that the registry does not hold."""
    wanted = pl.Series(numbers, dtype=pl.String)
    held = pl.concat([registry.firms["siren"], registry.establishments["siret"]])
    return wanted.filter(~wanted.is_in(held.implode())).to_list()


def only(registry: Registry, sirens: Collection[str]) -> Registry:
    kept = pl.col("siren").is_in(list(sirens))
    return replace(registry, **{name: getattr(registry, name).filter(kept) for name in FRAMES})


def without(forgotten: Forgotten, registry: Registry) -> Registry:
    kept: dict[str, Any] = {name: forgotten.removed_from(name, getattr(registry, name)) for name in FRAMES}
    return replace(registry, **kept)


def drop_replies(folder: Path) -> None:
    """They only let a build resume, and may show someone who was forgotten, or who objects later."""
    for replies in (folder / "replies", *(folder / name / "replies" for name in ("live", "listed", "departed"))):
        shutil.rmtree(replies, ignore_errors=True)


def still_open(registry: Registry) -> Registry:
    registry = only(registry, registry.firms.filter("active")["siren"])
    return replace(registry, establishments=registry.establishments.filter("active"))


def joined(first: Registry, second: Registry, establishment_key: str = "siret") -> Registry:
    """The first, with the firms and establishments that only the second has."""
    frames = {}
    for name in FRAMES:
        ours, key = getattr(first, name), establishment_key if name == "establishments" else "siren"
        others = getattr(second, name).join(ours if key == "siret" else first.firms, on=key, how="anti")
        frames[name] = pl.concat([ours, others]).sort("siret" if key == "siret" else "siren", maintain_order=True)
    summary = Summary(first.summary.files + second.summary.files, first.summary.notes + second.summary.notes)
    sources = first.sources + [source for source in second.sources if source not in first.sources]
    return replace(first, **frames, summary=summary, sources=sources)


def _selected(recipe: Recipe, folder: Path, settings: Settings, since: datetime, previous: Snapshot | None) -> Registry:
    selection = selection_of(recipe)
    selection.check()
    if previous and selection.naf:
        selection = selection.remembering(previous.table("firms"), previous.table("establishments"))
    if not recipe.registry:
        selects = recipe.has_area or recipe.naf
        return load_registry([], selection, folder, settings, since=since) if selects else no_firms()
    from_files = _from_files(recipe, selection, folder, settings)
    if not recipe.live:
        return from_files
    # The services are the more recent, so a firm that they know is taken from them alone.
    return joined(load_registry([], selection, folder / "live", settings, since=since), from_files, "siren")


def _forgotten_at(folder: Path) -> Forgotten:
    """The list of the workspace that holds this cache, which must not spell out what was removed."""
    root = next((parent for parent in folder.parents if (parent / "workspace.json").exists()), None)
    return Forgotten.of(Workspace(root)) if root else Forgotten()


def _from_files(recipe: Recipe, selection: Selection, folder: Path, settings: Settings) -> Registry:
    forgotten = _forgotten_at(folder)
    inputs = [asdict(selection), recipe.columns, [(str(path), file_version(path)) for path in recipe.registry]]
    key = json.dumps([version("enseigne"), VERSION, forgotten.fingerprint, *inputs])
    record = folder / "tables" / "record.json"
    try:
        kept = json.loads(record.read_text(encoding="utf-8"))
        if kept["key"] == key:
            frames = {name: pl.read_parquet(record.with_name(f"{name}.parquet"), glob=False) for name in FRAMES}
            summary = Summary([FileSummary(**file) for file in kept["files"]], kept["notes"])
            return Registry(**frames, summary=summary, sources=kept["sources"])
    except (FileNotFoundError, ValueError, pl.exceptions.PolarsError):  # none yet, or damaged: read the files
        pass
    record.unlink(missing_ok=True)
    registry = without(forgotten, load_registry(recipe.registry, selection, folder, settings, recipe.columns))
    for name in FRAMES:
        with replacing(record.with_name(f"{name}.parquet")) as scratch:
            getattr(registry, name).write_parquet(scratch)
    write_text(record, json.dumps({"key": key, **asdict(registry.summary), "sources": registry.sources}))
    return registry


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
