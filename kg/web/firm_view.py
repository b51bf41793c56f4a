"""What a firm's page shows, read from the store, and the firm's schema.org description."""

from dataclasses import dataclass
from typing import Any

from extractors.model import Fact
from kg.graph.projections import Row, read_firms
from kg.graph.queries import Select
from kg.web.display import web_link
from ontologies.codes.registry_labels import STAFF_RANGES


@dataclass(frozen=True)
class FirmView:
    firm: Row
    establishments: list[Row]  # head office first, then the open ones
    managers: list[Row]
    managed: list[Row]  # the firms that name this one as a manager
    facts: dict[str, dict[str, list[Fact]]]  # by kind, in the registry's order, then by value, surest first
    site: Row

    def values(self, kind: str) -> list[str]:
        return list(self.facts.get(kind, ()))

    def links(self, kind: str) -> list[str]:
        """The values that are safe to follow."""
        return list(filter(web_link, self.values(kind)))


def read_firm_view(select: Select, iri: str) -> FirmView | None:
    """None if the store holds no such firm."""
    if not (records := read_firms(select, [iri])):
        return None
    [record] = records
    establishments = sorted(record.establishments, key=lambda row: (not row["head_office"], not row["active"]))
    managed = select("managed-firms", manager_siren=record.firm["siren"])
    facts: dict[str, dict[str, list[Fact]]] = {}
    for fact in record.facts:
        facts.setdefault(fact.kind, {}).setdefault(fact.value, []).append(fact)
    return FirmView(record.firm, establishments, record.managers, managed, facts, record.site)


def organization(view: FirmView, iri: str) -> Row:
    """The firm in JSON-LD."""
    firm, office = view.firm, next(iter(view.establishments), None)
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
        url=view.links("website"),
        sameAs=view.links("profile") + view.links("wikidata"),
        telephone=view.values("phone"),
        faxNumber=view.values("fax"),
        email=view.values("email"),
        knowsAbout=[{"@id": concept} for concept in view.values("activity")],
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
