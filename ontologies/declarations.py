"""Declares the properties and classes that a file uses, so that OWL tools need neither guess nor fetch."""

from collections.abc import Iterable

from ontologies.namespaces import ENS, shorten
from ontologies.statements import CLASS, DCT, LABEL, OWL, SKOS, TYPE, XKOS, Statement, Text

DECLARATIONS = {
    OWL + kind for kind in ("AnnotationProperty", "ObjectProperty", "DatatypeProperty", "NamedIndividual", "Class")
}


def declared(statements: Iterable[Statement]) -> list[Statement]:
    """SKOS is declared as annotations: it describes classes, which OWL DL allows of annotations only."""
    found = list(dict.fromkeys(statements))
    known = {subject for subject, predicate, value in found if predicate == TYPE and value in DECLARATIONS}
    properties = {predicate for _, predicate, _ in found if predicate.startswith((SKOS, XKOS, DCT, ENS))} - known
    classes = {str(value) for _, predicate, value in found if predicate == TYPE and str(value).startswith(SKOS)} - known
    found += [(name, TYPE, OWL + "AnnotationProperty") for name in sorted(properties)]
    for name in sorted(classes):
        found += [(name, TYPE, CLASS), (name, LABEL, Text(shorten(name)))]
    return found
