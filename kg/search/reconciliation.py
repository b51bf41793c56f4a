"""The Reconciliation Service API 0.2, which OpenRefine speaks. An entity's identifier is its SIREN."""

from typing import Any, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from kg.graph.iris import firm_iri
from kg.graph.snapshots import Snapshot
from kg.search.index import open_index
from kg.search.matching import FirmMatch, match_name
from kg.search.properties import PROPERTIES, ReconciledFirm, cells
from kg.search.query_parser import identifier_in
from kg.search.ranking import queries
from kg.search.request import LONGEST_TEXT
from kg.search.suggestions import firms_starting
from ontologies.errors import InputError
from ontologies.namespaces import PREFIXES, expand
from ontologies.text import fold

Json = dict[str, Any]
Parsed = TypeVar("Parsed")

FIRM_TYPE = {"id": expand("rov:RegisteredOrganization"), "name": "Firm (SIREN)"}
BATCH_SIZE = 50
MOST_QUERIES = 500
MOST_IDS = 1000
MOST_CANDIDATES = 25
PAGE = 10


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
    limit: int = Field(5, ge=0)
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
    """`url` is the service's own address, and `root` the server's."""
    return {
        "versions": ["0.2"],
        "name": "Enseigne: French firms",
        "identifierSpace": firm_iri(snapshot.base_uri),
        "schemaSpace": PREFIXES["ens"],
        "defaultTypes": [FIRM_TYPE],
        "batchSize": BATCH_SIZE,
        "view": {"url": firm_iri(root, "{{id}}")},
        "preview": {"url": url + "/preview?id={{id}}", "width": 420, "height": 160},
        "suggest": {kind: {"service_url": url, "service_path": f"/suggest/{kind}"} for kind in SUGGESTED},
        "extend": {"propose_properties": {"service_url": url, "service_path": "/properties"}},
    }


def reconcile(snapshot: Snapshot, batch: str) -> Json:
    questions = _parse(_BATCH, "queries", batch)
    if len(questions) > MOST_QUERIES:
        raise BatchTooLargeError(f"A batch may hold {MOST_QUERIES} queries at most.")
    return {key: {"result": _answer(snapshot, question)} for key, question in questions.items()}


def extend(snapshot: Snapshot, text: str) -> Json:
    asked = _parse(_EXTENSION, "extend", text)
    names = list(dict.fromkeys(wanted.id for wanted in asked.properties))
    if unknown := [name for name in names if name not in PROPERTIES]:
        raise InputError(f"There is no property called {unknown[0][:60]!r}. There are: {', '.join(PROPERTIES)}.")
    if len(asked.ids) > MOST_IDS:
        raise BatchTooLargeError(f"Data can be fetched for {MOST_IDS} identifiers at a time.")
    firms = {identifier: firm_of(snapshot, identifier) for identifier in asked.ids}
    return {
        "meta": [_property(name) for name in names],
        "rows": {key: {name: cells(firm, name) if firm else [] for name in names} for key, firm in firms.items()},
    }


def proposed_properties(limit: int | None) -> Json:
    return {"type": FIRM_TYPE["id"], "properties": [_property(name) for name in PROPERTIES][:limit]}


def firm_of(snapshot: Snapshot, text: str) -> ReconciledFirm | None:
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
        where = ".".join(map(str, (parameter, *first["loc"])))[:200]
        raise InputError(f"`{where}` cannot be read: {first['msg']}.") from None


def _answer(snapshot: Snapshot, question: ReconciliationQuery) -> list[Json]:
    types = [question.type] if isinstance(question.type, str) else question.type or ()
    if any(types) and FIRM_TYPE["id"] not in types:
        return []
    verdict, limit = FirmMatch("unknown", []), min(question.limit, MOST_CANDIDATES)
    if code := question.value("siret", "sirets", "siren"):
        # A spreadsheet drops leading zeros.
        verdict = match_name(snapshot, code.zfill(9 if len(code) <= 9 else 14), limit=limit)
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
    if not 0 <= cursor <= MOST_IDS or len(prefix) > LONGEST_TEXT:
        raise InputError(f"The cursor should be from 0 to {MOST_IDS}, and the prefix within {LONGEST_TEXT} characters.")
    return {"result": SUGGESTED[kind](snapshot, prefix.strip(), cursor + PAGE)[cursor : cursor + PAGE]}
