"""A build, stage by stage. Each stage keeps its output, so a rerun redoes only what changed."""

from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any

import polars as pl

from kg.build.annotation import annotate
from kg.build.attempt import attempting, saved_recipe
from kg.build.certified import certified_facts
from kg.build.given import carried_over, credit, listed_addresses, verdict_rows, wikidata_facts
from kg.build.publishing import publish_frames, sound_snapshot
from kg.build.readings import Readings
from kg.build.recipe import Recipe
from kg.build.recoding import selection_notes
from kg.build.registry_stage import FRAMES, file_version, registry_of
from kg.build.sites import Job, Sites
from kg.build.timing import Stopwatch
from kg.crawl.archive import instant
from kg.geocode import BAN_SOURCE, geocode
from kg.graph.concepts import with_declared_codes
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.graph.tables import Frames, empty
from kg.progress import log
from kg.registry import Registry
from kg.rights.forgotten import Forgotten
from kg.settings import Settings
from kg.storage import Storage
from kg.vocabularies import ensure_imported, vocabulary_for
from kg.vocabularies.decisions import DecisionStore
from kg.websites import Verdict, find_websites
from kg.workspace import Workspace
from ontologies.decisions import without_effect
from ontologies.vocabulary import Vocabulary


def build(workspace: Workspace, settings: Settings, more: Recipe | None = None, *, replace: bool = False) -> Snapshot:
    """Adds to the workspace's recipe, or replaces it, then builds and publishes a snapshot."""
    with workspace.building(), attempting(workspace, more or Recipe(), replace) as attempt:
        ensure_imported(settings, workspace)
        edition = Edition.start(workspace, settings, attempt.recipe, instant(attempt.since))
        with edition.watch("registry"):
            registry = registry_of(attempt.recipe, workspace.registry, settings, attempt.since)
        for line in [
            *selection_notes(attempt.recipe.naf, registry.firms, edition.vocabulary),
            *registry.summary.lines(),
        ]:
            log.info("%s", line)
        edition.gather(registry)
        return edition.publish()


def republish(workspace: Workspace, settings: Settings, *, afresh: bool = False) -> Snapshot:
    """A new snapshot of the same firms and archived pages, under today's vocabulary and decisions. No crawl.

    `afresh` writes the stores from nothing, so that no trace of a removed value stays in their files.
    """
    with workspace.building():
        previous = current_snapshot(workspace)
        previous.check_intact()
        edition = Edition.start(workspace, settings, saved_recipe(workspace), since=None)
        edition.take_over(previous)
        return edition.publish(afresh)


@dataclass
class Edition:
    workspace: Workspace
    settings: Settings
    recipe: Recipe
    vocabulary: Vocabulary
    sites: Sites
    watch: Stopwatch
    frames: Frames = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)

    @classmethod
    def start(cls, workspace: Workspace, settings: Settings, recipe: Recipe, since: str | None) -> "Edition":
        watch = Stopwatch()
        with watch("vocabulary"):
            vocabulary = vocabulary_for(workspace, settings, recipe.lexicon is not False)
            readings = Readings.prepare(Storage.of(workspace, settings), vocabulary)
        for decision in without_effect(vocabulary, DecisionStore(workspace).active()):
            log.warning(
                "The decision on “%s” is kept but has no effect: %s is withdrawn.", decision.phrase, decision.concept
            )
        job = Job(readings, settings, Forgotten.of(workspace), since)
        return cls(workspace, settings, recipe, vocabulary, Sites(job), watch)

    @cached_property
    def previous(self) -> Snapshot | None:
        return sound_snapshot(self.workspace)

    def gather(self, registry: Registry) -> None:
        registry = self._without_forgotten(registry)
        with self.watch("geocode"):
            placed = geocode(registry.establishments, self.recipe.ban, self.workspace.geocode, self.settings)
            registry = replace(registry, establishments=placed)
        with self.watch("websites"):
            found = find_websites(
                registry,
                self.recipe.websites,
                self.workspace,
                self.settings,
                self.sites.read,
                self.sites.job.since,
                self.recipe.rge,
            )
        if previous := self.previous:
            self._drop_pages_of_restricted(previous, registry, found.verdicts)
        given = listed_addresses(registry.firm_addresses, self.recipe)
        links = wikidata_facts(found.wikidata, previous.tables.read("facts") if previous else empty("facts"))
        certified = certified_facts(found.rge, registry.establishments["siret"], self.vocabulary, date.today())
        self.frames = {
            "firms": registry.firms,
            "establishments": registry.establishments,
            "managers": registry.managers,
            "sites": verdict_rows(found.verdicts),
            "facts": pl.concat([given["facts"], links, certified]),
            "addresses": given["addresses"],
        }
        self.manifest = {
            "registry": registry.summary.as_dict(),
            "sources": [*registry.sources, *map(credit, found.sources)],
            "outages": found.outages,
            "inputs": [file_version(path) for path in self.recipe.files()],
        }

    def take_over(self, previous: Snapshot) -> None:
        self.frames = {name: previous.tables.read(name) for name in ("firms", "establishments", "managers", "sites")}
        self.frames |= carried_over(previous.tables.read("facts"), previous.tables.read("addresses"))
        self.manifest = {key: previous.manifest[key] for key in ("registry", "sources", "outages", "inputs")}

    def publish(self, afresh: bool = False) -> Snapshot:
        annotate(self.frames, self.sites, self.vocabulary, self.workspace, self.recipe, self.watch)
        manifest = self.manifest | {"base_uri": self.recipe.base, "recipe": self.recipe.shown()}
        geocoded = any(self.frames[name]["ban_id"].count() for name in ("establishments", "addresses"))
        if geocoded and BAN_SOURCE not in manifest["sources"]:
            manifest["sources"] = [*manifest["sources"], BAN_SOURCE]
        return publish_frames(
            self.workspace,
            self.frames,
            with_declared_codes(self.vocabulary, self.frames["firms"], self.frames["establishments"]),
            manifest,
            previous=self.previous,
            settings=self.settings,
            afresh=afresh,
            watch=self.watch,
        )

    def _drop_pages_of_restricted(self, previous: Snapshot, registry: Registry, verdicts: list[Verdict]) -> None:
        restricted = registry.firms.filter("restricted")["siren"]
        theirs = set(previous.tables.read("sites", restricted)["site"].drop_nulls())
        for site in theirs - {verdict.site for verdict in verdicts}:
            self.sites.job.archive.forget(site)

    def _without_forgotten(self, registry: Registry) -> Registry:
        forgotten = self.sites.job.forgotten
        kept: dict[str, Any] = {name: forgotten.removed_from(name, getattr(registry, name)) for name in FRAMES}
        return replace(registry, **kept)
