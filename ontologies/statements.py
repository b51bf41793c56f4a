"""RDF statements as plain tuples, and the terms that the vocabularies are written in.

A store would rewrite some datatypes, and rdflib some values: tuples keep a file's statements exactly as they are.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ontologies.namespaces import ENS, PREFIXES
from ontologies.ntriples import iri, literal


class Text(NamedTuple):
    value: str
    lang: str = ""
    datatype: str = ""


Node = str | Text  # a string is an IRI, or a blank node if it starts with "_:"
Statement = tuple[str, str, Node]
Index = dict[str, dict[str, list[Node]]]

RDF, RDFS, OWL, SKOS, XKOS, DCT, XSD = (PREFIXES[name] for name in ("rdf", "rdfs", "owl", "skos", "xkos", "dct", "xsd"))
TYPE, LABEL, SUBCLASS_OF = RDF + "type", RDFS + "label", RDFS + "subClassOf"
PREF_LABEL, ALT_LABEL, BROADER = SKOS + "prefLabel", SKOS + "altLabel", SKOS + "broader"
NOTATION, IN_SCHEME = SKOS + "notation", SKOS + "inScheme"
CLASS, CONCEPT, ONTOLOGY = OWL + "Class", SKOS + "Concept", OWL + "Ontology"

TERM_PROPERTIES = {
    "name": ALT_LABEL,
    "ambiguous": ENS + "ambiguousLabel",
    "cue": ENS + "cueLabel",
    "excluding": ENS + "excludingLabel",
}
NOTE_PROPERTIES = {
    "definition": SKOS + "definition",
    "includes": XKOS + "coreContentNote",
    "also_includes": XKOS + "additionalContentNote",
    "excludes": XKOS + "exclusionNote",
    "common_content": SKOS + "scopeNote",  # of a 2025 subclass: "43.39Z : the part of that old one which it takes"
}
_OWN_LINKS = "mainProduct typicalProduct associatedProduct mainJob typicalJob associatedJob"
RECODING_LINKS = ("recodedAs", "mainSuccessor", "mainPredecessor", "usualCounterpart")
_SKOS_LINKS = "related exactMatch closeMatch broadMatch narrowMatch relatedMatch"
LINK_PROPERTIES = {name: ENS + name for name in (*_OWN_LINKS.split(), *RECODING_LINKS)} | {
    name: SKOS + name for name in _SKOS_LINKS.split()
}
# OWL tools show the first of each pair, SKOS tools the second.
MIRRORS = {LABEL: PREF_LABEL, SUBCLASS_OF: BROADER, PREF_LABEL: LABEL, BROADER: SUBCLASS_OF}


def is_blank(node: Node) -> bool:
    return isinstance(node, str) and node.startswith("_:")


def is_standard(name: str) -> bool:
    """Whether the IRI is a term of the ontologies that concepts are described with."""
    return name.startswith((ENS, XKOS, DCT, PREFIXES["schema"], PREFIXES["geo"], "http://www.w3.org/"))


def local_name(name: str) -> str:
    return name.rstrip("/#").replace("#", "/").replace(":", "/").rpartition("/")[2]


def index(statements: Iterable[Statement]) -> Index:
    """Values by subject, then by property."""
    found: Index = defaultdict(dict)
    for subject, predicate, value in statements:
        found[subject].setdefault(predicate, []).append(value)
    return dict(found)


def texts(values: Iterable[Node]) -> list[Text]:
    return [value for value in values if isinstance(value, Text)]


def iris(values: Iterable[Node]) -> list[str]:
    return [value for value in values if isinstance(value, str) and not is_blank(value)]


def spell(node: Node) -> str:
    """The node in N-Triples."""
    if isinstance(node, Text):
        return literal(*node)
    return node if is_blank(node) else iri(node)


def line(statement: Statement) -> str:
    return " ".join(map(spell, statement)) + " .\n"
