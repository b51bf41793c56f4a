"""RDF statements as plain tuples, and the terms that the vocabularies are written in.

A store would rewrite some datatypes, and rdflib some values: tuples keep a file's statements exactly as they are.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple
from urllib.parse import quote

from ontologies.namespaces import ENS, PREFIXES


class Text(NamedTuple):
    """A literal."""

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
_RELATIONS = "familyMember buysFrom carriesGoodsOf schemaType businessType trait certifies fieldWords precedence"
_TRADES = "tradeName signWords covers filedUnder"
# `ontologies.relations` and `ontologies.trades` read them.
RELATION_PROPERTIES = {ENS + name for name in (*_RELATIONS.split(), *_TRADES.split())}
# OWL tools show the first of each pair, SKOS tools the second.
MIRRORS = {LABEL: PREF_LABEL, SUBCLASS_OF: BROADER, PREF_LABEL: LABEL, BROADER: SUBCLASS_OF}
_NOT_IN_IRI = re.compile(r'[\x00-\x20<>"{}|^`\\\x7f-\x9f]')
_NOT_IN_LITERAL = re.compile(r'[\x00-\x1f"\\\x7f\x85\u2028\u2029\ud800-\udfff]')
_ESCAPES = {'"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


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
    """The statement as a line of N-Triples."""
    return " ".join(map(spell, statement)) + " .\n"


def iri(value: str) -> str:
    """`<value>`, with the characters that an IRI may not hold percent-encoded."""
    return f"<{_NOT_IN_IRI.sub(lambda found: quote(found[0]), value)}>"


def literal(text: str, lang: str | None = None, datatype: str | None = None) -> str:
    """A quoted literal. `datatype` is a full IRI."""
    quoted = f'"{_NOT_IN_LITERAL.sub(_escape, text)}"'
    if lang:
        return f"{quoted}@{lang}"
    return f"{quoted}^^<{datatype}>" if datatype else quoted


def _escape(found: re.Match[str]) -> str:
    character = found[0]
    if "\ud800" <= character <= "\udfff":  # half a character, which UTF-8 cannot hold
        return "\ufffd"
    return _ESCAPES.get(character) or f"\\u{ord(character):04X}"
