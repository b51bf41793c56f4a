"""A firm and an establishment in schema.org's JSON-LD, for the heads of their pages."""

from typing import Any

from kg.graph.projections import Row
from kg.web.display import is_approximate
from kg.web.firm_view import Card, Facts, FirmView
from ontologies.codes.registry_labels import STAFF_RANGES

CONTEXT = "https://schema.org"


def organization(view: FirmView, card: Card, iri: str) -> Row:
    firm, staff = view.firm, STAFF_RANGES.get(view.firm["staff_band"])
    return _filled(
        "Organization",
        **{"@context": CONTEXT, "@id": iri},
        name=firm["name"],
        legalName=firm["legal_name"],
        alternateName=firm["trade_names"],
        identifier=_filled("PropertyValue", propertyID="SIREN", value=firm["siren"]),
        foundingDate=firm["created"] and firm["created"].isoformat(),
        numberOfEmployees=staff and _filled("QuantitativeValue", minValue=staff[0], maxValue=staff[1]),
        address=card.place and _address(card.place),
        **_from_the_web(Facts.of(view.facts)),
    )


def local_business(view: FirmView, card: Card, branch: Row, iri: str, firm_iri: str) -> Row:
    located = branch["lon"] is not None and not is_approximate(branch["precision"])
    return _filled(
        "LocalBusiness",
        **{"@context": CONTEXT, "@id": iri},
        name=card.name,
        identifier=_filled("PropertyValue", propertyID="SIRET", value=branch["siret"]),
        parentOrganization=_filled("Organization", **{"@id": firm_iri}, name=view.firm["name"]),
        address=_address(branch),
        geo=_filled("GeoCoordinates", longitude=branch["lon"], latitude=branch["lat"]) if located else None,
        openingHours=card.facts.values("hours"),
        **_from_the_web(card.facts),
    )


def _from_the_web(facts: Facts) -> Row:
    return {
        "url": facts.links("website"),
        "sameAs": facts.links("profile") + facts.links("wikidata"),
        "telephone": facts.values("phone"),
        "faxNumber": facts.values("fax"),
        "email": facts.values("email"),
        "knowsAbout": [{"@id": concept} for concept in facts.values("activity")],
    }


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
