"""Runs a query on an external store, and answers as the embedded one would."""

import re
from http import HTTPStatus
from typing import Any

from pyoxigraph import QueryResultsFormat, RdfFormat, Store, parse_query_results
from SPARQLWrapper import POST

from kg.core.remote_sparql import RemoteEndpoint
from kg.sparql import guard
from kg.sparql.jobs import QueryJob, QueryRefusedError, QuerySyntaxError, RemoteStoreError, ResultTooLargeError
from kg.sparql.tokens import Prologue, tokenize
from ontologies.errors import Message, ServiceError
from ontologies.namespaces import PREFIXES, expand

ESCAPED_ASCII = re.compile(r"\\(?:u|U0000)00[0-7]")
LONGEST_REASON = 400  # characters
PROCEDURES = ("bif:", "sql:")  # Virtuoso runs these as SQL
# Virtuoso sends what it has with a 200 when it reaches a limit of its own, and says so in these headers only.
CUT_HEADERS = ("X-SPARQL-MaxRows", "X-SQL-State")
# It also gives points a datatype of its own, and booleans as digits.
GEOMETRY = "http://www.openlinksw.com/schemas/virtrdf#Geometry"
WKT_DATATYPE = b'"datatype": "%b"' % expand("geo:wktLiteral").encode()
DIGIT_BOOLEAN = re.compile(rb'(XMLSchema#boolean", "value": )"([01])"')
WITH_STANDARD_POINTS = f"""CONSTRUCT {{ ?s ?p ?standard }} WHERE {{
  ?s ?p ?o BIND (IF(isLiteral(?o) && DATATYPE(?o) = <{GEOMETRY}>, STRDT(STR(?o), geo:wktLiteral), ?o) AS ?standard)
}}"""


def ask_external(job: QueryJob) -> Any:
    """Solutions, a boolean or triples, ready to serialise."""
    query, form = portable(job)
    if form not in ("CONSTRUCT", "DESCRIBE"):
        body = _send(query, job, is_graph=False).replace(b'"datatype": "%b"' % GEOMETRY.encode(), WKT_DATATYPE)
        return parse_query_results(DIGIT_BOOLEAN.sub(_spell_boolean, body), QueryResultsFormat.JSON)
    if not job.trusted and (rows := _as_select(query)):
        _send(rows, job, is_graph=False)  # Virtuoso admits to cutting a SELECT, but not a CONSTRUCT
    triples = Store()
    triples.load(_send(query, job, is_graph=True), RdfFormat.TURTLE, base_iri=job.source.base)
    return triples.query(WITH_STANDARD_POINTS, prefixes=PREFIXES)


def _send(query: str, job: QueryJob, *, is_graph: bool) -> bytes:
    source = job.source
    assert source.store_url and source.store_rules
    store = RemoteEndpoint(Message("The store"), source.store_url, source.store_rules, POST)
    own_graph = (source.store_graph,) if source.store_graph and not job.named_graphs else ()
    for parameter, graphs in (("default", job.default_graphs or own_graph), ("named", job.named_graphs)):
        for graph in graphs:
            store.addParameter(f"{parameter}-graph-uri", graph)
    try:
        with store.reply(query, is_graph=is_graph) as reply:
            status, body = reply.status_code, reply.content
    except ServiceError as error:
        raise RemoteStoreError(*error.args) from None
    if status == HTTPStatus.BAD_REQUEST:
        raise QuerySyntaxError(Message("The store could not run the query: %(cause)s", cause=_reason(body)))
    if not reply.is_success:
        raise RemoteStoreError(Message("The store failed: %(cause)s", cause=_reason(body) or str(status)))
    if cut := next((name for name in CUT_HEADERS if name in reply.headers), None):
        raise ResultTooLargeError(
            Message("The store cut the result at a limit of its own (%(limit)s). Add a LIMIT.", limit=cut)
        )
    return body


def portable(job: QueryJob) -> tuple[str, str]:
    """The query with its prefixes declared and nothing that parsers read differently; and its form."""
    tokens = tokenize(job.query)
    prologue = Prologue(tokens, job.source.base)
    body = tokens[prologue.length :]
    used = {token.text.partition(":")[0] for token in body if token.kind == "name"} & prologue.prefixes.keys()
    lines = [f"BASE <{prologue.base}>", *(f"PREFIX {name}: <{prologue.prefixes[name]}>" for name in sorted(used))]
    ends = [0, *(token.end for token in body)]
    lines.append("".join(" " * (token.start > end) + token.text for token, end in zip(body, ends, strict=False)))
    query = "\n".join(lines)
    if not job.trusted:
        names = (prologue.resolve(token.text).lower() for token in body if token.kind in ("iri", "name"))
        if any(name.startswith(PROCEDURES) for name in names):
            raise QueryRefusedError(Message("The store's own procedures may not be called."))
        if ESCAPED_ASCII.search(query):
            raise QueryRefusedError(Message("Write ASCII characters as they are, not as \\u escapes."))
        query = guard.check(query, job.source.base, job.source.services)
    return query, body[0].key


def _as_select(query: str) -> str | None:
    """A SELECT with as many rows as this CONSTRUCT or DESCRIBE has solutions."""
    tokens = tokenize(query)
    form = Prologue(tokens, "").length
    keys = [token.key for token in tokens]
    after = keys.index("}", form) + 1 if keys[form : form + 2] == ["CONSTRUCT", "{"] else form
    rest = next((token for token in tokens[after:] if token.key in ("FROM", "WHERE", "{")), None)
    if rest is None or "{" not in keys[after:]:
        return None
    return f"{query[: tokens[form].start]} SELECT (1 AS ?_row) {query[rest.start :]}"


def _spell_boolean(found: re.Match[bytes]) -> bytes:
    return found[1] + (b'"true"' if found[2] == b"1" else b'"false"')


def _reason(body: bytes) -> str:
    """What the store says of its failure, less the query that Virtuoso repeats."""
    return " ".join(body.decode(errors="replace").partition("SPARQL query:")[0].split())[:LONGEST_REASON]
