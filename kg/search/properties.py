"""The columns that a reconciled spreadsheet can pull in. None holds personal data."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from kg.search.index import Card, SearchIndex
from kg.search.ranking.hits import contacts_at, declared_activity, town_of
from ontologies.codes.registry_labels import legal_category_label, staff_band_label


@dataclass
class ReconciledFirm:
    card: Card
    index: SearchIndex

    @cached_property
    def locations(self) -> list[dict[str, Any]]:
        return list(self.card["locations"] or ())

    @cached_property
    def home(self) -> dict[str, Any]:
        """The head office, or else the first establishment that the graph holds."""
        return self.locations[0] if self.locations else {}

    @property
    def activity(self) -> str | None:
        concept = declared_activity(self.card, self.index, "fr")
        return concept.label if concept else None

    @property
    def summary(self) -> str:
        closed = "fermée" if self.card["active"] is False else None
        parts = (self.card["siren"], town_of(self.home, self.index), self.activity, closed)
        return " · ".join(filter(None, parts))

    def contact(self, kind: str) -> str | None:
        return contacts_at(self.card, {}).get(kind) or contacts_at(self.card, self.home).get(kind)

    def observed(self, scheme: str, part: str) -> Iterator[str]:
        seen = [iri for iri, basis, _, _ in self.card["facts"] or () if basis != "certified"]
        for concept in map(self.index.concepts.vocabulary.concept, seen + (self.card.get("counterparts") or [])):
            if concept and concept.scheme == scheme and concept.is_official:
                yield getattr(concept, part)


PROPERTIES: dict[str, tuple[str, Callable[[ReconciledFirm], Any]]] = {
    "siren": ("SIREN", lambda firm: firm.card["siren"]),
    "siret": ("SIRET", lambda firm: firm.home.get("siret")),
    "sirets": ("SIRETs of all establishments", lambda firm: [place["siret"] for place in firm.locations]),
    "name": ("Name", lambda firm: firm.card["name"]),
    "legal_name": ("Legal name", lambda firm: firm.card["legal_name"]),
    "legal_category": ("Legal category", lambda firm: legal_category_label(firm.card["legal_category"] or "")),
    "active": ("Active", lambda firm: firm.card["active"]),
    "created": ("Creation date", lambda firm: firm.card["created"]),
    "staff": ("Staff", lambda firm: staff_band_label(firm.card["staff_band"] or "")),
    "activity": ("Declared activity (NAF code)", lambda firm: firm.card["activity_code"]),
    "activity_label": ("Declared activity (label)", lambda firm: firm.activity),
    "address": ("Street address", lambda firm: firm.home.get("street")),
    "postcode": ("Postcode", lambda firm: firm.home.get("postcode")),
    "town": ("Town", lambda firm: town_of(firm.home, firm.index)),
    "commune": ("Commune (INSEE code)", lambda firm: firm.home.get("commune", "").strip("-") or None),
    "latitude": ("Latitude", lambda firm: firm.home.get("lat")),
    "longitude": ("Longitude", lambda firm: firm.home.get("lon")),
    "website": ("Website", lambda firm: firm.contact("website")),
    "phone": ("Phone", lambda firm: firm.contact("phone")),
    "email": ("E-mail", lambda firm: firm.contact("email")),
    "observed_activity": ("Observed activities (NAF codes)", lambda firm: list(firm.observed("naf", "code"))),
    "observed_activity_label": ("Observed activities (labels)", lambda firm: list(firm.observed("naf", "label"))),
    "observed_activity_2025": ("Observed activities (NAF 2025)", lambda firm: list(firm.observed("naf2025", "code"))),
    "product": ("Products (CPF codes)", lambda firm: list(firm.observed("cpf", "code"))),
    "job": ("Jobs (ROME codes)", lambda firm: list(firm.observed("rome", "code"))),
}


def cells(firm: ReconciledFirm, name: str) -> list[dict[str, Any]]:
    found = PROPERTIES[name][1](firm)
    values = dict.fromkeys(value for value in (found if isinstance(found, list) else [found]) if value is not None)
    return [{{bool: "bool", float: "float"}.get(type(value), "str"): value} for value in values]
