"""What a route needs to know about the request in hand, and the way to query the graph from it."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from flask import current_app, request
from pyoxigraph import NamedNode, QueryBoolean, QueryResultsFormat, RdfFormat, Triple, parse, parse_query_results

from kg.core.http import is_loopback
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.graph.queries import Value, app_query
from kg.graph.snapshots import Snapshot
from kg.sparql.jobs import Answer, QueryJob, QueryTarget
from kg.web.service import ServedSnapshot, Service
from ontologies.namespaces import W3ID

EDITION = "enseigne.edition"
RELAYED = ("HTTP_X_FORWARDED", "HTTP_FORWARDED", "HTTP_VIA", "HTTP_X_REAL_IP", "HTTP_X_ORIGINAL", "HTTP_CF_")


def service() -> Service:
    found: Service = current_app.extensions["enseigne"]
    return found


def workspace() -> Workspace:
    return service().workspace


def settings() -> Settings:
    return service().settings


def edition() -> ServedSnapshot:
    found: ServedSnapshot = request.environ[EDITION]
    return found


def snapshot() -> Snapshot:
    """The same one throughout a request, and the same object until another is published."""
    return edition().snapshot


def shows_personal() -> bool:
    private = service().bound_to_host and not edition().public
    return settings().publish_personal or (private and comes_from_here(request.environ))


def comes_from_here(environ: Mapping[str, Any]) -> bool:
    """False through a tunnel or an undeclared proxy, and for another site's script in the operator's browser."""
    # Left to its defaults, nginx adds no header and names our own address, but it speaks HTTP/1.0.
    if environ.get("SERVER_PROTOCOL") == "HTTP/1.0" or any(name.startswith(RELAYED) for name in environ):
        return False
    try:
        asked = urlsplit(f"//{environ.get('HTTP_HOST', '')}")
        hosts = (
            environ.get("REMOTE_ADDR"),
            asked.hostname,
            urlsplit(environ.get("HTTP_ORIGIN", "//localhost")).hostname,
        )
        return all(is_loopback(host or "") for host in hosts) and str(asked.port or 80) == environ["SERVER_PORT"]
    except ValueError:
        return False


def source() -> QueryTarget:
    return edition().sources[shows_personal()]


def select(name: str, **values: Value | Iterable[Value]) -> list[dict[str, Any]]:
    """The rows of `sparql/app/<name>.rq`, as pyoxigraph terms; an unbound variable is None."""
    solutions = parse_query_results(_run(name, values).body, QueryResultsFormat.JSON)
    assert not isinstance(solutions, QueryBoolean)
    names = [variable.value for variable in solutions.variables]
    return [dict(zip(names, solution, strict=True)) for solution in solutions]


def construct(name: str, **values: Value | Iterable[Value]) -> list[Triple]:
    return [quad.triple for quad in parse(_run(name, values).body, RdfFormat.N_TRIPLES)]


def _run(name: str, values: Mapping[str, Value | Iterable[Value]]) -> Answer:
    return service().pool.run(QueryJob(source(), app_query(name, **values), trusted=True))


WEB_SCHEMES = ("http://", "https://")
DESCRIBED_HERE = ("http://id.insee.fr/codes/", W3ID)


def site_root() -> str:
    """This server's address as its clients write it."""
    base = snapshot().base_uri
    if settings().proxies and not is_loopback(urlsplit(base).hostname or ""):
        return base
    try:
        return NamedNode(request.url_root).value
    except ValueError:
        return base


def href(iri: str) -> str | None:
    """Where a link to this IRI leads: our page about it, or itself on the web. None if it is not safe to follow."""
    own = snapshot().base_uri + "id/"
    if iri.startswith(own):
        return f"{request.script_root}/doc/{quote(iri.removeprefix(own), safe='/#%')}"
    if iri.startswith(DESCRIBED_HERE):
        return f"{request.script_root}/resource?{urlencode({'iri': iri})}"
    return iri if iri.lower().startswith(WEB_SCHEMES) else None
