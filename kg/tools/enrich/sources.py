"""Where a listed firm is looked for: the published graph, earlier lists, the registry's files, then its services."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path

from kg.core.http import reachable
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.graph.snapshots import Snapshot
from kg.pipeline.recipe import Recipe
from kg.pipeline.stages import registry as stage
from kg.sources.registry import Registry, load_registry, search_names
from kg.tools.enrich.private import Held
from ontologies.errors import ServiceError


class Annex(Workspace):
    """The workspace with caches of its own, so that work on a few firms leaves those of the whole build alone.

    They lie inside the usual ones, which `forget` deletes.
    """

    @property
    def registry(self) -> Path:
        return super().registry / "enrich"

    @property
    def websites(self) -> Path:
        return super().websites / "enrich"


@dataclass
class FirmLookup:
    annex: Workspace  # where its caches go
    settings: Settings
    recipe: Recipe
    snapshot: Snapshot | None
    since: datetime  # what was fetched from then on is not fetched again
    held: Held = field(default_factory=Held)  # the firms of earlier lists
    outage: str | None = None  # once the services have failed, they are asked no more
    unasked: set[str] = field(default_factory=set)  # the identifiers that they did not answer for

    def __post_init__(self) -> None:
        if gone := [path for path in self.recipe.registry if not path.is_file()]:
            log.warning("%s is gone, so the workspace's registry files are not consulted.", gone[0])
            self.recipe = self.recipe.model_copy(update={"registry": ()})

    def published(self, sirens: Collection[str]) -> Registry:
        return stage.published(self.snapshot, sirens) if self.snapshot else stage.no_firms()

    def beyond_the_graph(self, numbers: Sequence[str]) -> Registry:
        """The records of these SIRENs and SIRETs, closed ones too. They are held for the next run."""
        known = stage.only(self.held.records, {number[:9] for number in numbers})
        fresh = self._looked_up(stage.absent(numbers, known))
        self.held.records = stage.joined(fresh, self.held.records)
        return stage.joined(fresh, known)

    def _looked_up(self, numbers: Sequence[str]) -> Registry:
        found = stage.listed_in_files(self.recipe, numbers, self.annex.registry, self.settings)
        asked = numbers if self.recipe.live else stage.absent(numbers, found)
        if stage.services_reachable(self.settings) and not self.outage:
            with self._asking():
                live = stage.listed_by_services(asked, self.annex.registry, self.settings, self.since)
                return stage.joined(live, found)
        self.unasked.update(stage.absent(asked, found))
        return found

    @property
    def can_search_names(self) -> bool:
        return reachable(self.settings.registry_search_url, self.settings)

    def by_name(self, wanted: Sequence[tuple[str, str | None, str | None]]) -> tuple[list[list[str]], Registry] | None:
        with self._asking():
            return search_names(wanted, self.annex.registry, self.settings, self.since)
        return None

    def closed_in_files(self) -> Registry:
        """The firms that the graph would hold if they were still active."""
        if not self.recipe.registry or self.recipe.include_closed:
            return stage.no_firms()
        selection = replace(stage.selection_of(self.recipe), include_closed=True)
        found = load_registry(self.recipe.registry, selection, self.annex.registry, self.settings, self.recipe.columns)
        return stage.only(found, found.firms.filter(active=False)["siren"])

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
