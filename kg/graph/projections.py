"""The inverse of `kg.graph.triples`: what a store says of a firm, as the facts and rows that were rendered.

A graph has sets where the tables have lists. So names come back with the displayed one first and the others in
alphabetical order, and a trade name that only repeats the acronym is not told from it. A record that has only
a code of NAF 2025 reads as declared in that edition.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any, cast

from pyoxigraph import NamedNode

from extractors.fields.registry import KINDS
from extractors.model import Basis, Evidence, Fact, FirmAddress
from extractors.rdf import ADDRESS_PREDICATES, CERTIFIED_ACTIVITY, kind_of
from kg.graph.iris import code_of
from kg.graph.queries import Select
from ontologies.namespaces import PREFIXES, expand

Row = dict[str, Any]
_POINT = re.compile(r"POINT ?\((\S+) (\S+)\)")


@dataclass(frozen=True)
class FirmRecord:
    """The rows have the public columns of the tables; an establishment's `value` is its address on one line."""

    firm: Row
    establishments: list[Row]  # by SIRET
    managers: list[Row]
    site: Row
    facts: list[Fact]  # kind by kind, surest first
    addresses: list[FirmAddress]


class _Thing:
    """A subject's values, as text, by prefixed property. A missing thing has none."""

    def __init__(self) -> None:
        self.said: dict[str, list[str]] = {}

    def all(self, name: str) -> list[str]:
        return sorted(self.said.get(expand(name), ()))

    def one(self, name: str) -> str:
        """Empty if there is none."""
        return min(self.said.get(expand(name), ()), default="")

    def flag(self, name: str) -> bool:
        return self.one(name) == "true"

    def cells(self, **columns: str) -> Row:
        """Each column's property gives its value, or null."""
        return {column: self.one(name) or None for column, name in columns.items()}


Things = defaultdict[str, _Thing]  # by IRI


def read_firms(select: Select, iris: list[str]) -> list[FirmRecord]:
    """The records of those of these firms that the store knows, with one query."""
    things = Things(_Thing)
    for row in select("firms", firms=map(NamedNode, iris)):
        things[row["subject"]].said.setdefault(row["property"], []).append(row["value"])
    evidence: defaultdict[str, dict[str, _Thing]] = defaultdict(dict)
    for iri, thing in things.items():
        if about := thing.one("ens:about"):
            evidence[about][iri] = thing
    return [_record(things[iri], evidence[iri], things) for iri in iris if things[iri].one("ens:siren")]


def _record(firm: _Thing, evidence: dict[str, _Thing], things: Things) -> FirmRecord:
    siren = firm.one("ens:siren")
    facts = _facts(siren, evidence, things)
    addresses = {each.one("rdf:value") for each in evidence.values() if not each.one("ens:establishment")}
    return FirmRecord(
        _firm(firm),
        [_establishment(siren, things[iri], things) for iri in firm.all("org:hasSite")],
        list(_managers(siren, [things[iri] for iri in firm.all("ens:manager")])),
        _site(firm, facts),
        facts,
        [FirmAddress(siren, **_address(things[iri], things)) for iri in firm.all("schema:address") if iri in addresses],
    )


def _firm(firm: _Thing) -> Row:
    siren, label, acronym = firm.one("ens:siren"), firm.one("rdfs:label"), firm.one("ens:acronym")
    return {
        **firm.cells(legal_name="rov:legalName", acronym="ens:acronym", size_category="ens:sizeCategory"),
        **_registered(firm, "rov:orgStatus", "rov:orgActivity"),
        "siren": siren,
        "name": None if label == f"SIREN {siren}" else label,
        "trade_names": sorted(set(firm.all("skos:altLabel")) - {acronym}, key=lambda name: (name != label, name)),
        "legal_category": code_of(firm.one("rov:orgType")) or None,
        "sole_trader": firm.flag("ens:soleTrader"),
        "head_office": code_of(firm.one("org:hasRegisteredSite")) or firm.one("ens:headOfficeSiret") or None,
    }


def _establishment(siren: str, site: _Thing, things: Things) -> Row:
    label = site.one("rdfs:label") + ", "  # its first shop name, then its town
    address = site.one("org:siteAddress")
    return {
        **_registered(site, "ens:status", "ens:declaredActivity"),
        **_address(things[address] if address else site, things),
        "siren": siren,
        "siret": site.one("ens:siret"),
        "head_office": site.flag("ens:headOffice"),
        "shop_names": sorted(site.all("schema:name"), key=lambda name: not label.startswith(f"{name}, ")),
    }


def _registered(thing: _Thing, status: str, activity: str) -> Row:
    """The columns that firms and establishments have in common."""
    codes = {iri.removesuffix(code_of(iri)): code_of(iri) for iri in thing.all(activity)}
    in_2025 = codes.get(PREFIXES["naf2025"])
    by_scheme = {
        thing.one("ens:activityNomenclature"): thing.one("ens:activityCode"),
        "naf": codes.get(PREFIXES["naf"]),
        "naf2025": in_2025,
    }
    scheme = next((scheme for scheme, code in by_scheme.items() if code), None)
    created = thing.one("schema:foundingDate")
    return {
        **thing.cells(staff_band="ens:staffBand"),
        "active": thing.one(status) != expand("ens:Closed"),
        "created": date.fromisoformat(created) if created else None,
        "restricted": thing.flag("ens:restricted"),
        "activity_scheme": scheme,
        "activity_code": scheme and by_scheme[scheme],
        "activity_2025": in_2025,
        "activity_former": code_of(thing.one("ens:formerActivity")) or None,
    }


def _address(address: _Thing, things: Things) -> Row:
    point = _POINT.match(things[address.one("geo:hasGeometry")].one("geo:asWKT"))
    lon, lat = map(float, point.groups()) if point else (None, None)
    commune = code_of(address.one("ens:commune")) or None
    return address.cells(**ADDRESS_PREDICATES) | {"commune": commune, "lon": lon, "lat": lat}


def _managers(siren: str, managers: list[_Thing]) -> Iterator[Row]:
    """One row for each role."""
    for manager in sorted(managers, key=lambda manager: manager.one("rdfs:label")):
        for role in manager.all("ens:role") or [""]:
            row = manager.cells(name="rdfs:label", manager_siren="ens:managerSiren")
            yield row | {"siren": siren, "role": role or None}


def _site(firm: _Thing, facts: list[Fact]) -> Row:
    """What the firm's own properties leave out is in the evidence of its one website."""
    site = firm.cells(url="ens:websiteAddress", source="ens:websiteSource", site="ens:websiteLead")
    site |= firm.cells(digest="ens:websiteDigest", stale_since="ens:websiteStaleSince")
    status, reasons = firm.one("ens:websiteStatus") or "not-searched", firm.one("ens:websiteReasons")
    site |= {"trusted": site["source"] and firm.flag("ens:websiteTrusted"), "score": None}
    websites = [fact for fact in facts if fact.kind == "website"]
    if status == "found" and not site["source"] and len(websites) == 1:
        [fact] = websites
        site |= {"url": fact.value, "source": fact.evidence.extractor, "trusted": fact.basis == "listed"}
        site["score"] = fact.evidence.confidence
    if score := firm.one("ens:websiteScore"):
        site["score"] = float(score)
    return site | {
        "siren": firm.one("ens:siren"),
        "status": status,
        "shared": firm.flag("ens:websiteShared"),
        "is_withheld": firm.flag("ens:websiteWithheld"),
        "reasons": reasons.split("\n") if reasons else [],
    }


def _facts(siren: str, evidence: dict[str, _Thing], things: Things) -> list[Fact]:
    """One for each piece of evidence. That of a recoding only gives its original a counterpart."""
    counterparts = {iri: each.one("rdf:value") for each in evidence.values() for iri in each.all("ens:recodedFrom")}
    properties = {expand(CERTIFIED_ACTIVITY), *(expand(kind.predicate) for kind in KINDS.values())}
    kinds, found = list(KINDS), []
    for iri, each in evidence.items():
        # An external store may hold kinds of fact that are not registered here.
        if each.one("ens:property") in properties and not each.one("ens:recodedFrom"):
            fact = _fact(siren, each, counterparts.get(iri), things)
            rank = int(each.one("ens:rank") or 0)
            found.append(((kinds.index(fact.kind), -fact.evidence.confidence, rank, iri), fact))
    return [fact for _, fact in sorted(found)]


def _fact(siren: str, evidence: _Thing, counterpart: str | None, things: Things) -> Fact:
    kind, value = kind_of(evidence.one("ens:property")), evidence.one("rdf:value")
    source = Evidence(
        page=evidence.one("prov:wasDerivedFrom"),
        quote=evidence.one("oa:exact"),
        fetched=evidence.one("prov:generatedAtTime"),
        extractor=evidence.one("ens:extractor"),
        confidence=float(evidence.one("ens:confidence")),
        author=evidence.one("dct:creator"),
    )
    return Fact(
        owner=siren,
        kind=kind,
        value=things[value].one("locn:fullAddress") if KINDS[kind].value_type == "address" else value,
        evidence=source,
        basis=cast(Basis, evidence.one("ens:basis")),
        siret=code_of(evidence.one("ens:establishment")) or None,
        counterpart=counterpart,
        personal=evidence.flag("ens:personal"),
    )
