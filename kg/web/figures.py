"""What the front page, the overview and the map take from a snapshot, each worked out once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import get_args

import polars as pl

from extractors.model import CONCEPT_KINDS
from kg.graph.concepts import declared_activities, registry_edition
from kg.graph.snapshots import Snapshot
from kg.graph.tables import ACTIVITY
from kg.search.engine import count, count_by_town
from kg.sources.websites.verdicts import Status
from ontologies.namespaces import PREFIXES
from ontologies.places import places
from ontologies.vocabulary import Concept

AGREEMENTS = ("same", "wider", "different")
SITE_STATUSES = get_args(Status)
WITH_SITE = {"has_site": ["true"]}
LANDMARK_DIGITS = 4  # about 10 m


@dataclass(frozen=True)
class Coverage:
    """What a search finds with one filter, so that each figure can link to it."""

    filter: str
    key: str  # a commune's code, or a concept's IRI
    establishments: int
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
        """Divisions of the registry's edition of NAF, largest first."""
        concepts = self.vocabulary.concepts.values()
        divisions = (one.iri for one in concepts if (one.scheme, one.level) == (self.edition, "division"))
        return _largest_first(
            Coverage("declared", iri, found, count(self.snapshot, {"declared": [iri]} | WITH_SITE))
            for iri in divisions
            if (found := count(self.snapshot, {"declared": [iri]}))
        )

    @cached_property
    def towns(self) -> list[Coverage]:
        """Largest first. As in a search, a city's figure includes its arrondissements."""
        counts = count_by_town(self.snapshot, {}), count_by_town(self.snapshot, WITH_SITE)
        members = {code: places().members("commune", code) for code in counts[0] if code in places().communes}
        return _largest_first(
            Coverage("town", code, *(sum(found.get(member, 0) for member in codes) for found in counts))
            for code, codes in members.items()
        )

    @cached_property
    def establishments(self) -> int:
        return count(self.snapshot, {})

    @cached_property
    def town_points(self) -> list[tuple[str, float, float]]:
        """Name, longitude and latitude, largest first."""
        located = self.snapshot.table("establishments").select("commune", "lon", "lat").drop_nulls()
        centres = located.group_by("commune").agg(pl.col("lon", "lat").median().round(LANDMARK_DIGITS), pl.len())
        rows = centres.sort("len", "commune", descending=True).collect().iter_rows()
        return [(commune.name, lon, lat) for code, lon, lat, _ in rows if (commune := places().commune(code))]

    @cached_property
    def site_statuses(self) -> dict[str, int]:
        """Of every firm, commonest first."""
        counts = self._firms.group_by("status").len().sort("len", "status", descending=True)
        return dict(counts.collect().iter_rows())

    def firms(self, status: str | None, rows: slice) -> list[tuple[str, str | None]]:
        """The SIREN and name of those whose site has this status, or of all, by name."""
        firms = self._firms.filter(status=status) if status else self._firms
        return firms.select("siren", "name").sort("name", "siren", nulls_last=True)[rows].collect().rows()

    def signs(self, sirens: list[str]) -> dict[str, str]:
        """For the firms whose open establishments all have the same one."""
        rows = self.snapshot.tables.read("establishments", pl.Series(sirens, dtype=pl.String)).filter("active")
        signs = rows.select("siren", pl.col("shop_names").list.first()).unique().filter(pl.col("siren").is_unique())
        return dict(signs.drop_nulls().iter_rows())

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
        sites = self.snapshot.table("sites").select("siren", "status")
        firms = self.snapshot.table("firms").select("siren", "name").join(sites, on="siren", how="left")
        return firms.with_columns(pl.col("status").fill_null("not-searched"))


@lru_cache(maxsize=2)
def figures(snapshot: Snapshot) -> SnapshotCounts:
    return SnapshotCounts(snapshot)


def _largest_first(rows: Iterable[Coverage]) -> list[Coverage]:
    return sorted(rows, key=lambda row: (-row.establishments, row.key))
