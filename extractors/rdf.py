"""The one emitter: facts, their evidence and their addresses as N-Triples lines. The store loads what it yields."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from extractors.fields.registry import KINDS
from extractors.iris import firm_namespace, minted, namespace
from extractors.model import Address, Fact, FirmAddress, SiteReading, own_facts
from ontologies.loading.layers import core_statements
from ontologies.namespaces import expand
from ontologies.rdf.statements import iri, literal

CERTIFIED_ACTIVITY = "ens:certifiedActivity"  # apart from ens:activity, so that a query chooses its basis
ADDRESS_PREDICATES = {  # by field of `FirmAddress`
    "value": "locn:fullAddress",
    "number": "locn:locatorDesignator",
    "street": "locn:thoroughfare",
    "supplement": "locn:addressArea",
    "box": "locn:poBox",
    "postcode": "locn:postCode",
    "town": "locn:postName",
    "cedex": "ens:cedex",
    "country": "locn:adminUnitL1",
    "former_commune": "ens:formerCommune",
    "precision": "ens:precision",
    "ban_id": "locn:addressId",
}
BAN_PAGE = "https://adresse.data.gouv.fr/carte-base-adresse-nationale?id="
BAN_ID = re.compile(r"^[0-9A-Za-z_-]+$")
_LITERAL_TYPES = ("text", "number", "phone", "email")
_DATE_TIME, _DECIMAL, _INTEGER, _WKT = map(expand, ("xsd:dateTime", "xsd:decimal", "xsd:integer", "geo:wktLiteral"))


def statement(subject: str, predicate: str, term: str) -> str:
    """One line. `subject` is an IRI, `predicate` a prefixed name and `term` an N-Triples term."""
    return f"{iri(subject)} {_named(predicate)} {term} ."


@cache
def kind_of(predicate: str) -> str:
    """The name of the kind of fact that has this property, given as an IRI."""
    kinds = {expand(kind.predicate): kind.name for kind in KINDS.values()} | {expand(CERTIFIED_ACTIVITY): "activity"}
    return kinds[predicate]


def kind_triples() -> Iterator[str]:
    """Declares and labels the property of each kind of fact, unless it is the core ontology's or OWL's own."""
    declared = {subject for subject, _, _ in core_statements()}
    for kind in KINDS.values():
        predicate = expand(kind.predicate)
        if predicate in declared or kind.predicate.startswith("owl:"):
            continue
        owl_class = "owl:DatatypeProperty" if kind.value_type in _LITERAL_TYPES else "owl:ObjectProperty"
        yield statement(predicate, "rdf:type", _named(owl_class))
        for language in ("en", "fr"):
            yield statement(predicate, "rdfs:label", literal(kind.label(language), language))


def fact_triples(fact: Fact, base: str) -> list[str]:
    """The fact and its evidence. An activity's counterpart is stated too, with evidence that leads to the first."""
    node = evidence_iri(fact, base)
    lines = _stated(fact, node, base)
    if fact.counterpart:
        evidence = replace(fact.evidence, extractor=f"recoding of {fact.value.rpartition('/')[2]}")
        recoded = replace(fact, value=fact.counterpart, evidence=evidence)
        recoded_node = evidence_iri(recoded, base)
        lines += [*_stated(recoded, recoded_node, base), statement(recoded_node, "ens:recodedFrom", iri(node))]
    return lines


def address_triples(address: FirmAddress, base: str) -> Iterator[str]:
    """The components and the point of the address that a fact of kind "address" leads to."""
    node = minted(base, "address", address.owner, address.value)
    yield statement(node, "rdf:type", _named("locn:Address"))
    for field, predicate in ADDRESS_PREDICATES.items():
        if value := getattr(address, field):
            yield statement(node, predicate, literal(value))
    if address.commune:
        yield statement(node, "ens:commune", iri(namespace(base, "commune") + address.commune))
    if address.ban_id and BAN_ID.match(address.ban_id):
        yield statement(node, "rdfs:seeAlso", iri(BAN_PAGE + address.ban_id))
    if address.lon is not None and address.lat is not None:
        point, position = f"{node}#point", f"POINT({address.lon:.6f} {address.lat:.6f})"
        yield statement(node, "geo:hasGeometry", iri(point))
        yield statement(point, "geo:asWKT", literal(position, datatype=_WKT))


def written_address_triples(address: FirmAddress, base: str) -> Iterator[str]:
    """Those of an address that was not geocoded. Its commune is the geocoder's to say: Paris becomes a district."""
    return address_triples(address._replace(commune=None), base)


def reading_triples(reading: SiteReading, owner: str, base: str) -> Iterator[str]:
    """What a site says of its `owner`, an IRI, as it is written: no registry record is used, and nothing is masked."""
    owner = owner.removeprefix(firm_namespace(base))
    yield from owner_triples(owner)
    for fact, finding in own_facts(reading, owner):
        yield from fact_triples(fact, base)
        if isinstance(finding, Address):
            yield from written_address_triples(FirmAddress.of(owner, fact.value, finding), base)


def owner_triples(owner: str) -> list[str]:
    """The class of a site's owner, where that is an IRI. The registry describes the firm that has a SIREN."""
    return [] if owner.isdigit() else [statement(owner, "rdf:type", _named("schema:Organization"))]


def evidence_iri(fact: Fact, base: str) -> str:
    """The same in every build, for one value that one source gives."""
    source = fact.basis, fact.evidence.page, fact.evidence.extractor
    return minted(base, "evidence", fact.siret or fact.owner, fact.kind, fact.value, *source)


def _stated(fact: Fact, node: str, base: str) -> list[str]:
    evidence, value = fact.evidence, _value_term(fact, base)
    owner = iri(firm_namespace(base) + fact.owner if fact.owner.isdigit() else fact.owner)
    establishment = fact.siret and iri(namespace(base, "establishment") + fact.siret)
    certified = fact.basis == "certified" and fact.kind == "activity"
    predicate = _named(CERTIFIED_ACTIVITY if certified else KINDS[fact.kind].predicate)
    lines = [f"{owner} {predicate} {value} ."]
    if establishment and fact.kind != "address":  # it has that address from the registry
        lines.append(f"{establishment} {predicate} {value} .")
    described = {
        "rdf:type": _named("ens:Evidence"),
        "ens:about": owner,
        "ens:establishment": establishment,
        "ens:property": predicate,
        "rdf:value": value,
        "ens:basis": literal(fact.basis),
        "prov:wasDerivedFrom": evidence.page and iri(evidence.page),
        "oa:exact": evidence.quote and literal(evidence.quote),
        "prov:generatedAtTime": literal(evidence.fetched, datatype=_DATE_TIME),
        "ens:extractor": literal(evidence.extractor),
        "ens:confidence": literal(f"{evidence.confidence:.2f}", datatype=_DECIMAL),
        "dct:creator": evidence.author and literal(evidence.author),
    }
    subject = iri(node)
    return lines + [f"{subject} {_named(name)} {term} ." for name, term in described.items() if term]


def _value_term(fact: Fact, base: str) -> str:
    value_type = KINDS[fact.kind].value_type
    if value_type == "address":  # given for an establishment, it is that establishment's own, not a copy of it
        return iri(minted(base, "address", fact.siret or fact.owner, fact.value))
    if value_type == "number":
        return literal(fact.value, datatype=_INTEGER)
    return literal(fact.value) if value_type in _LITERAL_TYPES else iri(fact.value)


@cache
def _named(prefixed: str) -> str:
    return f"<{expand(prefixed)}>"
