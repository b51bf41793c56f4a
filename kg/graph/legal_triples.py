"""Labels for the legal categories in use."""

from collections.abc import Iterable, Iterator

from extractors.rdf import statement
from ontologies.codes.registry_labels import legal_category_label
from ontologies.namespaces import PREFIXES
from ontologies.rdf.statements import literal


def legal_category_triples(codes: Iterable[str]) -> Iterator[str]:
    for code in codes:
        category = PREFIXES["cj"] + code
        yield statement(category, "skos:notation", literal(code))
        for language in ("fr", "en"):
            if label := legal_category_label(code, language):
                yield statement(category, "rdfs:label", literal(label, language))
