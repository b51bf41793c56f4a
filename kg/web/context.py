"""What a route needs to know about the request in hand, the way to query the graph, and where links lead."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from flask import current_app, request
from pyoxigraph import NamedNode, RdfFormat, Triple, parse

from kg.core.http import is_loopback
from kg.core.settings import Settings
from kg.core.workspace import Workspace
from kg.graph.queries import Values, app_query
from kg.graph.snapshots import Snapshot
from kg.sparql.jobs import QueryJob, QueryTarget
from kg.sparql.local import select_through
from kg.web.service import ServedSnapshot, Service
from ontologies.namespaces import W3ID

SERVED = "enseigne.served"
RELAYED = ("HTTP_X_FORWARDED", "HTTP_FORWARDED", "HTTP_VIA", "HTTP_X_REAL_IP", "HTTP_X_ORIGINAL", "HTTP_CF_")
WEB_SCHEMES = ("http://", "https://")
DESCRIBED_HERE = ("http://id.insee.fr/codes/", W3ID)


def service() -> Service:
    found: Service = current_app.extensions["enseigne"]
    return found


def workspace() -> Workspace:
    return service().workspace


def settings() -> Settings:
    return service().settings


def served() -> ServedSnapshot:
    found: ServedSnapshot = request.environ[SERVED]
    return found


def snapshot() -> Snapshot:
    """The same one throughout a request, and the same object until another is published."""
    return served().snapshot


def shows_personal() -> bool:
    """Whether this request may see personal data."""
    private = service().bound_to_host and not served().public
    return settings().publish_personal or (private and comes_from_here(request.environ))


def comes_from_here(environ: Mapping[str, Any]) -> bool:
    """False through a tunnel or an undeclared proxy, and for another site's script in the operator's browser."""
    # Left to its defaults, nginx adds no header and names our own address, but it speaks HTTP/1.0.
    if environ.get("SERVER_PROTOCOL") == "HTTP/1.0" or any(name.startswith(RELAYED) for name in environ):
        return False
    try:
        asked = urlsplit(f"//{environ.get('HTTP_HOST', '')}")
        origin = urlsplit(environ.get("HTTP_ORIGIN", "//localhost"))
        hosts = (environ.get("REMOTE_ADDR"), asked.hostname, origin.hostname)
        return all(is_loopback(host or "") for host in hosts) and str(asked.port or 80) == environ["SERVER_PORT"]
    except ValueError:
        return False


def source() -> QueryTarget:
    """The store that this request may see."""
    return served().sources[shows_personal()]


def select(name: str, /, **values: Values) -> list[dict[str, str]]:
    """The rows of `sparql/app/<name>.rq`, from the store that this request may see."""
    return select_through(service().pool.run, source())(name, **values)


def construct(name: str, /, **values: Values) -> list[Triple]:
    """The triples of `sparql/app/<name>.rq`, from the store that this request may see."""
    answer = service().pool.run(QueryJob(source(), app_query(name, **values), trusted=True))
    return [quad.triple for quad in parse(answer.body, RdfFormat.N_TRIPLES)]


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
