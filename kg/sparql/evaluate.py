"""Runs one query in this process, from its text to a complete serialised answer."""

import io
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from pyoxigraph import NamedNode, QueryResultsFormat, QueryTriples, RdfFormat, Store

from kg.graph.snapshots import Snapshot
from kg.graph.statistics import Statistics, read_statistics
from kg.sparql import guard
from kg.sparql.formats import well_formed
from kg.sparql.fulltext import expand_searches
from kg.sparql.jobs import (
    Answer,
    FormatError,
    QueryJob,
    QuerySyntaxError,
    QueryTarget,
    RemoteStoreError,
    ResultTooLargeError,
    StoreError,
)
from kg.sparql.optimizer.rewriter import rewrite
from ontologies.errors import Message, either
from ontologies.namespaces import PREFIXES

LONGEST_REMEMBERED = 10_000


class LimitedBuffer(io.BytesIO):
    """An answer is sent whole or not at all, so a cut one never looks complete."""

    def __init__(self, limit: int | None) -> None:
        super().__init__()
        self.limit = limit

    def write(self, data: Any) -> int:
        if self.limit is not None and self.tell() + len(data) > self.limit:
            megabytes = self.limit / 1e6
            why = Message("The result is larger than %(most)s MB. Add a LIMIT, or download the dump.", most=megabytes)
            raise ResultTooLargeError(why)
        return super().write(data)


def evaluate(job: QueryJob) -> Answer:
    source, query = job.source, job.query
    if not job.trusted:
        # A search's hits are part of its plan, and can be large.
        remember = len(query) < LONGEST_REMEMBERED and "search" not in query
        query = (_remembered if remember else prepare)(query, source)
    if source.store_url:
        from kg.sparql.external import ask_external

        try:
            return serialise(ask_external(job._replace(query=query)), job)
        except SyntaxError as error:
            raise RemoteStoreError(
                Message("The store sent a cut or unreadable reply: %(cause)s", cause=error)
            ) from None
    store, _ = open_store(source.store_path)
    try:
        return serialise(store.query(query, base_iri=source.base, prefixes=PREFIXES, **_dataset(job)), job)
    except SyntaxError as error:
        raise QuerySyntaxError(Message("The query could not be run: %(cause)s", cause=error)) from None
    except (OSError, RuntimeError) as error:
        if source.services and "service" in query.lower():
            raise RemoteStoreError(Message("A SERVICE call failed: %(cause)s", cause=error)) from None
        raise StoreError(Message("The store could not be read: %(cause)s", cause=error)) from None


def prepare(query: str, source: QueryTarget) -> str:
    """The text that the store runs."""
    query = guard.check(query, source.base, source.services)
    if "search" in query:
        query = expand_searches(query, source.base, partial(_find, source))
    if source.store_url or not source.rewriting:
        return query
    store, statistics = open_store(source.store_path)
    return query if statistics is None else rewrite(query, source.base, store, statistics)


_remembered = lru_cache(maxsize=256)(prepare)  # plans only: results are never kept


@lru_cache(maxsize=2)
def open_store(path: str) -> tuple[Store, Statistics | None]:
    try:
        return Store.read_only(path), read_statistics(Path(path).parent)
    except (OSError, RuntimeError) as error:
        raise StoreError(
            Message("The store could not be opened: %(cause)s. Run `enseigne build` again.", cause=error)
        ) from None


def serialise(result: Any, job: QueryJob) -> Answer:
    is_graph = isinstance(result, QueryTriples)
    media_type = job.graph_type if is_graph else job.table_type
    if media_type is None:
        offered = ("Turtle", "N-Triples", "RDF/XML", "JSON-LD") if is_graph else ("SPARQL JSON", "XML", "CSV", "TSV")
        raise FormatError(
            Message("This query's result comes as %(types)s; none of them was asked for.", types=either(offered))
        )
    buffer = LimitedBuffer(job.source.max_bytes)
    result.serialize(buffer, (RdfFormat if is_graph else QueryResultsFormat).from_media_type(media_type))
    return Answer(media_type, well_formed(buffer.getvalue(), media_type))


def _find(source: QueryTarget, text: str, limit: int, establishments: bool) -> list[tuple[str, float]]:
    from kg.search.engine import rank, rank_establishments

    return (rank_establishments if establishments else rank)(Snapshot(Path(source.snapshot_folder)), text, limit)


def _dataset(job: QueryJob) -> dict[str, Any]:
    """The protocol's dataset, which replaces the query's own."""
    if not job.default_graphs and not job.named_graphs:
        return {}
    try:
        return {
            "default_graph": [NamedNode(iri) for iri in job.default_graphs],
            "named_graphs": [NamedNode(iri) for iri in job.named_graphs],
        }
    except ValueError as error:
        raise QuerySyntaxError(Message("A graph parameter is not an IRI: %(cause)s.", cause=error)) from None
