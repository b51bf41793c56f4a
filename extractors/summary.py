"""A site's reading as the plain object that `enseigne extract` prints."""

from dataclasses import asdict
from typing import Any

from extractors.fields.registry import FIELD_KINDS
from extractors.model import Address, Assertion, Contact, Evidence, SiteReading
from ontologies.codes.schemes import SCHEMES, concept_iri
from ontologies.namespaces import shorten

_CONCEPT_LISTS = {"activities": "naf", "products": "cpf", "jobs": "rome"}
_FIRST_LISTS = ("identifiers", "addresses", "phones", "faxes", "emails", "profiles")  # then any other kind's
_ADDRESS_FIELDS = ("number", "street", "supplement", "box", "postcode", "city", "cedex", "commune", "text", "role")


def asserted_codes(reading: SiteReading, scheme: str) -> dict[str, Assertion]:
    """The official codes asserted in a scheme, best first."""
    codes: dict[str, Assertion] = {}
    for assertion in reading.assertions:
        if assertion.scheme == scheme:
            codes.setdefault(assertion.code, assertion)
    return codes


def summary(site: str, reading: SiteReading) -> dict[str, Any]:
    """One list for each registered kind of field, then the concepts, and what was set aside."""
    fields = {kind.plural: [_contact(found, "value") for found in reading.of_kind(kind.name)] for kind in FIELD_KINDS}
    fields["identifiers"] = [_contact(found, "siren") | {"siret": found.siret} for found in reading.identifiers]
    fields["addresses"] = [_address(address) for address in reading.addresses]
    unofficial = [
        a for a in reading.assertions if a.scheme not in SCHEMES or a.concept != concept_iri(a.scheme, a.code)
    ]
    return {
        "site": site,
        "kind": reading.kind,
        "names": reading.names,
        **dict.fromkeys(_FIRST_LISTS) | fields,
        **{
            name: [_concept(assertion) for assertion in asserted_codes(reading, scheme).values()]
            for name, scheme in _CONCEPT_LISTS.items()
        },
        "topics": [{"concept": shorten(a.concept), "scheme": a.scheme} | _concept(a) for a in unofficial],
        "mentions": _mentions(reading),
        "rejected": [asdict(rejection) for rejection in reading.rejections],
    }


def _mentions(reading: SiteReading) -> list[dict[str, str]]:
    distinct = dict.fromkeys((m.text, m.scheme, m.code, m.page) for m in reading.mentions)
    return [{"text": text, "scheme": scheme, "code": code, "page": page} for text, scheme, code, page in distinct]


def _contact(contact: Contact, key: str) -> dict[str, Any]:
    return {key: contact.value, "role": contact.role, "evidence": _source(contact.evidence)}


def _address(address: Address) -> dict[str, Any]:
    parts = {name: getattr(address, name) for name in _ADDRESS_FIELDS}
    return parts | {"street": address.street or address.box, "evidence": _source(address.evidence)}


def _concept(assertion: Assertion) -> dict[str, Any]:
    return {"code": assertion.code, "score": assertion.evidence.confidence, "evidence": _source(assertion.evidence)}


def _source(evidence: Evidence) -> dict[str, str]:
    return {"page": evidence.page, "quote": evidence.quote}
