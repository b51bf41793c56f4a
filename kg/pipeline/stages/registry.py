"""The firms that a recipe selects, and those that have left it. Files are read again only when something changed."""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import polars as pl

from kg.core.cache import Cache, cache_key, rules, table_notes
from kg.core.http import reachable
from kg.core.identifiers import siren_of
from kg.core.progress import log
from kg.core.settings import Settings
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.concepts import declared_activities, has_other_edition
from kg.graph.snapshots import Snapshot
from kg.pipeline.recipe import AREA, Recipe
from kg.sources.registry import Registry, Selection, load_registry
from kg.sources.registry.cleaning.values import with_former_codes
from kg.sources.registry.combining import FRAMES, absent, joined, no_firms, published, still_open
from kg.sources.registry.loading import RECHERCHE
from kg.sources.registry.summary import FileSummary, Summary
from kg.vocabularies.descriptions import crossing_notes, homonym_note, title
from ontologies.codes.naf import read_code
from ontologies.errors import ServiceError

if TYPE_CHECKING:  # `enrich` reads the registry without loading the extractors
    from kg.pipeline.context import RunContext

MOST_LOOKED_UP = 5000  # one request each; past that, the stock files are the quicker way


@dataclass(frozen=True)
class RegistryReader:
    """Reads a recipe's files and the registry's services, with its caches in `folder`."""

    recipe: Recipe
    settings: Settings
    forgotten: Forgotten
    folder: Path
    since: datetime  # what was fetched from then on is not fetched again

    @classmethod
    def of(cls, run: "RunContext") -> Self:
        since = datetime.fromisoformat(str(run.since))
        return cls(run.recipe, run.settings, run.forgotten, run.workspace.registry, since)

    def under(self, name: str) -> Self:
        """With caches of its own, in that subfolder."""
        return replace(self, folder=self.folder / name)

    def listed_in_files(self, numbers: Sequence[str]) -> Registry:
        """The records of these SIRENs and SIRETs, closed ones too."""
        if not (self.recipe.registry and numbers):
            return no_firms()
        return self.under("files").from_files(Selection(sirens=numbers))

    def listed_by_services(self, numbers: Sequence[str]) -> Registry:
        return self.from_services(Selection(sirens=numbers)) if numbers else no_firms()

    def from_services(self, selection: Selection) -> Registry:
        return load_registry([], selection, self.folder, self.settings, since=self.since)

    def from_files(self, selection: Selection) -> Registry:
        """Less what is forgotten, which the cache must not spell out."""
        files, columns = self.recipe.registry, self.recipe.columns
        inputs = [asdict(selection), columns, files, [*map(file_version, files)], self.forgotten.fingerprint]
        cache = Cache(cache_key(rules(load_registry.__module__, Forgotten.__module__), inputs))
        paths = {name: self.folder / "tables" / f"{name}.parquet" for name in FRAMES}
        frames: dict[str, Any] = {name: cache.read_table(path) for name, path in paths.items()}
        if all(rows is not None for rows in frames.values()):
            notes = table_notes(paths["firms"])
            summary = Summary([FileSummary(**file) for file in notes["files"]], notes["notes"])
            return Registry(**frames, summary=summary, sources=notes["sources"])
        firms = without(self.forgotten, load_registry(files, selection, self.folder, self.settings, columns))
        for name, path in paths.items():
            cache.write_table(path, getattr(firms, name), notes={**asdict(firms.summary), "sources": firms.sources})
        return firms


def select_firms(run: "RunContext") -> Registry:
    """The recipe's selection, with the firms that it lists by number. What was kept and why is logged."""
    reader, previous = RegistryReader.of(run), run.previous
    firms = _selected(reader, previous)
    if run.recipe.sirens:
        firms = joined(firms, _listed(reader.under("listed"), firms, previous))
    if previous:
        firms = replace(
            firms,
            firms=with_former_codes(firms.firms, previous.table("firms"), "siren"),
            establishments=with_former_codes(firms.establishments, previous.table("establishments"), "siret"),
        )
    for line in [*_naf_notes(run, firms.firms), *firms.summary.lines()]:
        log.info("%s", line)
    return firms


def _selected(reader: RegistryReader, previous: Snapshot | None) -> Registry:
    recipe, selection = reader.recipe, selection_of(reader.recipe)
    selection.check()
    if previous and selection.naf:
        selection = selection.remembering(previous.table("firms"), previous.table("establishments"))
    if not recipe.registry:
        return reader.from_services(selection) if recipe.has_area or recipe.naf else no_firms()
    from_files = reader.from_files(selection)
    if not recipe.live:
        return from_files
    # The services are the more recent, so a firm that they know is taken from them alone.
    return joined(reader.under("live").from_services(selection), from_files, "siren")


def _listed(reader: RegistryReader, selected: Registry, previous: Snapshot | None) -> Registry:
    """Their counts are left out: the rows of a file are accounted for once."""
    recipe, forgotten = reader.recipe, reader.forgotten.sirens
    others = [number for number in absent(recipe.sirens, selected) if siren_of(number) not in forgotten]
    listed = reader.listed_in_files(others)
    asked = others if recipe.live else absent(others, listed)
    if services_reachable(reader.settings):
        listed = joined(reader.listed_by_services(asked), listed)
    elif asked and previous:
        listed = joined(listed, published(previous, set(map(siren_of, asked))))
    return replace(listed if recipe.include_closed else still_open(listed), summary=Summary())


def _naf_notes(run: "RunContext", firms: pl.DataFrame) -> Iterator[str]:
    """How `--naf` was read. The firms tell whether the other edition came into it; if there is none, it may be why."""
    vocabulary = run.vocabulary
    for given in run.recipe.naf:
        if concept := vocabulary.by_code(*read_code(given)):
            yield f"--naf {given} is read as {title(concept)}."
            if ":" not in given:
                yield from homonym_note(vocabulary, concept)
            if firms.is_empty() or has_other_edition(declared_activities(firms, "siren"), concept.scheme):
                yield from crossing_notes(vocabulary, concept)


@dataclass(frozen=True)
class Departures:
    """Firms that kept snapshots hold and the registry no longer selects. Some of them have asked to be hidden."""

    sole_traders: list[str] = field(default_factory=list)
    restricted: Restrictions = field(default_factory=Restrictions)
    unknown: list[str] = field(default_factory=list)  # sole traders of whom the services have no record at all


def find_departures(run: "RunContext", registry: Registry, snapshots: list[Snapshot]) -> Departures:
    """Looks them up by SIREN: a search leaves restricted people out, and a selection leaves closed ones out."""
    reader = RegistryReader.of(run).under("departed")
    held = [
        snapshot.table("firms").filter(~pl.col("restricted")).select("siren", "sole_trader") for snapshot in snapshots
    ]
    left = pl.concat(held).unique().collect().join(registry.firms, on="siren", how="anti") if held else None
    if left is None or left.is_empty():
        shutil.rmtree(reader.folder, ignore_errors=True)
        return Departures()
    people = sorted(set(left.filter("sole_trader")["siren"]))
    in_files = reader.listed_in_files(sorted(set(left["siren"])))
    restricted, unknown = Restrictions.of(in_files.firms, in_files.establishments), []
    if people and (run.recipe.live or not run.recipe.registry):
        from_stock = registry.sources and RECHERCHE not in registry.sources
        if run.settings.registry_route != "search" and (from_stock or len(people) > MOST_LOOKED_UP):
            reader = replace(reader, settings=run.settings.model_copy(update={"registry_route": "stock"}))
        try:
            found = reader.listed_by_services(people)
        except ServiceError as error:
            log.warning("%s The next build asks again whether the sole traders who left are restricted.", error)
        else:
            restricted |= Restrictions.of(found.firms, found.establishments)
            unknown = sorted(set(people) - {*found.firms["siren"], *in_files.firms["siren"]})
    return Departures(people, restricted, unknown)


def selection_of(recipe: Recipe) -> Selection:
    return Selection(**recipe.model_dump(include={*AREA, "naf"}), include_closed=bool(recipe.include_closed))


def services_reachable(settings: Settings) -> bool:
    by_stock = settings.registry_route == "stock"
    return reachable(settings.stock_units_url if by_stock else settings.registry_search_url, settings)


def without(forgotten: Forgotten, registry: Registry) -> Registry:
    kept: dict[str, Any] = {name: forgotten.removed_from(name, getattr(registry, name)) for name in FRAMES}
    return replace(registry, **kept)


def drop_replies(folder: Path) -> None:
    """They only let a build resume, and may show someone who was forgotten, or who objects later."""
    for replies in (folder / "replies", *(folder / name / "replies" for name in ("live", "listed", "departed"))):
        shutil.rmtree(replies, ignore_errors=True)


def file_version(path: Path) -> dict[str, Any]:
    status = path.stat()
    return {"file": path.name, "bytes": status.st_size, "modified": status.st_mtime}
