"""The Reconciliation Service API 0.2, which OpenRefine speaks: one service for SIRENs, and one for SIRETs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from extractors.matching.linkage import Establishment, Listing, Verdict, decide, locate
from kg.graph.iris import establishment_iri, firm_iri
from kg.graph.snapshots import Snapshot
from kg.search.identifiers import SIREN_DIGITS
from kg.search.matching import Directory, open_directory
from kg.search.reconciliation.queries import MOST_VALUES, Extension, ReconciliationQuery
from kg.search.reconciliation.records import PROPERTIES, Record, identifier_of, records_of
from kg.search.request import LONGEST_TEXT
from ontologies.codes.schemes import EDITIONS
from ontologies.errors import InputError, Message
from ontologies.namespaces import PREFIXES, expand
from ontologies.text import fold

Json = dict[str, Any]
Parsed = TypeVar("Parsed")

BATCH_SIZE = 50
MOST_QUERIES = 500
MOST_IDS = 1000
MOST_CANDIDATES = 25
PREVIEW = {"width": 420, "height": 160}
PAGE = 10
_SHOWN = 200  # characters of a faulty name, in an error
_BATCH, _EXTENSION = TypeAdapter(dict[str, ReconciliationQuery]), TypeAdapter(Extension)


class BatchTooLargeError(InputError):
    status = 413


@dataclass(frozen=True)
class Service:
    """The API allows a service only one kind of identifier."""

    title: str
    type: Json
    iri: Callable[[str, str], str]
    by_siret: bool = False

    def manifest(self, snapshot: Snapshot, url: str, root: str) -> Json:
        """The service's description of itself. `url` is the service's own address, and `root` the server's."""
        return {
            "versions": ["0.2"],
            "name": self.title,
            "identifierSpace": self.iri(snapshot.base_uri, ""),
            "schemaSpace": PREFIXES["ens"],
            "defaultTypes": [self.type],
            "batchSize": BATCH_SIZE,
            "view": {"url": self.iri(root, "{{id}}")},
            "preview": {"url": url + "/preview?id={{id}}", **PREVIEW},
            "suggest": {
                kind: {"service_url": url, "service_path": f"/suggest/{kind}"}
                for kind in ("entity", "type", "property")
            },
            "extend": {"propose_properties": {"service_url": url, "service_path": "/properties"}},
        }

    def reconcile(self, snapshot: Snapshot, batch: str) -> Json:
        """The candidates for each query of a batch in JSON."""
        questions = _parse(_BATCH, "queries", batch)
        if len(questions) > MOST_QUERIES:
            raise BatchTooLargeError(Message("A batch may hold %(most)s queries at most.", most=MOST_QUERIES))
        for question in questions.values():
            if any(
                len(question.values(pid)) > MOST_VALUES
                for pid in {given.pid for given in question.properties} - {"sirets"}
            ):
                raise BatchTooLargeError(Message("A property may have %(most)s values at most.", most=MOST_VALUES))
        return {key: {"result": self._answer(snapshot, question)} for key, question in questions.items()}

    def proposed_properties(self, limit: int | None) -> Json:
        return {"type": self.type["id"], "properties": [_property(name) for name in PROPERTIES][:limit]}

    def suggested(self, snapshot: Snapshot, kind: str, prefix: str, cursor: int) -> Json:
        """One page of the entities, types or properties that the prefix may begin."""
        if not 0 <= cursor <= MOST_IDS or len(prefix) > LONGEST_TEXT:
            raise InputError(
                Message(
                    "The cursor should be from 0 to %(most)s, and the prefix within %(longest)s characters.",
                    most=MOST_IDS,
                    longest=LONGEST_TEXT,
                )
            )
        prefix = fold(prefix.strip())
        if kind == "entity":
            found = self._entities(snapshot, prefix, cursor + PAGE)
        elif kind == "type":
            found = [self.type] if prefix in fold(" ".join([*self.type.values(), "company entreprise"])) else []
        else:
            found = [_property(name) for name, (label, _) in PROPERTIES.items() if prefix in fold(f"{name} {label}")]
        return {"result": found[cursor : cursor + PAGE]}

    def _entities(self, snapshot: Snapshot, prefix: str, wanted: int) -> list[Json]:
        directory, each = open_directory(snapshot), wanted if self.by_siret else 1
        found = _identified(directory, identifier_of(prefix) or "")[:each] or directory.starting_with(
            prefix, wanted, each
        )
        return [self._entity(snapshot, one) | {"notable": [self.type]} for one in found if self._id(one)]

    def _answer(self, snapshot: Snapshot, question: ReconciliationQuery) -> list[Json]:
        types = [question.type] if isinstance(question.type, str) else question.type or ()
        if any(types) and self.type["id"] not in types:
            return []
        verdict = _verdict(open_directory(snapshot), question)
        links = verdict.links if self.by_siret else verdict.firms
        sure = verdict.siret if self.by_siret else verdict.siren
        return [
            self._entity(snapshot, link.establishment)
            | {"score": link.score, "match": self._id(link.establishment) == sure, "type": [self.type]}
            | {"features": [{"id": clue, "value": True} for clue in link.clues]}
            for link in links
            if self._id(link.establishment)
        ][: min(question.limit, MOST_CANDIDATES)]

    def _id(self, one: Establishment) -> str | None:
        return one.siret if self.by_siret else one.siren

    def _entity(self, snapshot: Snapshot, one: Establishment) -> Json:
        name = one.label if self.by_siret or not one.names else one.names[0]
        concepts = (snapshot.vocabulary().by_code(edition, one.activity or "") for edition in EDITIONS)
        activity = next((concept.label for concept in concepts if concept), None)
        sign = None if self.by_siret else next(iter(one.signs), None)
        parts = self._id(one), sign, one.address, activity, None if one.active else "fermé"
        return {"id": self._id(one), "name": name, "description": " · ".join(filter(None, parts))}


FIRMS = Service(
    "Enseigne: French firms", {"id": expand("rov:RegisteredOrganization"), "name": "Firm (SIREN)"}, firm_iri
)
ESTABLISHMENTS = Service(
    "Enseigne: French establishments",
    {"id": expand("org:Site"), "name": "Establishment (SIRET)"},
    establishment_iri,
    True,
)


def _verdict(directory: Directory, question: ReconciliationQuery) -> Verdict:
    """An identifier decides alone. Among those of several firms, the rest of the row does."""
    named: dict[str, list[Establishment]] = {}
    for identifier in question.identifiers()[:MOST_IDS]:
        if found := _identified(directory, identifier):
            named.setdefault(identifier[:SIREN_DIGITS], found)
    if not named:
        return directory.match(question.row())
    listing = directory.read(question.row())
    if len(named) == 1:
        [found] = named.values()
        is_named = found[0].siret in question.identifiers()  # then no address can gainsay it
        return locate(Listing() if is_named else listing, found, directory.rarity)
    weighed = decide(listing, [one for found in named.values() for one in found], directory.rarity)
    if weighed.siren:
        return weighed
    return Verdict("ambiguous", [locate(listing, found, directory.rarity).links[0] for found in named.values()])


def _identified(directory: Directory, identifier: str) -> list[Establishment]:
    """An establishment that the graph lacks stands for its firm, and for none of the others."""
    own = directory.establishments(identifier[:SIREN_DIGITS])
    if len(identifier) == SIREN_DIGITS:
        return own
    return [one for one in own if one.siret == identifier] or [
        Establishment(one.siren, None, one.names) for one in own[:1]
    ]


def extend(snapshot: Snapshot, text: str) -> Json:
    """The columns that a request in JSON asks for, for each of its firms or establishments."""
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
    records = _records(snapshot, asked.ids)
    return {
        "meta": [_property(name) for name in names],
        "rows": {key: {name: _cells(one, name) if one else [] for name in names} for key, one in records.items()},
    }


def preview(snapshot: Snapshot, text: str) -> list[str] | None:
    """The name of the firm or establishment with this SIREN, SIRET or IRI, then a few lines about it."""
    if not (one := _records(snapshot, [text])[text]):
        return None
    summary = " · ".join(filter(None, (one.siren, one.town, one.activity, "fermé" if one.active is False else None)))
    return [one.name, *filter(None, (summary, *(one.home.get("shop_names") or ()), one.street, one.contact("website")))]


def _records(snapshot: Snapshot, texts: list[str]) -> dict[str, Record | None]:
    identifiers = {text: identifier_of(text) or "" for text in texts}
    records = records_of(snapshot, set(identifiers.values()))
    return {text: records.get(identifier) for text, identifier in identifiers.items()}


def _cells(record: Record, name: str) -> list[dict[str, Any]]:
    found = PROPERTIES[name][1](record)
    values = dict.fromkeys(value for value in (found if isinstance(found, list) else [found]) if value is not None)
    return [{{bool: "bool", float: "float"}.get(type(value), "str"): value} for value in values]


def _parse(model: TypeAdapter[Parsed], parameter: str, text: str) -> Parsed:
    try:
        return model.validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, (parameter, *first["loc"])))[:_SHOWN]
        raise InputError(Message("`%(name)s` cannot be read: %(cause)s.", name=where, cause=first["msg"])) from None


def _property(name: str) -> Json:
    return {"id": name, "name": PROPERTIES[name][0]}
