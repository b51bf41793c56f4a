"""What every job of the workbench starts from: the published graph, the archive and today's vocabulary."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from extractors.html.document import Document
from extractors.model import LISTING_KINDS, SiteReading
from extractors.site import parse_pages
from kg.core.settings import Settings
from kg.core.storage import Storage
from kg.core.workspace import Workspace
from kg.curation.privacy.forgotten import Forgotten
from kg.curation.privacy.masking import Masker
from kg.graph.concepts import declared_activities, with_declared_codes, within
from kg.graph.snapshots import Snapshot, current_snapshot
from kg.pipeline.attempt import saved_recipe
from kg.pipeline.readings import Readings
from kg.sources.crawl import Archive
from kg.vocabularies.current import vocabulary_for
from kg.vocabularies.descriptions import title
from kg.vocabularies.lookup import find_concepts
from ontologies.errors import InputError, Message, either
from ontologies.namespaces import shorten
from ontologies.vocabulary import Concept, Vocabulary

LINKS = {
    "cpf": ("mainProduct", "associatedProduct", "typicalProduct"),
    "rome": ("mainJob", "typicalJob", "associatedJob"),
}


@dataclass(frozen=True)
class FirmSite:
    """A firm and its archived site."""

    siren: str
    name: str
    site: str
    digest: str
    names: tuple[str, ...]
    managers: tuple[str, ...]
    towns: tuple[str, ...]


@dataclass(frozen=True)
class OpenSite:
    source: FirmSite
    documents: list[Document]
    reading: SiteReading
    forgotten: Forgotten

    @cached_property
    def _mask(self) -> Masker:
        return Masker([*self.source.managers, *self.reading.people], self.source.names, ())

    def quotable(self, text: str) -> str:
        return self.forgotten.clean(self._mask(text))


@dataclass(frozen=True)
class Bench:
    workspace: Workspace
    settings: Settings
    snapshot: Snapshot
    vocabulary: Vocabulary  # with every decision, published or not

    @classmethod
    def open(
        cls, workspace: Workspace, settings: Settings, lexicon: bool = True, snapshot: Snapshot | None = None
    ) -> "Bench":
        """The workspace as the workbench sees it. One that was built without the lexicon stays without it."""
        snapshot = snapshot or current_snapshot(workspace)
        snapshot.check_intact()
        vocabulary = vocabulary_for(workspace, settings, lexicon and saved_recipe(workspace).lexicon is not False)
        vocabulary = with_declared_codes(vocabulary, snapshot.tables.read("firms"))
        return cls(workspace, settings, snapshot, vocabulary)

    def concept(self, text: str) -> Concept:
        """By IRI, code (`43.91B`, `cpf:43.91.19`) or one of its phrases."""
        first, *others = find_concepts(text, self.vocabulary)
        if others:
            choices = either(map(title, [first, *others]))
            raise InputError(Message("%(text)r may mean %(choices)s. Give a code.", text=text, choices=choices))
        return first

    @cached_property
    def sites(self) -> pl.DataFrame:
        """The firms whose pages are archived."""
        return self.snapshot.table("sites").select("siren", "site", "digest").drop_nulls().collect()

    @cached_property
    def declared(self) -> pl.DataFrame:
        """Their declared activities, in both editions of NAF and at every level."""
        firms = self.snapshot.tables.read("firms", self.sites["siren"])
        return within(declared_activities(firms, "siren"), self.vocabulary)

    @cached_property
    def observed(self) -> pl.DataFrame:
        """The concepts that their sites show, with all that encloses them."""
        facts = self.snapshot.table("facts").filter(
            pl.col("kind").is_in(["activity", "product", "job", "topic"]), basis="observed"
        )
        return within(facts.select("siren", "counterpart", concept="value").collect(), self.vocabulary)

    def trades(self, concept: Concept) -> list[str]:
        """The activities whose firms speak of a concept."""
        official = self.vocabulary.official(concept.iri)
        if official.scheme not in LINKS:
            return [official.iri]
        wanted = {official.iri, *self.vocabulary.descendants(official.iri)}
        return [
            activity.iri
            for activity in self.vocabulary.concepts.values()
            if activity.is_leaf and any(wanted.intersection(activity.links.get(n, ())) for n in LINKS[official.scheme])
        ]

    def firms_of(self, concept: Concept) -> pl.Series:
        """Those registered in an activity; for any other concept, also those whose site shows it."""
        rows = self.declared.filter(pl.col("concept").is_in(self.trades(concept)))
        if not concept.scheme.startswith("naf"):
            rows = pl.concat([rows, self.observed.filter(concept=self.vocabulary.official(concept.iri).iri)])
        return rows["siren"].unique()

    def sources(self, sirens: pl.Series) -> list[FirmSite]:
        tables = self.snapshot.tables
        people = tables.read("managers", sirens).filter(pl.col("manager_siren").is_null())
        managers = people.group_by("siren").agg(managers=pl.col("name").drop_nulls())
        places = tables.read("establishments", sirens).group_by("siren")
        towns = places.agg(towns=pl.col("town").drop_nulls().unique(maintain_order=True))
        rows = tables.read("firms", sirens).join(self.sites, on="siren")
        rows = rows.join(managers, on="siren", how="left").join(towns, on="siren", how="left").sort("siren")
        return [
            FirmSite(
                row["siren"],
                row["name"] or row["siren"],
                row["site"],
                row["digest"],
                tuple(filter(None, [row["name"], row["legal_name"], row["acronym"], *(row["trade_names"] or ())])),
                tuple(row["managers"] or ()),
                tuple(row["towns"] or ()),
            )
            for row in rows.iter_rows(named=True)
        ]

    def opened(self, sources: list[FirmSite]) -> Iterator[OpenSite]:
        """One site at a time, with the pages that a build reads for concepts."""
        storage, forgotten = Storage.of(self.workspace, self.settings), Forgotten.of(self.workspace)
        readings = Readings(storage, self.vocabulary.fingerprint)
        for source in sources:
            stored = readings.get(source.site)
            reading = stored.reading if stored else SiteReading()
            pages = Archive(storage).pages(source.site)
            documents, _ = parse_pages(pages[:1] if reading.kind in LISTING_KINDS else pages)
            yield OpenSite(source, documents, reading, forgotten)


def reference(concept: Concept) -> str:
    """A short name that tells the schemes apart, and that no spreadsheet takes for a number or a date."""
    return f"{concept.scheme}:{concept.code}" if concept.is_official else shorten(concept.iri)
