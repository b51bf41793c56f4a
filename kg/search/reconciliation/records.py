"""A firm or an establishment as a spreadsheet sees it, read from the public tables."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl

from kg.graph.activities import establishment_facts
from kg.graph.snapshots import Snapshot
from kg.graph.tables import IS_NAMED
from kg.search.identifiers import SIREN_DIGITS, identifier_in
from kg.search.request import LONGEST_TEXT
from ontologies.codes.registry_labels import legal_category_label, staff_band_label
from ontologies.codes.schemes import EDITIONS
from ontologies.places import places
from ontologies.vocabulary import Vocabulary

Cells = dict[str, Any]


@dataclass
class Record:
    firm: Cells
    branch: Cells | None  # where it was asked for by its SIRET
    locations: list[Cells]  # the open ones, from the head office
    facts: list[Cells]  # the surest first
    vocabulary: Vocabulary

    @property
    def siren(self) -> str:
        return str(self.firm["siren"])

    @cached_property
    def home(self) -> Cells:
        """The establishment asked for, or the head office, or else the first that the graph holds."""
        return self.branch or next(iter(self.locations), {})

    @property
    def declarer(self) -> Cells:
        return self.branch if self.branch and self.branch["activity_code"] else self.firm

    @property
    def name(self) -> str:
        return str(self.firm["name"] or next(iter(self.home.get("shop_names") or ()), self.siren))

    @property
    def active(self) -> bool | None:
        return False if self.branch and self.branch["active"] is False else self.firm["active"]

    @property
    def activity(self) -> str | None:
        scheme, code = self.declarer["activity_scheme"], self.declarer["activity_code"]
        concept = self.vocabulary.by_code(scheme, code) if scheme in EDITIONS and code else None
        return concept.label if concept else None

    @property
    def street(self) -> str | None:
        return " ".join(filter(None, map(self.home.get, ("number", "street")))) or None

    @property
    def town(self) -> str | None:
        commune = places().commune(self.home.get("commune") or "")
        return commune.name if commune else self.home.get("town")

    def contact(self, kind: str) -> str | None:
        """A branch shows only the phone and mailbox given for it: the head office's are not passed off as its own."""
        branch = self.branch
        is_central = not branch or branch["head_office"] or self.firm["head_office"] in (None, branch["siret"])
        own, general = [self.home.get("siret")], [None] if is_central or kind == "website" else []
        owners = [*own, *general] if branch else [*general, *own]
        facts = [fact for fact in self.facts if fact["kind"] == kind]
        return next((fact["value"] for owner in owners for fact in facts if fact["siret"] == owner), None)

    def observed(self, scheme: str, part: str) -> Iterator[str]:
        seen = (
            fact[column] for column in ("value", "counterpart") for fact in self.facts if fact["basis"] != "certified"
        )
        for concept in map(self.vocabulary.concept, filter(None, seen)):
            if concept and concept.scheme == scheme and concept.is_official:
                yield getattr(concept, part)


# The columns that a reconciled spreadsheet can pull in. None holds personal data.
PROPERTIES: dict[str, tuple[str, Callable[[Record], Any]]] = {
    "siren": ("SIREN", lambda one: one.siren),
    "siret": ("SIRET", lambda one: one.home.get("siret")),
    "sirets": ("SIRETs of all establishments", lambda one: [place["siret"] for place in one.locations]),
    "name": ("Name", lambda one: one.firm["name"]),
    "legal_name": ("Legal name", lambda one: one.firm["legal_name"]),
    "sign": ("Shop signs", lambda one: one.home.get("shop_names")),
    "legal_category": ("Legal category", lambda one: legal_category_label(one.firm["legal_category"] or "")),
    "active": ("Active", lambda one: one.active),
    "created": ("Creation date", lambda one: one.firm["created"]),
    "staff": ("Staff", lambda one: staff_band_label(one.firm["staff_band"] or "")),
    "activity": ("Declared activity (NAF code)", lambda one: one.declarer["activity_code"]),
    "activity_label": ("Declared activity (label)", lambda one: one.activity),
    "address": ("Street address", lambda one: one.street),
    "postcode": ("Postcode", lambda one: one.home.get("postcode")),
    "town": ("Town", lambda one: one.town),
    "commune": ("Commune (INSEE code)", lambda one: one.home.get("commune")),
    "latitude": ("Latitude", lambda one: one.home.get("lat")),
    "longitude": ("Longitude", lambda one: one.home.get("lon")),
    "website": ("Website", lambda one: one.contact("website")),
    "phone": ("Phone", lambda one: one.contact("phone")),
    "email": ("E-mail", lambda one: one.contact("email")),
    "observed_activity": ("Observed activities (NAF codes)", lambda one: list(one.observed("naf", "code"))),
    "observed_activity_label": ("Observed activities (labels)", lambda one: list(one.observed("naf", "label"))),
    "observed_activity_2025": ("Observed activities (NAF 2025)", lambda one: list(one.observed("naf2025", "code"))),
    "product": ("Products (CPF codes)", lambda one: list(one.observed("cpf", "code"))),
    "job": ("Jobs (ROME codes)", lambda one: list(one.observed("rome", "code"))),
}


def identifier_of(text: str) -> str | None:
    """The SIREN or SIRET that the text is, or that ends an IRI."""
    return identifier_in(text[:LONGEST_TEXT].rpartition("/")[2])


def records_of(snapshot: Snapshot, identifiers: Collection[str]) -> dict[str, Record]:
    """Those of these SIRENs and SIRETs that the graph holds. Of a person who withheld their name, it tells no place."""
    tables, vocabulary = snapshot.tables, snapshot.vocabulary()
    firms = tables.read("firms", pl.Series([one[:SIREN_DIGITS] for one in identifiers], dtype=pl.String))
    named = firms.filter(IS_NAMED)["siren"]
    branches = tables.read("establishments", named).sort(~pl.col("head_office").fill_null(False), "siret")
    facts = tables.shown("facts", False, named).sort("confidence", descending=True, maintain_order=True)
    addresses = tables.read("addresses", named).join(facts, on=["siren", "value"], how="semi")
    is_open = pl.col("active").fill_null(True)
    shown = pl.concat([branches.filter(is_open | ~is_open.any().over("siren")), addresses], how="diagonal")
    contacts = facts.filter(pl.col("kind").is_in(["website", "phone", "email"]))
    locations, of_firm, general = (_by(rows, "siren") for rows in (shown, facts, contacts))
    of_branch = _by(establishment_facts(facts, branches, firms, vocabulary), "siret")
    by_siret, found = _by(branches, "siret"), {}
    for siren, [firm] in _by(firms, "siren").items():
        found[siren] = Record(firm, None, locations[siren], of_firm[siren], vocabulary)
    for siret in by_siret.keys() & identifiers:
        whole = found[siret[:SIREN_DIGITS]]
        own = [*general[whole.siren], *of_branch[siret]]
        found[siret] = Record(whole.firm, by_siret[siret][0], whole.locations, own, vocabulary)
    return found


def _by(rows: pl.DataFrame, key: str) -> defaultdict[str, list[Cells]]:
    found = defaultdict(list)
    for row in rows.iter_rows(named=True):
        found[row[key]].append(row)
    return found
