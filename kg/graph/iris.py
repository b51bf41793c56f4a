"""The IRIs of the graph's things. With no identifier, a function gives what all the IRIs of its kind start with.

Addresses and evidence are minted by the emitter, in `extractors.rdf`, under the same namespaces.
"""

import re

from extractors.iris import firm_namespace, minted, namespace


def firm_iri(base: str, siren: str = "") -> str:
    return firm_namespace(base) + siren


def establishment_iri(base: str, siret: str = "") -> str:
    return namespace(base, "establishment") + siret


def place_iri(base: str, kind: str, code: str = "") -> str:
    """`kind` is commune, epci, department or region."""
    return namespace(base, kind) + code


def manager_iri(base: str, siren: str, name: str) -> str:
    return minted(base, "manager", siren, name)


def code_of(iri: str) -> str:
    """The SIREN, SIRET or official code that ends an IRI."""
    return iri.rpartition("/")[2]


def owned_pattern(base: str) -> str:
    """A regular expression for the IRIs of firms, and of the things that belong to one firm."""
    parts = [namespace(base, thing) for thing in ("address", "evidence", "manager")]
    starts = "|".join([firm_iri(base), establishment_iri(base), *parts])
    return "^(" + re.sub(r"[.+*?^$()\[\]]", r"\\\g<0>", starts) + ")"
