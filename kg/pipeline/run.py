"""A build, stage by stage. Each stage keeps its output, so a rerun redoes only what changed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import polars as pl

from kg.core.clock import instant, timestamp
from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import with_originals
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.concepts import with_declared_codes
from kg.graph.pending_removal import Pending
from kg.graph.snapshots import Snapshot, current_snapshot, pointed_snapshot
from kg.graph.tables import Frames, empty
from kg.pipeline.annotation import annotate
from kg.pipeline.attempt import Attempt, attempting, gathered_at, recording_outcome, saved_recipe
from kg.pipeline.comparison import record_changes
from kg.pipeline.holding import set_aside
from kg.pipeline.imported_facts import carried_over, listed_addresses
from kg.pipeline.readings import Readings
from kg.pipeline.recipe import Recipe
from kg.pipeline.recoding import selection_notes
from kg.pipeline.removal.copies import drop_pages, readable_snapshots, sites_of
from kg.pipeline.removal.run import finish, request_restrictions
from kg.pipeline.sites import SiteJob, Sites
from kg.pipeline.stages.guard import ShrinkGuard
from kg.pipeline.stages.publish import publish_frames, sound_snapshot
from kg.pipeline.stages.registry import departures, drop_replies, file_version, registry_of, selection_of, without
from kg.pipeline.timing import Stopwatch
from kg.sources.geocode import BAN_SOURCE, geocode
from kg.sources.open_lists import check_settings, consult
from kg.sources.registry import Registry
from kg.sources.registry.loading import check_registry
from kg.sources.websites import find_websites
from kg.sources.websites.verdicts import verdict_rows
from kg.vocabularies import ensure_imported, vocabulary_for
from kg.vocabularies.decisions import DecisionStore
from ontologies.editing.decisions import without_effect
from ontologies.errors import EnseigneError
from ontologies.relations import Relations
from ontologies.vocabulary import Vocabulary


def build(
    workspace: Workspace,
    settings: Settings,
    more: Recipe | None = None,
    *,
    replace: bool = False,
    allow_shrink: bool = False,
) -> Snapshot:
    """Adds to the workspace's recipe, or replaces it, then builds and publishes a snapshot."""
    with workspace.building(), recording_outcome(workspace):
        check_settings(settings)
        with _then_removing(workspace, settings), attempting(workspace, more or Recipe(), replace) as attempt:
            _build(workspace, settings, attempt, allow_shrink)
        drop_replies(workspace.registry)
        return current_snapshot(workspace)


def _build(workspace: Workspace, settings: Settings, attempt: Attempt, allow_shrink: bool) -> None:
    recipe, kept = attempt.recipe, readable_snapshots(workspace)
    if not attempt.resumed and (recipe.live or not recipe.registry):
        check_registry(selection_of(recipe), settings)
    ensure_imported(settings, workspace)
    edition = BuildRun.start(workspace, settings, recipe, instant(attempt.since))
    with edition.watch("registry"):
        registry = registry_of(recipe, workspace.registry, settings, attempt.since, edition.previous)
        for line in [*selection_notes(recipe.naf, registry.firms, edition.vocabulary), *registry.summary.lines()]:
            log.info("%s", line)
        left = departures(kept, registry, recipe, workspace, settings, attempt.since)
    restricted = Restrictions.of(registry.firms, registry.establishments) | left.restricted
    request_restrictions(workspace, settings, restricted)
    if not allow_shrink:
        published = pointed_snapshot(workspace)
        baseline = published if attempt.only_adds and published in kept else None
        edition.guard = ShrinkGuard(workspace, settings, baseline, restricted.firms, bool(recipe.include_closed))
        edition.guard.check_firms(registry)
        if baseline and left.unknown:  # the services work, so their silence is an answer
            request_restrictions(workspace, settings, Restrictions(left.unknown))
    edition.gather(registry)
    del registry
    pages = sites_of(kept, set(left.sole_traders))
    snapshot = edition.publish()
    workspace.archive_ahead.unlink(missing_ok=True)
    if left.sole_traders:
        drop_pages(workspace, edition.sites.job.archive, pages, snapshot)


@contextmanager
def _then_removing(workspace: Workspace, settings: Settings) -> Iterator[None]:
    """A restriction reaches the published graph even when the build that learned of it fails."""
    try:
        yield
    except Exception:
        if workspace.pending_removal.exists():
            try:
                finish(workspace, settings)
            except (EnseigneError, OSError) as error:
                log.warning("A removal is unfinished, and the next command tries again: %s", error)
        raise
    if workspace.pending_removal.exists():
        finish(workspace, settings)


def republish(workspace: Workspace, settings: Settings) -> Snapshot:
    """A new snapshot of the same firms and archived pages, under today's vocabulary and decisions. No crawl."""
    with workspace.building():
        previous = current_snapshot(workspace)
        previous.check_intact()
        edition = BuildRun.start(workspace, settings, saved_recipe(workspace), since=None)
        edition.take_over(previous)
        return edition.publish()


@dataclass
class BuildRun:
    workspace: Workspace
    settings: Settings
    recipe: Recipe
    vocabulary: Vocabulary
    sites: Sites
    watch: Stopwatch
    frames: Frames = field(default_factory=dict)
    manifest: dict[str, Any] = field(default_factory=dict)
    guard: ShrinkGuard | None = None

    @classmethod
    def start(cls, workspace: Workspace, settings: Settings, recipe: Recipe, since: str | None) -> "BuildRun":
        watch = Stopwatch()
        with watch("vocabulary"):
            vocabulary = vocabulary_for(workspace, settings, recipe.lexicon is not False)
            readings = Readings.prepare(Storage.of(workspace, settings), vocabulary)
        for decision in without_effect(vocabulary, DecisionStore(workspace).active()):
            log.warning(
                "The decision on “%s” is kept but has no effect: %s is withdrawn.", decision.phrase, decision.concept
            )
        job = SiteJob(readings, settings, Forgotten.of(workspace), since)
        return cls(workspace, settings, recipe, vocabulary, Sites(job), watch)

    @cached_property
    def previous(self) -> Snapshot | None:
        return sound_snapshot(self.workspace)

    def gather(self, registry: Registry) -> None:
        registry = without(self.sites.job.forgotten, registry)
        with self.watch("geocode"):
            placed = geocode(registry.establishments, self.recipe.ban, self.workspace.geocode, self.settings)
            registry = replace(registry, establishments=placed)
        previous, since = self.previous, self.sites.job.since
        with self.watch("websites"):
            listings = consult(
                registry,
                self.workspace,
                self.settings,
                self.vocabulary,
                files={"rge": self.recipe.rge},
                previous_facts=previous.tables.read("facts") if previous else empty("facts"),
                since=since,
            )
            verdicts = find_websites(
                registry,
                listings,
                self.recipe.websites,
                self.workspace,
                self.settings,
                self.sites.read,
                Relations(self.vocabulary),
                since,
            )
        given = listed_addresses(registry.firm_addresses, self.recipe)
        self.frames = {
            "firms": registry.firms,
            "establishments": registry.establishments,
            "managers": registry.managers,
            "sites": verdict_rows(verdicts),
            "facts": pl.concat([given["facts"], listings.facts]),
            "addresses": given["addresses"],
        }
        self.manifest = {
            "gathered": timestamp(),
            "registry": registry.summary.as_dict(),
            "sources": [*registry.sources, *listings.credits(verdict.source for verdict in verdicts)],
            "outages": listings.outages,
            "inputs": [file_version(path) for path in self.recipe.files()],
        }

    def take_over(self, previous: Snapshot) -> None:
        self.frames = {name: previous.tables.read(name) for name in ("firms", "establishments", "managers", "sites")}
        self.frames |= carried_over(previous.tables.read("facts"), previous.tables.read("addresses"))
        self.frames = with_originals(self.frames, previous)
        self.manifest = {key: previous.manifest[key] for key in ("registry", "sources", "outages", "inputs")}
        self.manifest["gathered"] = timestamp(gathered_at(previous))

    def publish(self) -> Snapshot:
        if pending := Pending.of(self.workspace):
            restrictions = Restrictions(pending.firms, pending.establishments)
            self.frames = {name: restrictions.applied_to(name, rows) for name, rows in self.frames.items()}
        held, originals = set_aside(self.frames, self.previous, self.sites.job, self.workspace, self.vocabulary)
        originals += annotate(
            self.frames, self.sites, self.vocabulary, self.workspace, self.recipe, self.watch, self.previous
        )
        self.frames.update({name: pl.concat([self.frames[name], rows]) for name, rows in held.items()})
        if self.guard:
            self.guard.check_sites(self.frames["sites"])
        manifest = self.manifest | {"base_uri": self.recipe.base, "recipe": self.recipe.shown()}
        geocoded = any(self.frames[name]["ban_id"].count() for name in ("establishments", "addresses"))
        if geocoded and BAN_SOURCE not in manifest["sources"]:
            manifest["sources"] = [*manifest["sources"], BAN_SOURCE]
        snapshot = publish_frames(
            self.workspace,
            self.frames,
            with_declared_codes(self.vocabulary, self.frames["firms"], self.frames["establishments"]),
            manifest,
            originals=originals,
            previous=self.previous,
            settings=self.settings,
            afresh=pending is not None,  # a patched store keeps, in its files, what it no longer shows
            watch=self.watch,
        )
        return snapshot if pending else record_changes(self.workspace, self.settings, snapshot)
