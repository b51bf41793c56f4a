"""What a route needs to know about the request in hand, and the way to query the graph from it."""

from collections.abc import Iterable, Mapping
from typing import Any
from urllib.parse import urlsplit

from flask import current_app, request
from pyoxigraph import QueryBoolean, QueryResultsFormat, RdfFormat, Triple, parse, parse_query_results

from kg.graph.snapshots import Snapshot
from kg.services import is_loopback
from kg.settings import Settings
from kg.sparql.jobs import Answer, Job, Source
from kg.sparql.library import Value, app_query
from kg.web.service import Edition, Service
from kg.workspace import Workspace

EDITION = "enseigne.edition"
RELAYED = ("HTTP_X_FORWARDED_FOR", "HTTP_X_FORWARDED_HOST", "HTTP_X_REAL_IP", "HTTP_FORWARDED")


def service() -> Service:
    found: Service = current_app.extensions["enseigne"]
    return found


def workspace() -> Workspace:
    return service().workspace


def settings() -> Settings:
    return service().settings


def edition() -> Edition:
    found: Edition = request.environ[EDITION]
    return found


def snapshot() -> Snapshot:
    """The same one throughout a request, and the same object until another is published."""
    return edition().snapshot


def shows_personal() -> bool:
    return settings().publish_personal or (not edition().public and comes_from_here(request.environ))


def comes_from_here(environ: Mapping[str, Any]) -> bool:
    """False through a tunnel or an undeclared proxy, and for another site's script in the operator's browser."""
    origins = (f"//{environ.get('HTTP_HOST', 'localhost')}", environ.get("HTTP_ORIGIN", "//localhost"))
    try:
        local = all(is_loopback(urlsplit(origin).hostname or "") for origin in origins)
    except ValueError:
        return False
    return local and not any(header in environ for header in RELAYED)


def source() -> Source:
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
    return service().pool.run(Job(source(), app_query(name, **values), trusted=True))
