"""What the registry knows of a firm, in the form that guessing, searching and proof need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

import polars as pl

from extractors.matching.communes import possible_communes
from kg.sources.registry import Registry
from ontologies.codes.naf import in_rev2
from ontologies.places import Commune, places

BATCH = 2000  # firms held at once


@dataclass(frozen=True, slots=True)
class Premises:
    number: str | None = None
    street: str | None = None
    supplement: str | None = None
    postcode: str | None = None
    town: str | None = None
    code: str | None = None  # INSEE
    country: str | None = None  # None in France

    @property
    def commune(self) -> Commune | None:
        found = [] if self.country else possible_communes(self.code, self.postcode, self.town)
        return found[0] if found else None

    @property
    def town_name(self) -> str:
        commune = self.commune
        if commune and (commune.parent or not self.town):
            return places().city(commune).name
        return self.town or ""


@dataclass(frozen=True, slots=True)
class Firm:
    siren: str = ""
    legal_name: str | None = None
    trade_names: tuple[str, ...] = ()  # commercial and shop names
    acronym: str | None = None
    premises: tuple[Premises, ...] = ()  # head office first
    activities: tuple[str, ...] = ()  # in NAF rev. 2, as sites are read; the main one first
    managers: tuple[str, ...] = ()
    legal_category: str | None = None
    parents: tuple[str, ...] = ()  # SIRENs of the companies that manage it
    created: date | None = None

    @property
    def names(self) -> list[str]:
        return _distinct([*self.trade_names, self.legal_name, self.acronym])


def firms_of(registry: Registry, sirens: Sequence[str]) -> list[Firm]:
    """Those of the SIRENs that may be searched: a restricted record never is, nor lends its name or address."""
    wanted = pl.col("siren").is_in(list(sirens))
    public = wanted & ~pl.col("restricted").fill_null(False)
    branches = defaultdict(list)
    managers: defaultdict[str, list[str]] = defaultdict(list)
    parents: defaultdict[str, list[str]] = defaultdict(list)
    ordered = registry.establishments.filter(public).sort("head_office", "siret", descending=True, nulls_last=True)
    for branch in ordered.iter_rows(named=True):
        branches[branch["siren"]].append(branch)
    for siren, name, parent in registry.managers.filter(wanted).select("siren", "name", "manager_siren").iter_rows():
        (parents if parent else managers)[siren].append(parent or name)
    firms = []
    for row in registry.firms.filter(public).iter_rows(named=True):
        own = branches[row["siren"]]
        shop_names = (name for branch in own for name in branch["shop_names"] or ())
        parts = ("number", "street", "supplement", "postcode", "town", "commune", "country")
        firms.append(
            Firm(
                siren=row["siren"],
                legal_name=row["legal_name"] or row["name"],
                trade_names=tuple(_distinct([*(row["trade_names"] or ()), *shop_names])),
                acronym=row["acronym"],
                premises=tuple(Premises(*(branch.get(part) for part in parts)) for branch in own),
                activities=tuple(_distinct(code for record in [row, *own] for code in _rev2_codes(record))),
                managers=tuple(_distinct(managers[row["siren"]])),
                legal_category=row["legal_category"],
                parents=tuple(_distinct(parents[row["siren"]])),
                created=row["created"],
            )
        )
    return firms


def firms_in_batches(registry: Registry, sirens: Sequence[str]) -> Iterator[list[Firm]]:
    """In the order given."""
    for start in range(0, len(sirens), BATCH):
        batch = sirens[start : start + BATCH]
        firms = {firm.siren: firm for firm in firms_of(registry, batch)}
        yield [firms[siren] for siren in batch if siren in firms]


def _rev2_codes(record: dict[str, Any]) -> list[str]:
    code = record["activity_former"] or record["activity_code"] or record["activity_2025"]
    return in_rev2(code) if code else []


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(value for value in values if value))
