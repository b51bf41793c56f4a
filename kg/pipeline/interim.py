"""Snapshots published while a first search for websites goes on. Each takes the place of the one before."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import polars as pl

from kg.core.progress import log
from kg.graph.snapshots import Snapshot, all_snapshots, discard, pins, pointed_snapshot
from kg.graph.tables import empty
from kg.pipeline.attempt import RECIPE, ShrinkError
from kg.pipeline.context import Provenance, RunContext, Stopwatch, TableSet
from kg.pipeline.history import is_interim
from kg.pipeline.stages import gather, publish
from kg.sources.open_lists import Listings
from kg.sources.registry import Registry
from kg.sources.websites.job import guesses_domains
from kg.sources.websites.verdicts import SiteVerdict, verdict_rows, waiting

FEWEST_FIRMS = 100  # fewer are searched in about the time that a snapshot takes
Drafting = Callable[[RunContext, TableSet, Provenance], publish.Draft]


@dataclass
class Interim:
    run: RunContext
    firms: Registry
    draft: Drafting

    @classmethod
    def of(cls, run: RunContext, firms: Registry, draft: Drafting) -> "Interim | None":
        """None once every published firm has been searched: that graph serves until the build ends."""
        is_first = pointed_snapshot(run.workspace) is None
        published = run.previous and run.previous.manifest
        is_unfinished = published and (published["counts"].get("waiting") or "none-found" not in published["statuses"])
        is_long = guesses_domains(run.settings) and len(firms.firms) >= FEWEST_FIRMS
        if not (is_long and (is_first or is_unfinished)) or run.workspace.pending_removal.exists():
            return None
        return cls(run.fetching_since(None), firms, draft)

    def show_registry(self) -> None:
        if not self.run.previous:
            firms = self.firms.firms.select("siren", "restricted").iter_rows()
            verdicts = [SiteVerdict(siren, "restricted") if hidden else waiting(siren) for siren, hidden in firms]
            self.show(Listings([], empty("facts")), verdict_rows(verdicts))

    def show(self, listings: Listings, sites: pl.DataFrame) -> None:
        run = replace(self.run, watch=Stopwatch())
        try:
            draft = self.draft(run, *gather.assemble(run, self.firms, listings, sites))
        except ShrinkError:
            return  # the end of the build will tell
        draft = replace(draft, manifest=draft.manifest | {"interim": True})
        counts = publish.publish_draft(run.workspace, run.settings, draft, run.watch).manifest["counts"]
        run.recipe.save(run.workspace.root / RECIPE)  # a correction made after a kill needs it
        drop_interim(run, but=run.previous)
        log.info(
            "Published so far: %s firms and %s websites. `enseigne serve` shows them while the search goes on.",
            f"{counts['firms']:,}",
            f"{counts['websites']:,}",
        )

    def withdraw(self) -> None:
        """After bad input, which must leave a new workspace as it was."""
        if not self.run.previous and (published := pointed_snapshot(self.run.workspace)):
            discard(self.run.workspace, published)
            (self.run.workspace.root / RECIPE).unlink(missing_ok=True)


def drop_interim(run: RunContext, but: Snapshot | None = None) -> None:
    """Those that are neither published nor pinned, so that `diff` and `rollback` never meet them."""
    kept, pinned = (but, pointed_snapshot(run.workspace)), pins(run.workspace).values()
    for snapshot in all_snapshots(run.workspace):
        if snapshot not in kept and snapshot.id not in pinned and is_interim(snapshot):
            discard(run.workspace, snapshot)
