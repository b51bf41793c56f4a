"""Writes statements as sorted Turtle, RDF/XML or an rdflib graph, each value exactly as it was read.

Files are not left to rdflib: it is several times slower, its Turtle rounds doubles, and its RDF/XML comes in another
order at each run.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING
from xml.parsers import expat

from pyoxigraph import RdfFormat, parse, serialize

from ontologies.errors import InputError
from ontologies.namespaces import ENS, PREFIXES, shorten
from ontologies.rdf import statements as rdf

if TYPE_CHECKING:
    import rdflib

DECLARATIONS = {
    rdf.OWL + kind for kind in ("AnnotationProperty", "ObjectProperty", "DatatypeProperty", "NamedIndividual", "Class")
}
_LONGEST_CULPRIT = 120
_PLAIN_NAME = re.compile(r"(\w+):[A-Za-z0-9]([A-Za-z0-9_.-]*[A-Za-z0-9_])?")


def turtle(statements: Iterable[rdf.Statement]) -> str:
    """One value a line, in a fixed order, so that git shows each change as its own line."""
    used: set[str] = set()

    def name(node: rdf.Node) -> str:
        if isinstance(node, rdf.Text):
            return f"{rdf.literal(node.value)}^^{name(node.datatype)}" if node.datatype else rdf.spell(node)
        if (short := shorten(node)) != node and (found := _PLAIN_NAME.fullmatch(short)):
            used.add(found[1])
            return short
        return rdf.spell(node)

    blocks = []
    for subject, about in sorted(rdf.index(set(statements)).items()):
        lines = (f"  {'a' if p == rdf.TYPE else name(p)} {name(value)} ;\n" for p in about for value in about[p])
        blocks.append(f"\n{name(subject)}\n{''.join(sorted(lines))}.\n")
    return "".join(f"@prefix {prefix}: <{PREFIXES[prefix]}> .\n" for prefix in sorted(used)) + "".join(blocks)


def rdf_xml(statements: Iterable[rdf.Statement]) -> bytes:
    """Raises `InputError` for what XML cannot hold."""
    triples = parse("".join(sorted(map(rdf.line, set(statements)))), RdfFormat.N_TRIPLES)
    prefixes = {name: PREFIXES[name] for name in ("rdfs", "owl", "skos", "xkos", "dct", "ens")}
    content = serialize(triples, format=RdfFormat.RDF_XML, prefixes=prefixes) or b""
    try:
        expat.ParserCreate(namespace_separator=" ").Parse(content, True)
    except expat.ExpatError as error:
        culprit = content.splitlines()[error.lineno - 1].decode().strip()[:_LONGEST_CULPRIT]
        raise InputError(f"RDF/XML cannot hold the character or property name in {culprit!r}. Use Turtle.") from None
    return content.replace(b"\r", b"&#13;")  # XML readers turn a bare carriage return into a line feed


def rdflib_graph(statements: Iterable[rdf.Statement]) -> "rdflib.Graph":
    """With our prefixes bound."""
    import rdflib  # slow to load, and no command that reads sites has a use for it

    @cache
    def term(node: rdf.Node) -> rdflib.term.Node:
        if isinstance(node, rdf.Text):
            return rdflib.Literal(node.value, node.lang or None, node.datatype or None, normalize=False)
        return rdflib.BNode(node.removeprefix("_:")) if rdf.is_blank(node) else rdflib.URIRef(node)

    graph = rdflib.Graph()
    for prefix, namespace in PREFIXES.items():
        graph.bind(prefix, namespace, replace=True)
    return graph.addN((term(subject), term(predicate), term(value), graph) for subject, predicate, value in statements)


def declared(statements: Iterable[rdf.Statement]) -> list[rdf.Statement]:
    """With the properties and classes that they use declared, so that OWL tools need neither guess nor fetch.

    SKOS is declared as annotations: it describes classes, which OWL DL allows of annotations only.
    """
    found = list(dict.fromkeys(statements))
    known = {subject for subject, predicate, value in found if predicate == rdf.TYPE and value in DECLARATIONS}
    properties = {
        predicate for _, predicate, _ in found if predicate.startswith((rdf.SKOS, rdf.XKOS, rdf.DCT, ENS))
    } - known
    classes = {
        str(value) for _, predicate, value in found if predicate == rdf.TYPE and str(value).startswith(rdf.SKOS)
    } - known
    found += [(name, rdf.TYPE, rdf.OWL + "AnnotationProperty") for name in sorted(properties)]
    for name in sorted(classes):
        found += [(name, rdf.TYPE, rdf.CLASS), (name, rdf.LABEL, rdf.Text(shorten(name)))]
    return found
