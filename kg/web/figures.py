"""What the front page, the overview and the map take from a snapshot's tables, each worked out once."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.graph.concepts import declared_activities, registry_edition, within
from kg.graph.snapshots import Snapshot
from kg.graph.tables import ACTIVITY
from ontologies.namespaces import PREFIXES
from ontologies.places import places
from ontologies.vocabulary import Concept

AGREEMENTS = ("same", "wider", "different")
LANDMARK_DIGITS = 4  # about 10 m


@dataclass(frozen=True)
class Coverage:
    key: str  # a commune's code, or a concept's IRI
    firms: int
    with_site: int


@dataclass(frozen=True)
class Comparison:
    """A firm's declared activity beside those of its site."""

    siren: str
    name: str | None
    agreement: str  # the site shows the declared one alone (same), with others (wider), or only others (different)
    declared: str
    other: str | None = None  # the surest of the others
    quote: str | None = None


class SnapshotCounts:
    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self.vocabulary = snapshot, snapshot.vocabulary()

    @cached_property
    def specialities(self) -> list[Concept]:
        """Those that sites show, commonest first."""
        seen = self._facts.filter(pl.col("kind").is_in(CONCEPT_KINDS), pl.col("basis") != "certified")
        ranking = seen.group_by("value").agg(pl.n_unique("siren")).sort("siren", "value", descending=[True, False])
        concepts = map(self.vocabulary.concept, ranking.collect()["value"])
        return [concept for concept in concepts if concept and concept.level == "speciality"]

    @cached_property
    def edition(self) -> str:
        return registry_edition(self.snapshot.table("firms"))

    def in_edition(self, concept: str, counterpart: str | None) -> str:
        """Of an activity and its counterpart, the one to show."""
        return counterpart if counterpart and counterpart.startswith(PREFIXES[self.edition]) else concept

    @cached_property
    def trades(self) -> list[Coverage]:
        """Divisions of the registry's edition of NAF, largest first. A firm counts in one."""
        concepts = ((row, self.vocabulary.concept(row.key)) for row in self._declared())
        return [row for row, found in concepts if found and (found.scheme, found.level) == (self.edition, "division")]

    @cached_property
    def towns(self) -> list[Coverage]:
        """A firm counts once in each commune where it has an establishment. Largest first."""
        present = self.snapshot.table("establishments").select("siren", key="commune").drop_nulls().unique()
        return _coverage(present.join(self._firms, on="siren").group_by("key").agg(pl.len(), pl.sum("with_site")))

    @cached_property
    def town_points(self) -> list[tuple[str, float, float]]:
        """Name, longitude and latitude, largest first."""
        located = self.snapshot.table("establishments").select("commune", "lon", "lat").drop_nulls()
        centres = located.group_by("commune").agg(pl.col("lon", "lat").median().round(LANDMARK_DIGITS), pl.len())
        rows = centres.sort("len", "commune", descending=True).collect().iter_rows()
        return [(commune.name, lon, lat) for code, lon, lat, _ in rows if (commune := places().commune(code))]

    @cached_property
    def site_statuses(self) -> dict[str, int]:
        counts = self.snapshot.table("sites").group_by("status").len().sort("len", "status", descending=True)
        return dict(counts.collect().iter_rows())

    @cached_property
    def comparisons(self) -> list[Comparison]:
        """For each firm that has both a declared and an observed activity, by name."""
        seen = self._facts.filter(pl.col("kind") == "activity", pl.col("basis") != "certified")
        seen = seen.sort("confidence", "value", descending=True)
        seen = seen.group_by("siren").agg(seen=pl.struct("value", "counterpart", "quote"))
        firms = self.snapshot.table("firms").select("siren", "name", *ACTIVITY).join(seen, on="siren").collect()
        firms = firms.join(declared_activities(firms, "siren"), on="siren").sort("name", "siren")
        found = []
        for siren, name, *declared, facts in firms.select("siren", "name", "concept", "counterpart", "seen").rows():
            own, enclosing = self.in_edition(*declared), self.vocabulary.enclosing(*declared)
            counterparts = {fact["value"]: fact["counterpart"] for fact in facts}
            observed = [(concept.iri, fact["quote"]) for fact in facts if (concept := self._official(fact["value"]))]
            if others := [pair for pair in observed if pair[0] not in enclosing]:
                (other, quote), agreement = others[0], "wider" if len(others) < len(observed) else "different"
                found.append(
                    Comparison(siren, name, agreement, own, self.in_edition(other, counterparts.get(other)), quote)
                )
            elif observed:
                found.append(Comparison(siren, name, "same", own))
        return found

    def _official(self, iri: str) -> Concept | None:
        return self.vocabulary.official(iri) if iri in self.vocabulary.concepts else None

    @property
    def _facts(self) -> pl.LazyFrame:
        return self.snapshot.table("facts").filter(personal=False)

    @property
    def _firms(self) -> pl.LazyFrame:
        sites = self._facts.filter(kind="website").select("siren", with_site=True).unique()
        return self.snapshot.table("firms").select("siren", *ACTIVITY).join(sites, on="siren", how="left")

    def _declared(self) -> list[Coverage]:
        # Firms with the same codes climb the hierarchy together, under one number.
        groups = self._firms.group_by(*ACTIVITY).agg(pl.len(), pl.sum("with_site")).with_row_index("siren").collect()
        declared = declared_activities(groups, "siren")
        likeliest = [next(iter(self.vocabulary.counterparts(iri)), None) for iri in declared["concept"]]
        declared = declared.with_columns(pl.col("counterpart").fill_null(pl.Series(likeliest, dtype=pl.String)))
        climbed = within(declared, self.vocabulary).join(groups, on="siren")
        return _coverage(climbed.lazy().group_by(key="concept").agg(pl.sum("len", "with_site")))


@lru_cache(maxsize=2)
def figures(snapshot: Snapshot) -> SnapshotCounts:
    return SnapshotCounts(snapshot)


def firm_names(snapshot: Snapshot, sirens: list[str]) -> dict[str, str | None]:
    """By SIREN."""
    return dict(snapshot.table("firms").select("siren", "name").filter(pl.col("siren").is_in(sirens)).collect().rows())


def _coverage(rows: pl.LazyFrame) -> list[Coverage]:
    return [Coverage(*row) for row in rows.sort("len", "key", descending=[True, False]).collect().iter_rows()]
