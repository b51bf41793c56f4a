"""Findings as N-Triples lines, each fact with its evidence."""

import hashlib
from collections.abc import Iterator

from extractors.model import Address, Assertion, Contact, Evidence, SiteReading
from ontologies.namespaces import expand
from ontologies.rdf.statements import iri, literal

PROPERTIES = {
    "website": "schema:url",
    "phone": "schema:telephone",
    "fax": "schema:faxNumber",
    "email": "schema:email",
    "profile": "schema:sameAs",
    "hours": "schema:openingHours",
    "address": "schema:address",
    "activity": "ens:activity",
    "product": "ens:product",
    "job": "ens:job",
    "topic": "ens:topic",
    "qualification": "ens:qualification",
    "wikidata": "owl:sameAs",
    "siren": "ens:siren",
}
CONCEPT_KINDS = ("activity", "product", "job", "topic")
IRI_KINDS = (*CONCEPT_KINDS, "website", "profile", "wikidata")
ADDRESS_PROPERTIES = {
    "number": "locn:locatorDesignator",
    "street": "locn:thoroughfare",
    "supplement": "locn:addressArea",
    "box": "locn:poBox",
    "postcode": "locn:postCode",
    "city": "locn:postName",
    "cedex": "ens:cedex",
}
_SCHEME_KINDS = {"naf": "activity", "naf2025": "activity", "cpf": "product", "rome": "job"}


def concept_kind(scheme: str) -> str:
    return _SCHEME_KINDS.get(scheme, "topic")


def minted(base: str, kind: str, *parts: str) -> str:
    """An IRI that hashes an owner with some content, so that it is the same in every build."""
    return f"{base}id/{kind}/{hashlib.blake2b('|'.join(parts).encode(), digest_size=10).hexdigest()}"


def statement(subject: str, predicate: str, term: str) -> str:
    """`subject` is an IRI, `predicate` a prefixed name and `term` an N-Triples term."""
    return f"{iri(subject)} <{expand(predicate)}> {term} ."


def value_term(kind: str, value: str, base: str, owner: str) -> str:
    if kind == "address":
        return iri(minted(base, "address", owner, value))
    return iri(value) if kind in IRI_KINDS else literal(value)


def evidence_triples(
    node: str, about: str, predicate: str, term: str, evidence: Evidence, author: str | None = None
) -> Iterator[str]:
    yield statement(node, "rdf:type", iri(expand("ens:Evidence")))
    yield statement(node, "ens:about", iri(about))
    yield statement(node, "ens:property", iri(expand(predicate)))
    yield statement(node, "rdf:value", term)
    yield statement(node, "prov:generatedAtTime", literal(evidence.fetched, datatype=expand("xsd:dateTime")))
    yield statement(node, "ens:extractor", literal(evidence.extractor))
    yield statement(node, "ens:confidence", literal(f"{evidence.confidence:.2f}", datatype=expand("xsd:decimal")))
    if evidence.page:
        yield statement(node, "prov:wasDerivedFrom", iri(evidence.page))
    if evidence.quote:
        yield statement(node, "oa:exact", literal(evidence.quote))
    if author:
        yield statement(node, "dct:creator", literal(author))


def findings(reading: SiteReading) -> Iterator[tuple[str, str, Contact | Address | Assertion]]:
    """Kind, value and finding, for all that a site shows: its owner's and other people's."""
    for kind, found in reading.contacts_by_kind().items():
        yield from ((kind, contact.value, contact) for contact in found)
    yield from (("address", address.text, address) for address in reading.addresses)
    yield from ((concept_kind(found.scheme), found.concept, found) for found in reading.assertions)


def is_own(finding: Contact | Address | Assertion) -> bool:
    return isinstance(finding, Assertion) or finding.role == "own"


def reading_triples(reading: SiteReading, owner: str, base: str) -> Iterator[str]:
    """What a site says of its owner, before any registry record is involved."""
    yield statement(owner, "rdf:type", iri(expand("schema:Organization")))
    for kind, value, finding in findings(reading):
        if not is_own(finding):
            continue
        term = value_term(kind, value, base, owner)
        yield statement(owner, PROPERTIES[kind], term)
        node = minted(base, "evidence", owner, kind, value)
        yield from evidence_triples(node, owner, PROPERTIES[kind], term, finding.evidence)
        if isinstance(finding, Address):
            yield from _address_triples(minted(base, "address", owner, value), finding)


def _address_triples(node: str, address: Address) -> Iterator[str]:
    yield statement(node, "rdf:type", iri(expand("locn:Address")))
    yield statement(node, "locn:fullAddress", literal(address.text))
    for field, predicate in ADDRESS_PROPERTIES.items():
        if value := getattr(address, field):
            yield statement(node, predicate, literal(value))
