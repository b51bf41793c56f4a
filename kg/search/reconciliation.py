"""The Reconciliation Service API 0.2, which OpenRefine speaks. An entity's identifier is its SIREN."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from kg.graph.iris import firm_iri
from kg.graph.snapshots import Snapshot
from kg.search.index import Card, SearchIndex, open_index
from kg.search.matching import FirmMatch, match_name
from kg.search.query_parser import identifier_in
from kg.search.ranking import queries
from kg.search.ranking.hits import contacts_at, declared_activity, town_of
from kg.search.request import LONGEST_TEXT
from kg.search.suggestions import firms_starting
from ontologies.codes.registry_labels import legal_category_label, staff_band_label
from ontologies.errors import InputError, Message
from ontologies.namespaces import PREFIXES, expand
from ontologies.text import fold

Json = dict[str, Any]
Parsed = TypeVar("Parsed")

FIRM_TYPE = {"id": expand("rov:RegisteredOrganization"), "name": "Firm (SIREN)"}
BATCH_SIZE = 50
MOST_QUERIES = 500
MOST_IDS = 1000
DEFAULT_CANDIDATES, MOST_CANDIDATES = 5, 25
PREVIEW = {"width": 420, "height": 160}
SIREN_DIGITS, SIRET_DIGITS = 9, 14
PAGE = 10
_SHOWN = 200  # characters of a faulty name, in an error


@dataclass
class ReconciledFirm:
    """A firm of the index, as a spreadsheet sees it."""

    card: Card
    index: SearchIndex

    @property
    def locations(self) -> list[dict[str, Any]]:
        return self.card["locations"] or []

    @property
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


# The columns that a reconciled spreadsheet can pull in. None holds personal data.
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


def _cells(firm: ReconciledFirm, name: str) -> list[dict[str, Any]]:
    found = PROPERTIES[name][1](firm)
    values = dict.fromkeys(value for value in (found if isinstance(found, list) else [found]) if value is not None)
    return [{{bool: "bool", float: "float"}.get(type(value), "str"): value} for value in values]


class BatchTooLargeError(InputError):
    status = 413


class Entity(BaseModel):
    id: str


Value = str | int | float | bool | Entity | None


class Given(BaseModel):
    pid: str
    v: Value | list[Value] = None


class ReconciliationQuery(BaseModel):
    query: str | int | None = None
    type: str | list[str] | None = None
    limit: int = Field(DEFAULT_CANDIDATES, ge=0)
    properties: list[Given] = []

    def value(self, *names: str) -> str | None:
        """The first value given for one of these properties. A spreadsheet's number 57000.0 is the code 57000."""
        for given in self.properties:
            for value in given.v if isinstance(given.v, list) else [given.v]:
                if given.pid in names and value not in (None, ""):
                    return value.id if isinstance(value, Entity) else str(value).removesuffix(".0")
        return None


class Extension(BaseModel):
    ids: list[str]
    properties: list[Entity]


_BATCH, _EXTENSION = TypeAdapter(dict[str, ReconciliationQuery]), TypeAdapter(Extension)


def manifest(snapshot: Snapshot, url: str, root: str) -> Json:
    """The service's description of itself. `url` is the service's own address, and `root` the server's."""
    return {
        "versions": ["0.2"],
        "name": "Enseigne: French firms",
        "identifierSpace": firm_iri(snapshot.base_uri),
        "schemaSpace": PREFIXES["ens"],
        "defaultTypes": [FIRM_TYPE],
        "batchSize": BATCH_SIZE,
        "view": {"url": firm_iri(root, "{{id}}")},
        "preview": {"url": url + "/preview?id={{id}}", **PREVIEW},
        "suggest": {kind: {"service_url": url, "service_path": f"/suggest/{kind}"} for kind in SUGGESTED},
        "extend": {"propose_properties": {"service_url": url, "service_path": "/properties"}},
    }


def reconcile(snapshot: Snapshot, batch: str) -> Json:
    """The candidates for each query of a batch in JSON."""
    questions = _parse(_BATCH, "queries", batch)
    if len(questions) > MOST_QUERIES:
        raise BatchTooLargeError(Message("A batch may hold %(most)s queries at most.", most=MOST_QUERIES))
    return {key: {"result": _answer(snapshot, question)} for key, question in questions.items()}


def extend(snapshot: Snapshot, text: str) -> Json:
    """The columns that a request in JSON asks for, for each of its firms."""
    asked = _parse(_EXTENSION, "extend", text)
    names = list(dict.fromkeys(wanted.id for wanted in asked.properties))
    if unknown := [name for name in names if name not in PROPERTIES]:
        raise InputError(
            Message(
                "There is no property called %(name)r. There are: %(choices)s.",
                name=unknown[0][:_SHOWN],
                choices=", ".join(PROPERTIES),
            )
        )
    if len(asked.ids) > MOST_IDS:
        raise BatchTooLargeError(Message("Data can be fetched for %(most)s identifiers at a time.", most=MOST_IDS))
    firms = {identifier: firm_of(snapshot, identifier) for identifier in asked.ids}
    return {
        "meta": [_property(name) for name in names],
        "rows": {key: {name: _cells(firm, name) if firm else [] for name in names} for key, firm in firms.items()},
    }


def proposed_properties(limit: int | None) -> Json:
    return {"type": FIRM_TYPE["id"], "properties": [_property(name) for name in PROPERTIES][:limit]}


def firm_of(snapshot: Snapshot, text: str) -> ReconciledFirm | None:
    """The firm with this SIREN, SIRET or IRI."""
    index = open_index(snapshot)
    identifier = identifier_in(text[:LONGEST_TEXT].rpartition("/")[2])
    cards = index.best(queries.identified(identifier), 1) if identifier else []
    return ReconciledFirm(cards[0], index) if cards else None


def name_of(firm: ReconciledFirm) -> str:
    return str(firm.card["name"] or next(iter(firm.card["names"] or ()), firm.card["siren"]))


def _parse(model: TypeAdapter[Parsed], parameter: str, text: str) -> Parsed:
    try:
        return model.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (parameter, *first["loc"])))[:_SHOWN]
        raise InputError(Message("`%(name)s` cannot be read: %(cause)s.", name=where, cause=first["msg"])) from None


def _answer(snapshot: Snapshot, question: ReconciliationQuery) -> list[Json]:
    types = [question.type] if isinstance(question.type, str) else question.type or ()
    if any(types) and FIRM_TYPE["id"] not in types:
        return []
    verdict, limit = FirmMatch("unknown", []), min(question.limit, MOST_CANDIDATES)
    if code := question.value("siret", "sirets", "siren"):
        # A spreadsheet drops leading zeros.
        digits = SIREN_DIGITS if len(code) <= SIREN_DIGITS else SIRET_DIGITS
        verdict = match_name(snapshot, code.zfill(digits), limit=limit)
    if verdict.status != "match":
        name = str(question.query or question.value("name", "legal_name") or "")
        town = question.value("commune") or question.value("town", "city", "department")
        verdict = match_name(snapshot, name, town, question.value("postcode"), limit, question.value("activity"))
    return [
        {
            "id": candidate.siren,
            "name": candidate.name,
            "description": firm.summary,
            "score": candidate.score,
            "match": candidate.siren == verdict.siren,
            "type": [FIRM_TYPE],
        }
        for candidate in verdict.candidates[:limit]
        if (firm := firm_of(snapshot, candidate.siren))
    ]


def _property(name: str) -> Json:
    return {"id": name, "name": PROPERTIES[name][0]}


def _entities(snapshot: Snapshot, prefix: str, wanted: int) -> list[Json]:
    index, named = open_index(snapshot), firm_of(snapshot, prefix)
    firms = [named] if named else [ReconciledFirm(card, index) for card in firms_starting(prefix, index, wanted)]
    return [
        {"id": firm.card["siren"], "name": name_of(firm), "description": firm.summary, "notable": [FIRM_TYPE]}
        for firm in firms
    ]


def _types(snapshot: Snapshot, prefix: str, wanted: int) -> list[Json]:
    return [FIRM_TYPE] if fold(prefix) in fold(f"{FIRM_TYPE['name']} {FIRM_TYPE['id']} company entreprise") else []


def _properties(snapshot: Snapshot, prefix: str, wanted: int) -> list[Json]:
    return [_property(name) for name, (label, _) in PROPERTIES.items() if fold(prefix) in fold(f"{name} {label}")]


SUGGESTED = {"entity": _entities, "type": _types, "property": _properties}


def suggested(snapshot: Snapshot, kind: str, prefix: str, cursor: int) -> Json:
    """One page of the entities, types or properties that the prefix may begin."""
    if not 0 <= cursor <= MOST_IDS or len(prefix) > LONGEST_TEXT:
        raise InputError(
            Message(
                "The cursor should be from 0 to %(most)s, and the prefix within %(longest)s characters.",
                most=MOST_IDS,
                longest=LONGEST_TEXT,
            )
        )
    return {"result": SUGGESTED[kind](snapshot, prefix.strip(), cursor + PAGE)[cursor : cursor + PAGE]}
