"""The establishments under each concept. The graph states the roll-ups, so nothing climbs a hierarchy here."""

from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import urlencode

from flask import url_for
from pyoxigraph import NamedNode

from kg.graph.iris import code_of
from kg.graph.queries import app_query
from kg.search.request import BASES
from kg.sparql.jobs import QueryTarget
from kg.web import context
from ontologies.namespaces import expand

REMEMBERED_ANSWERS = 1024
Argument = int | NamedNode | tuple[NamedNode, ...]


def counts_within(basis: str, concepts: Sequence[str]) -> dict[str, int]:
    """By concept, how many establishments `listing_url` leads to; one that has none is left out."""
    if concepts and context.source().store_url:
        rows = _select("count-within", within=_roll_up(basis), concepts=tuple(map(NamedNode, concepts)))
        return {row["concept"]: int(row["establishments"]) for row in rows}
    from kg.search.engine import count  # slow to load

    return {iri: found for iri in concepts if (found := count(context.snapshot(), {basis: [iri]}))}


def listing_url(basis: str, concept: str) -> str:
    """A search; or a query, since an external store may hold what the search index does not."""
    if context.source().store_url:
        query = app_query("establishments-within", within=_roll_up(basis), concept=NamedNode(concept))
        return url_for("sparql.endpoint", query=query)
    return f"{url_for('search.search')}?{urlencode({basis: concept})}"


def some_within(concept: str, limit: int) -> list[tuple[str, str]]:
    """The SIRET and label of a few open establishments: first those whose site shows the concept."""
    found: dict[str, str] = {}
    for basis in ("observed", "certified", "declared"):
        if len(found) < limit:
            rows = _select("some-within", within=_roll_up(basis), concept=NamedNode(concept), limit=limit)
            found |= dict(sorted((code_of(row["establishment"]), row["label"]) for row in rows))
    return list(found.items())[:limit]


def bases_in_use() -> list[str]:
    """Few graphs have certified activities, and the others need no column of zeros."""
    return [basis for basis in BASES if basis != "certified" or _select("in-use", property=_roll_up(basis))]


def shown_edition() -> str:
    """The edition of NAF in which most of the store's firms are declared."""
    [row] = _remembered(context.source(), "naf-editions")
    in_rev2 = int(row.get("inRev2", 0))
    return "naf2025" if int(row["declaring"]) - in_rev2 > in_rev2 else "naf"


def _roll_up(basis: str) -> NamedNode:
    return NamedNode(expand(f"ens:establishment{basis.capitalize()}Within"))


def _select(name: str, **values: Argument) -> list[dict[str, str]]:
    """A snapshot's store never changes, but an external one may be loaded again at any time."""
    source = context.source()
    return context.select(name, **values) if source.store_url else _remembered(source, name, **values)


@lru_cache(maxsize=REMEMBERED_ANSWERS)
def _remembered(source: QueryTarget, name: str, **values: Argument) -> list[dict[str, str]]:
    return context.select(name, **values)
