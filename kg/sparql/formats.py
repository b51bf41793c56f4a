"""The media types that results come in, the names that people give them, and a table for a terminal."""

from typing import Any

from pyoxigraph import NamedNode, QueryBoolean, QueryResultsFormat, parse_query_results

from ontologies.namespaces import shorten

HTML = "text/html"
# Each offer, best first, with the other media types and the short names that ask for it. The first is its extension.
TABLES = {
    "application/sparql-results+json": ("json", "srj", "application/json"),
    "application/sparql-results+xml": ("xml", "srx", "application/xml", "text/xml"),
    "text/csv": ("csv",),
    "text/tab-separated-values": ("tsv",),
}
GRAPHS = {
    "text/turtle": ("ttl", "turtle", "n3", "application/turtle", "application/x-turtle", "text/n3"),
    "application/n-triples": ("nt", "ntriples", "n-triples", "text/plain"),
    "application/ld+json": ("jsonld", "json-ld", "json", "application/json"),
    "application/rdf+xml": ("rdf", "xml", "rdf+xml", "application/xml", "text/xml"),
}
DOCUMENTS = {**GRAPHS, HTML: ("html", "application/xhtml+xml")}
_NOT_IN_XML = bytes(code for code in range(32) if code not in b"\t\n\r")
OFFERS = {"table": TABLES, "graph": GRAPHS, "document": DOCUMENTS}
WIDEST = 60  # a longer cell overflows its column, and is never cut


def named_type(kind: str, name: str) -> str | None:
    """The media type that a name such as "csv" asks for; None if it does not suit this kind of result."""
    name = name.lower().replace(" ", "+")  # an unescaped + in a URL
    return next((offer for offer, aliases in OFFERS[kind].items() if name in (offer, *aliases)), None)


def well_formed(body: bytes, media_type: str) -> bytes:
    """The body without the few characters that XML cannot hold even escaped, if it is XML."""
    if not media_type.endswith("+xml"):
        return body
    return body.translate(None, _NOT_IN_XML).replace("\ufffe".encode(), b"").replace("\uffff".encode(), b"")


def as_table(json_results: bytes) -> str:
    """SPARQL JSON results as aligned text."""
    solutions = parse_query_results(json_results, QueryResultsFormat.JSON)
    if isinstance(solutions, QueryBoolean):
        return "true\n" if solutions else "false\n"
    header = [variable.value for variable in solutions.variables]
    rows = [[_cell(term) for term in solution] for solution in solutions]
    widths = [min(WIDEST, max(map(len, column))) for column in zip(header, *rows, strict=True)]
    lines = (header, ["-" * width for width in widths], *rows)
    return "".join("  ".join(map(str.ljust, line, widths)).rstrip() + "\n" for line in lines)


def _cell(term: Any) -> str:
    if term is None:
        return ""
    text = shorten(term.value) if isinstance(term, NamedNode) else getattr(term, "value", str(term))
    # Crawled text could hold escape sequences.
    return "".join(character if character.isprintable() else " " for character in text)
