"""What the stages of one run share, and the values that they hand each other."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any, Self

import polars as pl

from kg.core.progress import log
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.curation.corrections.originals import Originals
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.restrictions import Restrictions
from kg.graph.snapshots import Snapshot
from kg.graph.tables import SCHEMAS, Frames, empty
from kg.pipeline.readings import Readings
from kg.pipeline.recipe import Recipe
from kg.pipeline.sites import SiteJob, Sites
from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.decisions import DecisionStore
from ontologies.editing.decisions import without_effect
from ontologies.vocabulary import Vocabulary


class Stopwatch:
    """`with watch("store"):` adds the block's time to that stage's."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def __call__(self, stage: str) -> Iterator[None]:
        log.debug("Stage: %s", stage)
        start = time.perf_counter()
        yield
        self.seconds[stage] = round(self.seconds.get(stage, 0) + time.perf_counter() - start, 2)


@dataclass(frozen=True)
class RunContext:
    """What every stage may consult."""

    workspace: Workspace
    settings: Settings
    recipe: Recipe
    previous: Snapshot | None  # the published snapshot, if the run follows on from it
    vocabulary: Vocabulary
    sites: Sites  # visits and reads each site once, for whichever stage asks first
    watch: Stopwatch

    @classmethod
    def start(
        cls, workspace: Workspace, settings: Settings, recipe: Recipe, previous: Snapshot | None, since: str | None
    ) -> Self:
        """What was fetched from `since` on is not fetched again. With None, no site is visited."""
        watch = Stopwatch()
        with watch("vocabulary"):
            vocabulary = vocabulary_for(workspace, settings, recipe.lexicon is not False)
            readings = Readings.prepare(Storage.of(workspace, settings), vocabulary)
        for decision in without_effect(vocabulary, DecisionStore(workspace).active()):
            log.warning(
                "The decision on “%s” is kept but has no effect: %s is withdrawn.", decision.phrase, decision.concept
            )
        sites = Sites(SiteJob(readings, settings, Forgotten.of(workspace), since))
        return cls(workspace, settings, recipe, previous, vocabulary, sites, watch)

    @property
    def since(self) -> str | None:
        return self.sites.job.since

    @property
    def forgotten(self) -> Forgotten:
        return self.sites.job.forgotten

    def fetching_since(self, since: str | None) -> Self:
        """The same run, with another `since` for the sites that it has yet to visit."""
        return replace(self, sites=Sites(replace(self.sites.job, since=since), self.sites.visits))


@dataclass(frozen=True)
class TableSet:
    """A snapshot's tables, in memory. Their columns are in `kg.graph.tables`."""

    firms: pl.DataFrame = field(default_factory=lambda: empty("firms"))
    establishments: pl.DataFrame = field(default_factory=lambda: empty("establishments"))
    managers: pl.DataFrame = field(default_factory=lambda: empty("managers"))
    sites: pl.DataFrame = field(default_factory=lambda: empty("sites"))
    facts: pl.DataFrame = field(default_factory=lambda: empty("facts"))
    addresses: pl.DataFrame = field(default_factory=lambda: empty("addresses"))
    texts: pl.DataFrame = field(default_factory=lambda: empty("texts"))

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        return cls(**{name: snapshot.tables.read(name) for name in SCHEMAS})

    def by_name(self) -> Frames:
        return dict(vars(self))

    def updated(self, frames: Frames) -> Self:
        """With these tables in place of their namesakes."""
        return replace(self, **frames)

    def mapped(self, change: Callable[[str, pl.DataFrame], pl.DataFrame]) -> Self:
        """With each table passed through `change`, which takes its name and its rows."""
        return self.updated({name: change(name, rows) for name, rows in self.by_name().items()})

    def filtered(self, kept: pl.Expr) -> Self:
        return self.mapped(lambda name, rows: rows.filter(kept))

    def __add__(self, other: "TableSet") -> Self:
        return self.mapped(lambda name, rows: pl.concat([rows, getattr(other, name)]))


@dataclass(frozen=True)
class Provenance:
    """Where a snapshot's rows come from. Each field is an entry of its manifest."""

    gathered: str  # when the sources were read
    registry: dict[str, Any]  # what became of the registry's rows
    sources: list[dict[str, str]]
    outages: list[str]
    inputs: list[dict[str, Any]]


@dataclass(frozen=True)
class CorrectedTables:
    """Tables under people's corrections, with what it takes to undo those."""

    tables: TableSet = field(default_factory=TableSet)
    originals: Originals = field(default_factory=Originals)

    def __add__(self, other: "CorrectedTables") -> "CorrectedTables":
        return CorrectedTables(self.tables + other.tables, self.originals + other.originals)


@dataclass(frozen=True)
class Cleaning:
    """What is to be taken out of every copy."""

    forgotten: Forgotten
    restrictions: Restrictions = field(default_factory=Restrictions)
    digests: dict[str, str] = field(default_factory=dict)  # of the sites whose pages were edited: before and after

    @property
    def sirens(self) -> frozenset[str]:
        return self.forgotten.sirens.union(self.restrictions.firms)

    def snapshot(self, snapshot: Snapshot) -> CorrectedTables:
        """Its tables and its originals, cleaned."""
        return CorrectedTables(self.tables(TableSet.of(snapshot)), self.originals(Originals.of(snapshot)))

    def tables(self, tables: TableSet) -> TableSet:
        cleaned = tables.mapped(self.table)
        # A site that went takes with it all that it gave.
        were_read, are_read = (each.sites.drop_nulls("digest") for each in (tables, cleaned))
        lost = pl.col("siren").is_in(were_read.join(are_read, on="siren", how="anti")["siren"].implode())
        facts = cleaned.facts.filter(~(lost & (pl.col("basis") == "observed")))
        addresses = cleaned.addresses.join(facts, on=["siren", "value"], how="semi", maintain_order="left")
        return replace(cleaned, facts=facts, addresses=addresses, texts=cleaned.texts.filter(~lost))

    def originals(self, originals: Originals) -> Originals:
        kept = originals.cleaned(self.table, self.sirens)
        return replace(kept, second_sites=[pair for pair in kept.second_sites if not self.forgotten.covers(pair[1])])

    def table(self, name: str, rows: pl.DataFrame) -> pl.DataFrame:
        rows = self.restrictions.applied_to(name, self.forgotten.removed_from(name, rows))
        return rows.with_columns(pl.col("digest").replace(self.digests)) if name == "sites" and self.digests else rows
