"""Reads vocabulary files. Nothing that a file names is ever fetched or opened."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.parsers import expat

from pyoxigraph import BlankNode, Literal, NamedNode, RdfFormat, parse

from ontologies.errors import InputError
from ontologies.namespaces import W3ID
from ontologies.rdf.statements import XSD, Node, Statement, Text, is_blank, line, spell
from ontologies.text import short_digest

MAX_BYTES = 200_000_000
MAX_DEPTH = 200
_OPENING = 1000  # bytes that tell the syntax
_LONGEST_ENTITY = 1000
_ROUNDS = 6  # how far apart two blank nodes may differ and still be told apart; beyond, their order decides
_BASE = W3ID + "local/"  # for relative IRIs, which would otherwise tell where the file lay
_RDF_12 = "it uses RDF 1.2, which OWL tools do not read"
_XML_STARTS = (b"<?xml", b"<!", b"<rdf:RDF", b"<RDF", b"<Ontology")


def read_statements(path: Path) -> list[Statement]:
    """The statements of Turtle, N-Triples, TriG, RDF/XML or JSON-LD, told apart by content: `.owl` is used for all."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES // 1_000_000} MB, the limit for a vocabulary.")
    content = path.read_bytes()
    try:
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            content = content.decode("utf-16").encode()
        content = content.removeprefix(b"\xef\xbb\xbf")
        start = content[:_OPENING].lstrip()
        if start.startswith(_XML_STARTS):
            syntax, content = RdfFormat.RDF_XML, _checked_xml(content.lstrip())
        elif start.startswith((b"Prefix(", b"Prefix:", b"Ontology(", b"Ontology:")):
            raise SyntaxError("it is in OWL's functional or Manchester syntax; save it as RDF/XML or Turtle")
        elif start.startswith(b"{") or path.suffix.lower() in (".jsonld", ".json"):
            syntax = RdfFormat.JSON_LD
            json.loads(content)  # gives up at once on a nesting that would keep the RDF parser busy for minutes
        elif content.count(b"<<(") > MAX_DEPTH:  # enough nested triple terms would crash the parser
            raise SyntaxError(_RDF_12)
        else:
            syntax = RdfFormat.TRIG
        quads = parse(content, syntax, base_iri=_BASE)
        statements = [(str(_node(quad.subject)), quad.predicate.value, _node(quad.object)) for quad in quads]
    except RecursionError:
        raise InputError(f"{path} nests too deep for a vocabulary.") from None
    except (SyntaxError, ValueError, LookupError, expat.ExpatError) as error:
        raise InputError(f"{path} cannot be read as a vocabulary: {error}") from None
    return with_stable_blank_nodes(list(dict.fromkeys(statements)))


def _node(term: Any) -> Node:
    if isinstance(term, NamedNode):
        return term.value
    if isinstance(term, BlankNode):
        return f"_:{term.value}"
    if not isinstance(term, Literal) or term.direction:
        raise SyntaxError(_RDF_12)
    datatype = term.datatype.value
    return Text(term.value, term.language or "", "" if term.language or datatype == XSD + "string" else datatype)


def _checked_xml(content: bytes) -> bytes:
    """The document in UTF-8, once expat has found in it no outside entity, entity bomb or endless nesting."""
    depth, encoding = 0, "utf-8"

    def declaration(version: str, declared: str | None, standalone: int) -> None:
        nonlocal encoding
        if declared and not declared.lower().startswith("utf"):
            encoding = declared

    def entity(name: str, parameter: bool, value: str | None, *source: str | None) -> None:
        if value is None:
            raise SyntaxError(f"its entity {name} names another file or a URL, and those are never read")
        if len(value) > _LONGEST_ENTITY or value.count("&") > 1:
            raise SyntaxError(f"its entity {name} is more than an abbreviation")

    def enter(name: str, attributes: dict[str, str]) -> None:
        nonlocal depth
        depth += 1
        if depth == 1 and name == "Ontology":
            raise SyntaxError("it is in OWL/XML; save it as RDF/XML or Turtle")
        if depth > MAX_DEPTH:
            raise SyntaxError(f"its elements nest more than {MAX_DEPTH} deep")

    def leave(name: str) -> None:
        nonlocal depth
        depth -= 1

    if content.startswith(b"<?xml"):
        prolog, _, content = content.partition(b"?>")
        parser = expat.ParserCreate("utf-8")
        parser.XmlDeclHandler = declaration
        parser.Parse(prolog + b"?><a/>", True)
        content = content.decode(encoding).encode()
    parser = expat.ParserCreate("utf-8")
    parser.EntityDeclHandler, parser.StartElementHandler, parser.EndElementHandler = entity, enter, leave
    parser.Parse(content, True)
    return content


def with_stable_blank_nodes(statements: list[Statement]) -> list[Statement]:
    """With blank nodes named after what they say, so that an unchanged axiom compares equal in any two files."""
    plain = [statement for statement in statements if not is_blank(statement[0]) and not is_blank(statement[2])]
    seen: Counter[str] = Counter()
    for axiom in axioms(statements) if len(plain) < len(statements) else ():
        ranks = {node: f"_:{rank}" for rank, node in enumerate(_ranked(axiom))}
        digest = short_digest("\n".join(sorted(map(line, _renamed(axiom, ranks)))))
        seen[digest] += 1
        plain += _renamed(axiom, {node: f"_:b{digest}n{seen[digest]}r{rank[2:]}" for node, rank in ranks.items()})
    return plain


def axioms(statements: list[Statement]) -> Iterator[list[Statement]]:
    """The groups of statements that blank nodes hold together."""
    touching: dict[Node, list[Statement]] = defaultdict(list)
    for statement in statements:
        for node in filter(is_blank, statement):
            touching[node].append(statement)
    for start in list(touching):
        group: dict[Statement, None] = {}
        waiting = [start]
        while waiting:
            for statement in touching.pop(waiting.pop(), ()):
                group[statement] = None
                waiting += filter(is_blank, statement)
        if group:
            yield list(group)


def _ranked(axiom: list[Statement]) -> list[Node]:
    colours = {node: "" for statement in axiom for node in statement if is_blank(node)}
    for _ in range(_ROUNDS):
        around = defaultdict(list)
        for subject, predicate, value in axiom:
            around[value].append(f"<{predicate} {colours.get(subject, spell(subject))}")
            around[subject].append(f">{predicate} {colours.get(value, spell(value))}")
        colours = {node: short_digest("\n".join([colour, *sorted(around[node])])) for node, colour in colours.items()}
        if len(set(colours.values())) == len(colours):
            break
    return sorted(colours, key=colours.__getitem__)


def _renamed(axiom: list[Statement], names: dict[Node, str]) -> list[Statement]:
    return [(names.get(subject, subject), predicate, names.get(value, value)) for subject, predicate, value in axiom]
