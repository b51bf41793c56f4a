"""All that a snapshot's tables hold on one firm, and its schema.org description."""

from dataclasses import dataclass
from typing import Any

import polars as pl

from kg.graph.snapshots import Snapshot
from kg.graph.triples.addresses import address_line
from kg.web.display import web_link
from ontologies.codes.registry_labels import STAFF_RANGES

Row = dict[str, Any]


@dataclass(frozen=True)
class FirmView:
    firm: Row
    establishments: list[Row]  # head office first, then the open ones; `line` is the address
    managers: list[Row]
    managed: list[Row]  # the firms that name this one as a manager
    facts: dict[str, list[list[Row]]]  # by kind; each value with its pieces of evidence, surest first
    site: Row | None

    def values(self, kind: str) -> list[str]:
        return [evidence[0]["value"] for evidence in self.facts.get(kind, ())]

    def links(self, kind: str) -> list[str]:
        return list(filter(web_link, self.values(kind)))


def read_dossier(snapshot: Snapshot, siren: str, personal: bool) -> FirmView:
    def own(name: str) -> pl.LazyFrame:
        return snapshot.tables.shown(name, personal, pl.Series([siren])).lazy()

    establishments = own("establishments").with_columns(line=address_line())
    queries = [
        own("firms"),
        establishments.sort("head_office", "active", descending=True, nulls_last=True, maintain_order=True),
        own("managers").drop_nulls("name"),
        snapshot.table("managers").filter(manager_siren=siren),
        own("facts").sort("confidence", descending=True, nulls_last=True, maintain_order=True),
        own("sites"),
    ]
    firms, branches, managers, roles, facts, sites = (rows.to_dicts() for rows in pl.collect_all(queries))
    names = firm_names(snapshot, [role["siren"] for role in roles])
    grouped: dict[str, dict[str, list[Row]]] = {}
    for fact in facts:
        grouped.setdefault(fact["kind"], {}).setdefault(fact["value"], []).append(fact)
    return FirmView(
        firms[0],
        branches,
        managers,
        [role | {"name": names.get(role["siren"])} for role in roles],
        {kind: list(values.values()) for kind, values in grouped.items()},
        next(iter(sites), None),
    )


def firm_names(snapshot: Snapshot, sirens: list[str]) -> dict[str, str | None]:
    if not sirens:
        return {}
    return dict(snapshot.table("firms").select("siren", "name").filter(pl.col("siren").is_in(sirens)).collect().rows())


def organization(dossier: FirmView, iri: str) -> Row:
    firm, office = dossier.firm, next(iter(dossier.establishments), None)
    staff = STAFF_RANGES.get(firm["staff_band"])
    return _filled(
        "Organization",
        **{"@context": "https://schema.org", "@id": iri},
        name=firm["name"],
        legalName=firm["legal_name"],
        alternateName=firm["trade_names"],
        identifier=_filled("PropertyValue", propertyID="SIREN", value=firm["siren"]),
        foundingDate=firm["created"] and firm["created"].isoformat(),
        numberOfEmployees=staff and _filled("QuantitativeValue", minValue=staff[0], maxValue=staff[1]),
        address=office and _address(office),
        url=dossier.links("website"),
        sameAs=dossier.links("profile") + dossier.links("wikidata"),
        telephone=dossier.values("phone"),
        faxNumber=dossier.values("fax"),
        email=dossier.values("email"),
        knowsAbout=[{"@id": concept} for concept in dossier.values("activity")],
    )


def _address(office: Row) -> Row:
    return _filled(
        "PostalAddress",
        streetAddress=" ".join(filter(None, (office["number"], office["street"]))),
        postalCode=office["postcode"],
        addressLocality=office["town"],
        addressCountry=office["country"] or (office["commune"] and "FR"),
    )


def _filled(kind: str, /, **properties: Any) -> Row:
    return {"@type": kind} | {name: value for name, value in properties.items() if value not in (None, "", [])}
