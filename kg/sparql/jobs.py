"""What is sent to a worker process, and what comes back: an answer, or an error with its HTTP status."""

from typing import TYPE_CHECKING, NamedTuple

from ontologies.errors import EnseigneError, InputError, ServiceError

if TYPE_CHECKING:
    from kg.core.http import ServiceRules
    from kg.core.settings import Settings
    from kg.graph.snapshots import Snapshot

JSON_RESULTS = "application/sparql-results+json"
N_TRIPLES = "application/n-triples"


class QueryTarget(NamedTuple):
    """Where queries run, and under which rules."""

    snapshot_folder: str
    store_path: str
    base: str
    services: tuple[str, ...] = ()
    rewriting: bool = True
    max_bytes: int | None = None
    store_url: str | None = None
    store_graph: str | None = None
    store_rules: "ServiceRules | None" = None


class QueryJob(NamedTuple):
    source: QueryTarget
    query: str
    table_type: str | None = JSON_RESULTS  # for SELECT and ASK; None when the client accepts none
    graph_type: str | None = N_TRIPLES  # for CONSTRUCT and DESCRIBE
    default_graphs: tuple[str, ...] = ()
    named_graphs: tuple[str, ...] = ()
    trusted: bool = False  # one of the application's own queries, which runs as written


class Answer(NamedTuple):
    media_type: str
    body: bytes


class QuerySyntaxError(InputError):
    status = 400


class QueryRefusedError(InputError):
    status = 403


class FormatError(InputError):
    status = 406


class ResultTooLargeError(InputError):
    status = 422


class StoreError(EnseigneError):
    status = 500


class RemoteStoreError(ServiceError):
    status = 502


class BusyError(EnseigneError):
    status = 503


class QueryTimeoutError(EnseigneError):
    status = 504


class QueryMemoryError(EnseigneError):
    status = 507


def source_for(snapshot: "Snapshot", settings: "Settings", *, personal: bool) -> QueryTarget:
    services, store_rules = tuple(settings.allowed_services), None
    if services or settings.store_url:
        from kg.core.http import reachable, waiting_rules

        services = tuple(url for url in services if reachable(url, settings))
        if settings.store_url and not reachable(settings.store_url, settings):
            raise RemoteStoreError(f"The store is at {settings.store_url}, which --offline forbids.")
        store_rules = waiting_rules(settings, settings.query_timeout)
    return QueryTarget(
        str(snapshot.folder),
        str(snapshot.store_path(personal)),
        snapshot.base_uri,
        services,
        settings.query_rewriting,
        int(settings.result_size * 1e6),
        settings.store_url,
        settings.store_graph,
        store_rules,
    )
