"""Where a listed firm is looked for: the published graph, earlier lists, the registry's files, then its services."""

import json
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from kg.core.files import replacing, write_text
from kg.core.http import reachable
from kg.core.identifiers import siren_of
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import Forgotten
from kg.graph.snapshots import Snapshot
from kg.graph.tables import empty
from kg.pipeline.attempt import RESUMABLE_FOR, saved_recipe
from kg.pipeline.history import sound_snapshot
from kg.pipeline.stages.registry import RegistryReader, selection_of, services_reachable
from kg.sources.registry import Registry, load_registry, search_names
from kg.sources.registry.combining import FRAMES, absent, joined, no_firms, only, published
from ontologies.errors import ServiceError
from ontologies.vocabulary import Vocabulary

STARTED = "registry/started"  # marks a run in its stages' folder until it ends
Name = tuple[str, str | None, str | None]  # with its town and postcode


@dataclass
class Held:
    """The firms of earlier lists. They are laid out as a snapshot, so that corrections can be checked against them."""

    records: Registry = field(default_factory=no_firms)
    verdicts: pl.DataFrame = field(default_factory=lambda: empty("sites"))
    matches: dict[str, dict[str, Any]] = field(default_factory=dict)  # by row, what the registry's search settled

    @classmethod
    def of(cls, workspace: Workspace) -> "Held":
        kept = Snapshot(workspace.private)
        try:
            matches = json.loads(kept.manifest_path.read_bytes())
            frames: dict[str, Any] = {name: pl.read_parquet(kept.tables.path(name), glob=False) for name in FRAMES}
            return cls(Registry(**frames), kept.tables.read("sites"), dict(matches))
        except (
            FileNotFoundError,
            ValueError,
            TypeError,
            pl.exceptions.PolarsError,
        ):  # none yet, or damaged: all is redone
            return cls()

    def save(self, workspace: Workspace, vocabulary: Vocabulary) -> None:
        kept = Snapshot(workspace.private)
        for name in FRAMES:
            with replacing(kept.tables.path(name)) as scratch:
                getattr(self.records, name).write_parquet(scratch)
        kept.tables.write("sites", self.verdicts)
        vocabulary.save(kept.vocabulary_path)
        write_text(kept.manifest_path, json.dumps(self.matches))

    def verdicts_of(self, sirens: Collection[str]) -> pl.DataFrame:
        return self.verdicts.filter(pl.col("siren").is_in(list(sirens)))


def opened_at(workspace: Workspace) -> datetime:
    """Since when the folder has been filling. It is emptied first if that is too long ago."""
    drop_if_old(workspace)
    if not (marker := workspace.private / "opened").exists():
        write_text(marker, "")
    return _written(marker)


def drop_if_old(workspace: Workspace) -> None:
    """An interrupted run keeps it for as long as it may be resumed."""
    markers = (workspace.private / "opened", workspace.private / STARTED)
    if not any(path.exists() and datetime.now(UTC) - _written(path) < RESUMABLE_FOR for path in markers):
        drop(workspace)


def drop(workspace: Workspace) -> None:
    if workspace.private.exists():
        shutil.rmtree(workspace.private)


def _written(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


@dataclass
class FirmLookup:
    """Finds the records of a list's firms, and remembers which of them the services did not answer for."""

    workspace: Workspace  # with a `stage_root`, where its caches go
    settings: Settings
    snapshot: Snapshot | None
    since: datetime  # what was fetched from then on is not fetched again
    held: Held = field(default_factory=Held)  # the firms of earlier lists
    outage: str | None = None  # once the services have failed, they are asked no more
    unasked: set[str] = field(default_factory=set)

    def __post_init__(self) -> None:
        self.recipe = saved_recipe(self.workspace)
        if gone := [path for path in self.recipe.registry if not path.is_file()]:
            log.warning("%s is gone, so the workspace's registry files are not consulted.", gone[0])
            self.recipe = self.recipe.model_copy(update={"registry": ()})
        forgotten = Forgotten.of(self.workspace)
        self.reader = RegistryReader(self.recipe, self.settings, forgotten, self.workspace.registry, self.since)

    def published(self, sirens: Collection[str]) -> Registry:
        return published(self.snapshot, sirens) if self.snapshot else no_firms()

    def beyond_the_graph(self, numbers: Sequence[str]) -> Registry:
        """The records of these SIRENs and SIRETs, closed ones too. They are held for the next run."""
        known = only(self.held.records, set(map(siren_of, numbers)))
        fresh = self._looked_up(absent(numbers, known))
        self.held.records = joined(fresh, self.held.records)
        return joined(fresh, known)

    def _looked_up(self, numbers: Sequence[str]) -> Registry:
        found = self.reader.listed_in_files(numbers)
        asked = numbers if self.recipe.live else absent(numbers, found)
        if services_reachable(self.settings) and not self.outage:
            with self._asking():
                return joined(self.reader.listed_by_services(asked), found)
        self.unasked.update(absent(asked, found))
        return found

    @property
    def can_search_names(self) -> bool:
        return reachable(self.settings.registry_search_url, self.settings)

    def by_name(self, wanted: Sequence[Name]) -> tuple[list[list[str]], Registry] | None:
        with self._asking():
            return search_names(wanted, self.reader.folder, self.settings, self.since)
        return None

    def closed_in_files(self) -> Registry:
        """The firms that the graph would hold if they were still active."""
        if not self.recipe.registry or self.recipe.include_closed:
            return no_firms()
        selection = replace(selection_of(self.recipe), include_closed=True)
        found = load_registry(self.recipe.registry, selection, self.reader.folder, self.settings, self.recipe.columns)
        return only(found, found.firms.filter(active=False)["siren"])

    def silence(self) -> tuple[str, str]:
        """The status and note of a row for which the services gave no answer."""
        if self.outage:
            return "unreachable", f"not looked up: {self.outage}; run the same command again"
        return "unknown", "not in the workspace, and not looked up in the registry (--offline)"

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except ServiceError as error:
            log.warning("%s The rows that needed it are marked unreachable.", error)
            self.outage = str(error).rstrip(".")


def review(workspace: Workspace, settings: Settings) -> None:
    """After a build, drops all that is kept privately if one of its firms became restricted, or left the registry."""
    with workspace.building():
        drop_if_old(workspace)
        held = Held.of(workspace)
        sirens = sorted({*held.records.firms.filter(~pl.col("restricted"))["siren"], *held.verdicts["siren"]})
        if not sirens:
            drop(workspace)  # the replies to a run that was stopped early: nothing tells whose they are
        elif not _are_public(sirens, workspace, settings):
            log.info("A firm of an enriched list is no longer public, so what `enrich` had kept is deleted.")
            drop(workspace)


def _are_public(sirens: list[str], workspace: Workspace, settings: Settings) -> bool:
    """Those that the registry cannot be asked about today are taken to be."""
    with TemporaryDirectory(dir=workspace.private) as folder:
        aside = replace(workspace, stage_root=Path(folder))
        sources = FirmLookup(aside, settings, sound_snapshot(workspace), datetime.now(UTC))
        in_graph = sources.published(sirens)
        records = joined(in_graph, sources.beyond_the_graph(absent(sirens, in_graph)))
    return not records.firms["restricted"].any() and sources.unasked.issuperset(absent(sirens, records))
